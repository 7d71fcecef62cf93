"""What every game's record has. It keeps public facts, each seat's secrets and the rest apart.

Observations, masks, beliefs and samples are computed from the `Board` and one `Mind`, never from
the `World`, so they cannot depend on what that seat does not know.
"""

from collections.abc import Sequence

import numpy as np

from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.primitives import CACHE_LINE
from crywolf_core.jit.records import Floats, Ints, Record, Seat, field

MAX_PLAYERS = 12
MAX_EVENTS_A_STEP = 128
NOBODY = -1
EVERYONE = -1  # as a set of seats, every bit
IDLE = 0  # the decision of a seat that is not to act


class Board(Record):
    """The public state: what everyone knows."""

    num_players: int = field()
    num_seats: int = field()
    is_over: int = field()
    truncated: int = field()
    winning_side: int = field()  # NOBODY until a side has won


class Tally(Record):
    """What the players have earned, which is public too."""

    returns: Floats = field(MAX_PLAYERS, kind=np.float64)
    wins: Floats = field(MAX_PLAYERS, kind=np.float32)  # each player's share of the win
    points: Ints = field(MAX_PLAYERS, kind=np.int32)


class Mind(Record):
    """What one seat alone knows."""

    decisions_made: int = field(kind=np.int32)
    decision: int = field()  # the game's code for what the seat must decide now, or IDLE


class EventRecord(Record):
    audience: int = field(kind=np.int16)
    kind: int = field()
    actor: int = field()
    target: int = field()
    detail: int = field()
    amount: int = field()


class World(Record):
    """A whole game in progress. A game adds its `board`, its `minds` and what nobody knows."""

    alignment = CACHE_LINE
    seed: int = field(kind=np.int64)
    current_player: Seat = field()
    event_count: int = field(kind=np.int16)
    starting_sides: Ints = field(MAX_PLAYERS)
    events: Sequence[EventRecord] = field(MAX_EVENTS_A_STEP, kind=EventRecord)
    tally: Tally = field(kind=Tally)
    board: Board
    minds: Sequence[Mind]


@kernel
def only(seat: Seat) -> int:
    """The set of one seat. Sets of seats are bits."""
    return 1 << int(seat)


@kernel
def among(seat: Seat, seats: int) -> bool:
    return int(seats) >> int(seat) & 1 == 1


@kernel
def seat_after(seat: Seat, places: int, num_seats: int) -> Seat:
    """The seat `places` (less than a lap) further up. It avoids the slow `%`."""
    further = int(seat) + int(places)
    return further - int(num_seats) if further >= num_seats else further


@kernel
def places_after(seat: Seat, other: Seat, num_seats: int) -> int:
    """How far up from `seat` the seat `other` is: its relative seat in `seat`'s observation."""
    places = int(other) - int(seat)
    return places + int(num_seats) if places < 0 else places


@kernel
def tell(
    world: World, audience: int, kind: int, actor: Seat, target: Seat, detail: int, amount: int
) -> None:
    """Emit an event that the seats in `audience` see."""
    if world.event_count == MAX_EVENTS_A_STEP:
        raise OverflowError("one step emitted too many events")
    event = world.events[world.event_count]
    event.audience = audience
    event.kind = kind
    event.actor = actor
    event.target = target
    event.detail = detail
    event.amount = amount
    world.event_count += 1


@kernel
def announce(world: World, kind: int, actor: Seat, target: Seat, detail: int) -> None:
    """Emit an event that everyone sees."""
    tell(world, EVERYONE, kind, actor, target, detail, 0)


@kernel
def whisper(world: World, kind: int, actor: Seat, target: Seat, detail: int) -> None:
    """Emit an event that only its actor sees."""
    tell(world, only(actor), kind, actor, target, detail, 0)


@kernel
def ask(world: World, seat: Seat, decision: int) -> None:
    """Make `seat` the one to act."""
    world.current_player = seat
    world.minds[seat].decision = decision
