"""Wolf (Wooolf!!): find your targets among the other seats before they find theirs."""

from typing import Any

from crywolf_core.adapters.aec import GameEnv
from crywolf_core.adapters.registration import register_envs
from wolf_env.game import Game

__all__ = ["Game", "env"]


def env(render_mode: str | None = None, on_illegal: str = "raise", **options: Any) -> GameEnv:
    """Wolf as a PettingZoo AEC environment."""
    return GameEnv(Game(**options), render_mode, on_illegal)


register_envs(Game, f"{__name__}:env")
