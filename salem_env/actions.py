"""Salem's action numbers, and which are legal."""

from crywolf_core.engine.world import NOBODY, seat_after
from crywolf_core.jit.bits import filled_places, write_flags
from crywolf_core.jit.compiler import Code, inlined_kernel, kernel
from crywolf_core.jit.primitives import reader
from crywolf_core.jit.records import Mask, Record, Seat, field
from salem_env.cards import (
    CARDS,
    CHARACTERS,
    FIRST_BLUE,
    FRONT_CARDS,
    HAND_CARDS,
    RED_CARDS,
    TRYALS,
    Card,
    Character,
    Statement,
    Tryal,
)
from salem_env.rules.abilities import can_use
from salem_env.rules.deck import unplaced
from salem_env.rules.hands import CARD_AT
from salem_env.rules.steps import top
from salem_env.state import MAX_HAND, Decision, Player, SalemMind, SalemTable


class Plain(Code):
    """From `KEEP` on, each is the first of a block."""

    DRAW = 0
    END = 1
    PASS = 2
    SALVAGE = 3
    REORDER = 4
    CONFESS_FREE = 5
    KEEP = 6
    CONFESS = KEEP + CHARACTERS
    REVEAL = CONFESS + TRYALS
    REMOVE = REVEAL + TRYALS
    TAKE = REMOVE + FRONT_CARDS - FIRST_BLUE
    PLACE = TAKE + HAND_CARDS


class Aimed(Code):
    """What can be done to a seat. `PLAY` and `SAY` are each the first of a block."""

    PLAY = 0
    ALIBI_AS_WITNESS = HAND_CARDS
    TO = HAND_CARDS + 1
    POINT = HAND_CARDS + 2
    PROTECT = HAND_CARDS + 3
    SAY = HAND_CARDS + 4


_CARDS = [card.label for card in Card]
PLAIN_NAMES = (
    *("draw", "end", "pass", "salvage", "reorder", "confess free"),
    *(f"keep {character.label}" for character in Character if character),
    *(f"confess {tryal.label}" for tryal in Tryal),
    *(f"reveal {tryal.label}" for tryal in Tryal),
    *(f"remove {card}" for card in _CARDS[FIRST_BLUE:FRONT_CARDS]),
    *(f"take {card}" for card in _CARDS[:HAND_CARDS]),
    *(f"place {card}" for card in _CARDS),
)
AIMED_NAMES = (
    *(f"play {card} {{}}" for card in _CARDS[:HAND_CARDS]),
    *("play alibi_as_witness {}", "to {}", "point {}", "protect {}"),
    *(f"say {statement.label} {{}}" for statement in Statement),
)
PLAIN, AIMED = len(PLAIN_NAMES), len(AIMED_NAMES)


class _Block(Record):
    """The part of a mask that is aimed at one seat."""

    legal: Mask = field(AIMED)


_block_at = reader(_Block)
_RED_PLAYS, _CURSE_PLAY = (1 << RED_CARDS) - 1 << Aimed.PLAY, 1 << Aimed.PLAY + Card.CURSE
_STATEMENTS = (1 << len(Statement)) - 1 << Aimed.SAY


@kernel
def aimed_at(row: int, kind: int) -> int:
    """The number of an action aimed at the seat `row` places up from the actor."""
    return PLAIN + row * AIMED + kind


