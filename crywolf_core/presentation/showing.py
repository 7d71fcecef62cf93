"""Showing any game to people, through its `guide` and its `picture` if it has them."""

import dataclasses
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from crywolf_core.game import Game
from crywolf_core.jit.records import Seat
from crywolf_core.presentation.icons import Icon
from crywolf_core.presentation.plain import PlainGuide, plain_scene
from crywolf_core.presentation.scene import Choice, Item, Scene
from crywolf_core.state import State
from crywolf_core.view import View


class Picture(Protocol):
    """What `Game.picture` has. A module will do."""

    def scene(self, view: View, private: bool) -> Scene:
        """The table from a view. Unless `private`, it is the same from every seat."""


class Guide(Protocol):
    """What `Game.guide` has. A module will do."""

    PITCH: str
    ICONS: dict[str, Icon]
    TABLE_OPTIONS: dict[str, str]  # those that a person may care to change, with their labels
    BELIEF_LABELS: tuple[str, ...]

    def rules(self, options: Any) -> list[str]:
        """How to play, in paragraphs."""

    def reference(self, options: Any) -> dict[str, list[Item]]:
        """The texts of cards and characters, under headings."""

    def explain(self, action: str, view: View) -> Item:
        """An action, which has `{}` in place of a seat, as a button shows it."""

    def when_time_runs_out(self, view: View) -> list[str]:
        """The actions among which the hourglass draws."""


def guide_of(game: Game) -> Guide:
    return game.guide or PlainGuide(game)


def seat_scene(view: View) -> Scene:
    """The table as one seat sees it."""
    return _scene(view, private=True)


def public_scene(view: View) -> Scene:
    """The table as an onlooker sees it."""
    return _scene(view, private=False)


def open_scene(state: State) -> Scene:
    """The table with every player's cards open."""
    scene, players = public_scene(state.view(0)), state.game.num_players
    own = [seat_scene(state.view(seat)).places[seat] for seat in range(players)]
    return dataclasses.replace(scene, places=[*own, *scene.places[players:]])


def choices(view: View) -> list[Choice]:
    """The legal actions, grouped by card and then by target."""
    actions, legal = view.game.actions, set(legal_names(view))
    guide, found = guide_of(view.game), []
    for action in actions.targeted:
        if seats := [seat for seat in range(actions.num_seats) if action.format(seat) in legal]:
            found.append(Choice(guide.explain(action, view), action, seats))
    return found + [Choice(guide.explain(a, view), a) for a in actions.plain if a in legal]


def legal_names(view: View) -> list[str]:
    return [view.action_name(action) for action in view.legal_actions()]


def pieces_by_seat(view: View) -> dict[str, Any]:
    """The observation's pieces as Python numbers and lists, with rows in absolute seat order."""
    pieces: dict[str, NDArray[Any]] = view.pieces()
    for part, axes in (("seats", (0,)), ("pairs", (0, 1))):
        for piece in view.game.layout.parts[part].pieces:
            pieces[piece.name] = np.roll(pieces[piece.name], view.seat, axes)
    return {name: piece.tolist() for name, piece in pieces.items()}


def seat_name(game: Game, seat: Seat) -> str:
    return f"Player {seat}" if seat < game.num_players else f"Dummy {seat}"


def _scene(view: View, private: bool) -> Scene:
    picture = view.game.picture
    return picture.scene(view, private) if picture else plain_scene(view, private)
