"""`crywolf benchmark`."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from crywolf.arguments import Seed
from crywolf.measuring import Workers, running

SUFFIXES = (".json", ".html")


def benchmark(
    policies: Annotated[
        list[str],
        typer.Argument(
            metavar="POLICY...", help="Policies to run, or the .json results of earlier runs."
        ),
    ],
    game: Annotated[str | None, typer.Option(help="Play only this game's tables.")] = None,
    suite: Annotated[str, typer.Option(help="A suite's name or file.")] = "standard-v1",
    scale: Annotated[float, typer.Option(help="Multiplies the numbers of deals.")] = 1.0,
    strength_only: Annotated[
        bool, typer.Option("--strength-only", help="Leave out deduction and bluffing.")
    ] = False,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")] = Path("results"),
    seed: Seed = 0,
    workers: Workers = None,
) -> None:
    """Run the benchmark: write JSON and an HTML report, and print a leaderboard."""
    from crywolf_baselines.arena.referee import file_stem
    from crywolf_baselines.benchmark import Result, Suite, leaderboard, report, run_benchmark
    from crywolf_baselines.benchmark.results import conditions, shared_conditions
    from crywolf_baselines.benchmark.running import only_game
    from crywolf_core.inputs.files import unused_path, write_atomically

    saved = [Result.load(name) for name in policies if name.lower().endswith(".json")]
    to_run = [name for name in policies if not name.lower().endswith(".json")]
    chosen = Suite.find(suite)
    wanted = conditions(chosen.name, chosen.digest(), seed, scale)
    if saved and (found := shared_conditions(saved)) != wanted and to_run:
        raise ValueError(f"the saved results have {found}, but this run would have {wanted}")
    out.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=out).close()  # better to learn now that nothing can be written

    fresh = []
    if to_run:
        with running("Playing") as progress:
            if game is None and (found_game := only_game(to_run, chosen)):
                game, reason = found_game
                typer.echo(f"Playing {game} alone: {reason}", err=True)
            fresh = run_benchmark(
                to_run,
                chosen,
                game=game,
                scale=scale,
                seed=seed,
                strength_only=strength_only,
                workers=workers,
                progress=progress,
            )
    results = [*saved, *fresh]
    written = []
    for result in fresh:
        written.append(unused_path(out, file_stem(result.policy), SUFFIXES).with_suffix(".json"))
        result.save(written[-1])
    if len(results) == len(written) == 1:
        written.append(written[0].with_suffix(".html"))
    else:
        written.append(unused_path(out, "report", SUFFIXES).with_suffix(".html"))
    write_atomically(written[-1], report(results))
    print(leaderboard(results))
    typer.echo(f"\nWrote {', '.join(map(str, written))}", err=True)
