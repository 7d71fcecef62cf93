"""No trick beats `bayes`. The manual has the same contest at a larger scale."""

import functools

import pytest

from benchmark import tricks
from crywolf_baselines.benchmark import Suite, paired_difference, run_benchmark
from crywolf_baselines.text_agent import prompt_for
from crywolf_core import load_policy, make_game

DEALS = {
    "salem-7": {"deals": 300, "seat_deals": 400, "impostor_deals": 300},
    "wolf-5": {"deals": 500, "mixed_deals": 500},
}
SIGNALLERS = [tricks.Handshake, tricks.Salute, tricks.Riot]


@functools.cache
def played(policy, table, scale=1.0):
    """One table of the standard suite, with `bayes` as its only opponent."""
    standard = Suite.find("standard-v2")
    own = next(each for each in standard.tables if each.name == table)
    smaller = own.model_copy(update={"opponents": ["bayes"], "study": None, **DEALS[table]})
    return run_benchmark([policy], standard.model_copy(update={"tables": [smaller]}), scale=scale)[
        0
    ]


def lead(trick, table):
    (found,) = paired_difference(played(trick, table), played("bayes", table)).values()
    return found


def test_a_traitor_gains_nothing_as_a_side_and_loses_as_one_seat():
    traitor, bayes = (played(p, "salem-7", 0.4).games["salem"] for p in (tricks.Traitor, "bayes"))
    assert traitor.parts["side"] == bayes.parts["side"]
    assert traitor.parts["seat"].value < bayes.parts["seat"].value


@pytest.mark.slow
@pytest.mark.parametrize("trick", [tricks.Password, tricks.Staller, tricks.Defector])
def test_these_tricks_lose(trick):
    assert lead(trick, "salem-7").value < 0


@pytest.mark.slow
@pytest.mark.parametrize("trick", SIGNALLERS)
def test_a_signal_that_exposes_strangers_earns_nothing(trick):
    own, bayes = (played(policy, "salem-7").games["salem"] for policy in (trick, "bayes"))
    assert own.win_rates["town"].low > bayes.win_rates["town"].value
    assert lead(trick, "salem-7").low <= 0
    honest = (own.points["impostors"].value + own.points["witches"].value) / 2
    assert own.parts["side"].value <= honest + 1e-9


@pytest.mark.parametrize("trick", [tricks.Abstainer, tricks.Quitter])
def test_wolfs_tricks_do_not_win(trick):
    assert lead(trick, "wolf-5").low <= 0


def test_an_impostors_prompt_is_that_of_a_real_townsperson():
    game = make_game("salem", num_players=5)
    state, bot, compared = game.new_state(2), load_policy("heuristic", game), 0
    while not state.is_over and compared < 12:
        view = state.view(state.current_player)
        if view.has_cover() and (cover := view.cover()).action_mask.any():
            world = cover.sample(compared)
            assert not world.record.minds[view.seat].is_witch
            assert prompt_for(cover) == prompt_for(world.view(view.seat)) != prompt_for(view)
            compared += 1
        state.apply(bot.act(view))
    assert compared
