"""Memory for a shard's observations that serves the next shard too.

To take fresh pages from the system for each shard can cost more than playing its games.
"""

import contextlib
from collections.abc import Iterator

import numpy as np

from crywolf_core.jit.records import Bytes, Ints

_spare: list[Bytes] = []


class Tape:
    """Rows of `width` bytes, added at the end."""

    def __init__(self, memory: Bytes, width: int) -> None:
        self._memory, self._width, self._used = memory, width, 0

    def append(self, source: Bytes, rows: Ints) -> None:
        start, stop = self._used, self._used + len(rows) * self._width
        if stop > len(self._memory):
            self._memory.resize(stop + stop // 8, refcheck=False)  # no view of it is ever kept
        # In its usual mode, `take` would write through a copy.
        source.take(rows, 0, self._memory[start:stop].reshape(-1, self._width), mode="clip")
        self._used = stop

    def take(self, rows: Ints) -> Bytes:
        return self._memory[: self._used].reshape(-1, self._width).take(rows, 0)


@contextlib.contextmanager
def borrowed_tape(width: int) -> Iterator[Tape]:
    try:
        memory = _spare.pop()
    except IndexError:
        memory = np.empty(0, np.uint8)
    yield Tape(memory, width)
    _spare.append(memory)


def free_tapes() -> None:
    _spare.clear()
