"""From the scores of matches to gains over par."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from crywolf_baselines.arena.evaluation import ONE, headline_seats, roles_in
from crywolf_baselines.arena.intervals import Estimate, mean_difference, mean_share
from crywolf_baselines.arena.referee import Deals
from crywolf_baselines.benchmark.results import GameResult, Match, Standing, StudyResult
from crywolf_core.jit.records import Floats

KNOWN, HELD_OUT = "known", "held out"


@dataclass(frozen=True)
class Fixture:
    """A match to be played."""

    table: str
    deals: Deals
    against: str
    held_out: bool
    also_one_seat: bool

    @property
    def headline_roles(self) -> tuple[str, ...]:
        return roles_in(self.deals.game, headline_seats(self.deals.game))

    @property
    def roles(self) -> tuple[str, ...]:
        roles = self.headline_roles
        return (*roles, ONE) if self.also_one_seat and ONE not in roles else roles


@dataclass(frozen=True)
class Played:
    """A policy's scores in a fixture, and par's, as `[role, deal]`."""

    fixture: Fixture
    scores: Floats
    par: Floats

    def of(self, roles: Sequence[str]) -> tuple[Floats, Floats]:
        places = [self.fixture.roles.index(role) for role in roles]
        return self.scores[places].mean(axis=0), self.par[places].mean(axis=0)

    def gains(self, role: str | None = None) -> Floats:
        scores, par = self.of([role] if role else self.fixture.headline_roles)
        return scores - par

    def match(self) -> Match:
        fixture = self.fixture
        return Match(
            table=fixture.table,
            options=fixture.deals.game.options.as_dict(),
            against=fixture.against,
            held_out=fixture.held_out,
            seed=fixture.deals.seed,
            deals=len(fixture.deals.numbers),
            overall=standing(*self.of(fixture.headline_roles)),
            roles={role: standing(*self.of([role])) for role in fixture.roles},
        )


def standing(scores: Floats, par: Floats) -> Standing:
    return Standing(score=mean_share(scores), par=par.mean(), gain=mean_difference(scores - par))


def game_result(matches: Sequence[Played], studies: list[StudyResult]) -> GameResult:
    """Matches have deals of their own, so their errors are independent."""

    def by(key: Callable[[Fixture], str]) -> dict[str, Estimate]:
        groups: dict[str, list[Floats]] = {}
        for match in matches:
            groups.setdefault(key(match.fixture), []).append(match.gains())
        return {name: mean_difference(*gains) for name, gains in groups.items()}

    roles = dict.fromkeys(role for match in matches for role in match.fixture.roles)
    return GameResult(
        game_version=matches[0].fixture.deals.game.version,
        headline=mean_difference(*(match.gains() for match in matches)),
        by_group=by(lambda fixture: HELD_OUT if fixture.held_out else KNOWN),
        by_opponent=by(lambda fixture: fixture.against),
        by_table=by(lambda fixture: fixture.table),
        by_role={
            role: mean_difference(*(m.gains(role) for m in matches if role in m.fixture.roles))
            for role in roles
        },
        matches=[match.match() for match in matches],
        studies=studies,
    )
