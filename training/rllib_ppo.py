"""RLlib's multi-agent PPO, masked, on the AEC env of Wolf. It needs crywolf's `rllib` extra.

Two seats share a module that learns, and the others share one that stays as it began. Self-play
would hide the progress, since Wolf's returns sum to zero; for that, map every seat to the learner.
"""

import argparse
import contextlib
import os
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# Ray reads these as it is imported: listen on loopback only, and report nothing.
os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")

import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.multi_rl_module import MultiRLModuleSpec
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.tune.registry import register_env
from torch import nn

LEARNERS = ("player_0", "player_2")


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    def setup(self) -> None:
        features = self.observation_space["observation"].shape[0]
        self.body = nn.Sequential(
            nn.Linear(features, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU()
        )
        self.logits = nn.Linear(64, int(self.action_space.n))
        self.value = nn.Linear(64, 1)

    def _forward(self, batch: dict[str, Any], **_: Any) -> dict[str, Any]:
        illegal = batch[Columns.OBS]["action_mask"] == 0
        logits = self.logits(self._hidden(batch)).masked_fill(illegal, -1e9)
        return {Columns.ACTION_DIST_INPUTS: logits}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> torch.Tensor:
        return self.value(self._hidden(batch)).squeeze(-1)

    def _hidden(self, batch: dict[str, Any]) -> torch.Tensor:
        return self.body(batch[Columns.OBS]["observation"].float().log1p())


def make_env(_: Any) -> PettingZooEnv:
    import wolf_env  # in the worker, so that Ray does not try to pickle compiled code

    return PettingZooEnv(wolf_env.env(rounds=1))


@contextlib.contextmanager
def local_ray(cpus: int) -> Iterator[None]:
    """Ray asks the clouds' metadata servers where it is, unless its home has a cluster config."""
    with tempfile.TemporaryDirectory() as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        os.environ["HOME"] = home
        with ray.init("local", num_cpus=cpus, include_dashboard=False):
            yield


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iterations", type=int, default=12)
    parser.add_argument("--runners", type=int, default=1, help="Ray actors that play the games")
    arguments = parser.parse_args()

    register_env("wolf", make_env)
    modules = {name: RLModuleSpec(MaskedModule) for name in ("learner", "frozen")}
    config = (
        PPOConfig()
        .environment("wolf", disable_env_checking=True)  # the check ignores action masks
        .env_runners(
            num_env_runners=arguments.runners,
            num_envs_per_env_runner=32,
            batch_mode="complete_episodes",  # a seat is paid long after its last move
            sample_timeout_s=600,
        )
        .multi_agent(
            policies=set(modules),
            policy_mapping_fn=lambda agent, *_, **__: "learner" if agent in LEARNERS else "frozen",
            policies_to_train=["learner"],
        )
        .rl_module(rl_module_spec=MultiRLModuleSpec(rl_module_specs=modules))
        .training(gamma=1.0, lambda_=0.9, lr=2e-3, use_kl_loss=False, entropy_coeff=0.01)
        .training(train_batch_size_per_learner=6000, minibatch_size=256, num_epochs=3)
        .reporting(metrics_num_episodes_for_smoothing=400)
        .debugging(seed=0)
    )

    with local_ray(cpus=arguments.runners + 1):  # for a cluster: ray.init(address="auto")
        algorithm = config.build_algo()
        for _ in range(arguments.iterations):
            played = algorithm.train()["env_runners"]
            mean = statistics.mean(played["agent_episode_returns_mean"][seat] for seat in LEARNERS)
            print(f"{played['num_env_steps_sampled_lifetime']:>10,.0f} steps: return {mean:+.3f}")


if __name__ == "__main__":
    main()
