"""The deals and draws have the odds that the rules give them."""

from collections import Counter

import numpy as np
import pytest

import salem_env
import wolf_env
from engine.brute_force import wolf_deck
from engine.tables import WOLF_TABLES, finished, label, scaled, walk

NOT = "not_a_witch"


def assert_share(hits, trials, chance):
    assert abs(hits / trials - chance) <= 4 * (chance * (1 - chance) / trials) ** 0.5


@pytest.mark.parametrize(
    ("players", "decisions", "town_wins"), [(5, 189, 0.920), (7, 264, 0.897), (12, 234, 0.920)]
)
def test_random_play_matches_an_independent_implementation(players, decisions, town_wins):
    """Its standard errors were 1.5 decisions and 0.4 points."""
    games = scaled(2000)
    batch = salem_env.Game(num_players=players).batch(games, seed=0, autoreset=False)
    lengths = np.zeros(games)
    while len(rows := (batch.current_players >= 0).nonzero()[0]):
        batch.step(batch.random_actions(rows), rows)
        lengths[rows] += 1
    won = batch.winning_sides() == batch.game.sides.index("town")
    for values, expected, error in ((lengths, decisions, 1.5), (won, town_wins, 0.004)):
        print(f"{players} players: {values.mean():.3f} +- {values.std() / games**0.5:.3f}")
        assert abs(values.mean() - expected) < 4 * np.hypot(error, values.std() / games**0.5)


@pytest.mark.parametrize("game", WOLF_TABLES, ids=label)
def test_wolf_deals_the_whole_mix_and_two_questions_each(game):
    position = game.new_state(0).position()
    cards = [card for hand in position["cards"] for card in hand]
    assert sorted(cards) == sorted(wolf_deck(game.num_seats, game.options.advanced))
    assert [len(hand) for hand in position["questions"]] == [2] * game.num_players


@pytest.mark.parametrize(
    ("players", "not_a_witch", "witch"),
    list(zip(range(4, 13), (18, 23, 27, 32, 29, 33, 27, 30, 33), (1, 1, *[2] * 7), strict=True)),
)
@pytest.mark.parametrize("extra", [False, True])
def test_salem_deals_the_tryal_cards_of_the_table(players, not_a_witch, witch, extra):
    game = salem_env.Game(num_players=players, extra_witch=extra, characters=False)
    rows = game.new_state(0).position()["tryals"]
    expected = {NOT: not_a_witch - extra, "witch": witch + extra, "constable": 1}
    assert Counter(card for row in rows for card in row) == expected
    assert len({len(row) for row in rows}) == 1


@pytest.mark.parametrize("players", [4, 7, 8, 12])
def test_characters_are_drafted_up_to_seven_players_and_shown_together(players):
    state, kept = salem_env.Game(num_players=players).new_state(0), []
    for seat in range(players if players <= 7 else 0):
        assert (state.current_player, len(state.legal_actions())) == (seat, 2)
        assert not any(state.position()["characters"] + state.position()["tryals"])
        kept.append(state.action_name(state.legal_actions()[seat % 2]).split()[1])
        state.apply(f"keep {kept[-1]}")
    characters = state.position()["characters"]
    assert len(set(characters) - {None}) == players
    assert characters[: len(kept)] == kept


def test_at_dawn_the_witches_point_from_seat_0_and_give_the_cat_and_the_first_turn():
    states = (salem_env.Game(characters=False).new_state(seed) for seed in range(20))
    state = next(s for s in states if len(s.position()["witches"]) == 2)
    for witch, target in zip(state.position()["witches"], (5, 3), strict=True):
        assert state.current_player == witch
        state.apply(f"point {target}")
    assert (state.current_player, state.position()["fronts"][3]) == (3, ["black_cat"])


