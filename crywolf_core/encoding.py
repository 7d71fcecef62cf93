"""What the games' encoders share."""

from typing import Any

from crywolf_core.compiler import inlined_kernel
from crywolf_core.primitives import put_record
from crywolf_core.records import Bytes, Seat
from crywolf_core.world import seat_after


@inlined_kernel
def write_pairs(
    observation: Bytes, start: int, pairs: Any, size: int, observer: Seat, seats: int
) -> None:
    """Copy a seat-by-seat array of records of `size` bytes, with the observer first."""
    for row in range(seats):
        source = pairs[seat_after(observer, row, seats)]
        for column in range(seats):
            put_record(observation, start, source[seat_after(observer, column, seats)])
            start += size
