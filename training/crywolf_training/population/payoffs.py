"""How each learner fares against each opponent, in each role."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

from crywolf_core.inputs.documents import Document, Model

FADING = 0.9  # what is left of the earlier games after each round
UNKNOWN = 0.5
#: The role of a learner that holds some seats and not a side.
SEATS = "seats"


class Payoff(NamedTuple):
    learner: str
    opponent: str
    role: str  # a side, or SEATS
    wins: float
    games: float


class Payoffs:
    """Sums in which earlier games fade, since the learners change."""

    def __init__(self, entries: Iterable[Payoff] = ()) -> None:
        self._sums = {(e.learner, e.opponent, e.role): (e.wins, e.games) for e in entries}

    def __iter__(self) -> Iterator[Payoff]:
        return (Payoff(*key, *sums) for key, sums in sorted(self._sums.items()))

    def add_round(self, entries: Iterable[Payoff]) -> None:
        """An entry that the round did not meet stays as it was."""
        met = set()
        for learner, opponent, role, wins, games in entries:
            key = learner, opponent, role
            kept = 1.0 if key in met else FADING
            earlier_wins, earlier_games = self._sums.get(key, (0.0, 0.0))
            self._sums[key] = kept * earlier_wins + wins, kept * earlier_games + games
            met.add(key)

    def forget(self, opponent: str) -> None:
        self._sums = {key: sums for key, sums in self._sums.items() if key[1] != opponent}

    def win_rate(self, learner: str, opponent: str) -> float:
        """The mean over the roles, or over the sides if it has held any."""
        rates = {e.role: e.wins / e.games for e in self if e[:2] == (learner, opponent)}
        chosen = [rate for role, rate in rates.items() if role != SEATS] or list(rates.values())
        return sum(chosen) / len(chosen) if chosen else UNKNOWN


class Cell(Model):
    win_rate: float
    games: float  # what is left of them after fading


class PayoffTable(Document):
    """A run's `payoffs.json`."""

    KIND = "payoff table"
    format: str = "crywolf-payoffs"
    version: int = 1
    #: By role, then by learner, then by opponent.
    roles: dict[str, dict[str, dict[str, Cell]]]

    @classmethod
    def of(cls, payoffs: Iterable[Payoff]) -> Self:
        roles: dict[str, dict[str, dict[str, Cell]]] = {}
        for learner, opponent, role, wins, games in payoffs:
            cell = Cell(win_rate=wins / games, games=games)
            roles.setdefault(role, {}).setdefault(learner, {})[opponent] = cell
        return cls(roles=roles)
