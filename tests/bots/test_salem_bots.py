import collections

import numpy as np
import pytest

import salem_env
from crywolf_baselines import load
from crywolf_baselines.salem.bayes import Bayes
from crywolf_baselines.salem.heuristic import Heuristic
from salem_env.knowledge.beliefs import Belief

GAME = salem_env.Game()


def decisions(bot, games=150):
    """Each step of the bot's games with itself: the views, its actions and the truth."""
    batch = GAME.batch(games, seed=7, autoreset=False)
    while len(rows := np.flatnonzero(batch.current_players >= 0)):
        views = batch.views(rows)
        actions = bot.act_batch(views)
        yield views, actions, batch.truth(rows)
        batch.step(actions, rows)


def moves(bot, games=150):
    """Counts of (by a witch, the move without its seat, at a witch)."""
    counts, plain, targeted = collections.Counter(), GAME.actions.plain, GAME.actions.targeted
    for views, actions, truth in decisions(bot, games):
        at_dawn = GAME.layout.split(views.observations)["phase"][:, 1]
        witches = truth[..., Belief.IS_WITCH].astype(bool).tolist()
        for seat, action, witch, dawn in zip(views.seats, actions, witches, at_dawn, strict=True):
            if action < len(plain):
                counts[witch[seat], plain[action], None] += 1
            else:
                row, kind = divmod(action - len(plain), len(targeted))
                move = "give the cat" if dawn else targeted[kind].removesuffix(" {}")
                counts[witch[seat], move, witch[(seat + row) % GAME.num_players]] += 1
    return counts


def test_the_heuristic_talks_and_uses_every_ability_that_needs_a_move():
    played = {move for _, move, _ in moves(load("heuristic", GAME))}
    assert played >= {"say suspect", "say trust", "say constable"}
    assert played >= {"salvage", "reorder", "place witness", "confess free"}
    assert "play alibi_as_witness" in played


def test_traits_turn_a_witchs_bluffs_off_and_on():
    never = moves(Heuristic(GAME, lying=0, distancing=0, cat_on_witch=0))
    always = moves(Heuristic(GAME, lying=1, distancing=1, cat_on_witch=1))
    assert never[True, "give the cat", True] == always[True, "give the cat", False] == 0
    assert never[True, "say suspect", False] == 0 < always[True, "say suspect", False]
    # She may accuse a new witch whom she has yet to meet.
    assert 3 * never[True, "play accusation", True] < always[True, "play accusation", True]


def test_the_passive_witch_plays_no_card():
    counts = moves(load("passive", GAME), 60)
    players = {by_witch for by_witch, move, _ in counts if move.startswith("play")}
    assert players == {False}


@pytest.mark.parametrize("table", ["heuristic", "bayes"])
def test_bayes_reads_behaviour_better_than_the_rules_alone(table):
    reader, losses = load("bayes", GAME), np.zeros(2)
    for views, _, truth in decisions(load(table, GAME), 100):
        revised, exact = reader.beliefs(views), views.beliefs()
        certain = (exact == 0) | (exact == 1)
        assert np.allclose(revised[certain], exact[certain])
        losses += [((beliefs - truth) ** 2).sum() for beliefs in (revised, exact)]
    assert losses[0] < 0.98 * losses[1]


def test_without_reading_bayes_reports_the_exact_posterior():
    bot = Bayes(GAME, reading=0)
    for views, _, _ in decisions(bot, 5):
        assert np.allclose(bot.beliefs(views), views.beliefs())
