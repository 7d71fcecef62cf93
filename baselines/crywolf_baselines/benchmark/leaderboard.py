"""Results side by side, as a Markdown table for each game."""

from collections.abc import Sequence

from crywolf_baselines.arena.intervals import Estimate
from crywolf_baselines.benchmark.markdown import markdown_table
from crywolf_baselines.benchmark.results import GameResult, Result, games_in, shared_conditions


def leaderboard(results: Sequence[Result]) -> str:
    conditions = shared_conditions(results)
    sections = []
    for game in games_in(results):
        entries = ranked(results, game)
        columns = list(summary(entries[0][1]))
        rows = [
            [f"`{policy}`", *(cell(summary(result).get(column)) for column in columns)]
            for policy, result in entries
        ]
        sections.append(markdown_table([game.title(), *columns], rows))
    return "\n\n".join([*sections, f"Gain over par, with 95% intervals; {conditions}."])


def ranked(results: Sequence[Result], game: str) -> list[tuple[str, GameResult]]:
    entries = [(result.policy, result.games[game]) for result in results if game in result.games]
    return sorted(entries, key=lambda entry: -entry[1].headline.value)


def summary(result: GameResult) -> dict[str, Estimate]:
    """The headline and its main parts."""
    roles = result.by_role if len(result.by_role) > 1 else {}
    parts = {role_name(role): gain for role, gain in roles.items()}
    return {"headline": result.headline, **result.by_group, **parts}


def role_name(role: str) -> str:
    return "one seat" if role == "one" else f"as the {role}"


def cell(gain: Estimate | None) -> str:
    return f"{gain.value:+.3f} ± {(gain.high - gain.low) / 2:.3f}" if gain else ""
