"""A scene as an array of pixels."""

import functools
import math
import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from crywolf_core.jit.records import Bytes
from crywolf_core.presentation.icons import GRID, Icon
from crywolf_core.presentation.scene import Item, Place, Scene

WIDTH, HEIGHT = 1088, 880  # multiples of 16, as video codecs like
_SEAT_WIDTH, _SEAT_HEIGHT, _MARGIN = 196, 132, 7
_CARD_WIDTH, _CARD_HEIGHT, _TOKEN_HEIGHT = 26, 34, 16
_FLOOR, _WOOD, _FELT, _NIGHT_FELT = "#17140f", "#5a3a22", "#275440", "#161d3a"
_MAT, _DEAD_MAT, _INK, _FAINT_INK, _GLOW = "#f3ead7", "#9a9488", "#241d14", "#564a39", "#ffcf5c"
_NEWS_SENTENCES, _NEWS_LINES, _NEWS_COLUMNS = 4, 9, 56


def draw(scene: Scene, icons: Mapping[str, Icon], news: Sequence[str]) -> Bytes:
    """The table with the latest of `news` at its centre, shaped `[HEIGHT, WIDTH, 3]`."""
    image = Image.new("RGB", (WIDTH, HEIGHT), _FLOOR)
    painter = _Painter(ImageDraw.Draw(image), icons)
    painter.table(scene, news)
    across, down = (WIDTH - _SEAT_WIDTH) / 2 - _MARGIN, (HEIGHT - _SEAT_HEIGHT) / 2 - _MARGIN
    for place in scene.places:
        angle = math.tau * place.seat / len(scene.places)
        left = _MARGIN + across * (1 - math.sin(angle))
        painter.place(place, round(left), round(_MARGIN + down * (1 + math.cos(angle))))
    return np.array(image)


@functools.cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


class _Painter:
    def __init__(self, pen: ImageDraw.ImageDraw, icons: Mapping[str, Icon]) -> None:
        self.pen = pen
        self.icons = icons

    def table(self, scene: Scene, news: Sequence[str]) -> None:
        felt, middle = _NIGHT_FELT if scene.is_night else _FELT, WIDTH // 2
        self.pen.ellipse((60, 50, WIDTH - 60, HEIGHT - 50), felt, _WOOD, 16)
        self.pen.text((middle, 290), scene.phase, _GLOW, _font(28), "mm")
        piles = "    ".join(f"{pile.label}: {pile.count}" for pile in scene.piles)
        self.pen.text((middle, 330), piles, "white", _font(17), "mm")
        lines = [
            part for line in news[-_NEWS_SENTENCES:] for part in textwrap.wrap(line, _NEWS_COLUMNS)
        ]
        for row, line in enumerate(lines[-_NEWS_LINES:]):
            self.pen.text((middle, 385 + 26 * row), line, _MAT, _font(18), "mm")

    def place(self, place: Place, left: int, top: int) -> None:
        corners = (left, top, left + _SEAT_WIDTH, top + _SEAT_HEIGHT)
        mat, rim = _DEAD_MAT if place.is_out else _MAT, _GLOW if place.has_turn else _WOOD
        self.pen.rounded_rectangle(corners, 10, mat, rim, 4 if place.has_turn else 1)
        left, right = left + _MARGIN, left + _SEAT_WIDTH - _MARGIN
        self.pen.text((left, top + 5), place.name, _INK, _font(15))
        self.pen.text((right, top + 7), place.title, _FAINT_INK, _font(13), "ra")
        self.pen.text((left, top + 23), place.status, _FAINT_INK, _font(12))
        for number, card in enumerate(place.cards):
            self.card(card, left + number * (_CARD_WIDTH + 2), top + 40)
        if place.meter:
            meter = "{}/{}".format(*place.meter)
            self.pen.text((right, top + 57), meter, _INK, _font(18), "rm")
        self.tokens(place.tokens, left, top + 78, right, top + _SEAT_HEIGHT)

    def card(self, card: Item, left: int, top: int) -> None:
        corners = (left, top, left + _CARD_WIDTH, top + _CARD_HEIGHT)
        self.pen.rounded_rectangle(corners, 3, card.colour.value)
        x, y = left + (_CARD_WIDTH - GRID) / 2, top + (_CARD_HEIGHT - GRID) / 2
        for shape in self.icons.get(card.icon, ()):
            points = [(x + across, y + down) for across, down in shape.points]
            self.pen.polygon(points, card.colour.value if shape.is_hole else "white")

    def tokens(self, tokens: Sequence[Item], left: int, top: int, right: int, bottom: int) -> None:
        x, y = left, top
        for number, token in enumerate(tokens):
            label = textwrap.shorten(str(token), 32, placeholder="...")
            width = round(self.pen.textlength(label, _font(11))) + 8
            if x > left and x + width > right:
                x, y = left, y + _TOKEN_HEIGHT + 1
            if y + _TOKEN_HEIGHT > bottom:
                self.pen.text((right, top - 2), f"+{len(tokens) - number}", _INK, _font(11), "rd")
                return
            self.pen.rounded_rectangle((x, y, x + width, y + _TOKEN_HEIGHT - 1), 5, token.colour)
            self.pen.text((x + 4, y + 1), label, "white", _font(11))
            x += width + 2
