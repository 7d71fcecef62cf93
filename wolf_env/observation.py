"""Wolf's observation: its records, how it is written, and how compiled code reads it."""

from crywolf_core.engine.encoding import write_pairs
from crywolf_core.engine.world import IDLE, seat_after
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.primitives import clear_record, copy_record, reader
from crywolf_core.jit.records import Bytes, Ints, Record, Seat, feature, field
from wolf_env.cards import CARDS, CHARACTERS, QUESTIONS, QUESTIONS_EACH
from wolf_env.options import MAX_LAPS
from wolf_env.state import (
    ABSTAINED,
    NAMED_NOBODY,
    Decision,
    Marks,
    Player,
    Summary,
    WolfBoard,
    WolfMind,
)


class TablePart(Record):
    summary: Summary = field(kind=Summary)
    decision: Ints = feature(
        "the observer is to give: a turn, a first name, a second name", len(Decision)
    )
    identity: Ints = feature("the observer's identity, by character", CHARACTERS)
    questions: Ints = feature("the observer's question cards", QUESTIONS, high=QUESTIONS_EACH)
    named_nobody: Ints = feature("the observer's first or second name was nobody", 2)
    abstained: int = feature("the observer abstained")


class SeatPart(Record):
    player: Player = field(kind=Player)
    cards: Ints = feature("its cards: the observer's own, and all at the end", CARDS, high=2)
    seen: Ints = feature("how often the observer saw each card there", CARDS, high=MAX_LAPS)
    named: Ints = feature("it was the observer's first or second name", 2)


_table_at, _seat_at, _marks_at = reader(TablePart), reader(SeatPart), reader(Marks)
TABLE_SIZE, SEAT_SIZE, MARKS_SIZE = TablePart.size, SeatPart.size, Marks.size


@kernel
def observation_size(seats: int) -> int:
    return TABLE_SIZE + seats * SEAT_SIZE + seats * seats * MARKS_SIZE


@kernel
def table_part(observation: Bytes) -> TablePart:
    return _table_at(observation, 0)


@kernel
def seat_part(observation: Bytes, places: int) -> SeatPart:
    return _seat_at(observation, TABLE_SIZE + places * SEAT_SIZE)


@kernel
def marks_part(observation: Bytes, seats: int, actor: int, target: int) -> Marks:
    start = TABLE_SIZE + seats * SEAT_SIZE
    return _marks_at(observation, start + (actor * seats + target) * MARKS_SIZE)


@kernel
def encode(board: WolfBoard, mind: WolfMind, observer: Seat, observation: Bytes) -> None:
    seats = int(board.num_seats)
    pairs_start = TABLE_SIZE + seats * SEAT_SIZE
    write_pairs(observation, pairs_start, board.marks, MARKS_SIZE, int(observer), seats)
    _encode_table(board, mind, table_part(observation))
    for places in range(seats):
        seat, part = seat_after(observer, places, seats), seat_part(observation, places)
        clear_record(part)
        copy_record(part.player, board.players[seat])
        for card in range(CARDS):
            part.seen[card] = mind.seen[seat, card]
        for place in range(2):
            part.named[place] = mind.guess[place] == seat
            if board.is_over:
                part.cards[board.shown_cards[seat, place]] += 1
            elif places == 0:
                part.cards[mind.cards[place]] += 1


@kernel
def _encode_table(board: WolfBoard, mind: WolfMind, part: TablePart) -> None:
    clear_record(part)
    copy_record(part.summary, board.summary)
    if mind.decision != IDLE:
        part.decision[mind.decision - Decision.TURN] = 1
    part.identity[mind.identity] = 1
    for question in range(QUESTIONS):
        part.questions[question] = mind.questions[question]
    for place in range(2):
        part.named_nobody[place] = mind.guess[place] == NAMED_NOBODY
    part.abstained = mind.guess[0] == ABSTAINED
