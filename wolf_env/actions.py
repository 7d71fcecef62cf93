"""Wolf's action numbers, and which are legal."""

from crywolf_core.engine.world import seat_after
from crywolf_core.jit.compiler import Code, kernel
from crywolf_core.jit.records import Mask, Seat
from wolf_env.cards import QUESTIONS, Question
from wolf_env.state import Decision, WolfMind, WolfTable


class Plain(Code):
    DECLARE = 0
    ABSTAIN = 1
    NAME_NOBODY = 2


class Aimed(Code):
    """What can be done to a seat. `ASK` is the first of one for each question."""

    LOOK = 0
    NAME = 1
    ASK = 2


PLAIN_NAMES = ("declare", "abstain", "name nobody")
AIMED_NAMES = ("look {}", "name {}", *(f"ask {{}} {question.label}" for question in Question))
PLAIN, AIMED = len(PLAIN_NAMES), len(AIMED_NAMES)


@kernel
def aimed_at(row: int, kind: int) -> int:
    """The number of an action aimed at the seat `row` places up from the actor."""
    return PLAIN + row * AIMED + kind


@kernel
def mark_legal(table: WolfTable, mind: WolfMind, seat: Seat, mask: Mask) -> None:
    if mind.decision == Decision.TURN:
        _mark_turn(table, mind, seat, mask)
        return
    mask[Plain.NAME_NOBODY] = 1
    mask[Plain.ABSTAIN] = mind.decision == Decision.FIRST_NAME and not table.players[seat].declared
    for row in range(1, table.num_seats):
        mask[aimed_at(row, Aimed.NAME)] = seat_after(seat, row, table.num_seats) != mind.guess[0]


@kernel
def _mark_turn(table: WolfTable, mind: WolfMind, seat: Seat, mask: Mask) -> None:
    player = table.players[seat]
    mask[Plain.DECLARE] = player.turns >= table.summary.min_turns and not player.barred
    for row in range(1, table.num_seats):
        mask[aimed_at(row, Aimed.LOOK)] = 1
        if not table.players[seat_after(seat, row, table.num_seats)].is_dummy:
            for question in range(QUESTIONS):
                mask[aimed_at(row, Aimed.ASK + question)] = mind.questions[question] > 0
