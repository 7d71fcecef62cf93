"""Small pictures made of polygons, which SVG and Pillow can both draw."""

import math
from collections.abc import Sequence
from typing import NamedTuple

GRID = 24
_DISC_CORNERS = 18


class Shape(NamedTuple):
    points: Sequence[tuple[float, float]]
    is_hole: bool = False


Icon = Sequence[Shape]


def polygon(corners: str) -> Shape:
    """From text such as "0,0 24,0 12,24"."""
    pairs = (corner.split(",") for corner in corners.split())
    return Shape([(float(x), float(y)) for x, y in pairs])


def box(left: float, top: float, right: float, bottom: float) -> Shape:
    return Shape([(left, top), (right, top), (right, bottom), (left, bottom)])


def disc(x: float, y: float, radius: float, stretch: float = 1) -> Shape:
    """A circle, or an ellipse `stretch` times as tall as it is wide."""
    angles = (math.tau * corner / _DISC_CORNERS for corner in range(_DISC_CORNERS))
    points = ((x + radius * math.cos(a), y + stretch * radius * math.sin(a)) for a in angles)
    return Shape([(round(across, 1), round(down, 1)) for across, down in points])


def hole(shape: Shape) -> Shape:
    return shape._replace(is_hole=True)
