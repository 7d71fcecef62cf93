"""Beliefs are the exact posterior."""

import hashlib
import random

import numpy as np
import pytest

import salem_env
import wolf_env
from crywolf_core.engine.store import Store
from engine.brute_force import BRUTE_FORCE
from engine.tables import DEFAULTS, TABLES, as_batch, finished, label, walk
from salem_env.knowledge import notes, posterior

NOT = "not_a_witch"


def compare_with_brute_force(game, seed, habit, moments, position=None):
    """Check the end of a game and some moments of it, each from a random seat."""
    rng, states = random.Random(seed), [s.clone() for s in walk(game, seed, habit, position)]
    for state in [*rng.sample(states, min(moments, len(states))), states[-1]]:
        view = state.view(rng.randrange(game.num_players))
        expected = BRUTE_FORCE[game.name](view)
        np.testing.assert_allclose(view.beliefs(), expected, atol=1e-9, err_msg=view.text())


@pytest.mark.parametrize("advanced", [False, True])
@pytest.mark.parametrize("players", [4, 5, 6])
def test_wolf_agrees_with_brute_force(players, advanced):
    game = wolf_env.Game(num_players=players, advanced=advanced, min_turns=3)
    for seed in range(3):
        compare_with_brute_force(game, seed, "random", moments=6)


@pytest.mark.parametrize("rules", ["korean", "second_edition"])
@pytest.mark.parametrize(
    ("players", "extra_witch"), [(4, False), (4, True), (5, False), (6, False)]
)
def test_salem_agrees_with_brute_force(players, extra_witch, rules):
    game = salem_env.Game(num_players=players, rules=rules, extra_witch=extra_witch)
    for seed, habit in enumerate(["wary", "hoarding", "wary", "random"]):
        compare_with_brute_force(game, seed, habit, moments=3)


def test_salem_agrees_with_brute_force_from_a_position():
    position = {"tryals": [[NOT, "witch"], [], [NOT], [NOT, NOT, "constable"], [NOT] * 4]}
    for seed in range(6):
        compare_with_brute_force(salem_env.Game(num_players=5), seed, "wary", 4, position)


@pytest.mark.slow
@pytest.mark.parametrize("game", TABLES, ids=label)
def test_every_table_agrees_with_brute_force(game):
    is_small = game.num_players < 7
    for seed in range(100, 108 if is_small else 101):
        compare_with_brute_force(game, seed, "wary", moments=3 if is_small else 1)


def test_before_the_deal_every_seat_is_alike():
    beliefs = salem_env.Game(num_players=5).new_state(0).view(2).beliefs()
    np.testing.assert_allclose(beliefs, 0.2)


def test_a_position_hides_a_witch_without_a_card_until_she_comes_to_light():
    game = salem_env.Game(num_players=5, rules="second_edition", talk=False, characters=False)
    tryals = [[NOT] * 3, [NOT], [NOT] * 3, [NOT] * 3, [NOT, NOT, "witch"]]
    hands = [["witness"], [], [], [], []]
    state = game.new_state(0, {"tryals": tryals, "witches": [1], "hands": hands})
    np.testing.assert_allclose(state.view(0).beliefs()[:, 0], [0, 0.1, 0.3, 0.3, 0.3])
    np.testing.assert_allclose(state.view(1).beliefs()[:, :2].T, [[0, 1, 0, 0, 1], [0, 0, 0, 0, 1]])
    state.apply("play witness 1")
    np.testing.assert_allclose(state.view(0).beliefs()[:, 0], [0, 1, 1 / 3, 1 / 3, 1 / 3])
    sample = state.view(0).sample(0)
    assert 1 in sample.position()["witches"]
    assert sample.view(0).text() == state.view(0).text()


