"""Play the scenario files beside this one. Each is a list of:

- name: what it shows
  game: salem
  options: {num_players: 5}
  position: {...}
  refused: words of the reason       # for a position that must be refused, in place of steps
  steps:
    - "0: play evidence 2"           # the seat that must be next to act, and its action
    - legal: [end]                   # among the legal actions; also `illegal`, and `only` for all
    - next: 1                        # the seat to act; null when the game is over
    - expect: {points: {2: 3}}       # keys of position(); a mapping picks entries
    - returns: [1, -1, ...]
    - told: {0: words}               # in that seat's text; also `not_told`
    - sees: {0: {deck_size: 3}}      # pieces of that seat's observation; a mapping picks entries

A scenario holds whatever chance does, so it is played under several seeds.
"""

from pathlib import Path

import pytest
import yaml

from crywolf_core import make_game
from crywolf_core.jit.compiler import COMPILING
from engine import invariants
from engine.tables import as_batch

SEEDS = range(8 if COMPILING else 1)
LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
SCENARIOS = [
    scenario
    for path in sorted(Path(__file__).parent.glob("*.yaml"))
    for scenario in yaml.load(path.read_text(), LOADER)
]


def each(scenarios):
    names = [f"{scenario['game']}: {scenario['name']}" for scenario in scenarios]
    return pytest.mark.parametrize("scenario", scenarios, ids=names)


@each([scenario for scenario in SCENARIOS if "steps" in scenario])
def test_scenario(scenario):
    game = make_game(scenario["game"], **scenario["options"])
    for seed in SEEDS:
        state = game.new_state(seed, scenario.get("position"))
        for step in scenario["steps"]:
            take(state, step)
            if seed == 0 and isinstance(step, str):
                invariants.check(as_batch([state]))
    for seat in range(game.num_players):
        assert (state.observe(seat)[0] <= invariants.highs(game)).all()


@each([scenario for scenario in SCENARIOS if "steps" not in scenario])
def test_refused_position(scenario):
    game = make_game(scenario["game"], **scenario["options"])
    with pytest.raises((ValueError, TypeError), match=scenario["refused"]):
        game.new_state(0, scenario["position"])


def take(state, step):
    if isinstance(step, str):
        seat, action = step.split(": ", 1)
        assert state.current_player == int(seat), step
        state.apply(action)
        return
    legal = {state.action_name(action) for action in state.legal_actions()}
    for kind, wanted in step.items():
        match kind:
            case "legal":
                assert legal >= set(wanted)
            case "illegal":
                assert not legal & set(wanted)
            case "only":
                assert legal == set(wanted)
            case "next":
                assert state.current_player == wanted
            case "returns":
                assert state.returns().tolist() == pytest.approx(wanted, abs=1e-3)
            case "expect":
                assert picked(state.position(), wanted) == wanted
            case "told" | "not_told":
                for seat, words in wanted.items():
                    assert (words in state.view(seat).text()) == (kind == "told"), (seat, words)
            case "sees":
                for seat, pieces in wanted.items():
                    seen = {name: state.view(seat).pieces()[name].tolist() for name in pieces}
                    assert picked(seen, pieces) == pieces, seat
            case _:
                raise ValueError(f"unknown step {kind!r}")


def picked(value, wanted):
    """The entries of `value` that the mapping `wanted` speaks of."""
    if isinstance(wanted, dict):
        return {key: picked(value[key], entry) for key, entry in wanted.items()}
    return value