@kernel
def mark_legal(table: SalemTable, mind: SalemMind, seat: Seat, mask: Mask) -> None:
    decision, other = mind.decision, top(table).other
    if decision == Decision.TURN:
        _mark_turn(table, mind, seat, mask)
    elif decision == Decision.LAST_WORDS:
        mask[Plain.PASS] = 1
        _mark_statements(table, seat, mask)
    elif decision == Decision.POINT:
        _mark_living(table, seat, Aimed.POINT, 0, NOBODY, mask)
    elif decision == Decision.PROTECT:
        _mark_living(table, seat, Aimed.PROTECT, 1, NOBODY, mask)
    elif decision == Decision.SCAPEGOAT_TO or decision == Decision.ROBBERY_TO:
        _mark_living(table, seat, Aimed.TO, 1, other, mask)
    elif decision == Decision.CONFESS:
        mask[Plain.PASS] = 1
        mask[Plain.CONFESS_FREE] = can_use(table, seat, Character.WILLIAM_PHIPS)
        _mark_tryals(mind, Plain.CONFESS, mask)
    elif decision == Decision.REVEAL:
        _mark_tryals(mind, Plain.REVEAL, mask)
    elif decision == Decision.KEEP:
        for character in mind.offered:
            mask[Plain.KEEP + character - 1] = 1
    elif decision == Decision.CURSE:
        _mark_blue_cards(table.players[other], Plain.REMOVE - FIRST_BLUE, mask)
    elif decision == Decision.PLACE:
        mask[Plain.END] = 1
        for card in range(CARDS):
            mask[Plain.PLACE + card] = unplaced(mind, card) > 0
    elif decision == Decision.SHARE:
        _mark_blue_cards(table.players[other], Plain.TAKE, mask)
        for place in range(MAX_HAND):
            if mind.tracking.holders[place] == other + 1:
                mask[Plain.TAKE + CARD_AT[place]] = 1
    else:
        mask[Plain.END] = decision == Decision.SALVAGE_AGAIN
        for card in range(HAND_CARDS):
            mask[Plain.TAKE + card] = table.summary.discard[card] > 0


@inlined_kernel
def _mark_turn(table: SalemTable, mind: SalemMind, seat: Seat, mask: Mask) -> None:
    """It works in bits, since who lives, who has Piety and what is in hand cannot be foreseen."""
    summary, seats = table.summary, int(table.num_players)
    mask[Plain.END], mask[Plain.DRAW] = summary.has_played, 1 - summary.has_played
    if can_use(table, seat, Character.TITUBA):
        mask[Plain.REORDER] = not summary.has_played
    if can_use(table, seat, Character.SAMUEL_PARRIS) and not summary.has_played:
        mask[Plain.SALVAGE] = filled_places(summary.discard) & (1 << HAND_CARDS) - 1 != 0
    may_speak = int(summary.talk) & ~int(summary.has_spoken | summary.has_played)
    usual = filled_places(mind.hand) << Aimed.PLAY | _STATEMENTS * may_speak
    if can_use(table, seat, Character.WILL_GRIGGS) and mind.hand[Card.ALIBI]:
        usual |= 1 << Aimed.ALIBI_AS_WITNESS
    mask[aimed_at(0, Aimed.SAY + Statement.CONSTABLE)] = may_speak
    for row in range(1, seats):
        target = table.players[seat_after(seat, row, seats)]
        barred = _RED_PLAYS * int(target.front[Card.PIETY] > 0)
        barred |= _CURSE_PLAY * int(filled_places(target.front) >> FIRST_BLUE == 0)
        write_flags(_block_at(mask, aimed_at(row, 0)).legal, (usual & ~barred) * int(target.alive))


@kernel
def _mark_statements(table: SalemTable, seat: Seat, mask: Mask) -> None:
    _mark_living(table, seat, Aimed.SAY + Statement.SUSPECT, 1, NOBODY, mask)
    _mark_living(table, seat, Aimed.SAY + Statement.TRUST, 1, NOBODY, mask)
    _mark_living(table, seat, Aimed.SAY + Statement.CONSTABLE, 0, NOBODY, mask)


@kernel
def _mark_living(
    table: SalemTable, seat: Seat, kind: int, first_row: int, but: Seat, mask: Mask
) -> None:
    for row in range(first_row, table.num_players):
        target = seat_after(seat, row, table.num_players)
        mask[aimed_at(row, kind)] = table.players[target].alive == 1 and target != but


@kernel
def _mark_tryals(mind: SalemMind, block: int, mask: Mask) -> None:
    for tryal in range(TRYALS):
        mask[block + tryal] = mind.tryals[tryal] > 0


@kernel
def _mark_blue_cards(player: Player, block: int, mask: Mask) -> None:
    for card in range(FIRST_BLUE, FRONT_CARDS):
        mask[block + card] = player.front[card] > 0