def test_past_the_cap_a_sample_of_hypotheses_stays_near_the_exact_posterior():
    game = salem_env.Game(num_players=6, characters=False)
    state = next(s for s in walk(game, 3, "hoarding") if s.record.board.summary.conspiracies == 2)
    seat = next(s for s in range(6) if s not in state.position()["witches"])
    world = state.record
    listed, weights, _, thinned = posterior.follow_trail(
        world.board, world.minds[seat], seat, posterior.NOT_TRACING, 200, False, notes.no_notes()
    )
    witches = listed[:, [posterior.HYPOTHESIS]] >> np.arange(6) & 1
    assert thinned
    assert len(weights) <= 200
    exact = state.view(seat).beliefs()[:, 0]
    np.testing.assert_allclose(weights @ witches / weights.sum(), exact, atol=0.03)
    assert np.ptp(np.delete(exact, seat)) > 0.2  # so an even guess would be far outside that


@pytest.mark.parametrize("game", DEFAULTS, ids=label)
def test_observed_beliefs_are_fresh_bytes_with_the_observer_first(game):
    for state in walk(game.with_options(observe_beliefs=True), 1, "wary"):
        seat = state.current_player or 0
        piece = state.game.layout.split(state.observe(seat)[0])["beliefs"]
        expected = np.roll(state.view(seat).beliefs(), -seat, axis=0) * 255
        assert np.abs(piece - expected).max() <= 0.5 + 1e-9


@pytest.mark.parametrize("game", DEFAULTS, ids=label)
def test_beliefs_are_certain_of_the_truth_about_oneself_and_at_the_end(game):
    state = finished(game, 2, "wary")
    batch = as_batch([state] * game.num_players)
    beliefs = batch.views(seats=np.arange(game.num_players)).beliefs()
    for seat in range(game.num_players):
        np.testing.assert_allclose(beliefs[seat, seat], state.truth()[seat], atol=1e-9)
        np.testing.assert_allclose(beliefs[seat, :, 0], state.truth()[:, 0], atol=1e-9)


def bytes_of_random_games(game):
    batch, total = game.with_options(observe_beliefs=True).batch(8, seed=5), hashlib.sha256()
    for _ in range(300):
        batch.step(batch.random_actions())
        total.update(batch.observations.tobytes())
    return total.hexdigest()[:12]


@pytest.mark.parametrize(
    ("game", "first_release"),
    [(wolf_env.Game(), "61798e93bee7"), (salem_env.Game(), "a3ea1894fd86")],
)
def test_beliefs_that_lie_between_two_bytes_round_as_in_the_first_release(game, first_release):
    assert bytes_of_random_games(game) == first_release


@pytest.mark.parametrize("room", [0, 3_000, 1 << 20])
@pytest.mark.parametrize("rules", ["korean", "second_edition"])
def test_notes_change_no_belief_when_games_go_on_go_back_or_are_replaced(rules, room, monkeypatch):
    monkeypatch.setattr(Store, "most_note_bytes", room)
    game, rng = salem_env.Game(num_players=6, rules=rules), random.Random(0)
    habits = enumerate(["random", "hoarding", "random"])
    games = [[state.clone() for state in walk(game, seed, habit)] for seed, habit in habits]
    moments = [state for states in games for state in [*states[:-1:4], states[-1]]]
    batch = as_batch(moments[:1])
    for state in [*moments, *reversed(moments[::3]), *rng.sample(moments, 30)]:
        batch.load([state])
        for seat in (0, 3):
            carried = batch.views(seats=seat).beliefs()[0]
            np.testing.assert_array_equal(carried, state.view(seat).beliefs())


def test_notes_spare_the_clues_so_far_but_only_for_the_same_private_evidence():
    game = salem_env.Game(num_players=6, characters=False)
    state = next(s for s in walk(game, 3, "hoarding") if s.record.board.summary.conspiracies == 1)
    batch = as_batch([state])
    batch.views(seats=0).beliefs()
    board, mind = state.record.board, state.record.minds[0]
    kept = batch.store.belief_cache()[1][0]
    assert notes.clues_noted(board, mind, kept[0]) == board.trail_length
    assert not kept[1:].any()
    mind.passes[0] ^= 1
    assert notes.clues_noted(board, mind, kept[0]) == 0
