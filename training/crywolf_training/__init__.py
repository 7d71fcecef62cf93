"""Training: PPO in a population, best responses, export, and Stable-Baselines3."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crywolf_training.agents import Agent, Outputs, SeatAgent

__all__ = ["Agent", "Outputs", "SeatAgent"]


def __getattr__(name: str) -> Any:
    """They are imported when asked for, since reading a config needs no torch."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.agents"), name)
