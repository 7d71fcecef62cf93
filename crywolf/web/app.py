"""The routes of the web table."""

import itertools
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from crywolf.replay_page import replay_page
from crywolf.sitting import Sitting, hint_for
from crywolf.web import messages
from crywolf.web.guards import guard, refusal
from crywolf.web.lobby import Lobby
from crywolf_core import load_policy, make_game
from crywolf_core.inputs.checks import known_keys, shown
from crywolf_core.presentation.showing import guide_of
from crywolf_core.registry import default_policy
from crywolf_core.seeds import checked_seed, next_seed

LEVELS = ("easy", "medium", "trained", "heuristic", "bayes", "random")


class NewGame(BaseModel):
    game: str
    against: str
    options: dict[str, Any] = {}


class Move(BaseModel):
    decision: int  # so that a double click, or a second tab, does not also make the next move
    action: str | None  # None when the hourglass has run out


def make_app(
    opponents: Sequence[str] = LEVELS,
    adviser: str | None = None,
    seed: int | None = None,
    lobby: Lobby | None = None,
) -> FastAPI:
    """The browser picks among `opponents`, and never names code to load or a seed."""
    app = FastAPI(openapi_url=None)
    app.middleware("http")(guard)
    open_games, lock, seeds = lobby or Lobby(), threading.Lock(), _seeds(seed)

    @app.exception_handler(RequestValidationError)
    def malformed(_request: Request, error: RequestValidationError) -> Response:
        problem = error.errors()[0]
        return refusal(422, f"{shown(problem['loc'][-1])}: {problem['msg']}")

    @app.get("/api/menu")
    def menu() -> Any:
        with lock:
            return {"games": messages.catalogue(opponents), "opponents": opponents}

    @app.post("/api/games")
    def begin(wanted: NewGame) -> Any:
        with lock, _users_mistakes():
            if wanted.against not in opponents:
                raise ValueError(f"the opponents on offer are {', '.join(opponents)}")
            game = make_game(wanted.game)
            offered = ["num_players", *guide_of(game).TABLE_OPTIONS]
            game = game.with_options(**known_keys("options", wanted.options, offered))
            return {"id": open_games.add(Sitting(game.new_state(next(seeds)), wanted.against))}

    @app.get("/api/games/{key}")
    def table(key: str) -> Any:
        with lock:
            sitting = open_games.find(key)
            progress = messages.progress(sitting, sitting.others_play())
            return {**progress, "handbook": messages.handbook(sitting.state.game)}

    @app.delete("/api/games/{key}")
    def leave(key: str) -> None:
        with lock:
            open_games.remove(key)

    @app.post("/api/games/{key}/moves")
    def play(key: str, move: Move) -> Any:
        with lock:
            sitting = open_games.find(key)
            if move.decision != sitting.decisions:
                raise HTTPException(409, "the game has moved on")
            with _users_mistakes():
                action = sitting.hourglass_action() if move.action is None else move.action
                own = sitting.play(action)
            # An opponent's error could tell its secrets, so that goes only to the server's log.
            return messages.progress(sitting, itertools.chain([own], sitting.others_play()))

    @app.get("/api/games/{key}/hint")
    def hint(key: str) -> Any:
        with lock, _users_mistakes():
            view = open_games.find(key).view
            name = adviser or default_policy(view.game, "trained")
            return messages.advice(view, hint_for(view, load_policy(name, view.game)), name)

    @app.get("/api/games/{key}/replay.json")
    def replay_file(key: str) -> Response:
        with lock:
            return Response(
                _finished(open_games, key).replay().to_json(), 200, None, "application/json"
            )

    @app.get("/api/games/{key}/replay.html")
    def replay_as_page(key: str) -> Response:
        with lock:
            page = replay_page(_finished(open_games, key).replay())
        # The page's script and style are inline, under a policy that the page itself states.
        return HTMLResponse(page, headers={"Content-Security-Policy": "frame-ancestors 'none'"})

    app.mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True))
    return app


def _seeds(seed: int | None) -> Iterator[int]:
    while True:
        yield checked_seed(seed)
        seed = None if seed is None else next_seed(checked_seed(seed))


def _finished(lobby: Lobby, key: str) -> Sitting:
    sitting = lobby.find(key)
    if not sitting.state.is_over:
        raise HTTPException(403, "a replay shows every secret, so it waits for the end of the game")
    return sitting


@contextmanager
def _users_mistakes() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, OSError, ModuleNotFoundError) as error:
        raise HTTPException(400, str(error)) from None
