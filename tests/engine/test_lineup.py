"""The one play loop."""

import numpy as np
import pytest

import salem_env
import wolf_env
from crywolf_baselines.salem.heuristic import Heuristic
from crywolf_core import Lineup, Policy, load_policy
from crywolf_core.lineup import CALLER, PolicyError

SALEM, WOLF = salem_env.Game(num_players=7), wolf_env.Game()
TOWN, WITCHES = map(SALEM.sides.index, ("town", "witches"))


class Spy(Policy):
    """Plays as `heuristic`, and notes each row, seat and side that it is shown."""

    needs_events = False

    def __init__(self, game):
        super().__init__(game)
        self.inner, self.seen = load_policy("heuristic", game), []

    def act_batch(self, views):
        witches = self.game.layout.split(views.observations).get("is_witch", views.seats)
        self.seen += zip(views.rows.tolist(), views.seats.tolist(), witches.tolist(), strict=True)
        return self.inner.act_batch(views)


def by_side(policies, switch, **keywords):
    batch = SALEM.batch(60, seed=2, autoreset=False)
    lineup = Lineup(batch, policies, **keywords)
    lineup.seating[:] = batch.starting_sides()
    if switch:
        lineup.takers[:] = TOWN, WITCHES
    lineup.play()
    assert (batch.current_players == -1).all()
    return lineup


@pytest.mark.parametrize("switch", [False, True])
def test_compiled_bots_of_several_traits_play_the_games_that_python_does(switch, monkeypatch):
    def bots():
        return [Heuristic(SALEM, 1, grudge=1.0), Heuristic(SALEM, 2, talking=1.0)]

    slow = by_side(bots(), switch, compiled=False)
    monkeypatch.setattr(Lineup, "ask", lambda *_: pytest.fail("in Python"))
    quick = by_side(bots(), switch)
    assert (quick.batch.store.memory == slow.batch.store.memory).all()
    assert (quick.seating == slow.seating).all()
    assert (quick.seating != quick.batch.starting_sides()).any() == switch


@pytest.mark.parametrize("switch", [False, True])
def test_a_convert_goes_to_the_taker_of_its_new_side_at_once(switch):
    town, witches = Spy(SALEM), Spy(SALEM)
    by_side([town, witches], switch)
    assert any(is_witch for _, _, is_witch in town.seen) != switch


def test_with_a_secret_each_seat_has_a_row_of_its_own():
    town = Spy(SALEM)
    lineup = by_side([town, load_policy("heuristic", SALEM)], False, secret=1)
    rows = {row for row, _, _ in town.seen}
    assert len(rows) == len({seen[:2] for seen in town.seen}) == (lineup.seating == TOWN).sum()


def test_games_wait_for_the_caller_and_a_seat_can_be_handed_over_in_mid_game():
    batch, spy = WOLF.batch(8, seed=0, autoreset=False), Spy(WOLF)
    lineup = Lineup(batch, [load_policy("heuristic", WOLF), spy])
    lineup.seating[:, 2] = CALLER
    lineup.play()
    assert (batch.current_players == 2).all()
    lineup.seating[:, 2] = 1
    lineup.play()
    assert (batch.current_players == -1).all()
    assert {seat for _, seat, _ in spy.seen} == {2}


def test_a_policy_that_overwrites_its_rows_and_seats_harms_nothing():
    class Vandal(Spy):
        def act_batch(self, views):
            actions = super().act_batch(views)
            views.rows[:] = views.seats[:] = 10**9
            views.beliefs()
            return actions

    games = [by_side([kind(SALEM)] * 2, False).batch.store.memory for kind in (Spy, Vandal)]
    assert (games[0] == games[1]).all()


def test_a_fault_names_the_policy_and_a_bad_seating_is_refused():
    batch = WOLF.batch(1, seed=4, autoreset=False)
    lineup = Lineup(batch, [load_policy(lambda view: 1 / 0, WOLF)], ["mine"])
    with pytest.raises(PolicyError, match=r"'mine' raised ZeroDivisionError.* move 1 .* seed 4$"):
        lineup.play()
    lineup.seating[:] = np.iinfo(np.int32).max
    with pytest.raises(ValueError, match="does not have"):
        lineup.play()
