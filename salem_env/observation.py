"""Salem's observation: its records, how it is written, and how compiled code reads it."""

from crywolf_core.engine.encoding import write_pairs
from crywolf_core.engine.world import IDLE, NOBODY, among, places_after, seat_after
from crywolf_core.jit.bits import filled_places, lowest_bit
from crywolf_core.jit.compiler import inlined_kernel, kernel
from crywolf_core.jit.primitives import clear_record, copy_record, reader
from crywolf_core.jit.records import Bytes, Ints, Record, Seat, feature, field
from salem_env.bookkeeping.tracking import CARD_AT, black_card_range
from salem_env.cards import CARDS, CHARACTERS, DECK_SIZE, HAND_CARDS, TRYALS, Card
from salem_env.rules.steps import top
from salem_env.state import (
    HAND_COPIES,
    LAST_WORDS,
    Decision,
    PairPart,
    Phase,
    Player,
    SalemBoard,
    SalemMind,
    Summary,
)

PASSES_SHOWN = 4
PLACED_SHOWN = 12
TURNS_SHOWN = 100


class TablePart(Record):
    summary: Summary = field(kind=Summary)
    phase: Ints = feature("by phase", len(Phase))
    decision: Ints = feature("what the observer is to decide, by decision from 1", len(Decision))
    words_left: int = feature("the statements left in the last words under way", high=LAST_WORDS)
    turns_left: int = feature(f"until truncation, up to {TURNS_SHOWN}", high=TURNS_SHOWN)
    conspiracy_at: Ints = feature(
        "the first and last place from the top where Conspiracy can be; 0 if not in the deck",
        2,
        high=DECK_SIZE,
    )
    night_at: Ints = feature("the same for Night", 2, high=DECK_SIZE)
    deck_limit: Ints = feature(
        "the most copies of each card that the deck can hold, from what was shuffled in and drawn",
        HAND_CARDS,
        high=HAND_COPIES,
    )
    placed_count: int = feature("the top cards that the observer placed", high=DECK_SIZE)
    placed: Ints = feature("the first of those, as 1 + card", PLACED_SHOWN, high=CARDS)
    offered: Ints = feature("in the draft, the characters open to the observer", CHARACTERS)
    is_witch: int = feature("the observer is a witch")
    met_lately: int = feature("the observer has met the witches since the last Conspiracy")
    tryals: Ints = feature("the observer's face-down cards, by kind", TRYALS, high=(5, 3, 1))
    passes: Ints = feature(
        "in the latest Conspiracies, newest first: what the observer lost and got",
        PASSES_SHOWN,
        2,
        TRYALS,
    )


class SeatPart(Record):
    player: Player = field(kind=Player)
    has_turn: int = feature("it is its turn")
    is_target: int = feature("the card being played, or the sharing under way, is on it")
    known_witch: int = feature("the observer met it, passed it a Witch card or took one from it")
    was_given: Ints = feature("the observer has lost such a Tryal card to it", TRYALS)
    has_given: Ints = feature("the observer has taken such a Tryal card from it", TRYALS)
    hand: Ints = feature(
        "the cards that the observer knows it to hold", HAND_CARDS, high=HAND_COPIES
    )


_table_at, _seat_at, _pair_at = reader(TablePart), reader(SeatPart), reader(PairPart)
TABLE_SIZE, SEAT_SIZE, PAIR_SIZE = TablePart.size, SeatPart.size, PairPart.size


@kernel
def table_part(observation: Bytes) -> TablePart:
    return _table_at(observation, 0)


@kernel
def seat_part(observation: Bytes, places: int) -> SeatPart:
    return _seat_at(observation, TABLE_SIZE + places * SEAT_SIZE)


@kernel
def pair_part(observation: Bytes, seats: int, actor: int, target: int) -> PairPart:
    start = TABLE_SIZE + seats * SEAT_SIZE
    return _pair_at(observation, start + (actor * seats + target) * PAIR_SIZE)


