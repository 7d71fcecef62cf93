"""Plays a suite."""

import functools
import importlib.metadata
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from crywolf_baselines.arena.evaluation import STAY, play_roles
from crywolf_baselines.arena.referee import Deals, check_policies, distinct_names, usable_workers
from crywolf_baselines.arena.workers import Progress, run_groups
from crywolf_baselines.benchmark.results import Result
from crywolf_baselines.benchmark.strength import Fixture, Played, game_result
from crywolf_baselines.benchmark.study import conclude, study
from crywolf_baselines.benchmark.suite import STANDARD, Suite, Table
from crywolf_core import Game
from crywolf_core.inputs.checks import boolean, one_of, shown, whole_number
from crywolf_core.registry import PolicySource

MAX_SCALE = 100


def run_benchmark(
    policies: Sequence[PolicySource],
    suite: Suite | str | os.PathLike[str] = STANDARD,
    *,
    game: str | None = None,
    scale: float = 1.0,
    seed: int = 0,
    strength_only: bool = False,
    workers: int | None = 1,
    progress: Progress | None = None,
) -> list[Result]:
    """A result for each policy. They play the same deals, and share par's games.

    `game` keeps only that game's tables, and `scale` multiplies the numbers of deals.
    """
    names = distinct_names(policies)
    suite = suite if isinstance(suite, Suite) else Suite.find(suite)
    seed = whole_number("seed", seed, 0)
    if not isinstance(scale, int | float) or not 0 < scale <= MAX_SCALE:
        raise ValueError(f"scale must be above 0 and at most {MAX_SCALE}, not {shown(scale)}")

    def deals_of(table: Game, name: str, count: int) -> Deals:
        return Deals.named(table, seed, name, max(round(count * scale), 1))

    fixtures, studies = [], []
    for table, made in _playable_tables(suite, game, policies):
        opponents = check_policies(table.opponents, made)
        for against, loaded in zip(table.opponents, opponents, strict=True):
            deals = deals_of(made, f"match/{table.name}/{against}", table.deals)
            fixtures.append(
                Fixture(table.name, deals, against, loaded.held_out, table.also_one_seat)
            )
        if table.study and not boolean("strength_only", strength_only):
            check_policies([table.study.against], made)
            deals = deals_of(made, f"study/{table.name}", table.study.deals)
            studies.append((table.name, deals, table.study.against))

    # The longest jobs go first, so that no worker is left alone with one at the end.
    groups = [
        _jobs(study, deals, policy, against) for policy in policies for _, deals, against in studies
    ]
    groups += [_jobs(play_roles, f.deals, policies, f.against, f.roles, STAY) for f in fixtures]
    outcomes = iter(run_groups(groups, usable_workers(workers, policies), progress))
    concluded = [[conclude(*each, next(outcomes)) for each in studies] for _ in policies]
    scores = [np.concatenate(chunks, axis=2) for chunks in outcomes]

    results = []
    for index, name in enumerate(names):
        played = [
            Played(f, each[index], each[-1]) for f, each in zip(fixtures, scores, strict=True)
        ]
        games = {}
        for game_name in dict.fromkeys(fixture.deals.game.name for fixture in fixtures):
            matches = [each for each in played if each.fixture.deals.game.name == game_name]
            tables = {each.fixture.table for each in matches}
            its_studies = [each for each in concluded[index] if each.table in tables]
            games[game_name] = game_result(matches, its_studies)
        results.append(
            Result(
                policy=name,
                crywolf_version=importlib.metadata.version("crywolf"),
                suite=suite.name,
                suite_digest=suite.digest(),
                seed=seed,
                scale=scale,
                games=games,
            )
        )
    return results


def only_game(policies: Sequence[PolicySource], suite: Suite) -> tuple[str, str] | None:
    """If the policies load for just one of the suite's games: its name, and why for no other."""
    games = {game.name: game for game in (table.make_game() for table in reversed(suite.tables))}
    playable, refusals = [], []
    for name, game in games.items():
        try:
            check_policies(policies, game)
            playable.append(name)
        except ValueError as error:
            refusals.append(str(error))
    return (playable[0], refusals[0]) if refusals and len(playable) == 1 else None


def _jobs(work: Callable[..., Any], deals: Deals, *arguments: Any) -> list[Callable[[], Any]]:
    return [functools.partial(work, chunk, *arguments) for chunk in deals.chunks()]


def _playable_tables(
    suite: Suite, game: str | None, policies: Sequence[PolicySource]
) -> list[tuple[Table, Game]]:
    tables = [(table, table.make_game()) for table in suite.tables]
    if game is not None:
        name = one_of("game", game, dict.fromkeys(made.name for _, made in tables))
        tables = [(table, made) for table, made in tables if made.name == name]
    for table, made in tables:
        try:
            check_policies(policies, made)
        except ValueError as error:
            raise ValueError(f"table {table.name}: {error}") from error
    return tables
