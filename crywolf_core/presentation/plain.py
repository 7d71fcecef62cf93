"""How a game with no guide or picture is shown: by its docstring, actions and observation."""

import inspect
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crywolf_core.engine.layout import Piece
from crywolf_core.game import Game
from crywolf_core.presentation.icons import Icon
from crywolf_core.presentation.scene import Item, Place, Scene
from crywolf_core.view import View


class PlainGuide:
    """The game's docstring is its rules, and the first paragraph is its pitch."""

    def __init__(self, game: Game) -> None:
        text = inspect.cleandoc(type(game).__doc__ or f"{game.name.title()} has no written rules.")
        self._paragraphs = [" ".join(paragraph.split()) for paragraph in text.split("\n\n")]
        self.PITCH = self._paragraphs[0]
        self.ICONS: dict[str, Icon] = {}
        self.TABLE_OPTIONS: dict[str, str] = {}
        self.BELIEF_LABELS = game.belief_names

    def rules(self, options: Any) -> list[str]:
        return self._paragraphs

    def reference(self, options: Any) -> dict[str, list[Item]]:
        return {}

    def explain(self, action: str, view: View) -> Item:
        return Item(" ".join(action.replace("{}", "").split()))

    def when_time_runs_out(self, view: View) -> list[str]:
        return [view.action_name(action) for action in view.legal_actions()]


def plain_scene(view: View, private: bool) -> Scene:
    """The seats, with the observation's pieces. Any may be a secret, so an onlooker gets none."""
    game, values = view.game, view.pieces()

    def items(part: str, *place: int) -> list[Item]:
        pieces = game.layout.parts[part].pieces if private else ()
        return [item for piece in pieces if (item := _item(piece, values[piece.name][place]))]

    places = [
        Place(seat, f"Player {seat}", tokens=items("seats", (seat - view.seat) % game.num_seats))
        for seat in range(game.num_seats)
    ]
    prompt = "It is your move." if private and view.action_mask.any() else ""
    return Scene(game.name.title(), places, piles=items("table"), prompt=prompt)


def _item(piece: Piece, value: NDArray[Any]) -> Item | None:
    if not np.any(value):
        return None
    label = piece.name.replace("_", " ")
    if piece.shape:
        return Item(f"{label} {value.tolist()}", note=piece.meaning)
    return Item(label, note=piece.meaning, count=int(value))
