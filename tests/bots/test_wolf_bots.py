import itertools

import numpy as np
import pytest

import wolf_env
from crywolf_baselines import load
from crywolf_baselines.wolf.bayes import Bayes
from crywolf_baselines.wolf.guesses import best_guess_chances
from wolf_env.actions import Plain
from wolf_env.cards import NO_TARGET, TARGETS, Character

CARDS = [
    ["hunter", "sheep"],
    ["wolf", "sheep"],
    ["dog", "dog_masked"],
    ["shepherd_masked", "sheep"],
    ["hunter_masked", "sheep"],
]


def best_share_of_samples(view, samples):
    """Try every guess against worlds from the engine's own sampler."""
    identities = view.sample_batch(samples, seed=0).truth().argmax(axis=2)
    others = [seat for seat in range(view.game.num_seats) if seat != view.seat]
    targets = [t for t in TARGETS[identities[0, view.seat]] if t != NO_TARGET]
    names = [
        [*(identities[:, seat] == target for seat in others), (identities != target).all(axis=1)]
        for target in targets
    ]
    return max(np.all(guess, axis=0).mean() for guess in itertools.product(*names))


@pytest.mark.parametrize("options", [{}, {"num_players": 4, "advanced": True}, {"num_players": 8}])
def test_best_guess_chances_agree_with_samples(options):
    game = wolf_env.Game(min_turns=2, **options)
    batch, bot = game.batch(12, seed=4), load("heuristic", game)
    for _ in range(2 * game.num_players):
        batch.step(bot.act_batch(batch.views()))
    views = batch.views()
    sampled = [best_share_of_samples(view, 4000) for view in views]
    assert best_guess_chances(views.observations, game.num_seats) == pytest.approx(
        sampled, abs=0.035
    )


def test_best_guess_chances_refuse_observations_too_short_for_the_table():
    with pytest.raises(ValueError, match="observations must be uint8 of shape"):
        best_guess_chances(wolf_env.Game().batch(2, seed=0).observations, 8)


def test_bayes_is_right_as_often_as_its_guesses_promise():
    game = wolf_env.Game(rounds=1)
    batch, bot = game.batch(1500, seed=5, autoreset=False), Bayes(game, framing=0)
    promised = np.full((len(batch), game.num_players), np.nan)
    while len(rows := np.flatnonzero(batch.current_players >= 0)):
        views = batch.views(rows)
        actions = bot.act_batch(views)
        declaring = views.subset(actions == Plain.DECLARE)
        promised[declaring.rows, declaring.seats] = best_guess_chances(declaring.observations, 5)
        batch.step(actions, rows)
    # The shepherd's points may be a bonus.
    counted = ~np.isnan(promised) & (batch.truth()[..., Character.SHEPHERD] == 0)
    assert (batch.points()[counted] == 2).mean() == pytest.approx(
        promised[counted].mean(), abs=0.04
    )


def second_turn(scores):
    state = wolf_env.Game().new_state(
        0, {"cards": CARDS, "start": 0, "round": 3, "scores": scores, "barred": [1, 2]}
    )
    for action in ["look 4", "look 4", "look 4", "look 4", "look 3"]:
        state.apply(action)
    return state.view(0)


def test_bayes_weighs_the_score_before_it_declares():
    bot = load("bayes", wolf_env.Game())
    assert bot.act(second_turn([2, 0, 0, 3, 3])) == Plain.DECLARE
    assert bot.act(second_turn([4, 0, 0, 2, 2])) != Plain.DECLARE


def test_framing_makes_the_shepherd_look():
    game = wolf_env.Game()
    views = game.batch(500, seed=6).views()
    views = views.subset(
        game.layout.split(views.observations)["identity"][:, Character.SHEPHERD] > 0
    )

    def looks(framing):
        actions = Bayes(game, framing=framing).act_batch(views)
        return np.mean([game.actions.name(action, 0).startswith("look") for action in actions])

    assert looks(10) == 1
    assert looks(-10) < 0.1
