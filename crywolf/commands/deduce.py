"""`crywolf deduce`."""

from pathlib import Path
from typing import Annotated

import typer

from crywolf.arguments import AsJson
from crywolf.measuring import Workers, running


def deduce(
    policy: Annotated[
        str,
        typer.Argument(help="A policy that states beliefs, or module:function of a view."),
    ],
    game: Annotated[
        str | None, typer.Option(help="Only this game; by default, each that it loads for.")
    ] = None,
    games: Annotated[int | None, typer.Option(help="Only the first so many games.")] = None,
    views: Annotated[
        int | None, typer.Option(help="Only so many views, for a model whose calls are dear.")
    ] = None,
    frozen: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Frozen games of your own.")
    ] = None,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Score beliefs about hidden roles, on frozen games that are the same for everyone."""
    from crywolf_baselines import deduction

    with running("Asking") as progress:
        result = deduction.deduce(
            policy,
            game,
            frozen=frozen,
            games=games,
            views=views,
            workers=workers,
            progress=progress,
        )
    print(result.model_dump_json() if as_json else result.text())
