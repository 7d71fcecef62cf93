"""Salem's playing cards, Tryal cards and characters."""

import numpy as np

from crywolf_core.jit.bits import filled_places
from crywolf_core.jit.compiler import Code, inlined_kernel, kernel
from crywolf_core.jit.records import Ints


class Card(Code):
    """The numbers are published. A count by card stops after the last card that can be in it."""

    ACCUSATION = 0
    EVIDENCE = 1
    WITNESS = 2
    STOCKS = 3
    MATCHMAKER = 4
    PIETY = 5
    ASYLUM = 6
    BLACK_CAT = 7
    ALIBI = 8
    SCAPEGOAT = 9
    ROBBERY = 10
    ARSON = 11
    CURSE = 12
    CONSPIRACY = 13
    NIGHT = 14


class Tryal(Code):
    NOT_A_WITCH = 0
    WITCH = 1
    CONSTABLE = 2


class Character(Code):
    NONE = 0
    ABIGAIL_WILLIAMS = 1
    ANN_PUTNAM = 2
    COTTON_MATHER = 3
    GEORGE_BURROUGHS = 4
    GILES_COREY = 5
    JOHN_PROCTOR = 6
    MARTHA_COREY = 7
    MARY_WARREN = 8
    REBECCA_NURSE = 9
    SAMUEL_PARRIS = 10
    SARAH_GOOD = 11
    THOMAS_DANFORTH = 12
    TITUBA = 13
    WILL_GRIGGS = 14
    WILLIAM_PHIPS = 15


class Side(Code):
    TOWN = 0
    WITCHES = 1


class Statement(Code):
    SUSPECT = 0
    TRUST = 1
    CONSTABLE = 2


CARDS, TRYALS, CHARACTERS = len(Card), len(Tryal), len(Character) - 1

RED = np.array([Card.ACCUSATION, Card.EVIDENCE, Card.WITNESS])
BLUE = np.array([Card.MATCHMAKER, Card.PIETY, Card.ASYLUM, Card.BLACK_CAT])
BLACK = np.array([Card.CONSPIRACY, Card.NIGHT])
RED_AND_STOCKS = np.append(RED, Card.STOCKS)
# The order in which a deck is stacked before it is shuffled, from the bottom.
NIGHT_FIRST = np.array([Card.NIGHT, *(card for card in reversed(Card) if card != Card.NIGHT)])

# The lengths of counts by card: of red cards, of the cards in front of a player, and of a hand.
RED_CARDS = len(RED)
FRONT_CARDS = len(RED_AND_STOCKS) + len(BLUE)
HAND_CARDS = CARDS - len(BLACK)

_RED_BITS, _BLUE_BITS, _BLACK_BITS = (int((1 << cards).sum()) for cards in (RED, BLUE, BLACK))

COPIES = np.array([35, 5, 1, 3, 2, 1, 1, 1, 3, 2, 1, 1, 1, 1, 1], np.int8)
DECK_SIZE = int(COPIES.sum())
POINTS = np.array([1, 3, 7])
ALIBI_POINTS = 3
STARTING_HAND = 3

# What Will Griggs's Alibi counts as, and its name while it lies in front of someone.
DISGUISED_ALIBIS = {Card.EVIDENCE: "alibi_as_evidence", Card.WITNESS: "alibi_as_witness"}

# By the number of players.
TRYALS_EACH = np.array([0, 0, 0, 0, 5, 5, 5, 5, 4, 4, 3, 3, 3])
WITCH_CARDS = np.array([0, 0, 0, 0, 1, 1, 2, 2, 2, 2, 2, 2, 2])
MAX_TRYALS_EACH = 5
MAX_WITCH_CARDS = 3
MAX_TRYAL_CARDS = 36
MOST_PLAYERS_IN_A_DRAFT = 7

# How often a game an ability can be used, where there is a limit.
USES = np.zeros(len(Character), np.int8)
USES[[Character.TITUBA, Character.WILLIAM_PHIPS]] = 1
USES[Character.SAMUEL_PARRIS] = 2
USES[Character.WILL_GRIGGS] = 7


@kernel
def is_red(card: int) -> bool:
    return _RED_BITS >> int(card) & 1 == 1


@kernel
def is_blue(card: int) -> bool:
    return _BLUE_BITS >> int(card) & 1 == 1


@kernel
def is_black(card: int) -> bool:
    return _BLACK_BITS >> int(card) & 1 == 1


@kernel
def stays_in_front(card: int) -> bool:
    return is_red(card) or is_blue(card) or card == Card.STOCKS


@inlined_kernel
def any_blue(counts: Ints) -> bool:
    return filled_places(counts) & _BLUE_BITS != 0


@inlined_kernel
def any_but_black(counts: Ints) -> bool:
    return filled_places(counts) & ~_BLACK_BITS != 0


@kernel
def needs_three_players(card: int) -> bool:
    """Whether the card leaves the game when two players are left."""
    return is_blue(card) or card == Card.SCAPEGOAT or card == Card.ROBBERY
