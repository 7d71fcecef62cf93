"""What a game tells the benchmark about deduction and bluffing in it.

A game's measures are a `GameMeasures` subclass, registered under its name in `MEASURES`. A game
that has none still gets the measures of beliefs.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crywolf_baselines.benchmark.results import Figure, Section
from crywolf_baselines.stats.intervals import FEWEST_DEALS, rate, ratio, ratio_difference
from crywolf_core import Batch, Game, Policy, Views
from crywolf_core.jit.records import Bools, Bytes, Floats, Ints, Mask
from crywolf_core.registry import PolicySource, part_for
from crywolf_core.view import observer_first

MEASURES = "crywolf.measures"  # an entry-point group
PAR = "par"


class Tallies:
    """Named sums with a row for each deal."""

    def __init__(self, deals: int, sums: dict[str, Floats] | None = None) -> None:
        self.deals, self.sums = deals, sums or {}

    def add(self, name: str, rows: Ints, values: NDArray[Any]) -> None:
        """Add one value, or one array, to each of the distinct `rows`."""
        if name not in self.sums:
            self.sums[name] = np.zeros((self.deals, *np.shape(values)[1:]))
        self.sums[name][rows] += values

    def add_at(
        self, name: str, shape: tuple[int, ...], places: tuple[Ints, ...], values: Any
    ) -> None:
        """Add to some places in each deal's array of `shape`. The first index is distinct rows."""
        if name not in self.sums:
            self.sums[name] = np.zeros((self.deals, *shape))
        self.sums[name][places] += values

    def forget(self, deals: Bools, keeping: Sequence[str] = ()) -> None:
        """Take back all that some deals added, but for the sums named in `keeping`."""
        for name in self.sums.keys() - set(keeping):
            self.sums[name][deals] = 0

    def __getitem__(self, name: str) -> Floats:
        return self.sums.get(name, np.zeros(self.deals))

    def has_enough(self, occasions: str) -> bool:
        counts = self[occasions].reshape(self.deals, -1)
        return bool(np.count_nonzero(counts.any(axis=1)) >= FEWEST_DEALS)


class Observed:
    """Decisions as their actors' observations show them. Arrays by seat have the actor first."""

    def __init__(self, game: Game, observations: Bytes, masks: Mask) -> None:
        self.game, self.observations, self.masks = game, observations, masks

    @functools.cached_property
    def pieces(self) -> dict[str, NDArray[Any]]:
        return self.game.layout.split(self.observations)

    def no_actions(self) -> Bools:
        return np.zeros(self.masks.shape, np.bool_)

    def aimed(self, by_action: NDArray[Any]) -> NDArray[Any]:
        """The targeted part of an array by action, in place, as `[move, target, kind]`."""
        targeted = by_action[:, len(self.game.plain_actions) :]
        return targeted.reshape(len(targeted), self.game.num_seats, -1)


class Choices(Observed):
    """Decisions with all that their actors know."""

    def __init__(self, views: Views) -> None:
        super().__init__(views.game, views.observations, views.action_masks)
        self.views = views

    @functools.cached_property
    def posterior(self) -> Floats:
        return observer_first(self.views.beliefs(), self.views.seats)


class Moves(Choices):
    """Decisions about to be played, with the truth behind them."""

    def __init__(self, batch: Batch, rows: Ints, actions: Ints) -> None:
        super().__init__(batch.views(rows))
        self.batch, self.rows, self.actions = batch, rows, actions
        self.kinds, self.targets = self.game.actions.split(actions)

    @functools.cached_property
    def truth(self) -> Ints:
        return observer_first(self.batch.truth(self.rows), self.views.seats)

    def picked(self, by_action: NDArray[Any]) -> NDArray[Any]:
        chosen: NDArray[Any] = by_action[np.arange(len(by_action)), self.actions]
        return chosen

    def at_target(self, by_seat: NDArray[Any]) -> NDArray[Any]:
        chosen: NDArray[Any] = by_seat[np.arange(len(by_seat)), self.targets]
        return chosen


