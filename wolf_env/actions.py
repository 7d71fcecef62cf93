"""Wolf's action numbers. Which are legal is in `rules/legal.py`."""

from crywolf_core.jit.compiler import Code, kernel
from wolf_env.cards import Question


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
def aimed_at(places: int, kind: int) -> int:
    """The number of an action aimed at the seat `places` up from the actor."""
    return PLAIN + places * AIMED + kind


@kernel
def read_aimed(action: int) -> tuple[int, int, int]:
    """Its `Aimed` kind, its question, and how many places up from the actor its target sits."""
    places, number = divmod(action - PLAIN, AIMED)
    return min(number, Aimed.ASK), number - Aimed.ASK, places


@kernel
def is_aimed(action: int) -> bool:
    return action >= PLAIN
