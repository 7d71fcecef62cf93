import pytest

from crywolf_baselines.arena.evaluation import evaluate, headline_seats
from crywolf_baselines.neural.checkpoints import Checkpoint
from crywolf_baselines.neural.shipped import WEIGHTS
from crywolf_core import game_names, make_game
from crywolf_training.config import PPOConfig, load_config
from studies.manners import visit

RECIPES = {
    "wolf_v0_trained-v1": "wolf_trained",
    "salem_v0_trained-v1": "salem_trained",
    "wolf_v0_trained-v2": "wolf_v2_trained",
    "salem_v0_trained-v2": "salem_v2_exploiters",
    "wolf_v0_trained-unaided-v1": "wolf_unaided_to_win",
    "salem_v0_trained-unaided-v1": "salem_unaided_impostors",
    "salem_v0_trained-unaided-v2": "salem_v2_unaided_witches",
    "salem_v0_trained-v3": "salem_v3_trained",
    "salem_v0_medium-v3": "salem_v3_medium",
    **{
        f"{game}_v0_{level}-v2": f"{game}_v2_{level}"
        for game in ("wolf", "salem")
        for level in ("easy", "medium")
    },
}


@pytest.mark.parametrize(("file", "recipe"), RECIPES.items())
def test_a_shipped_policy_is_small_and_came_from_its_config(file, recipe):
    path = WEIGHTS / f"{file}.safetensors"
    origin, config = Checkpoint.load(path).origin, load_config(recipe)
    assert path.stat().st_size < 2_000_000
    assert PPOConfig(**origin["config"] | {"device": "cpu"}) == config
    assert origin["steps"] >= config.steps


@pytest.mark.parametrize("name", game_names())
def test_the_unaided_policy_beats_heuristic_without_the_posterior(name):
    game = make_game(name)
    result = evaluate("trained-unaided", game, "heuristic", headline_seats(game), games=300)
    assert result.gain_ci95[0] > 0
    assert not result.read_posterior


@pytest.mark.slow
@pytest.mark.parametrize(("name", "games"), [("wolf", 4000), ("salem", 500)])
def test_each_level_beats_the_one_below(name, games):
    game = make_game(name)
    for stronger, weaker in (("easy", "random"), ("medium", "easy"), ("trained", "medium")):
        result = evaluate(stronger, game, weaker, headline_seats(game), games)
        assert result.gain_ci95[0] > 0, (stronger, weaker)


@pytest.mark.slow
@pytest.mark.parametrize("host", ["trained", "medium"])
def test_a_host_is_fair_to_a_guest_and_makes_sense(host):
    """`trained-v2` has about 0.16, 2.7, 8 and 0.07."""
    found = visit(make_game("salem"), host, "heuristic", guests=1, games=400)
    assert found["alive"].value > 0.5
    assert found["red points"].value < 1.15
    assert found["senseless"].value < 0.3
    assert found["words kept"].value > 0.8
    assert found["announced"].value > 5  # or it could keep its word by never giving it
