"""What the games' encoders share."""

from typing import Any

from crywolf_core.compiler import kernel
from crywolf_core.primitives import copy_records
from crywolf_core.records import Bytes, Seat
from crywolf_core.world import seat_after


@kernel
def write_pairs(
    observation: Bytes, start: int, pairs: Any, size: int, observer: Seat, seats: int
) -> None:
    """Copy a seat-by-seat array of records of `size` bytes, with the observer first."""
    for row in range(seats):
        source, place = pairs[seat_after(observer, row, seats)], start + row * seats * size
        copy_records(observation, place, source, observer, seats)
        copy_records(observation, place + (seats - observer) * size, source, 0, observer)
