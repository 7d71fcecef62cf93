"""TorchRL's masked PPO in one seat of Wolf among bots. It needs crywolf's `torchrl` extra."""

import argparse
from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium.vector.utils import batch_space
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import GymWrapper, RewardSum, TransformedEnv
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

ENVS, STEPS_EACH, MINIBATCH, EPOCHS = 512, 32, 512, 2


class MaskInObservation(gymnasium.vector.VectorObservationWrapper):
    """TorchRL carries observations through resets more simply than infos."""

    def __init__(self, envs: Any) -> None:
        super().__init__(envs)
        mask = gymnasium.spaces.Box(0, 1, (envs.single_action_space.n,), np.bool_)
        self.single_observation_space = gymnasium.spaces.Dict(
            observation=envs.single_observation_space, mask=mask
        )
        self.observation_space = batch_space(self.single_observation_space, envs.num_envs)
        self.autoreset_mode = envs.autoreset_mode

    def observations(self, observations: Any) -> dict[str, Any]:
        return {"observation": observations, "mask": self.env.action_masks()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iterations", type=int, default=20)
    iterations = parser.parse_args().iterations
    torch.set_num_threads(1)
    torch.manual_seed(0)

    # TorchRL resets the finished games itself, through Gymnasium's reset mask.
    envs = gymnasium.make_vec(
        "wolf_env:Wolf-v0",
        ENVS,
        observe_beliefs=True,
        on_illegal="raise",
        autoreset_mode="disabled",
    )
    env = GymWrapper(MaskInObservation(envs), categorical_action_encoding=True)
    env = TransformedEnv(env, RewardSum())
    env.set_seed(0)

    features, actions = envs.single_observation_space.shape[0], int(envs.single_action_space.n)
    logits = TensorDictModule(MLP(features, actions, num_cells=[128, 64]), "observation", "logits")
    actor = ProbabilisticActor(
        logits, ["logits", "mask"], distribution_class=MaskedCategorical, return_log_prob=True
    )
    critic = ValueOperator(MLP(features, 1, num_cells=[64]), in_keys=["observation"])
    # With a discount, a loser would gain by stalling.
    advantages = GAE(gamma=1.0, lmbda=0.9, value_network=critic)
    ppo = ClipPPOLoss(actor, critic, entropy_coeff=0.01, normalize_advantage=True)
    optimiser = torch.optim.Adam(ppo.parameters(), 2e-3)

    frames = ENVS * STEPS_EACH
    collector = Collector(
        env,
        actor,
        frames_per_batch=frames,
        total_frames=frames * iterations,
        auto_register_policy_transforms=False,
    )
    for iteration, rollout in enumerate(collector, 1):
        with torch.no_grad():
            decisions = advantages(rollout).reshape(-1)
        for _ in range(EPOCHS):
            for chosen in torch.randperm(frames).split(MINIBATCH):
                losses = ppo(decisions[chosen])
                optimiser.zero_grad()
                (
                    losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]
                ).backward()
                torch.nn.utils.clip_grad_norm_(ppo.parameters(), 0.5)
                optimiser.step()
        returns = decisions["next", "episode_reward"][decisions["next", "done"]]
        print(
            f"{iteration * frames:>10,} steps: return {returns.mean():+.3f} ({len(returns)} games)"
        )
    collector.shutdown()


if __name__ == "__main__":
    main()
