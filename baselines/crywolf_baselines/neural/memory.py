"""What a network carries from one decision of a seat to the next."""

from typing import Any

import numpy as np

from crywolf_core import Game, Views
from crywolf_core.jit.records import Bytes, Floats, Ints

_BEFORE, _AFTER = 0, 1


class Memory:
    """By row and seat: the recurrent state, and how many events the network has read.

    Both are kept as they were before and after the latest decision, so that a question about that
    decision, such as its beliefs, gets the same answer before and after it is made.
    """

    def __init__(self, game: Game, first_state: Floats | None, reads_news: bool) -> None:
        self.game, self.reads_news = game, reads_news
        self.is_recurrent = first_state is not None
        self._first = np.zeros(0, np.float32) if first_state is None else first_state
        fields: Any = [("decision", np.int64), ("read", np.int64, 2)]
        fields += [("state", np.float32, (2, *self._first.shape))]
        self._blank = np.zeros((), fields)
        self._blank["decision"], self._blank["state"] = -1, self._first
        # Found through `_slots`, since a lineup may give each seat a row of its own.
        self._entries = self._blank[None].copy()
        self._slots = np.zeros((0, game.num_players), np.int64)  # slot 0 stays blank
        self._used = 1

    def recall(self, views: Views, observations: Bytes) -> tuple[Bytes, Floats | None]:
        """The observations less the events that were read before, and the state to go on from."""
        if not (self.is_recurrent or self.reads_news):
            return observations, None
        read, state = self._before(views)
        if self.reads_news and views.has_events:
            observations = observations.copy()
            history = self.game.layout.parts["history"].of(observations)
            history[np.arange(history.shape[1]) >= (views.event_counts() - read)[:, None]] = 0
        return observations, state if self.is_recurrent else None

    def keep(self, views: Views, state: Floats | None) -> None:
        """Note that these decisions are made."""
        if not (self.is_recurrent or self.reads_news):
            return
        read, before = self._before(views)
        slots = self._claim(views.rows, views.seats)
        entries = self._entries
        entries["decision"][slots] = views.decision_counts()
        if self.reads_news and views.has_events:
            entries["read"][slots] = np.column_stack([read, views.event_counts()])
        if state is not None:
            entries["state"][slots, _BEFORE], entries["state"][slots, _AFTER] = before, state

    def take_over(self, source: "Memory", views: Views, rows: int) -> None:
        """Give the seat of one view what `source` remembers for it, in each of the first `rows`."""
        if self.is_recurrent or self.reads_news:
            entry = source._entries[source._find(views.rows, views.seats)]
            slots = self._claim(np.arange(rows), views.seats.repeat(rows))
            self._entries[slots] = entry

    def reset(self, rows: Ints) -> None:
        self._entries[self._slots[rows[rows < len(self._slots)]]] = self._blank

    def _before(self, views: Views) -> tuple[Ints, Floats]:
        slots, decisions = self._find(views.rows, views.seats), views.decision_counts()
        latest = self._entries["decision"][slots]
        slots[decisions < latest] = 0  # a new game that nobody announced
        moment = np.where(decisions == latest, _BEFORE, _AFTER)
        return self._entries["read"][slots, moment], self._entries["state"][slots, moment]

    def _find(self, rows: Ints, seats: Ints) -> Ints:
        if (missing := int(rows.max(initial=0)) + 1 - len(self._slots)) > 0:
            self._slots = np.pad(self._slots, ((0, max(missing, len(self._slots))), (0, 0)))
        return self._slots[rows, seats]

    def _claim(self, rows: Ints, seats: Ints) -> Ints:
        slots = self._find(rows, seats)
        new = np.flatnonzero(slots == 0)
        slots[new] = self._used + np.arange(len(new))
        self._used += len(new)
        if self._used > len(self._entries):
            self._entries = np.concatenate([self._entries, np.repeat(self._blank, self._used)])
        self._slots[rows, seats] = slots
        return slots
