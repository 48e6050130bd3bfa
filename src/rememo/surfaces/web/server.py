"""Listens on loopback, at an address that only this process's owner is told."""

import os
import secrets
import socket
from pathlib import Path

import uvicorn

from rememo.errors import Unavailable
from rememo.surfaces.web.app import application
from rememo.surfaces.web.guard import AccessGuard
from rememo.surfaces.web.site import Site

_LOOPBACK = "127.0.0.1"


class Server:
    """Listens from the moment that it is made, so `url` can be opened before `run` is called."""

    def __init__(self, directory: Path, port: int = 0) -> None:
        site = Site(directory)
        try:
            self._socket = socket.create_server((_LOOPBACK, port))
        except OSError as error:
            reason = os.strerror(error.errno) if error.errno else error
            raise Unavailable(
                f"Cannot listen on port {port}: {reason}. Leave out --port to get a free one."
            ) from error
        self.port: int = self._socket.getsockname()[1]
        # In the path, not a cookie: browsers send cookies to every port of localhost.
        token, ticket = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
        self.url = f"http://{_LOOPBACK}:{self.port}/{token}/"
        self.url_for_browser = f"http://{_LOOPBACK}:{self.port}/{ticket}"
        config = uvicorn.Config(
            AccessGuard(application(site, token), token, ticket, self.port),
            log_level="error",
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=3,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True
