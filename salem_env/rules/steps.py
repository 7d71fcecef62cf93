"""The stack of what is under way.

Effects nest, so a rule pushes what must follow it, last thing first.
"""

from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Seat
from salem_env.state import MAX_STEPS, Decision, SalemBoard, Step

_DECISION_BITS = sum(1 << decision for decision in Decision)


@kernel
def push(board: SalemBoard, kind: int, seat: Seat, target_or_count: int) -> None:
    if board.depth == MAX_STEPS:
        raise OverflowError("Salem's effects nested too deeply")
    step = board.steps[board.depth]
    step.kind = kind
    step.seat = seat
    step.target_or_count = target_or_count
    board.depth += 1


@kernel
def top(board: SalemBoard) -> Step:
    return board.steps[board.depth - 1]


@kernel
def pop(board: SalemBoard) -> None:
    board.depth -= 1


@kernel
def is_decision(step: Step) -> bool:
    return _DECISION_BITS >> int(step.kind) & 1 == 1
