"""Other libraries' games, which `crywolf speed` times for comparison."""

import functools
import importlib.util
import random
from collections.abc import Iterator
from typing import Any

from crywolf.speed.trials import Row, Trial, aec
from crywolf_core.inputs.extras import require

HANABI = "pettingzoo_hanabi"
HANABI_PLAYERS = 5
PGX_GAMES = 4096
#: Pgx's games of hidden information that need no download: our key, its id and a name.
PGX_TITLES = (
    ("pgx_leduc", "leduc_holdem", "Leduc"),
    ("pgx_sparrow_mahjong", "sparrow_mahjong", "Sparrow Mahjong"),
)


def rows_of_others() -> Iterator[Row]:
    yield Row(HANABI, "PettingZoo Hanabi", pettingzoo_hanabi)
    yield Row("openspiel_hanabi", f"OpenSpiel Hanabi, {HANABI_PLAYERS} players", openspiel_hanabi)
    if importlib.util.find_spec("pgx"):
        for key, env_id, name in PGX_TITLES:
            yield Row(key, f"Pgx {name}, {PGX_GAMES:,} games", functools.partial(pgx_batch, env_id))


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


def pgx_batch(env_id: str) -> Trial:
    """One compiled step of many games, on as many cores as JAX takes."""
    jax, pgx = importlib.import_module("jax"), importlib.import_module("pgx")
    env = pgx.make(env_id)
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
