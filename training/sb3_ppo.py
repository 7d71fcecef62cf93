"""MaskablePPO in one seat among `heuristic` bots. It needs crywolf's `sb3` extra.

python training/sb3_ppo.py --game salem --steps 2000000 --out salem.zip
crywolf eval salem.zip --game salem
"""

import argparse

import numpy as np
import torch
from sb3_contrib import MaskablePPO

from crywolf_training.sb3.seat_policy import SeatPolicy
from crywolf_training.sb3.vec_env import SeatVecEnv

REPORTS = 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="wolf")
    parser.add_argument("--steps", type=int, default=390_000)
    parser.add_argument("--out", help="where to save the zip")
    arguments = parser.parse_args()
    torch.set_num_threads(1)

    envs = SeatVecEnv(arguments.game, num_envs=512, opponents="heuristic", shaping=0.2)
    model = MaskablePPO(
        SeatPolicy,
        envs,
        policy_kwargs=SeatPolicy.arguments(envs.game, width=32, context=64),
        learning_rate=3e-3,
        n_steps=16,
        batch_size=512,
        n_epochs=1,
        gamma=1.0,  # with a discount, a winner gains by dying early and a loser by stalling
        gae_lambda=0.9,
        ent_coef=0.01,
        stats_window_size=2000,
        seed=0,
    )
    for _ in range(REPORTS):
        model.learn(arguments.steps // REPORTS, reset_num_timesteps=False)
        returns = [episode["r"] for episode in model.ep_info_buffer or ()]
        print(f"{model.num_timesteps:>10,} steps: return {np.mean(returns):+.3f}")
    if arguments.out:
        model.save(arguments.out)


if __name__ == "__main__":
    main()
