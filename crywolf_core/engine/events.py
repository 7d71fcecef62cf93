"""The log of what happened. Text, history and replays are all drawn from it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from crywolf_core.engine.world import EVERYONE, NOBODY, among, places_after
from crywolf_core.jit.compiler import kernel
from crywolf_core.jit.records import Bytes, Ints, Seat


class Event(NamedTuple):
    """One entry of a log. Each game's page says what `detail` and `amount` are for each kind."""

    kind: int
    actor: Seat = NOBODY
    target: Seat = NOBODY
    detail: int = 0
    amount: int = 0
    audience: int = EVERYONE


KIND, ACTOR, TARGET, DETAIL, AMOUNT, AUDIENCE = range(len(Event._fields))
LOG_COLUMNS = len(Event._fields)
HISTORY_COLUMNS = AUDIENCE  # who else saw an event is no part of a seat's history


def as_events(log: Ints) -> list[Event]:
    return [Event(*entry) for entry in log.tolist()]


def as_log(events: Iterable[Event]) -> Ints:
    return np.array(list(events), np.int16).reshape(-1, LOG_COLUMNS)


def seen_by(log: Ints, seat: Seat | None) -> Ints:
    """The entries that `seat` saw; with `None`, the public ones."""
    audiences = log[:, AUDIENCE]
    seen: Ints = log[audiences == EVERYONE if seat is None else audiences >> seat & 1 == 1]
    return seen


@kernel
def _seat_number(seat: Seat, other: Seat, num_seats: int) -> int:
    return 0 if other == NOBODY else 1 + places_after(seat, other, num_seats)


@kernel
def write_histories(
    logs: Ints,
    lengths: Ints,
    rows: Ints,
    seats: Ints,
    num_seats: int,
    out: Bytes,
    places: Ints,
    start: int,
) -> None:
    """Write each seat's latest events, newest first, from `out[places, start]` to the end."""
    for index in range(len(rows)):
        seat, history, place = seats[index], out[places[index]], start
        history[start:] = 0
        for number in range(lengths[rows[index]] - 1, -1, -1):
            event = logs[rows[index], number]
            if place == len(history) or seat == NOBODY:
                break
            if among(seat, event[AUDIENCE]):
                history[place + KIND] = event[KIND] + 1
                history[place + ACTOR] = _seat_number(seat, event[ACTOR], num_seats)
                history[place + TARGET] = _seat_number(seat, event[TARGET], num_seats)
                history[place + DETAIL] = event[DETAIL]
                history[place + AMOUNT] = event[AMOUNT]
                place += HISTORY_COLUMNS
