"""The `crywolf` command."""

import importlib
import io
import os
import pkgutil
import sys

import typer

from crywolf import commands

INTERRUPTED = 130


def build_app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @app.callback()
    def crywolf() -> None:
        """Two hidden-role board games as a benchmark for learning to deduce and to bluff."""

    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        app.command(found.name)(getattr(module, found.name))
    return app


def main() -> None:
    """Run a command. A user's mistake gets one line; `CRYWOLF_DEBUG=1` gives the traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a terminal that is not UTF-8
    try:
        build_app()(prog_name="crywolf")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except (ValueError, TypeError, OSError, ModuleNotFoundError) as error:
        if os.environ.get("CRYWOLF_DEBUG"):
            raise
        named = isinstance(error, OSError) and error.filename
        message = f"{error.filename}: {error.strerror}" if named else error  # type: ignore[union-attr]
        sys.exit(f"crywolf: {message}")
