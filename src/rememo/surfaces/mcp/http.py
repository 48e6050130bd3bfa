"""`rememo serve`: the built-in tools over streamable HTTP, each request as its token allows."""

import math
import socket
import time
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import anyio
import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from rememo.api import tokens
from rememo.api.memory import Memory
from rememo.api.tokens import grant_of
from rememo.api.view import View
from rememo.core.format.note import MAX_BYTES
from rememo.core.home import Home
from rememo.errors import BrokenFile, Unavailable
from rememo.records import Grant
from rememo.store.index import watcher
from rememo.surfaces.mcp.server import Request, build
from rememo.surfaces.tools.builtin import TOOLS
from rememo.surfaces.tools.tool import Tool

MAX_REQUEST_BYTES = 2 * MAX_BYTES  # a whole note, escaped
PATH = "/mcp"
GRANT = "rememo.grant"  # where in the ASGI scope the application finds it


def serve(host: str, port: int, per_minute: int, tell: Callable[[dict[str, Any]], None]) -> None:
    """Serve until interrupted. `tell` gets the URL and the number of tokens once it listens."""
    home = Home().open()
    with _listen(host, port) as listener:
        tell({"url": _url_of(listener), "tokens": len(tokens.listing(home).tokens)})
        _run(home, listener, per_minute)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=512)
    except OSError as error:
        raise Unavailable(
            f"Cannot listen on {host} port {port}: {error.strerror}. Try another --host or --port."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Connections inherit it.
    return listener


def _url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}{PATH}"


def _run(home: Home, listener: socket.socket, per_minute: int) -> None:
    """The server keeps no sessions, so that none can outlive or change its token."""

    @cache
    def memory_of(grant: Grant) -> Memory:
        view = View(project=grant.project, personal=grant.personal, guest=True, home=home.path)
        return Memory(grant.directory, agent=grant.name, session=f"http-{grant.name}", view=view)

    watcher.enable()
    manager = StreamableHTTPSessionManager(
        build(_tools, lambda request: (memory_of(_grant(request)), "")),
        json_response=True,
        stateless=True,
        # Any Host, for proxies and containers; no Origin at all, so no web page can call.
        security_settings=TransportSecuritySettings(validate_host=False),
        max_request_body_size=MAX_REQUEST_BYTES,
    )
    config = uvicorn.Config(
        TokenCheck(manager.handle_request, home, per_minute),
        lifespan="off",
        ws="none",
        log_level="warning",
        server_header=False,
        timeout_graceful_shutdown=10,
    )

    async def run() -> None:
        async with manager.run():
            await uvicorn.Server(config).serve([listener])

    anyio.run(run)


def _grant(request: Request) -> Grant:
    assert request.request is not None  # Every message here came in an HTTP request.
    grant: Grant = request.request.scope[GRANT]
    return grant


def _tools(request: Request) -> Sequence[Tool]:
    return [tool for tool in TOOLS if tool.read_only or _grant(request).write]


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
