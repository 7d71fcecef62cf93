"""A sample is a whole, sound game that the seat cannot tell from the true one.

That it depends on nothing else is in test_secrets.py, which compares the samples of twins.
"""

import itertools
import random
from collections import Counter

import numpy as np
import pytest

import salem_env
import wolf_env
from engine import invariants
from engine.brute_force import BRUTE_FORCE
from engine.tables import BUSY_CAST, DEFAULTS, TABLES, as_batch, label, scaled, walk, walk_on
from engine.twins import is_night, pending_decision
from wolf_env.state import NAMED_NOBODY

NOT = "not_a_witch"


def moments(game, seed, position=None):
    """The first and the last state at each kind of decision in a game."""
    first, last = {}, {}
    for state in walk(game, seed, "wary", position):
        last[pending_decision(state)] = state.clone()
        first.setdefault(pending_decision(state), last[pending_decision(state)])
    return list({id(state): state for state in (*first.values(), *last.values())}.values())


def check_sample(state, seat, seed):
    view = state.view(seat)
    sample = view.sample(seed)
    seen = sample.view(seat)
    assert seen.events() == view.events()
    assert (seen.observation == view.observation).all()
    assert (seen.action_mask == view.action_mask).all()
    assert (sample.returns() == state.returns()).all()
    if not is_night(state):
        assert sample.current_player == state.current_player
    invariants.check(as_batch([sample]))
    return sample


def check_memory(sample, seat):
    """The seat's events, and the memory that its beliefs come from, both tell of this world."""
    view = sample.view(seat)
    beliefs = view.beliefs()
    assert (np.where(sample.truth(), beliefs, 1 - beliefs) > 0).all()
    assert (view.observation <= invariants.highs(sample.game)).all()
    np.testing.assert_allclose(beliefs, BRUTE_FORCE[sample.game.name](view), atol=1e-9)
    assert view.text()


SMALL_TABLES = [
    (wolf_env.Game(num_players=4), None),
    (wolf_env.Game(advanced=True, max_laps=3), None),
    (salem_env.Game(num_players=4), None),
    (salem_env.Game(num_players=5, rules="second_edition"), None),
    (salem_env.Game(num_players=5), {"characters": BUSY_CAST[:5]}),
]


@pytest.mark.parametrize(("game", "position"), SMALL_TABLES)
def test_a_sample_keeps_the_view_and_the_others_remember_the_sampled_world(game, position):
    rng = random.Random(0)
    for seed in range(3):
        for state in moments(game, seed, position):
            seat, other = rng.sample(range(game.num_players), 2)
            check_memory(check_sample(state, seat, seed), other)


@pytest.mark.slow
@pytest.mark.parametrize("game", TABLES, ids=label)
def test_samples_at_every_table_keep_the_view_and_play_to_the_end(game):
    rng = random.Random(0)
    cast = BUSY_CAST + [None] * 5
    busy = {"characters": cast[: game.num_players]} if game.name == "salem" else None
    for seed, position in enumerate([None, busy]):
        for state in moments(game, seed, position):
            batch = as_batch([check_sample(state, s, seed) for s in range(game.num_players)])
            for _ in range(20):
                batch.step(batch.random_actions())
                invariants.check(batch)
        *_, end = walk_on(state.view(rng.randrange(game.num_players)).sample(seed), seed)
        assert end.text()


@pytest.mark.parametrize("game", [*DEFAULTS, salem_env.Game(num_players=5)], ids=label)
def test_roles_follow_the_beliefs(game):
    count = scaled(1000)
    states = [state.clone() for state in walk(game, 4, "wary")]
    for seat, share in enumerate((0, 0.3, 0.6, 0.9)):
        view = states[int(share * len(states))].view(seat)
        beliefs, found = view.beliefs(), view.sample_batch(count, seed=1).truth().mean(axis=0)
        error = np.sqrt(np.clip(beliefs * (1 - beliefs), 0, None) / count)
        assert (np.abs(found - beliefs) <= 4.5 * error + 2 / count * (error > 1e-6) + 1e-6).all()


