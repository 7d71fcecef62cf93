"""A replay as one self-contained web page."""

import dataclasses
import json
import re
from importlib.resources import files
from typing import Any

from crywolf_core import Game, Policy, State, load_policy
from crywolf_core.inputs.checks import folded
from crywolf_core.jit.records import Floats
from crywolf_core.presentation.showing import guide_of, open_scene, seat_name
from crywolf_core.registry import policy_names
from crywolf_core.replay import Replay

_STYLES = ("table.css", "replay.css")
_SCRIPTS = ("dom.js", "table.js", "replay.js")


def replay_page(replay: Replay) -> str:
    """HTML that steps through the game with all cards open, beside each seat's beliefs."""
    script = re.sub(r"(?m)^import .*\n", "", "\n".join(map(_asset, _SCRIPTS)))
    # With no "<" in it, no name in a replay can close the element that holds it.
    data = json.dumps(page_data(replay), separators=(",", ":")).replace("<", "\\u003c")
    parts = {"style": "\n".join(map(_asset, _STYLES)), "script": script, "data": data}
    return re.sub(
        r"/\* (style|script|data) \*/", lambda slot: parts[slot[1]], _asset("replay.html")
    )


def page_data(replay: Replay) -> dict[str, Any]:
    """A frame for each move. Frames repeat each other, so they hold indices into `pool`."""
    game, guide, pool = replay.game, guide_of(replay.game), dict[str, int]()

    def pooled(value: object) -> int:
        return pool.setdefault(json.dumps(value), len(pool))

    believers = _believers(replay)
    frames, events_told = [], 0
    for number, state in enumerate(replay.states()):
        scene, events = dataclasses.asdict(open_scene(state)), state.events()
        exact = [state.view(seat).beliefs() for seat in range(game.num_players)]
        frames.append(
            {
                "scene": pooled({**scene, "places": None, "recap": None}),
                "places": [pooled(place) for place in scene["places"]],
                "lines": game.narrate(events[events_told:], None),
                "truth": pooled(state.truth().tolist()),
                "exact": [pooled(_percentages(beliefs)) for beliefs in exact],
                "own": {
                    seat: pooled(_percentages(beliefs))
                    for seat, beliefs in _own_beliefs(replay, number, state, believers).items()
                },
            }
        )
        events_told = len(events)
    return {
        "game": game.name,
        "players": replay.players or [""] * game.num_players,
        "seats": [seat_name(game, seat) for seat in range(game.num_seats)],
        "moves": replay.moves,
        "belief_labels": guide.BELIEF_LABELS,
        "icons": guide.ICONS,
        "frames": frames,
        "pool": [json.loads(value) for value in pool],
    }


def _believers(replay: Replay) -> dict[int, Policy]:
    """The players that can be asked again. Only registered names load: a file must run no code."""
    game: Game = replay.game
    players = [folded(name) for name in replay.players or []]
    names = set(players) & set(policy_names(game))
    policies = {} if replay.beliefs else {name: load_policy(name, game) for name in names}
    return {seat: policies[name] for seat, name in enumerate(players) if name in policies}


def _own_beliefs(
    replay: Replay, number: int, state: State, believers: dict[int, Policy]
) -> dict[int, Floats]:
    if number in replay.beliefs:
        return {replay.moves[number][0]: replay.beliefs[number]}
    asked = {seat: each.beliefs(state.view(seat).as_views(0)) for seat, each in believers.items()}
    return {seat: beliefs[0] for seat, beliefs in asked.items() if beliefs is not None}


def _percentages(beliefs: Floats) -> Any:
    return (100 * beliefs).round().astype(int).tolist()


def _asset(name: str) -> str:
    return (files("crywolf.web") / "static" / name).read_text(encoding="utf-8")
