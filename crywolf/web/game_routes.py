"""`/api/games`: one person against policies, where each response waits for the person's turn."""

import contextlib
from typing import Any

from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel

from crywolf.room.feed import Feed
from crywolf.room.hosting import HostedRoom
from crywolf.room.refusals import ForbiddenError, MissingError
from crywolf.room.room import drawn_seat
from crywolf.web import messages
from crywolf.web.service import FAILURE, Service, replay_as_file, replay_as_page, users_mistakes


class NewGame(BaseModel):
    game: str
    against: str
    options: dict[str, Any] = {}


class Move(BaseModel):
    decision: int  # so that a double click, or a second tab, does not also make the next move
    action: str | None  # None for the hourglass's move


def game_routes(service: Service) -> APIRouter:
    routes = APIRouter(prefix="/api/games")

    async def find(key: str) -> tuple[HostedRoom, int]:
        """A key is a private room's id and its person's token."""
        room, _, token = key.partition(".")
        hosted = await service.lobby.find(room, service.opponents)
        try:
            member = hosted.member(token)
        except ForbiddenError:
            member = None
        if hosted.setup.is_shared or member is None or member.seat is None:
            raise MissingError("that game is no longer open")
        return hosted, member.seat

    async def find_turn(key: str) -> tuple[HostedRoom, int]:
        hosted, seat = await find(key)
        await _others_play(hosted, hosted.room.feeds[seat])
        return hosted, seat

    @routes.post("")
    async def begin(wanted: NewGame) -> Any:
        with users_mistakes():
            against = service.offered(wanted.against)
            state = await service.deal(wanted.game, wanted.options)
            hosted, token = await service.lobby.open(state, against, "", drawn_seat(state))
            return {"id": f"{hosted.key}.{token}"}

    @routes.get("/{key}")
    async def table(key: str) -> Response:
        with users_mistakes():
            hosted, seat = await find(key)
            seen = hosted.room.feeds[seat].now.seen
            await _others_play(hosted, hosted.room.feeds[seat])
        handbook = messages.handbook(hosted.room.game)
        return messages.response({**messages.progress(hosted, seat, seen), "handbook": handbook})

    @routes.delete("/{key}")
    async def leave(key: str) -> None:
        with users_mistakes(), contextlib.suppress(MissingError):
            service.lobby.remove((await find(key))[0])

    @routes.post("/{key}/moves")
    async def play(key: str, move: Move) -> Response:
        with users_mistakes():
            hosted, seat = await find_turn(key)
            seen = hosted.room.feeds[seat].now.seen
            hosted.move(seat, move.decision, move.action)
            await _others_play(hosted, hosted.room.feeds[seat])
        return messages.response(messages.progress(hosted, seat, seen))

    @routes.get("/{key}/hint")
    async def hint(key: str) -> Any:
        with users_mistakes():
            return await service.hint(*await find_turn(key))

    @routes.get("/{key}/replay.json")
    async def replay_file(key: str) -> Response:
        with users_mistakes():
            return replay_as_file((await find(key))[0])

    @routes.get("/{key}/replay.html")
    async def replay_page(key: str) -> Response:
        with users_mistakes():
            return await replay_as_page((await find(key))[0])

    return routes


async def _others_play(hosted: HostedRoom, feed: Feed) -> None:
    hosted.start()
    while not (hosted.room.is_over or hosted.room.is_asking(feed.seat)):
        if hosted.has_failed:
            raise HTTPException(500, FAILURE)
        if hosted.is_closed:
            raise MissingError("that game is no longer open")
        await feed.changed(feed.version)
