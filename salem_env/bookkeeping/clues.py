"""The evidence about Tryal cards, for beliefs: the public trail, and what each seat remembers."""

from crywolf_core.engine.world import among, only
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Seat
from salem_env.cards import TRYALS, Tryal
from salem_env.state import SalemBoard, SalemMind


@kernel
def leave(board: SalemBoard, clue: int, seat: Seat, detail: int) -> None:
    entry = board.trail[board.trail_length]
    entry.clue, entry.seat, entry.detail = clue, seat, detail
    board.trail_length += 1


@kernel
def note_gavel(board: SalemBoard, seat: Seat) -> None:
    """It completes the clue of the meeting just held."""
    board.trail[board.trail_length - 1].seat = seat


@kernel
def remember_meeting(mind: SalemMind, present: int, number: int) -> None:
    mind.known_witches |= present
    mind.met_lately = 1
    for seat in range(len(mind.first_met)):
        if among(seat, present) and not mind.first_met[seat]:
            mind.first_met[seat] = number


@kernel
def remember_pass(
    mind: SalemMind, seat: Seat, lost: int, taker: Seat, got: int, giver: Seat
) -> None:
    mind.passes[mind.pass_count] = TRYALS * lost + got
    mind.pass_count += 1
    mind.gave_to[lost] |= only(taker)
    mind.got_from[got] |= only(giver)
    if lost == Tryal.WITCH:
        mind.known_witches |= only(taker)
    if got == Tryal.WITCH:
        mind.known_witches |= only(giver) | only(seat)
