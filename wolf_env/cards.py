"""Wolf's characters, character cards and question cards."""

import numpy as np

from crywolf_core.jit.compiler import Code, kernel


class Character(Code):
    SHEEP = 0
    DOG = 1
    HUNTER = 2
    SHEPHERD = 3
    WOLF = 4


class Token(Code):
    """A card's appearance, and the clue token that reports it."""

    SHEEP = 0
    DOG = 1
    HUNTER = 2
    WOLF = 3
    UNKNOWN = 4


class Card(Code):
    """A disguised card is masked in the basic game, and looks like another in the advanced one."""

    SHEEP = 0
    DISGUISED_SHEEP = 1
    DOG = 2
    DISGUISED_DOG = 3
    HUNTER = 4
    DISGUISED_HUNTER = 5
    SHEPHERD = 6
    WOLF = 7


class Question(Code):
    WOLF_HUNTER_SHEPHERD = 0
    SHEEP_HUNTER_SHEPHERD = 1
    HAS_DOG = 2
    HAS_HUNTER = 3
    HAS_SHEEP = 4


CHARACTERS, TOKENS, CARDS, QUESTIONS = len(Character), len(Token), len(Card), len(Question)
MAX_SEATS = 8
QUESTIONS_EACH = 2
QUESTION_COPIES = np.array([4, 4, 3, 3, 2], np.int8)
NO_TARGET = -1

# For each card: its character, then its name and appearance in the basic and the advanced game.
_FACES = (
    (Character.SHEEP, "sheep", Token.SHEEP, "sheep", Token.SHEEP),
    (Character.SHEEP, "", Token.SHEEP, "sheep_as_dog", Token.DOG),
    (Character.DOG, "dog", Token.DOG, "dog", Token.DOG),
    (Character.DOG, "dog_masked", Token.UNKNOWN, "dog_as_wolf", Token.WOLF),
    (Character.HUNTER, "hunter", Token.HUNTER, "hunter", Token.HUNTER),
    (Character.HUNTER, "hunter_masked", Token.UNKNOWN, "hunter_as_sheep", Token.SHEEP),
    (Character.SHEPHERD, "shepherd_masked", Token.UNKNOWN, "shepherd_as_hunter", Token.HUNTER),
    (Character.WOLF, "wolf", Token.WOLF, "wolf", Token.WOLF),
)
_characters, _basic_names, _basic_looks, _advanced_names, _advanced_looks = zip(
    *_FACES, strict=True
)
CHARACTER_OF = np.array(_characters)
CARD_NAMES: tuple[tuple[str, ...], ...] = (_basic_names, _advanced_names)  # [advanced][card]
APPEARANCE = np.array([_basic_looks, _advanced_looks])  # [advanced, card]

RISING_VALUE = (
    Character.SHEEP,
    Character.DOG,
    Character.HUNTER,
    Character.SHEPHERD,
    Character.WOLF,
)
_VALUE_OF = np.array([RISING_VALUE.index(character) for character in _characters])  # by card

# Each character's first and second target.
TARGETS = np.array(
    [
        (Character.DOG, Character.HUNTER),
        (Character.WOLF, Character.HUNTER),
        (Character.WOLF, Character.DOG),
        (Character.WOLF, Character.SHEEP),
        (Character.SHEEP, NO_TARGET),
    ]
)

# The copies of each card: [advanced, seats, card].
DECKS = np.zeros((2, MAX_SEATS + 1, CARDS), np.int64)
DECKS[:, 5] = (4, 0, 1, 1, 1, 1, 1, 1)
DECKS[:, 6] = (5, 0, 2, 1, 1, 1, 1, 1)
DECKS[:, 7] = (6, 0, 2, 1, 1, 1, 1, 2)
DECKS[:, 8] = (7, 0, 2, 1, 2, 1, 1, 2)
DECKS[1, 5:, Card.SHEEP] -= 1
DECKS[1, 5:, Card.DISGUISED_SHEEP] += 1


@kernel
def identity_of(first: int, second: int) -> int:
    """The character of the higher of two cards."""
    return int(CHARACTER_OF[first if _VALUE_OF[first] > _VALUE_OF[second] else second])


@kernel
def clue_token(card: int, advanced: int, by_shepherd: bool) -> int:
    """The token that a look at `card` leaves. The shepherd cries wolf at all but a masked card."""
    appearance = int(APPEARANCE[advanced, card])
    return Token.WOLF if by_shepherd and appearance != Token.UNKNOWN else appearance


@kernel
def answer(question: int, first: int, second: int) -> bool:
    """The true answer of a seat that holds the two cards."""
    identity = identity_of(first, second)
    if question == Question.WOLF_HUNTER_SHEPHERD:
        return identity in (Character.WOLF, Character.HUNTER, Character.SHEPHERD)
    if question == Question.SHEEP_HUNTER_SHEPHERD:
        return identity in (Character.SHEEP, Character.HUNTER, Character.SHEPHERD)
    if question == Question.HAS_SHEEP:
        wanted = Character.SHEEP
    elif question == Question.HAS_DOG:
        wanted = Character.DOG
    elif question == Question.HAS_HUNTER:
        wanted = Character.HUNTER
    else:
        raise AssertionError("a question has no answer")
    return bool(CHARACTER_OF[first] == wanted or CHARACTER_OF[second] == wanted)
