"""What the commands that measure policies share."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

Workers = Annotated[
    int | None,
    typer.Option("--workers", min=1, help="Processes; one a core by default. Changes no result."),
]
Converts = Annotated[
    str,
    typer.Option(
        help="When sides are scored: switch gives a converted seat to its new side's policy, "
        "and stay leaves it with its own."
    ),
]


@contextlib.contextmanager
def running(label: str) -> Iterator[Callable[[int, int], None]]:
    """Show progress on a terminal, and keep what a policy prints out of the command's output."""
    console = Console(stderr=True)
    bar = Progress(console=console, transient=True, disable=not console.is_terminal)
    with contextlib.redirect_stdout(sys.stderr), bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
