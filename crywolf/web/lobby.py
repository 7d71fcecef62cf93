"""The games that are open on a server."""

import secrets
import time

from fastapi import HTTPException

from crywolf.sitting import Sitting

MAX_OPEN_GAMES = 64
IDLE_SECONDS = 24 * 3600


class Lobby:
    """When it is full, finished games make way, and then those that have long been left."""

    def __init__(self, capacity: int = MAX_OPEN_GAMES) -> None:
        self.capacity = capacity
        self._sittings: dict[str, Sitting] = {}
        self._last_used: dict[str, float] = {}

    def add(self, sitting: Sitting) -> str:
        if len(self._sittings) >= self.capacity:
            self.remove(self._most_dispensable())
        key = secrets.token_urlsafe(12)
        self._sittings[key], self._last_used[key] = sitting, time.monotonic()
        return key

    def find(self, key: str) -> Sitting:
        if key not in self._sittings:
            raise HTTPException(404, "that game is no longer open")
        self._last_used[key] = time.monotonic()
        return self._sittings[key]

    def remove(self, key: str) -> None:
        self._sittings.pop(key, None)
        self._last_used.pop(key, None)

    def _most_dispensable(self) -> str:
        oldest_first = sorted(self._last_used, key=self._last_used.__getitem__)
        finished = [key for key in oldest_first if self._sittings[key].state.is_over]
        if finished:
            return finished[0]
        if time.monotonic() - self._last_used[oldest_first[0]] < IDLE_SECONDS:
            raise HTTPException(429, f"{self.capacity} games are open; finish or leave one first")
        return oldest_first[0]
