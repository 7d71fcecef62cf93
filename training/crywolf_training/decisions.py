"""A learner's decisions as an algorithm sees them: while they are made, and once games end."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crywolf_core import Batch, Views
from crywolf_core.jit.records import Bools, Bytes, Floats, Ints, Mask
from crywolf_core.view import true_rows

Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Step:
    """`n` decisions that are being made, in `n` games. Arrays by seat have the actor first.

    It shows the secrets of those games. They are for targets, rewards and the critic.
    """

    #: What each actor knows.
    views: Views
    #: `[n, seats, facts]`: the hidden roles.
    truth: Ints
    #: `[n]`: whether networks hold every seat.
    among_networks: Bools
    _batch: Batch  # private, so that each reading of the posterior goes through views that note it

    @property
    def rows(self) -> Ints:
        return true_rows(self.views)

    @functools.cached_property
    def all_views(self) -> list[Views]:
        """What each player knows: the actors, then the players after them, and so on."""
        players = self._batch.game.num_players
        others = [
            self._batch.views(self.rows, (self.views.seats + places) % players)
            for places in range(1, players)
        ]
        for views in others:
            views.reads = self.views.reads
        return [self.views, *others]

    def world(self, *field: str) -> NDArray[Any]:
        """A field of the game's `World` record, which is the whole true state."""
        return np.array(self._batch.store.column(*field)[self.rows])


@dataclass(frozen=True)
class Decisions:
    """`n` decisions in the order in which they were made. Arrays by seat have the actor first."""

    #: `[n, size]`, as the network had them.
    observations: Bytes
    #: `[n, actions]`: which were legal.
    masks: Mask
    #: `[n, seats, facts]`: the hidden roles.
    truth: Ints
    #: `[n, players]`: who held each seat, by number: the learners, and then their opponents.
    seating: Ints
    #: `[n]`: what was played.
    actions: Ints
    #: `[n]`: the chance that it had.
    probabilities: Floats
    #: `[n]`: what the critic expected.
    values: Floats
    #: `[n]`: the seat's rewards before this decision.
    earned: Floats
    #: `[n]`: the games, numbered through the round.
    games: Ints
    #: `[n]`: the actors' seats.
    seats: Ints
    #: What the algorithm recorded, by name.
    targets: Arrays

    def __len__(self) -> int:
        return len(self.actions)

    @property
    def held(self) -> Bools:
        """`[n, players]`: the seats that the learner held."""
        return np.asarray(self.seating == self.seating[:, :1])

    @property
    def hosting(self) -> Bools:
        """`[n]`: whether the learner held more than half of the seats."""
        return np.asarray(self.held.mean(axis=1) > 0.5)

    @functools.cached_property
    def trajectories(self) -> Ints:
        """`[n]`: a number for each seat of each game."""
        players = self.seating.shape[1]
        return np.unique(self.games * players + self.seats, return_inverse=True)[1]

    @functools.cached_property
    def following(self) -> Ints:
        """`[n]`: the place of the same seat's next decision, or for its last one its own place."""
        order, following = np.argsort(self.trajectories, kind="stable"), np.arange(len(self))
        goes_on = np.diff(self.trajectories[order]) == 0
        following[order[:-1][goes_on]] = order[1:][goes_on]
        return following


def picked(decisions: Decisions, chosen: Ints) -> Decisions:
    targets = {name: target.take(chosen, 0) for name, target in decisions.targets.items()}
    columns = {name: getattr(decisions, name).take(chosen, 0) for name in _COLUMNS}
    return Decisions(**columns, targets=targets)


def joined(chunks: Sequence[Decisions]) -> Decisions:
    columns = {n: np.concatenate([getattr(chunk, n) for chunk in chunks]) for n in _COLUMNS}
    targets = {n: np.concatenate([chunk.targets[n] for chunk in chunks]) for n in chunks[0].targets}
    return Decisions(**columns, targets=targets)


_COLUMNS = [field.name for field in dataclasses.fields(Decisions) if field.name != "targets"]
