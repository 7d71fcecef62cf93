"""What each player has done to each other. Observations show it, and no rule reads it."""

import numpy as np

from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Seat
from salem_env.bookkeeping.counters import counted_up
from salem_env.cards import FRONT_CARDS, POINTS, Card, Statement, is_red
from salem_env.state import DEEDS, Deed, SalemBoard

_SAID = {
    Statement.SUSPECT: Deed.SUSPECTED,
    Statement.TRUST: Deed.TRUSTED,
    Statement.CONSTABLE: Deed.CALLED_CONSTABLE,
}
_DEED_OF_STATEMENT = np.array([_SAID[statement] for statement in Statement])
_PROTECTION_WEIGHT = 3  # the other cards in front that one Piety or Asylum makes up for


@kernel
def _record(board: SalemBoard, actor: Seat, target: Seat, deed: int, amount: int) -> None:
    lately = board.pairs[actor, target].deeds.lately
    lately[deed] = counted_up(lately[deed], amount)


@kernel
def _protects(card: int) -> bool:
    return card == Card.PIETY or card == Card.ASYLUM


@kernel
def note_play(board: SalemBoard, player: Seat, card: int, target: Seat) -> None:
    """Robbery, Scapegoat and Curse are noted once their second choice is made."""
    if is_red(card):
        _record(board, player, target, Deed.ACCUSED, POINTS[card])
    elif _protects(card) or card == Card.ALIBI:
        _record(board, player, target, Deed.HELPED, 1)
    elif card in (Card.STOCKS, Card.MATCHMAKER, Card.BLACK_CAT, Card.ARSON):
        _record(board, player, target, Deed.HARMED, 1)


@kernel
def note_robbery(board: SalemBoard, player: Seat, victim: Seat, receiver: Seat) -> None:
    _record(board, player, victim, Deed.HARMED, 1)
    _record(board, player, receiver, Deed.HELPED, 1)


@kernel
def note_scapegoat(board: SalemBoard, player: Seat, relieved: Seat, goat: Seat) -> None:
    """Whom it helps depends on the cards that are about to move."""
    burden = 0
    for card in range(FRONT_CARDS):
        count = int(board.players[relieved].front[card])
        burden += -_PROTECTION_WEIGHT * count if _protects(card) else count
    _record(board, player, relieved, Deed.HELPED if burden >= 0 else Deed.HARMED, 1)
    _record(board, player, goat, Deed.HARMED if burden >= 0 else Deed.HELPED, 1)


@kernel
def note_curse(board: SalemBoard, player: Seat, target: Seat, removed: int) -> None:
    _record(board, player, target, Deed.HARMED if _protects(removed) else Deed.HELPED, 1)


@kernel
def note_statement(board: SalemBoard, speaker: Seat, statement: int, subject: Seat) -> None:
    _record(board, speaker, subject, _DEED_OF_STATEMENT[statement], 1)


@kernel
def note_conspiracy(board: SalemBoard) -> None:
    """Sides may have changed, so what was done lately now counts as earlier."""
    for actor in range(board.num_players):
        board.players[actor].revealed_lately = 0
        for target in range(board.num_players):
            deeds = board.pairs[actor, target].deeds
            for deed in range(DEEDS):
                deeds.earlier[deed] = counted_up(deeds.earlier[deed], deeds.lately[deed])
                deeds.lately[deed] = 0
