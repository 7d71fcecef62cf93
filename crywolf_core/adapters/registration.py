"""Puts a game into the registries of Gymnasium and PettingZoo."""

import gymnasium
import pettingzoo

from crywolf_core.game import Game


def gymnasium_id(game: Game | type[Game]) -> str:
    return f"{game.name.title()}-v{game.version}"


def register_envs(game: type[Game], aec_entry_point: str) -> None:
    """A game's package calls this when it is imported."""
    gymnasium.register(
        gymnasium_id(game),
        entry_point="crywolf_core.adapters.gym_env:SeatEnv",
        vector_entry_point="crywolf_core.adapters.gym_vector:SeatVectorEnv",
        kwargs={"game": game.name},
        # The env checks its own call order, and any wrapper would hide `action_masks`.
        order_enforce=False,
        disable_env_checker=True,
    )
    if hasattr(pettingzoo, "register"):  # since 1.27
        pettingzoo.register("aec", f"crywolf/{game.name}-v{game.version}", aec_entry_point)
