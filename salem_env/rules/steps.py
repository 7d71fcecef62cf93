"""The stack of what is under way.

Effects nest, so a rule pushes what must follow it, last thing first.
"""

from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Seat
from salem_env.state import MAX_STEPS, Decision, SalemTable, Step

_DECISION_BITS = sum(1 << decision for decision in Decision)


@kernel
def push(table: SalemTable, kind: int, seat: Seat, target_or_count: int) -> None:
    if table.depth == MAX_STEPS:
        raise OverflowError("Salem's effects nested too deeply")
    step = table.steps[table.depth]
    step.kind = kind
    step.seat = seat
    step.target_or_count = target_or_count
    table.depth += 1


@kernel
def top(table: SalemTable) -> Step:
    return table.steps[table.depth - 1]


@kernel
def pop(table: SalemTable) -> None:
    table.depth -= 1


@kernel
def is_decision(step: Step) -> bool:
    return _DECISION_BITS >> int(step.kind) & 1 == 1
