"""Keeps other sites, and oversized requests, away from a server that has no passwords."""

import re
from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import JSONResponse

MAX_REQUEST_BYTES = 4096
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


async def guard(request: Request, handle: Callable[[Request], Awaitable[Response]]) -> Response:
    response = _refusal(request) or await handle(request)
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def refusal(status: int, reason: str) -> Response:
    return JSONResponse({"detail": reason}, status)


def _refusal(request: Request) -> Response | None:
    host, length = request.headers.get("host", ""), request.headers.get("content-length", "0")
    if not _LOOPBACK.fullmatch(host.lower()):
        return refusal(403, "this server answers only as localhost")
    if request.headers.get("origin", f"http://{host}") != f"http://{host}":
        return refusal(403, "requests from other sites are refused")
    if "transfer-encoding" in request.headers or not re.fullmatch(r"[0-9]{1,18}", length):
        return refusal(411, "a request must state its length")
    if int(length) > MAX_REQUEST_BYTES:
        return refusal(413, f"a request may be at most {MAX_REQUEST_BYTES} bytes")
    return None
