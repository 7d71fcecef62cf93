"""What the games' encoders share."""

from typing import Any

from crywolf_core.engine.world import seat_after
from crywolf_core.jit.compiler import inlined_kernel
from crywolf_core.jit.primitives import BLOCK, copy_block
from crywolf_core.jit.records import Bytes, Seat


@inlined_kernel
def write_pairs(
    observation: Bytes, start: int, pairs: Any, size: int, observer: Seat, seats: int
) -> None:
    """Copy a seat-by-seat array of records of `size` bytes, with the observer first.

    Call it before the rest is written. Copies of one length are far quicker than exact ones, so it
    works backward and spills junk over as much as one seat's pairs and a block before `start`.
    """
    width, turn = seats * size, observer * size
    for places in range(seats - 1, -1, -1):
        source, end = pairs[seat_after(observer, places, seats)], start + (places + 1) * width
        for back in range(BLOCK, width + BLOCK, BLOCK):
            copy_block(observation, end - back, source, turn - back)
        for back in range(BLOCK, width + BLOCK, BLOCK):
            copy_block(observation, end - turn - back, source, width - back)
