"""A seat's notes: its hypotheses when it last worked them out, so that it can go on from there.

They come from the board and that seat's mind alone. They carry a digest of the evidence that led
to them, and are used only while that evidence stands, so another game may take this one's place.
"""

import numpy as np

from crywolf_core.engine.world import NOBODY
from crywolf_core.jit.compiler import allocating_kernel, kernel
from crywolf_core.jit.primitives import reader, wrapping_multiply
from crywolf_core.jit.records import Bytes, Floats, Ints, Record, field
from salem_env.cards import Tryal
from salem_env.knowledge.hypotheses import HYPOTHESIS
from salem_env.state import Clue, Phase, SalemBoard, SalemMind


class _Heading(Record):
    digest: int = field(kind=np.int64)
    clues: int = field(kind=np.int32)  # how many of the trail's have been weighed
    count: int = field(kind=np.int32)


class _Entry(Record):
    hypothesis: int = field(kind=np.int64)
    weight: float = field(kind=np.float64)


_heading_at, _entry_at = reader(_Heading), reader(_Entry)
_HEADING_SIZE, _ENTRY_SIZE = _Heading.size, _Entry.size


def notes_size(players: int) -> int:
    """Room for nearly every list of hypotheses. A longer one is worked out again when needed."""
    return _HEADING_SIZE + _ENTRY_SIZE * 2 * players**3


@allocating_kernel
def no_notes() -> Bytes:
    return np.empty(0, np.uint8)


@kernel
def take_notes(
    board: SalemBoard, mind: SalemMind, listed: Ints, weights: Floats, count: int, notes: Bytes
) -> None:
    """Note the hypotheses that the whole trail leaves, if they fit and its last clue is final."""
    if board.phase != Phase.NIGHT and _HEADING_SIZE + count * _ENTRY_SIZE <= len(notes):
        heading = _heading_at(notes, 0)
        heading.clues, heading.count = board.trail_length, count
        heading.digest = digest_of_clues(board, mind, board.trail_length)
        for index in range(count):
            entry = _entry_at(notes, _HEADING_SIZE + index * _ENTRY_SIZE)
            entry.hypothesis, entry.weight = listed[index, HYPOTHESIS], weights[index]


@kernel
def clues_noted(board: SalemBoard, mind: SalemMind, notes: Bytes) -> int:
    """How many clues the notes spare the weighing of, which is 0 if they are of other evidence."""
    if len(notes) < _HEADING_SIZE:
        return 0
    heading = _heading_at(notes, 0)
    # Notes presume that the game went on after each of their clues.
    went_on = heading.clues <= board.trail_length - (board.winning_side != NOBODY)
    stands = went_on and heading.digest == digest_of_clues(board, mind, heading.clues)
    return int(heading.clues) if stands else 0


@allocating_kernel
def read_notes(notes: Bytes) -> tuple[Ints, Floats]:
    count = int(_heading_at(notes, 0).count)
    listed, weights = np.empty((count, 2), np.int64), np.empty(count)
    for index in range(count):
        entry = _entry_at(notes, _HEADING_SIZE + index * _ENTRY_SIZE)
        listed[index, HYPOTHESIS], weights[index] = entry.hypothesis, entry.weight
    return listed, weights


@kernel
def fold(digest: int, number: int) -> int:
    return wrapping_multiply(digest ^ digest >> 29 ^ (int(number) + 2), 0x1E3779B97F4A7C15)


@kernel
def digest_of_clues(board: SalemBoard, mind: SalemMind, clues: int) -> int:
    """A digest of the deal and the first `clues` of the trail, as the seat saw them."""
    digest = fold(0x2545F4914F6CDD1D ^ int(clues), board.from_position)
    conspiracies = meetings = 0
    for number in range(clues):
        entry = board.trail[number]
        digest = fold(digest, (int(entry.clue) * 4 + int(entry.detail)) * 16 + int(entry.seat))
        conspiracies += entry.clue == Clue.CONSPIRACY
        meetings += entry.clue == Clue.MEETING
    for number in range(conspiracies):
        digest = fold(digest, mind.passes[number])
    for seat in range(board.num_players):
        met = int(mind.first_met[seat]) * (mind.first_met[seat] <= meetings)
        digest = fold(digest, met * 8 + int(board.first_face_down[seat]))
    for tryal in (Tryal.WITCH, Tryal.CONSTABLE):
        digest = fold(digest, int(board.first_tryals[tryal]) * 4 + int(mind.first_tryals[tryal]))
    return digest
