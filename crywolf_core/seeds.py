"""From a user's seed to the seeds of games."""

import hashlib
import secrets

import numpy as np

from crywolf_core.engine.chance import Stream, fill_seeds, mix
from crywolf_core.inputs.checks import whole_number
from crywolf_core.jit.primitives import LOW_63_BITS
from crywolf_core.jit.records import Ints


def checked_seed(seed: object) -> int:
    """A user's seed as a 63-bit key; `None` takes one from the operating system."""
    if seed is None:
        return secrets.randbits(63)
    number = whole_number("seed", seed, 0)
    if number <= LOW_63_BITS:
        return number
    return int.from_bytes(hashlib.blake2b(hex(number).encode(), digest_size=8).digest()) >> 1


def game_seeds(seed: int, count: int, first: int = 0) -> Ints:
    """The seeds of the games numbered from `first` under `seed`. Game 0 has `seed` itself."""
    seeds = np.empty(count, np.int64)
    fill_seeds(checked_seed(seed), first, seeds)
    return seeds


def next_seed(seed: int) -> int:
    """The seed of the game that follows, when a batch or an env is reset without one."""
    return mix(seed, int(Stream.NEXT_GAME))
