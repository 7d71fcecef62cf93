"""What can be shown of the GPU's path without one."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

from crywolf_baselines.neural.runs import read_checkpoint
from crywolf_training.config import PPOConfig
from crywolf_training.minibatches import minibatches
from crywolf_training.ranks import Ranks
from crywolf_training.rollouts import Collector
from crywolf_training.runs.run_state import RunState

NETWORK = {"width": 16, "context": 16, "beliefs": True}
EVERY_TERM = {"game": "salem", "magnet": {"coef": 1}, "cover": {"coef": 1}, "blunder_coef": 1}


def played(size, **settings):
    config = PPOConfig.parse({**EVERY_TERM, "network": NETWORK, **settings})
    state, game, rng = RunState(config, Ranks(), {}), config.make_game(), np.random.default_rng(0)
    state.main.begin_round(game, 0.0, False)
    games = Collector(config, game, size, [state.main], state.draw_opponents(game, rng), rng)
    [[experience]] = games.iterations()
    return state.main, game, experience


@pytest.mark.parametrize("extra", [{"history": 4}, {"news": 4, "memory": 4}])
def test_the_loss_and_its_gradients_stay_on_the_networks_device(extra):
    """A meta tensor has no values, so waiting for one raises, as does mixing in a CPU tensor."""
    manners = {"senseless_coef": 1, "words_coef": 1, "fairness": {"coef": 1}}
    manners |= {"as_guest": {"hiding_coef": 1}, "population": {"opponents": {"random": 1}}}
    learner, game, experience = played(3, network=NETWORK | extra, **manners)
    agent = learner.network.at(game)
    [batch] = minibatches(agent, experience, 1, np.random.default_rng(0))
    moved = tree_map_only(torch.Tensor, lambda part: part.to("meta"), batch)
    terms = learner.terms(agent.to("meta"), moved)
    torch.stack([value for _, value in terms.values()]).sum().backward()
    assert {"magnet_kl", "cover_kl", "blunders", "belief_loss", "words_loss"} <= terms.keys()
    assert all(weight.grad.is_meta for weight in agent.parameters())


class CountingWaits(TorchDispatchMode):
    waits = 0

    def __torch_dispatch__(self, operation, _types, arguments=(), keywords=None):
        self.waits += operation is torch.ops.aten._local_scalar_dense.default
        return operation(*arguments, **keywords or {})


def test_an_update_waits_for_the_device_no_more_often_with_more_minibatches():
    waits = []
    for size in (1000, 100):
        learner, game, experience = played(3, minibatch_size=size, optimiser="muon")
        with CountingWaits() as counter:
            learner.update(game, experience, 0.0, np.random.default_rng(0))
        waits.append(counter.waits)
    assert 0 < waits[0] == waits[1]


def test_threads_change_no_game():
    population = {"self_play": 0, "opponents": {"bayes": 1}, "seats": "one"}
    settings = {"game": "wolf", "cover": {}, "population": population, "options": {"rounds": 1}}
    settings["network"] = NETWORK | {"news": 2}  # with a log, the bots are asked from Python
    alone, shared = (played(200, threads=threads, **settings)[2] for threads in (1, 3))
    np.testing.assert_array_equal(alone.decisions.actions, shared.decisions.actions)
    np.testing.assert_array_equal(alone.returns, shared.returns)


@pytest.mark.slow
def test_a_run_trains_saves_and_resumes_on_a_second_device(tmp_path):
    subprocess.run(
        [sys.executable, Path(__file__).with_name("second_device.py"), tmp_path], check=True
    )
    assert all(read_checkpoint(tmp_path / name).origin["steps"] >= 500 for name in ("ours", "own"))
