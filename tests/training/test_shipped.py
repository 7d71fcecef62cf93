import pytest

from crywolf_baselines.arena.evaluation import evaluate, headline_seats
from crywolf_baselines.neural.checkpoints import Checkpoint
from crywolf_baselines.neural.shipped import WEIGHTS
from crywolf_core import game_names, load_policy, make_game
from crywolf_training.config import PPOConfig, load_config


@pytest.mark.parametrize("name", game_names())
def test_the_trained_policy_is_small_and_came_from_its_config(name):
    path = WEIGHTS / f"{name}_v0_trained-v1.safetensors"
    origin, config = Checkpoint.load(path).origin, load_config(f"{name}_trained")
    assert path.stat().st_size < 2_000_000
    assert PPOConfig(**origin["config"]) == config
    assert origin["steps"] >= config.steps


def test_the_unaided_policy_is_recurrent_and_came_from_its_config():
    game = make_game("wolf")
    origin = Checkpoint.load(WEIGHTS / "wolf_v0_trained-unaided.safetensors").origin
    assert PPOConfig(**origin["config"]) == load_config("wolf_unaided")
    assert load_policy("trained-unaided", game).memory.is_recurrent
    result = evaluate("trained-unaided", game, "heuristic", games=300)
    assert result.gain_ci95[0] > 0
    assert not result.read_posterior


@pytest.mark.slow
@pytest.mark.parametrize(("name", "games"), [("wolf", 4000), ("salem", 500)])
def test_each_level_beats_the_one_below(name, games):
    game = make_game(name)
    for stronger, weaker in (("easy", "random"), ("medium", "easy"), ("trained", "medium")):
        result = evaluate(stronger, game, weaker, headline_seats(game), games)
        assert result.gain_ci95[0] > 0, (stronger, weaker)
