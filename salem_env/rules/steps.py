"""The stack of what is under way, and the ring of living seats.

Effects nest, so a rule pushes what must follow it, last thing first.
"""

from crywolf_core.engine.world import among, seat_after
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Seat
from salem_env.state import MAX_COUNT, MAX_STEPS, SalemTable, Step


@kernel
def push(table: SalemTable, kind: int, seat: Seat, other: int) -> None:
    if table.depth == MAX_STEPS:
        raise OverflowError("Salem's effects nested too deeply")
    step = table.steps[table.depth]
    step.kind = kind
    step.seat = seat
    step.other = other
    table.depth += 1


@kernel
def top(table: SalemTable) -> Step:
    return table.steps[table.depth - 1]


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
def counted_up(count: int, more: int) -> int:
    return min(int(count) + int(more), MAX_COUNT)


@kernel
def record_deed(table: SalemTable, actor: Seat, target: Seat, deed: int, amount: int) -> None:
    lately = table.pairs[actor, target].deeds.lately
    lately[deed] = counted_up(lately[deed], amount)


@kernel
def leave_clue(table: SalemTable, clue: int, seat: Seat) -> None:
    table.trail[table.trail_length].clue = clue
    table.trail[table.trail_length].seat = seat
    table.trail_length += 1
