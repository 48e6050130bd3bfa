"""Keeps other users, other sites and rebound DNS names out, and stored text from running."""

import os
import secrets
from pathlib import Path

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",  # `no-referrer` would also blank the Origin of our forms
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
# No page is cached, so that no note outlives a purge. A static file's address has the token in
# it, so a new start never gets an old file.
_FOR_PAGES, _FOR_STATIC_FILES = "no-store", "private, max-age=86400"


class AccessGuard:
    """The `ticket` leads to the token, once: a browser's command line shows it to every user."""

    def __init__(self, app: ASGIApp, token: str, ticket: str, port: int) -> None:
        self._app = app
        self._ticket: str | None = f"/{ticket}"
        self._token = token.encode()
        suffix = "" if port == 80 else f":{port}"
        self._hosts = {f"127.0.0.1{suffix}", f"localhost{suffix}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                is_static = scope["path"].split("/")[2:3] == ["static"] and not refusal
                caching = _FOR_STATIC_FILES if is_static else _FOR_PAGES
                MutableHeaders(scope=message).update(_HEADERS | {"Cache-Control": caching})
            await send(message)

        app = PlainTextResponse(refusal, 403) if refusal else self._app
        if scope["path"] == self._ticket and not _is_another_users(scope["client"][1]):
            app, self._ticket = RedirectResponse(f"/{self._token.decode()}/"), None
        await app(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> str:
        headers = Headers(scope=scope)
        if (host := headers.get("host")) not in self._hosts:
            return "rememo answers only as 127.0.0.1 or localhost, on its own port."
        own = f"http://{host}"
        if headers.get("origin", own if scope["method"] in ("GET", "HEAD") else "") != own:
            return "rememo takes requests only from its own page."
        given = scope["path"].removeprefix("/").partition("/")[0].encode(errors="replace")
        if not secrets.compare_digest(given, self._token):
            return "Open the whole address that `rememo ui` printed. It changes at every start."
        return ""


def _is_another_users(port: int) -> bool:
    """Whether Linux lists a connection from that port as that of a user other than us or root."""
    rows = (
        row.split() for f in Path("/proc/net").glob("tcp*") for row in f.read_text().splitlines()
    )
    return any(r[1].endswith(f":{port:04X}") and int(r[7]) not in (0, os.getuid()) for r in rows)
