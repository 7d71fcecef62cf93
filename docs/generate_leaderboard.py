"""Rewrites the figures of benchmark.md from the results in docs/results.

python docs/generate_leaderboard.py
"""

import re
from pathlib import Path

from crywolf_baselines.benchmark import Result, leaderboard, paired_difference
from crywolf_baselines.benchmark.leaderboard import cell, setting_name
from crywolf_baselines.benchmark.markdown import as_code, markdown_table

PAGE = Path(__file__).with_name("benchmark.md")
RESULTS = Path(__file__).with_name("results")


def results_in(folder: str) -> list[Result]:
    return [Result.load(path) for path in sorted((RESULTS / folder).glob("*.json"))]


def tricks(folder: str) -> str:
    """Each trick's points by setting, and how far it leads `bayes` on the same deals."""
    results = results_in(folder)
    bayes = next(result for result in results if result.policy == "bayes")
    ((game, figures),) = bayes.games.items()
    rows = [
        [
            as_code(result.policy.removeprefix("tricks:")),
            *(f"{points.value:.0f}" for points in result.games[game].points.values()),
            cell(result.games[game].headline, ".1f"),
            "" if result is bayes else cell(paired_difference(result, bayes)[game], "+.1f"),
        ]
        for result in sorted(results, key=lambda result: -result.games[game].headline.value)
    ]
    header = [game.title(), *map(setting_name, figures.points), "headline", "lead over `bayes`"]
    return f"{markdown_table(header, rows)}\n\nPoints; {bayes.conditions()}."


def updated(page: str) -> str:
    def figures(found: re.Match[str]) -> str:
        folder = found[1]
        table = tricks(folder) if folder.startswith("tricks") else leaderboard(results_in(folder))
        return f"<!-- results: {folder} -->\n{table}\n<!-- end -->"

    return re.sub(r"<!-- results: (\S+) -->\n.*?<!-- end -->", figures, page, flags=re.S)


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text("utf-8")), "utf-8")
