"""SB3's kind of vector env, on one batch. SB3 does not accept Gymnasium's."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from crywolf_core import Game
from crywolf_core.adapters.gym_vector import SeatVectorEnv
from crywolf_core.jit.records import Floats


class SeatVecEnv(VecEnv):
    """What a `DummyVecEnv` of monitored envs gives. It takes the arguments of `SeatVectorEnv`.

    `shaping` adds that times the seat's points less the table's mean to the rewards, as they are
    scored. The episodes' reported returns are without it.
    """

    def __init__(
        self, game: Game | str, num_envs: int, shaping: float = 0.0, **arguments: Any
    ) -> None:
        self.shaping = shaping
        self.envs = envs = SeatVectorEnv(game, num_envs, **arguments)
        self.game, self.games = envs.game, envs.games
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self._actions = np.zeros(self.num_envs, np.int64)
        self._returns = np.zeros(self.num_envs)
        self._lengths = np.zeros(self.num_envs, np.int64)
        self._began = time.time()

    def reset(self) -> Floats:
        games = self.games
        if any(options != self._options[0] for options in self._options):
            raise ValueError("every env must have the same reset options")
        games.reset(games.rows, self._seeds, self._options[0])
        self._reset_seeds()
        self._reset_options()
        self._returns[:] = self._lengths[:] = 0
        self.reset_infos = self._infos()
        return games.observations(games.rows)

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        games = self.games
        games.check_started()
        lead = self._lead()
        rewards, illegal = games.step(self._actions)
        terminated, truncated = games.endings()
        dones = terminated | truncated
        self._returns += rewards
        self._lengths += 1
        rewards += self.shaping * (self._lead() - lead)
        infos = self._infos()
        for row in illegal.nonzero()[0]:
            infos[row]["illegal_action"] = True
        ended = dones.nonzero()[0]
        if len(ended):
            seconds = round(time.time() - self._began, 6)
            wins = games.batch.wins(ended)[np.arange(len(ended)), games.seats[ended]]
            for row, observation, win in zip(ended, games.observations(ended), wins, strict=True):
                episode = {"r": float(self._returns[row]), "l": int(self._lengths[row])}
                infos[row] |= {
                    "terminal_observation": observation,
                    "TimeLimit.truncated": bool(truncated[row]),
                    "episode": episode | {"t": seconds, "win": float(win)},
                }
            self._returns[ended] = self._lengths[ended] = 0
            games.reset(ended)
        return games.observations(games.rows), rewards.astype(np.float32), dones, infos

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Call a method of the vector env that returns something for each env."""
        results = getattr(self.envs, method_name)(*args, **kwargs)
        return [results[index] for index in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.envs, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if indices is not None:
            raise ValueError("the envs share one batch, so an attribute is set for all of them")
        setattr(self.envs, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        """It reports episodes as `Monitor` does, and `evaluate_policy` asks."""
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[Any]:
        return self.envs.render()

    def close(self) -> None:
        self.envs.close()

    def _lead(self) -> Floats:
        points = self.games.batch.points()
        lead: Floats = points[self.games.rows, self.games.seats] - points.mean(axis=1)
        return lead

    def _infos(self) -> list[dict[str, Any]]:
        masks, seats = self.games.masks(self.games.rows), self.games.seats.tolist()
        return [{"action_mask": m, "seat": seat} for m, seat in zip(masks, seats, strict=True)]