@pytest.mark.parametrize("game", DEFAULTS, ids=label)
def test_a_seed_gives_one_sample_and_the_future_is_fresh(game):
    state = next(itertools.islice(walk(game, 0), 10, None))
    view = state.view(0)
    assert view.sample(1).record.tobytes() == view.sample(1).record.tobytes()
    assert view.sample(1).position() != view.sample(2).position()
    assert view.sample(0).record.seed != state.record.seed


def assert_even(counts, choices):
    total = counts.total()
    assert set(counts) == set(choices)
    assert max(abs(n - total / len(choices)) for n in counts.values()) < 4.5 * (total / 4) ** 0.5


def test_a_sealed_victim_is_drawn_evenly():
    position = {"tryals": [[NOT], [], [NOT], [NOT], ["witch"]], "deck": ["night"]}
    state = salem_env.Game(num_players=5, characters=False).new_state(0, position)
    for move in ("draw", "point 2"):
        state.apply(move)
    victims = state.view(0).sample_batch(600, seed=0).store.column("victim")
    assert_even(Counter(victims.tolist()), [0, 2, 3, 4])
    assert set(state.view(4).sample_batch(20, seed=0).store.column("victim")) == {2}


def test_a_sealed_name_is_drawn_evenly():
    state = wolf_env.Game().new_state(0, {"start": 0})
    for move in ("look 1", "look 0", "look 0", "look 0", "look 0", "declare", "name 2"):
        state.apply(move)
    while state.current_player == 0:
        state.apply("name nobody")
    names = state.view(1).sample_batch(600, seed=0).store.column("minds", "guess")[:, 0, 0]
    assert_even(Counter(names.tolist()), [1, 2, 3, 4, NAMED_NOBODY])


def test_a_sample_of_a_finished_game_of_wolf_is_that_game():
    *_, state = walk(wolf_env.Game(), 1)
    sample = state.view(0).sample(0)
    for seat in range(5):
        true, sampled = state.view(seat).pieces(), sample.view(seat).pieces()
        for piece in ("cards", "identity", "named", "named_nobody", "abstained"):
            assert (true[piece] == sampled[piece]).all()


def test_a_sample_keeps_the_cards_that_the_seat_placed_or_saw_taken():
    position = {"characters": ["tituba", "samuel_parris", None, None]}
    position |= {
        "hands": [["alibi"], [], [], []],
        "deck": ["curse", "conspiracy", "stocks", "arson"],
    }
    state = salem_env.Game(num_players=4).new_state(0, position)
    for move in ("reorder", "place stocks", "place conspiracy", "end", "play alibi 2", "end"):
        state.apply(move)
    for move in ("salvage", "take witness", "end"):
        state.apply(move)
    for seed in range(5):
        table = state.view(0).sample(seed).position()
        assert table["deck"][:2] + table["deck"][-1:] == ["stocks", "conspiracy", "night"]
        assert table["hands"][1] == ["witness"]


@pytest.mark.parametrize("games", [4, pytest.param(60, marks=pytest.mark.slow)])
def test_views_and_samples_hold_after_a_position_with_witches_who_hold_no_card(games):
    for seed in range(games):
        rng = random.Random(seed)
        game = salem_env.Game(
            num_players=5 + seed % 2, rules=("korean", "second_edition")[seed % 3 > 0]
        )
        position = game.new_state(seed, {}).position()
        position["witches"] = rng.sample(range(game.num_players), 2)
        for state in moments(game, seed, position)[-6:]:
            seat, other = rng.sample(range(game.num_players), 2)
            sample = check_sample(state, seat, seed)
            assert np.isfinite([state.view(seat).beliefs(), sample.view(other).beliefs()]).all()
            assert set(known_witches(state.view(seat))) <= set(sample.position()["witches"])


def known_witches(view):
    pieces = view.pieces()
    rows = (pieces["known_witch"] | pieces["shown_witch"]).nonzero()[0]
    return (rows + view.seat) % view.game.num_players
