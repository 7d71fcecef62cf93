"""The record of a game of Wolf. A `feature` is copied into observations as it stands."""

from collections.abc import Sequence
from typing import Any

from crywolf_core.engine.chance import Dice, Stream
from crywolf_core.engine.world import Board, Mind, World
from crywolf_core.jit.compiler import Code
from crywolf_core.jit.records import Ints, Record, Seat, feature, field
from wolf_env.cards import CARDS, MAX_SEATS, QUESTIONS, QUESTIONS_EACH, TOKENS
from wolf_env.options import MAX_LAPS, MAX_ROUNDS

MISTAKES_TO_END = 2
MAX_SCORE = 24

# What a name in a guess can be, besides a seat.
NAMED_NOBODY = MAX_SEATS
ABSTAINED = MAX_SEATS + 1
NOT_NAMED = MAX_SEATS + 2


class Decision(Code):
    TURN = 1
    FIRST_NAME = 2
    SECOND_NAME = 3


class Chance(Code):
    START = Stream.GAME
    CARDS = Stream.GAME + 1
    QUESTIONS = Stream.GAME + 2
    LOOKS = Stream.GAME + 3
    IMAGINING = Stream.GAME + 4


class Happening(Code):
    """The kinds of event. Details and amounts are in `EVENT_FIELDS`."""

    ROUND = 0
    STANDING = 1
    BARRED = 2
    DEALT = 3
    DEALT_QUESTION = 4
    LOOK = 5
    SAW = 6
    ASK = 7
    DECLARE = 8
    NAME = 9
    ABSTAIN = 10
    FINAL_GUESSES = 11
    SHOWN = 12
    GUESSED = 13
    RIGHT = 14
    WRONG = 15
    BONUS = 16
    WINS = 17


EVENT_FIELDS = {
    Happening.ROUND: "a round begins with `actor`; `amount` is its number",
    Happening.STANDING: "`actor` has `amount` points and `detail` mistakes",
    Happening.BARRED: "`actor` may not declare this round",
    Happening.DEALT: "private: `actor` gets the cards `detail` and `amount`",
    Happening.DEALT_QUESTION: "private: `actor` gets the question `detail`",
    Happening.LOOK: "`actor` looks at `target` and leaves the token `detail`",
    Happening.SAW: "private: the card was `detail`",
    Happening.ASK: "`actor` asks `target` the question `detail`; `amount` is 1 for yes",
    Happening.DECLARE: "`actor` declares",
    Happening.NAME: "private: `actor` names `target`, or nobody, as the character `detail`",
    Happening.ABSTAIN: "private: `actor` abstains",
    Happening.FINAL_GUESSES: "the final guesses begin",
    Happening.SHOWN: "`actor` had the cards `detail` and `amount`",
    Happening.GUESSED: "`actor` had named `target`, or nobody, as the character `detail`",
    Happening.RIGHT: "`actor` scores `amount` for a right guess",
    Happening.WRONG: "`actor` gets a mistake",
    Happening.BONUS: "the shepherd `actor` scores 1 because `target` believed a false token",
    Happening.WINS: "`actor` is one of `amount` winners",
}


class Summary(Record):
    advanced: int = feature("the advanced deck is in use")
    round_number: int = feature("the round, from 1", high=MAX_ROUNDS)
    rounds_left: int = feature("the most rounds after this one", high=MAX_ROUNDS - 1)
    min_turns: int = feature("the option", high=MAX_LAPS - 1)
    max_laps: int = feature("the option", high=MAX_LAPS)
    declarations_left: int = feature("the declarations that would end the round", high=3)
    closing: int = feature("the final guesses have begun")
    finished: int = feature("the game is over")


class Player(Record):
    is_dummy: int = feature("it is the dummy")
    started: int = feature("it started this round")
    turns: int = feature("its turns this round", high=MAX_LAPS)
    declared: int = feature("it has declared")
    declared_last: int = feature("it was the latest to declare")
    barred: int = feature("it may not declare this round")
    score: int = feature("its points", high=MAX_SCORE)
    mistakes: int = feature("its mistakes", high=MISTAKES_TO_END)
    questions_left: int = feature("the question cards in its hand", high=QUESTIONS_EACH)
    said_yes: Ints = feature("it answered yes, by question", QUESTIONS)
    said_no: Ints = feature("it answered no, by question", QUESTIONS)


class Marks(Record):
    """What one seat has done to another this round."""

    tokens: Ints = feature("the tokens that it placed there, by token", TOKENS, high=MAX_LAPS)
    asked: int = feature("the questions that it asked of that seat", high=QUESTIONS_EACH)


class WolfBoard(Board):
    pays_points: int = field()
    start: Seat = field()
    turn: Seat = field()  # whose turn, or whose guess, it is
    summary: Summary = field(kind=Summary)
    spent_questions: Ints = field(QUESTIONS)
    players: Sequence[Player] = field(MAX_SEATS, kind=Player)
    marks: Any = field(MAX_SEATS, MAX_SEATS, kind=Marks)  # [actor, target]
    shown_cards: Ints = field(MAX_SEATS, 2)  # once the game is over
    shown_guesses: Ints = field(MAX_SEATS, 2)


class WolfMind(Mind):
    cards: Ints = field(2)
    identity: int = field()
    guess: Ints = field(2)
    questions: Ints = field(QUESTIONS)
    seen: Ints = field(MAX_SEATS, CARDS)  # how often each card was seen at each seat


class WolfWorld(World):
    dice: Dice = field(kind=Dice)
    pile: Ints = field(2 * MAX_SEATS)  # where cards are shuffled
    board: WolfBoard = field(kind=WolfBoard)
    minds: Sequence[WolfMind] = field(MAX_SEATS, kind=WolfMind)
