"""Small questions about a Wolf observation."""

from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Bytes
from wolf_env.actions import Aimed, Plain, aimed_at
from wolf_env.cards import TOKENS
from wolf_env.observation import marks_part, seat_part, table_part

NOBODY_ROW = 0  # nobody names their own row


@kernel
def probes(observation: Bytes, seats: int, row: int) -> int:
    """How often `row` has looked at the observer or asked it, this round."""
    marks = marks_part(observation, seats, row, 0)
    count = int(marks.asked)
    for token in range(TOKENS):
        count += int(marks.tokens[token])
    return count


@kernel
def own_identity(observation: Bytes) -> int:
    identity = 0
    while not table_part(observation).identity[identity]:
        identity += 1
    return identity


@kernel
def naming(row: int) -> int:
    return Plain.NAME_NOBODY if row == NOBODY_ROW else aimed_at(row, Aimed.NAME)


@kernel
def first_named(observation: Bytes, seats: int) -> int:
    for row in range(1, seats):
        if seat_part(observation, row).named[0]:
            return row
    return NOBODY_ROW
