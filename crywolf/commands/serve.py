"""`crywolf serve`"""

import socket
from typing import Annotated

import typer

from crywolf_core.inputs.extras import require

LOOPBACK = "127.0.0.1"


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    against: Annotated[
        list[str] | None, typer.Option(help="One more policy to offer as opponents; repeatable.")
    ] = None,
    hint: Annotated[
        str | None, typer.Option(help="The policy that gives hints; trained, if the game has it.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, help="Deal the same games at every start.")
    ] = None,
) -> None:
    """Play in a browser, on this machine."""
    require("fastapi", "web")
    uvicorn = require("uvicorn", "web")
    from crywolf.web.app import LEVELS, make_app

    app = make_app(list(dict.fromkeys([*(against or []), *LEVELS])), hint, seed)
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        reason = (error.strerror or "").partition(" (")[0]
        raise OSError(f"cannot listen on port {port}: {reason}; try another with --port") from None
    with listener:
        print(f"Play at http://{LOOPBACK}:{listener.getsockname()[1]} (Ctrl+C stops)", flush=True)
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