@pytest.mark.parametrize("second", [2, 5], ids=["another looker", "the same looker"])
def test_a_look_is_an_even_and_independent_draw(second):
    cards = [["sheep", "sheep"], ["wolf", "dog"], ["hunter", "sheep"], ["dog_masked", "sheep"]]
    position = {"cards": [*cards, ["shepherd_masked", "hunter_masked"]], "start": 0}
    game, pairs = wolf_env.Game(), Counter()
    for seed in range(trials := max(scaled(200), 30)):
        state = game.new_state(seed, position)
        for move in ("look 1", "look 0", "look 1", "look 0", "look 0", "look 1"):
            state.apply(move)
        clues = state.position()["clues"]
        pairs[clues[0][2], clues[second][2]] += 1
    assert len(pairs) == 4
    for pair in (("wolf", "wolf"), ("wolf", "dog"), ("dog", "wolf"), ("dog", "dog")):
        assert_share(pairs[pair], trials, 0.25)


@pytest.mark.parametrize(
    ("move", "deck"), [("play witness 3", []), ("draw", ["conspiracy", "alibi"])]
)
def test_a_trial_and_a_conspiracy_pick_evenly_from_a_row(move, deck):
    position = {"tryals": [[NOT], [NOT], [NOT], [NOT, NOT, "constable"], ["witch"]], "deck": deck}
    game, hits = salem_env.Game(num_players=5, characters=False), 0
    for seed in range(trials := scaled(200)):
        state = game.new_state(seed, position | {"hands": [["witness"], [], [], [], []]})
        state.apply(move)
        hits += "constable" not in state.position()["tryals"][3]
    assert_share(hits, trials, 1 / 3)


@pytest.mark.parametrize(
    ("position", "moves"),
    [
        (None, []),
        ({}, []),
        ({"deck": ["night"]}, ["draw", "point 1", "pass", "pass", "pass", "pass"]),
        ({"deck": ["alibi", "arson", "curse", "piety", "stocks"]}, ["reorder", "end"]),
    ],
    ids=["dealt", "from a position", "rebuilt", "beneath Tituba's"],
)
def test_the_deck_is_shuffled_above_night(position, moves):
    game, decks = salem_env.Game(num_players=4, characters=False, talk=False), set()
    table = {"tryals": [[NOT], [NOT], [NOT], ["witch"]], "characters": ["tituba", None, None, None]}
    for seed in range(4):
        state = game.new_state(seed, None if position is None else table | position)
        for move in moves:
            state.apply(move)
        decks.add(tuple(state.position()["deck"]))
    assert len(decks) > 2
    assert {deck[-1] for deck in decks} == {"night"}


def test_the_second_edition_shuffles_conspiracy_in():
    game = salem_env.Game(rules="second_edition", characters=False)
    places = {game.new_state(seed).position()["deck"].index("conspiracy") for seed in range(10)}
    assert len(places) > 5


def test_every_seat_is_as_likely_to_start_wolf_and_to_be_a_witch():
    games = scaled(2000)
    starters = np.bincount(wolf_env.Game(num_players=4).batch(games, seed=0).current_players)
    witches = salem_env.Game(num_players=4).batch(games, seed=0).starting_sides().sum(axis=0)
    for count in (*starters, *witches):
        assert_share(count, games, 1 / 4)


def test_wolfs_later_deals_do_not_depend_on_the_play():
    def second_deal(habit):
        state = next(s for s in walk(wolf_env.Game(), 1, habit) if s.position()["round"] == 2)
        return state.position()["cards"], state.position()["questions"]

    assert second_deal("random") == second_deal("stalling")
    assert second_deal("random")[0] != wolf_env.Game().new_state(1).position()["cards"]


def test_the_truth_gives_the_side_that_each_seat_is_on():
    game, plain = salem_env.Game(num_players=4, characters=False), ["not_a_witch"]
    state = game.new_state(0, {"tryals": [plain, plain, ["witch"], plain]})
    sides = [game.sides[side] for side in game.sides_in(state.truth())]
    assert sides == ["town", "town", "witches", "town"]


def test_alarms_count_conversions_and_games_that_all_win():
    state = finished(salem_env.Game(num_players=4), 0, "hoarding")
    wins, sides = state.record.tally.wins[None, :4], state.record.starting_sides[None, :4]
    witches = state.position()["witches"]
    assert state.game.alarms(state.truth()[None], sides, wins) == {
        "conversions": len(witches) - 1,
        "all_win": float(len(witches) == 4),
    }
