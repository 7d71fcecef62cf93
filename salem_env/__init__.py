"""Salem (Salem 1692): a town hunts the witches among it, and any of it may become one."""

from typing import Any

from crywolf_core.adapters.aec import GameEnv
from crywolf_core.adapters.registration import register_envs
from salem_env.game import Game

__all__ = ["Game", "env"]


def env(render_mode: str | None = None, on_illegal: str = "raise", **options: Any) -> GameEnv:
    """Salem as a PettingZoo AEC environment."""
    return GameEnv(Game(**options), render_mode, on_illegal)


register_envs(Game, f"{__name__}:env")