@dataclass(frozen=True)
class Comparison:
    """The tally `totals` over the tally `occasions`, beside the tally "REFERENCE/TOTALS".

    That is over the same occasions, unless the reference has its own. `PAR`'s tallies are those of
    `tally_games` in par's games, and "no BLUFF" has them with that kind of bluff made honest.
    """

    section: Section
    title: str
    totals: str
    occasions: str
    reference: str | None = PAR
    is_share: bool = False

    def figure(self, tallies: Tallies) -> Figure | None:
        if not tallies.has_enough(self.occasions):
            return None
        own, estimate = (
            (tallies[self.totals], tallies[self.occasions]),
            rate if self.is_share else ratio,
        )
        figure = Figure(section=self.section, title=self.title, value=estimate(*own))
        if self.reference is None:
            return figure
        totals, occasions = (f"{self.reference}/{name}" for name in (self.totals, self.occasions))
        occasions = occasions if occasions in tallies.sums else self.occasions
        if totals not in tallies.sums or not tallies.has_enough(occasions):
            return None
        other = tallies[totals], tallies[occasions]
        beside = {"reference": estimate(*other), "gap": ratio_difference(own, other)}
        return figure.model_copy(update={"reference_name": self.reference, **beside})


@dataclass(frozen=True)
class Bluff:
    """A kind of bluff, measured with the policy in the seats of `role`.

    `actions` marks all actions of the sort in question, then those that would be a bluff. It uses
    only what the seat knows, so that to bluff is always a choice.
    """

    title: str
    role: str
    actions: Callable[[Choices], tuple[Bools, Bools]]

    def judge(self, moves: Moves) -> tuple[Bools, Bools, Bools]:
        """Which moves chose between bluff and honesty, which bluffed, and the honest actions."""
        of_the_sort, bluffs = self.actions(moves)
        legal = of_the_sort & (moves.views.action_masks == 1)
        honest = legal & ~bluffs
        occasions = moves.picked(legal) & honest.any(axis=1) & (legal & bluffs).any(axis=1)
        return occasions, occasions & moves.picked(bluffs), honest


class PublicPlay(NamedTuple):
    """What an onlooker makes of each move."""

    counted: Bools  # it is public, and made in the role that is to be told
    episode: Ints  # the stretch of the game for which that role holds
    role: Ints
    manner: Ints  # the sort of action
    seat_facts: Bools  # `[move, seat, fact]`, all public


class GameMeasures:
    comparisons: ClassVar[dict[str, Comparison]] = {}
    bluffs: ClassVar[dict[str, Bluff]] = {}
    #: The roles that a seat may start in and an observer tries to tell, and the bounds of
    #: `episode` and `manner`.
    roles: ClassVar[tuple[str, ...]] = ()
    episodes: ClassVar[int] = 1
    manners: ClassVar[int] = 1
    #: In a game that has `impostors`, the side that has to find them.
    side_facing_impostors: ClassVar[str | None] = None
    #: In a game that has manners toward guests, the harm that each targeted action does.
    hostility: ClassVar[tuple[float, ...]] = ()
    #: With `hostility`: the targeted action that names a suspect, and those that attack one.
    suspicion: ClassVar[int]
    attacks: ClassVar[list[int]]

    def honest_seats(self, seen: Observed, truth: Ints) -> Bools:
        """With `hostility`, by seat: the living players who have nothing to hide."""
        raise NotImplementedError

    def senseless(self, seen: Observed) -> Bools:
        """With `hostility`, by action: what makes no sense to a person."""
        raise NotImplementedError

    def against_its_words(
        self, seen: Observed, actions: Ints, following: Ints
    ) -> tuple[Bools, Bools]:
        """With `hostility`, by action: what its own statement bears on, and what goes against it.

        The decisions are whole trajectories, and `following` has the place of each one's next.
        """
        raise NotImplementedError

    def impostors(self, game: Game, seed: int | None, base: PolicySource) -> Policy:
        """A policy for every seat: `base`, with those who hide playing as if they did not."""
        raise NotImplementedError

    def starting_roles(self, batch: Batch) -> Ints | None:
        """In games just dealt, as `[game, seat]`, the place in `roles`, or else in the sides."""
        return batch.starting_sides() if batch.game.sides else None

    def tally_moves(self, moves: Moves, tallies: Tallies) -> None:
        """Count what the policy is about to play."""

    def tally_games(self, batch: Batch, held: Bools, tallies: Tallies) -> None:
        """Count, from the events of finished games, what the `held` seats did."""

    def tally_host_moves(self, moves: Moves, tallies: Tallies) -> None:
        """Count what the policy is about to play, where it holds every seat but a guest's."""

    def tally_guests(self, batch: Batch, guests: Ints, tallies: Tallies) -> None:
        """Count, in finished games, how the seats `guests` fared."""

    def public_play(self, moves: Moves) -> PublicPlay | None:
        return None


def measures_of(game: Game) -> GameMeasures:
    measures: GameMeasures = (part_for(MEASURES, game) or GameMeasures)()
    return measures
