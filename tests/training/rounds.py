import numpy as np

from crywolf_training.config import PPOConfig
from crywolf_training.minibatches import minibatches
from crywolf_training.ranks import Ranks
from crywolf_training.rollouts import Collector
from crywolf_training.runs.run_state import RunState

SMALL = {"network": {"width": 8, "context": 8}, "evaluation": {"times": 0}}


def played(size=20, **settings):
    config = PPOConfig.parse({"format_version": 3, "gae_lambda": 1, **SMALL, **settings})
    state, game, rng = RunState(config, Ranks(), {}), config.make_game(), np.random.default_rng(0)
    state.main.begin_round(game, 0.0, False)
    games = Collector(config, game, size, [state.main], state.draw_opponents(game, rng), rng)
    [[experience]] = games.iterations()
    [batch] = minibatches(state.main.network.first, experience, 1, rng)
    return state.main, experience, batch
