"""What the scripted bots' kernels share: traits, which are numbers that keywords set, and luck."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from crywolf_core.engine.chance import fraction, mix
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Field

Setting = float | tuple[float, ...]


@dataclass(frozen=True)
class Trait(Field):
    default: Setting = 0.0
    bounds: tuple[float, float] = (0.0, 1.0)


def trait(default: Setting, meaning: str, low: float = 0.0, high: float = 1.0) -> Any:
    """A field of a bot's traits. A tuple has one number for each of the game's sides."""
    return Trait(np.float64, np.shape(default), 0, meaning, default, (low, high))


@kernel
def luck(key: int, purpose: int) -> float:
    """An even draw from [0, 1), a different one for each purpose of one decision."""
    return fraction(mix(key, purpose))
