"""Salem's playing cards, Tryal cards and characters."""

import numpy as np

from crywolf_core.jit.compiler import Code, kernel


class Card(Code):
    """Red cards first, then the rest that can lie in front of a player, and black ones last."""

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
RED_CARDS = Card.WITNESS + 1
FRONT_CARDS = Card.BLACK_CAT + 1
HAND_CARDS = Card.CURSE + 1
FIRST_BLUE = int(Card.MATCHMAKER)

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
MAX_ROW = 5
MAX_WITCH_CARDS = 3
MAX_TRYAL_CARDS = 36
MOST_PLAYERS_IN_A_DRAFT = 7

# How often a game an ability can be used, where there is a limit.
USES = np.zeros(len(Character), np.int8)
USES[[Character.TITUBA, Character.WILLIAM_PHIPS]] = 1
USES[Character.SAMUEL_PARRIS] = 2
USES[Character.WILL_GRIGGS] = 7


@kernel
def is_blue(card: int) -> bool:
    return FIRST_BLUE <= card < FRONT_CARDS


@kernel
def needs_three_players(card: int) -> bool:
    """Whether the card leaves the game when two players are left."""
    return is_blue(card) or card == Card.SCAPEGOAT or card == Card.ROBBERY
