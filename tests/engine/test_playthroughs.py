"""Golden playthroughs: any change of rules, chance, words or observations shows in their diff.

After a change that is meant, rewrite them with `UPDATE_PLAYTHROUGHS=1 pytest` on this file.
A changed observation or mask digest in a released version needs a new env version instead.
"""

import hashlib
import os
import random
from pathlib import Path

import pytest

import salem_env
import wolf_env
from engine.habits import Habit

FOLDER = Path(__file__).parent / "playthroughs"
GAMES = {
    "wolf": (wolf_env.Game(), 3),
    "wolf_advanced_with_dummy": (wolf_env.Game(num_players=4, advanced=True, rounds=1), 1),
    "salem": (salem_env.Game(num_players=5), 1),
    "salem_second_edition": (salem_env.Game(num_players=8, rules="second_edition", talk=False), 2),
}


def playthrough(game, seed):
    """Each decision, with a digest of what the actor was given, and all that followed from it."""
    state, rng, weights = game.new_state(seed), random.Random(seed), Habit(game, "wary").weights
    lines, told = [f"{game!r}, seed {seed}", ""], 0
    while True:
        events = state.events()
        lines += [f"    {line}" for line in game.narrate(events[told:], None)]
        told = len(events)
        if state.is_over:
            break
        seat, legal = state.current_player, state.legal_actions()
        given = hashlib.sha256(b"".join(array.tobytes() for array in state.observe(seat)))
        action = rng.choices(legal, weights[legal])[0]
        lines.append(f"{seat}: {state.action_name(action)}  [{action}, {given.hexdigest()[:6]}]")
        state.apply(action)
    returns = [round(value, 3) for value in state.returns().tolist()]
    return "\n".join([*lines, "", f"returns: {returns}", "", state.view(0).text(), ""])


@pytest.mark.parametrize("name", GAMES)
def test_playthrough(name):
    path, text = FOLDER / f"{name}.txt", playthrough(*GAMES[name])
    if os.environ.get("UPDATE_PLAYTHROUGHS"):
        path.write_text(text)
    assert text.splitlines() == path.read_text().splitlines()
