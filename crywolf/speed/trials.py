"""What `crywolf speed` times. Each trial plays a little and returns how many decisions it made.

Every decision includes the acting seat's observation, its mask and a random legal action.
"""

import importlib.util
import random
from collections.abc import Callable
from typing import Any

import numpy as np

from crywolf_core import Batch, Game
from crywolf_core.adapters.aec import GameEnv
from crywolf_core.adapters.gym_env import SeatEnv
from crywolf_core.adapters.gym_vector import SeatVectorEnv
from crywolf_core.inputs.extras import require

Trial = Callable[[], int]
HANABI_PLAYERS = 5
PGX_GAMES = 4096
# Games that are dealt together are all at their opening; these steps spread them out.
SETTLING_STEPS = 300
SETTLING_LEARNER_STEPS = 40
MOST_GAMES_SETTLED = 4096


def aec(env: Any) -> Trial:
    """One whole game by the loop that PettingZoo documents."""
    choose = random.Random(0).choice
    env.reset(seed=0)

    def play() -> int:
        decisions = 0
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(choose(observation["action_mask"].nonzero()[0].tolist()))
                decisions += 1
        env.reset()
        return decisions

    return play


def crywolf_aec(game: Game) -> Trial:
    return aec(GameEnv(game))


def pettingzoo_hanabi() -> Trial:
    require("shimmy", "speed")
    require("pyspiel", "speed")
    from pettingzoo.classic.hanabi import hanabi

    return aec(hanabi.env())


def openspiel_hanabi() -> Trial:
    game = require("pyspiel", "speed").load_game("hanabi", {"players": HANABI_PLAYERS})
    rng = random.Random(0)

    def play() -> int:
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            if state.is_chance_node():
                outcomes, chances = zip(*state.chance_outcomes(), strict=True)
                state.apply_action(rng.choices(outcomes, chances)[0])
            else:
                state.observation_tensor()
                state.apply_action(rng.choice(state.legal_actions()))
                decisions += 1
        return decisions

    return play


def has_pgx() -> bool:
    return importlib.util.find_spec("pgx") is not None


def pgx_leduc() -> Trial:
    """One compiled step of many games, on as many cores as JAX takes."""
    jax, pgx = importlib.import_module("jax"), importlib.import_module("pgx")
    env = pgx.make("leduc_holdem")
    step = jax.vmap(importlib.import_module("pgx.experimental").auto_reset(env.step, env.init))

    def advance(states: Any, key: Any) -> tuple[Any, Any]:
        key, for_actions, for_deals = jax.random.split(key, 3)
        actions = jax.random.categorical(for_actions, jax.numpy.log(states.legal_action_mask))
        return step(states, actions, jax.random.split(for_deals, PGX_GAMES)), key

    compiled, key = jax.jit(advance), jax.random.PRNGKey(0)
    carried = jax.jit(jax.vmap(env.init))(jax.random.split(key, PGX_GAMES)), key

    def play() -> int:
        nonlocal carried
        carried = jax.block_until_ready(compiled(*carried))
        return PGX_GAMES

    return play


def settled_batch(game: Game, size: int, threads: int = 1) -> Batch:
    """A batch whose games are at all stages of play. A large one repeats a small one's."""
    small = game.batch(min(size, MOST_GAMES_SETTLED), seed=0, threads=threads)
    for _ in range(SETTLING_STEPS):
        small.step(small.random_actions())
    if len(small) == size:
        return small
    large = game.batch(size, seed=0, threads=threads)
    large.copy_games(small, np.arange(size) % len(small))
    return large


def batch(game: Game, size: int, threads: int = 1) -> Trial:
    games = settled_batch(game, size, threads)

    def play() -> int:
        games.step(games.random_actions())
        return size

    return play


def gymnasium_env(game: Game) -> Trial:
    """One episode against the default opponent, counted in the learner's steps."""
    env, choose = SeatEnv(game), random.Random(0).choice
    env.reset(seed=0)

    def play() -> int:
        (_, info), steps, over = env.reset(), 0, False
        while not over:
            *_, terminated, truncated, info = env.step(choose(info["action_mask"].nonzero()[0]))
            steps, over = steps + 1, terminated or truncated
        return steps

    return play


def vector_env(game: Game, size: int) -> Trial:
    """The same for a vector env, whose same-step resets waste none of the learner's steps."""
    envs = SeatVectorEnv(game, size, autoreset_mode="same_step")
    envs.reset(seed=0)

    def play() -> int:
        envs.step(envs.games.batch.random_actions())
        return size

    for _ in range(SETTLING_LEARNER_STEPS):
        play()
    return play
