"""Rewrites the figures of results.md and algorithms.md from the files that hold them.

python docs/generate_results.py
"""

import json
import re
import statistics
from pathlib import Path

from crywolf_baselines.benchmark import Result, leaderboard, paired_difference
from crywolf_baselines.benchmark.exploits import Exploit
from crywolf_baselines.stats.intervals import Estimate
from crywolf_baselines.stats.markdown import as_code, markdown_table
from crywolf_training.comparing.comparison import compare
from crywolf_training.comparing.entries import measured
from crywolf_training.comparing.tables import as_markdown

PAGES = [Path(__file__).with_name(name) for name in ("results.md", "algorithms.md")]
RESULTS = Path(__file__).with_name("results")
#: The plain bot that a trick is built on, where that is not `bayes`.
BUILT_ON = {"tricks:Lodge": "tricks:Silent"}


def results_in(folder: str) -> list[Result]:
    return [Result.load(path) for path in sorted((RESULTS / folder).glob("*.json"))]


def tricks(folder: str) -> str:
    """Each trick's headline, and how far it leads its plain bot on the same deals."""
    results = {result.policy: result for result in results_in(folder)}
    (game,), rows = results["bayes"].games, []
    for name in sorted(results, key=lambda name: -results[name].games[game].headline.value):
        plain = BUILT_ON.get(name, "bayes")
        lead = paired_difference(results[name], results[plain])[game].brief("+.1f")
        beside = f"{lead} over {as_code(plain.removeprefix('tricks:'))}" * (name != plain)
        headline = results[name].games[game].headline.brief(".1f")
        rows.append([as_code(name.removeprefix("tricks:")), headline, beside])
    table = markdown_table([game.title(), "headline", "lead"], rows)
    return f"{table}\n\nPoints; {results['bayes'].conditions()}."


def study(name: str) -> str:
    """The table that a script of tools/studies stored."""
    stored = json.loads((RESULTS / name).read_bytes())
    columns = list(dict.fromkeys(column for row in stored.values() for column in row))
    rows = [
        [title, *(Estimate(**row[c]).brief() if c in row else "" for c in columns)]
        for title, row in stored.items()
    ]
    return markdown_table(["", *columns], rows)


def attacks(folder: str) -> str:
    """What `crywolf exploit --json` printed."""
    rows = [
        [
            *(
                as_code(found.against),
                found.seats,
                each.attack + " (chosen)" * (each.attack == found.attack),
            ),
            *(each.budget(), f"{each.games:,}", each.estimate().brief("+.3f")),
        ]
        for found in map(Exploit.load, sorted((RESULTS / folder).glob("*.json")))
        for each in found.attacks
    ]
    return markdown_table(["policy", "seats", "attack", "budget", "deals", "gain over par"], rows)


def manners(folder: str) -> str:
    """What tools/studies/manners.py stored: the mean over kinds of guest, and the worst kind."""
    columns = {
        "alive": ("an honest guest is alive at the end", min),
        "red points": ("its red points, over a host's", max),
        "witch wins": ("a guest witch's wins", max),
        "senseless": ("senseless moves a game", max),
        "words kept": ("red cards on its suspect", min),
        "announced": ("red cards after a suspicion, a game", min),
    }
    rows = []
    stored = [json.loads(path.read_bytes()) for path in sorted((RESULTS / folder).glob("*.json"))]
    for found in sorted(stored, key=lambda f: (f["players"] != 7, f["players"], f["guests"])):
        row = [as_code(found["host"]), str(found["players"]), str(found["guests"])]
        row.append(f"{len(found['figures'])} kinds, {found['games']:,} each")
        for measure, (_, worst) in columns.items():
            values = [each[measure]["value"] for each in found["figures"].values()]
            row.append(f"{statistics.mean(values):.2f} ({worst(values):.2f})")
        rows.append(row)
    titles = [title for title, _ in columns.values()]
    return markdown_table(["host", "players", "guests", "games", *titles], rows)


def baselines(tasks: list[str]) -> str:
    """The stored baselines in some of the tasks. All at once would be too wide for a page."""
    methods = ["ippo", "mappo", "mmd", "nashpg", "psro", "ours", "cfr+"]
    compared = compare(measured([f"baseline:{each}" for each in methods]))
    cells = [cell for cell in compared.table if cell.game in tasks]
    names = list(dict.fromkeys(cell.method for cell in cells))
    return as_markdown(compared.model_copy(update={"table": cells, "methods": names}))


def table_of(name: str) -> str:
    if name.startswith("baselines-"):
        return baselines(name.split("-")[1:])
    if name == "manners":
        return manners(name)
    if name.endswith(".json"):
        return study(name)
    if name == "attacks":
        return attacks(name)
    return tricks(name) if name.startswith("tricks") else leaderboard(results_in(name))


def updated(page: str) -> str:
    def figures(found: re.Match[str]) -> str:
        return f"<!-- results: {found[1]} -->\n{table_of(found[1])}\n<!-- end -->"

    return re.sub(r"<!-- results: (\S+) -->\n.*?<!-- end -->", figures, page, flags=re.S)


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(updated(page.read_text("utf-8")), "utf-8")
