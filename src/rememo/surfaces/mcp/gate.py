"""Lets a request through only with a valid token that is within its rate."""

import math
import time

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from rememo.api.tokens import grant_of
from rememo.core.home import Home
from rememo.errors import BrokenFile
from rememo.records import Grant

PATH = "/mcp"
GRANT = "rememo.grant"  # where in the ASGI scope the application finds it


class TokenCheck:
    """ASGI middleware. It reads nothing of the body before it has accepted the token."""

    def __init__(self, app: ASGIApp, home: Home, per_minute: int) -> None:
        self._app, self._home, self._per_minute = app, home, per_minute
        self._allowances: dict[Grant, tuple[float, float]] = {}  # (requests left, as of when)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._refusal(scope) or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> Response | None:
        if scope["path"].rstrip("/") != PATH:
            return _error(404, "not_found", f"MCP is served at {PATH}.")
        scheme, _, token = HTTPConnection(scope).headers.get("authorization", "").partition(" ")
        try:
            grant = grant_of(self._home, token.strip()) if scheme.lower() == "bearer" else None
        except (BrokenFile, OSError):
            return _error(503, "unavailable", "Run `rememo serve tokens` on the server.")
        if not grant:
            message = "Send `Authorization: Bearer TOKEN`, with a token from `rememo serve grant`."
            return _error(401, "unauthorized", message, {"WWW-Authenticate": "Bearer"})
        if wait := self._seconds_to_wait(grant):
            message = f"The limit is {self._per_minute:,} requests a minute. Wait {wait} s."
            return _error(429, "too_many_requests", message, {"Retry-After": str(wait)})
        scope[GRANT] = grant
        return None

    def _seconds_to_wait(self, grant: Grant) -> int:
        """0 if the request may pass. A token's bucket holds a minute's worth, refilled evenly."""
        now, per_second = time.monotonic(), self._per_minute / 60
        left, then = self._allowances.get(grant, (self._per_minute, now))
        left = min(self._per_minute, left + (now - then) * per_second)
        if left < 1:
            return math.ceil((1 - left) / per_second)
        self._allowances[grant] = (left - 1, now)
        return 0


def _error(status: int, code: str, message: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"error": {"code": code, "message": message}}, status, headers)
