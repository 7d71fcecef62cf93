"""What a game of Thief consists of, parted by who knows it."""

from collections.abc import Sequence
from typing import Any

from crywolf_core.engine.world import Board, Mind, World
from crywolf_core.jit.compiler import Code
from crywolf_core.jit.records import Ints, Record, Seat, feature, field

MAX_SEATS = 6


class Decision(Code):
    SEARCH = 1
    ACCUSE = 2


class Happening(Code):
    STEALS = 0
    PASSES = 1
    SEARCHES = 2
    FINDS = 3
    ACCUSES = 4
    UNMASKED = 5
    WINS = 6


class Deeds(Record):
    """What one seat has done to another."""

    searched: int = feature("it searched that seat")
    accused: int = feature("it accused that seat")


class ThiefBoard(Board):
    moves: int = field()
    deeds: Any = field(MAX_SEATS, MAX_SEATS, kind=Deeds)  # [actor, target]


class ThiefMind(Mind):
    cleared: Ints = field(MAX_SEATS)  # the seats that it knows to be innocent


class ThiefWorld(World):
    thief: Seat = field()
    board: ThiefBoard = field(kind=ThiefBoard)
    minds: Sequence[ThiefMind] = field(MAX_SEATS, kind=ThiefMind)
