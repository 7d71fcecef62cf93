"""What a player may do at each decision."""

from crywolf_core.engine.world import seat_after
from crywolf_core.jit.compiler import inlined_kernel, kernel
from crywolf_core.jit.records import Mask, Seat
from wolf_env.actions import Aimed, Plain, aimed_at
from wolf_env.cards import QUESTIONS
from wolf_env.state import Decision, WolfBoard, WolfMind


@kernel
def mark_legal(board: WolfBoard, mind: WolfMind, seat: Seat, mask: Mask) -> None:
    if mind.decision == Decision.TURN:
        _mark_turn(board, mind, seat, mask)
    elif mind.decision == Decision.FIRST_NAME or mind.decision == Decision.SECOND_NAME:
        _mark_names(board, mind, seat, mask)
    else:
        raise AssertionError("a decision has no legal actions")


@inlined_kernel
def _mark_names(board: WolfBoard, mind: WolfMind, seat: Seat, mask: Mask) -> None:
    """A guess names other seats, none twice. One who declared may not abstain."""
    mask[Plain.NAME_NOBODY] = 1
    mask[Plain.ABSTAIN] = mind.decision == Decision.FIRST_NAME and not board.players[seat].declared
    for places in range(1, board.num_seats):
        mask[aimed_at(places, Aimed.NAME)] = (
            seat_after(seat, places, board.num_seats) != mind.guess[0]
        )


@kernel
def _mark_turn(board: WolfBoard, mind: WolfMind, seat: Seat, mask: Mask) -> None:
    player = board.players[seat]
    mask[Plain.DECLARE] = player.turns >= board.summary.min_turns and not player.barred
    for places in range(1, board.num_seats):
        mask[aimed_at(places, Aimed.LOOK)] = 1
        if not board.players[seat_after(seat, places, board.num_seats)].is_dummy:
            for question in range(QUESTIONS):
                mask[aimed_at(places, Aimed.ASK + question)] = mind.questions[question] > 0