@kernel
def encode(board: SalemBoard, mind: SalemMind, observer: Seat, observation: Bytes) -> None:
    seats, has_passed = int(board.num_players), mind.pass_count > 0
    pairs_start = TABLE_SIZE + seats * SEAT_SIZE
    write_pairs(observation, pairs_start, board.pairs, PAIR_SIZE, int(observer), seats)
    _encode_table(board, mind, observer, table_part(observation))
    for places in range(seats):
        seat, part = seat_after(observer, places, seats), seat_part(observation, places)
        clear_record(part)
        copy_record(part.player, board.players[seat])
        part.has_turn = seat == board.turn
        part.known_witch = among(seat, mind.known_witches)
        if has_passed:
            for tryal in range(TRYALS):
                part.was_given[tryal] = among(seat, mind.gave_to[tryal])
                part.has_given[tryal] = among(seat, mind.got_from[tryal])
    if mind.is_witch:
        _encode_pointing(mind, observer, seats, observation)
    _encode_hands(mind, observer, seats, observation)
    target = _pending_target(board)
    if target != NOBODY:
        seat_part(observation, places_after(observer, target, seats)).is_target = 1


@inlined_kernel
def _encode_pointing(mind: SalemMind, observer: Seat, seats: int, observation: Bytes) -> None:
    witches = filled_places(mind.pointed)
    while witches:
        witch, witches = lowest_bit(witches), witches & witches - 1
        column = places_after(observer, mind.pointed[witch] - 1, seats)
        pair_part(observation, seats, places_after(observer, witch, seats), column).pointed = 1


@kernel
def _pending_target(board: SalemBoard) -> Seat:
    if board.is_over:
        return NOBODY
    step = top(board)
    aimed = int(step.kind) in (
        Decision.SCAPEGOAT_TO,
        Decision.ROBBERY_TO,
        Decision.CURSE,
        Decision.SHARE,
    )
    return int(step.target_or_count) if aimed else NOBODY


@inlined_kernel
def _encode_hands(mind: SalemMind, observer: Seat, seats: int, observation: Bytes) -> None:
    own = seat_part(observation, 0).hand
    for card in range(HAND_CARDS):
        own[card] = mind.hand[card]
    known = filled_places(mind.tracking.holders)
    while known:
        place, known = lowest_bit(known), known & known - 1
        places = places_after(observer, mind.tracking.holders[place] - 1, seats)
        seat_part(observation, places).hand[CARD_AT[place]] += 1


@inlined_kernel
def _encode_table(board: SalemBoard, mind: SalemMind, observer: Seat, part: TablePart) -> None:
    clear_record(part)
    copy_record(part.summary, board.summary)
    part.phase[board.phase] = 1
    if mind.decision != IDLE:
        part.decision[mind.decision - 1] = 1
    if not board.is_over and top(board).kind == Decision.LAST_WORDS:
        part.words_left = top(board).target_or_count
    part.turns_left = min(board.turns_left, TURNS_SHOWN)
    if board.phase == Phase.DRAFT:
        for character in mind.offered:
            part.offered[character - 1] = mind.kept == 0 or mind.kept == character
    part.is_witch, part.met_lately = mind.is_witch, mind.met_lately
    for tryal in range(TRYALS):
        part.tryals[tryal] = mind.tryals[tryal]
    for age in range(min(int(mind.pass_count), PASSES_SHOWN)):
        lost, got = divmod(int(mind.passes[mind.pass_count - 1 - age]), TRYALS)
        part.passes[age, 0, lost] = part.passes[age, 1, got] = 1
    _encode_deck(board, mind, observer, part)


@inlined_kernel
def _encode_deck(board: SalemBoard, mind: SalemMind, observer: Seat, part: TablePart) -> None:
    part.conspiracy_at[0], part.conspiracy_at[1] = black_card_range(
        board, mind, observer, Card.CONSPIRACY
    )
    part.night_at[0], part.night_at[1] = black_card_range(board, mind, observer, Card.NIGHT)
    for card in range(HAND_CARDS):
        part.deck_limit[card] = mind.tracking.deck_limit[card]
    if board.reorderer == observer:
        part.placed_count = mind.order_length
        for place in range(min(int(mind.order_length), PLACED_SHOWN)):
            part.placed[place] = mind.order[place] + 1
