"""What the browser is sent. Until the game is over, all of it is made from the person's view."""

import collections
import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any

from crywolf.sitting import Hint, Moment, Sitting
from crywolf_core import Game, View, game_names, make_game
from crywolf_core.presentation.scene import Scene
from crywolf_core.presentation.showing import choices, guide_of, open_scene, seat_name, seat_scene
from crywolf_core.registry import policy_names

MAX_FRAMES = 150  # after the person's death, the rest of a game comes in one response


def catalogue(opponents: Sequence[str]) -> list[dict[str, Any]]:
    """The games, each with the options that a person may set and the opponents that play it."""
    games = [make_game(name) for name in game_names()]
    bots = {name for game in games for name in policy_names(game)}
    return [
        _entry(game, [name for name in opponents if name not in bots - {*policy_names(game)}])
        for game in games
    ]


def handbook(game: Game) -> dict[str, Any]:
    guide = guide_of(game)
    return {
        "game": game.name,
        "rules": guide.rules(game.options),
        "reference": guide.reference(game.options),
        "icons": guide.ICONS,
    }


def progress(sitting: Sitting, moments: Iterable[Moment]) -> dict[str, Any]:
    """The table now, and the frames that lead up to it."""
    latest = collections.deque(moments, MAX_FRAMES)
    is_over = sitting.state.is_over
    return {
        "seat": sitting.seat,
        "against": sitting.against,
        "decision": sitting.decisions,
        "frames": [{"scene": seat_scene(each.view), "lines": len(each.lines)} for each in latest],
        "scene": _reveal(sitting) if is_over else seat_scene(sitting.view),
        "choices": choices(sitting.view),
        "log": list(sitting.log),
        "is_over": is_over,
        "has_won": is_over and bool(sitting.state.wins()[sitting.seat]),
    }


def advice(view: View, hint: Hint, adviser: str) -> dict[str, Any]:
    labels = {}
    for choice in choices(view):
        labels[choice.action] = label = choice.item.label
        for seat in choice.seats:
            labels[choice.action.format(seat)] = f"{label} \u2192 {seat_name(view.game, seat)}"
    return {
        "adviser": adviser,
        "moves": [
            {"action": name, "label": labels[name], "chance": chance} for name, chance in hint.moves
        ],
        "beliefs": hint.beliefs.round(3).tolist(),
        "belief_labels": guide_of(view.game).BELIEF_LABELS,
        "are_own_beliefs": hint.are_own_beliefs,
    }


def _reveal(sitting: Sitting) -> Scene:
    scene = open_scene(sitting.state)
    if scene.recap is None:
        return scene
    pairs = zip(scene.recap.places, scene.places, strict=True)
    rows = [dataclasses.replace(row, cards=place.cards) for row, place in pairs]
    return dataclasses.replace(scene, recap=dataclasses.replace(scene.recap, places=rows))


def _entry(game: Game, opponents: list[str]) -> dict[str, Any]:
    guide = guide_of(game)
    fields = {field.name: field for field in dataclasses.fields(game.options)}
    options = [
        {
            "name": name,
            "label": label,
            "default": fields[name].default,
            "allowed": list(fields[name].metadata["allowed"] or []),
        }
        for name, label in {"num_players": "Players", **guide.TABLE_OPTIONS}.items()
    ]
    return {"name": game.name, "pitch": guide.PITCH, "options": options, "opponents": opponents}
