"""What a player may do at each decision."""

from crywolf_core.engine.world import seat_after
from crywolf_core.jit.compiler import inlined_kernel, kernel
from crywolf_core.jit.records import Mask, Seat
from wolf_env.actions import Aimed, Plain, aimed_at
from wolf_env.cards import QUESTIONS
from wolf_env.state import Decision, WolfMind, WolfTable


@kernel
def mark_legal(table: WolfTable, mind: WolfMind, seat: Seat, mask: Mask) -> None:
    if mind.decision == Decision.TURN:
        _mark_turn(table, mind, seat, mask)
    elif mind.decision == Decision.FIRST_NAME or mind.decision == Decision.SECOND_NAME:
        _mark_names(table, mind, seat, mask)
    else:
        raise AssertionError("a decision has no legal actions")


@inlined_kernel
def _mark_names(table: WolfTable, mind: WolfMind, seat: Seat, mask: Mask) -> None:
    """A guess names other seats, none twice. One who declared may not abstain."""
    mask[Plain.NAME_NOBODY] = 1
    mask[Plain.ABSTAIN] = mind.decision == Decision.FIRST_NAME and not table.players[seat].declared
    for places in range(1, table.num_seats):
        mask[aimed_at(places, Aimed.NAME)] = (
            seat_after(seat, places, table.num_seats) != mind.guess[0]
        )


@kernel
def _mark_turn(table: WolfTable, mind: WolfMind, seat: Seat, mask: Mask) -> None:
    player = table.players[seat]
    mask[Plain.DECLARE] = player.turns >= table.summary.min_turns and not player.barred
    for places in range(1, table.num_seats):
        mask[aimed_at(places, Aimed.LOOK)] = 1
        if not table.players[seat_after(seat, places, table.num_seats)].is_dummy:
            for question in range(QUESTIONS):
                mask[aimed_at(places, Aimed.ASK + question)] = mind.questions[question] > 0
