"""What a game is written with: its record, chance, events, layout and the compiled loops."""

from crywolf_core.engine.kernels import Engine

__all__ = ["Engine"]
