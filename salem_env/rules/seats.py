"""The ring of living seats."""

from crywolf_core.engine.world import NOBODY, among, seat_after
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Seat
from salem_env.state import SalemTable


@kernel
def left_of(seat: Seat, living: int, num_players: int) -> Seat:
    """The next living seat upward."""
    neighbour = seat_after(seat, 1, num_players)
    while not among(neighbour, living):
        neighbour = seat_after(neighbour, 1, num_players)
    return neighbour


@kernel
def right_of(seat: Seat, living: int, num_players: int) -> Seat:
    """The next living seat downward."""
    neighbour = seat_after(seat, num_players - 1, num_players)
    while not among(neighbour, living):
        neighbour = seat_after(neighbour, num_players - 1, num_players)
    return neighbour


@kernel
def living_seat_of(table: SalemTable, character: int) -> Seat:
    for seat in range(table.num_players):
        if table.players[seat].character == character and table.players[seat].alive:
            return seat
    return NOBODY
