"""Any set of policies, against each other's tables and at mixed ones."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from crywolf_baselines.arena.evaluation import (
    CONVERTS,
    STAY,
    SWITCH,
    headline_seats,
    play_roles,
    roles_in,
)
from crywolf_baselines.arena.intervals import Estimate
from crywolf_baselines.arena.ratings import pairwise_wins, ratings
from crywolf_baselines.arena.referee import (
    Deals,
    Referee,
    check_policies,
    distinct_names,
    usable_workers,
)
from crywolf_baselines.arena.workers import Progress, run_groups
from crywolf_baselines.benchmark.leaderboard import cell
from crywolf_baselines.benchmark.markdown import as_code, markdown_table
from crywolf_baselines.benchmark.results import Standing
from crywolf_baselines.benchmark.strength import standing
from crywolf_core import Game
from crywolf_core.inputs.checks import one_of, whole_number
from crywolf_core.inputs.documents import Document
from crywolf_core.jit.records import Floats
from crywolf_core.registry import PolicySource

MAX_POLICIES = 32
MAX_GAMES = 1_000_000
MAX_TALLIES = 10**8  # the bootstrap keeps each mixed table's wins for each pair of policies


class Tournament(Document):
    KIND = "tournament"
    format: str = "crywolf-tournament"
    version: int = 2
    game: str
    game_version: int
    options: dict[str, Any]
    seed: int
    games: int
    mixed_games: int
    seats: str
    converts: str = STAY  # as in version 1, which lacks the key
    ratings: dict[str, Estimate]  # best first
    cross_play: dict[str, dict[str, Standing]]  # by policy, then by the opponent whose table it is

    def text(self) -> str:
        names = list(self.ratings)
        ranks = [[as_code(name), rating.text("+.0f")] for name, rating in self.ratings.items()]
        scores = [
            [as_code(name), *(cell(self.cross_play[name][each].score, ".3f") for each in names)]
            for name in names
        ]
        held = (
            "one seat" if self.seats == "one" else f"each side in turn (converts {self.converts})"
        )
        return "\n\n".join(
            [
                f"Ratings at {self.mixed_games:,} mixed tables, with 95% bootstrap intervals:",
                markdown_table(["policy", "rating"], ranks),
                f"The score of each row in {held} at a table of each column, on {self.games:,} "
                "deals, with 95% intervals. A column's par is on the diagonal:",
                markdown_table(["policy", *map(as_code, names)], scores),
            ]
        )


def run_tournament(
    policies: Sequence[PolicySource],
    game: Game,
    games: int = 1000,
    mixed_games: int = 4000,
    seed: int = 0,
    *,
    converts: str = SWITCH,
    workers: int | None = 1,
    progress: Progress | None = None,
) -> Tournament:
    """Play `games` deals for each cell of the cross-play table, and `mixed_games` for ratings.

    `converts` is as in `evaluate`. At a mixed table each policy holds single seats, which it keeps.
    """
    names = distinct_names(policies)
    whole_number("the number of policies", len(names), 2, MAX_POLICIES)
    games, seed = whole_number("games", games, 1, MAX_GAMES), whole_number("seed", seed, 0)
    most = min(MAX_GAMES, MAX_TALLIES // len(names) ** 2)
    mixed_games = whole_number("mixed games", mixed_games, 1, most)
    converts = one_of("converts", converts, CONVERTS)
    check_policies(policies, game)
    seats = headline_seats(game)
    roles, chunks = roles_in(game, seats), Deals(game, seed, range(games)).chunks()
    mixed = Deals.named(game, seed, "mixed tables", mixed_games)
    groups: list[list[Callable[[], Floats]]] = [
        [
            functools.partial(play_roles, deals, policies, against, roles, converts)
            for deals in chunks
        ]
        for against in policies
    ]
    groups.append([functools.partial(_mixed_tables, deals, policies) for deals in mixed.chunks()])
    *columns, wins = run_groups(groups, usable_workers(workers, policies), progress)
    scores = [np.concatenate(column, axis=2).mean(axis=1) for column in columns]
    rated = zip(names, ratings(np.concatenate(wins), mixed.seed), strict=True)
    return Tournament(
        game=game.name,
        game_version=game.version,
        options=game.options.as_dict(),
        seed=seed,
        games=games,
        mixed_games=mixed_games,
        seats=seats,
        converts=converts,
        ratings=dict(sorted(rated, key=lambda entry: -entry[1].value)),
        cross_play={
            name: {
                against: standing(column[row], column[-1])
                for against, column in zip(names, scores, strict=True)
            }
            for row, name in enumerate(names)
        },
    )


def _mixed_tables(deals: Deals, policies: Sequence[PolicySource]) -> Floats:
    """Each seat's policy is drawn on its own, so that it says nothing of another's or of a role."""
    referee = Referee(deals, policies)
    rng = np.random.default_rng([deals.seed, deals.numbers.start])
    referee.seating[:] = rng.integers(len(policies), size=referee.seating.shape)
    referee.play()
    return pairwise_wins(referee.seating, referee.batch.wins(), len(policies))
