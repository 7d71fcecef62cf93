"""The ring of living seats."""

from crywolf_core.engine.world import NOBODY, among, seat_after
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Seat
from salem_env.state import SalemBoard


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
def living_seat_of(board: SalemBoard, character: int) -> Seat:
    for seat in range(board.num_players):
        if board.players[seat].character == character and board.players[seat].alive:
            return seat
    return NOBODY
