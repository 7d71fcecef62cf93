"""Thief: a very small game of deduction."""

from typing import Any

from crywolf_core.adapters.aec import GameEnv
from crywolf_core.adapters.registration import register_envs
from thief_env.game import Game


def env(render_mode: str | None = None, on_illegal: str = "raise", **options: Any) -> GameEnv:
    return GameEnv(Game(**options), render_mode, on_illegal)


register_envs(Game, f"{__name__}:env")
