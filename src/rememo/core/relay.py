"""Lets a short-lived process hand its work to a server that some session keeps running.

Each server listens on a socket of its own, and the oldest that answers is asked, so only one comes
to hold the model. The server speaks first: one that is suspended or busy is never given the work.
Where there are no such sockets, as on Windows, or they are forbidden, nobody answers.

A command hook imports this before anything else, so it uses `marshal`, which is built in.
"""

import marshal
import os
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from rememo.core import installation
from rememo.core.home import Home

if TYPE_CHECKING:
    from socket import socket

Services = Mapping[str, Callable[..., object]]  # by name; one that declines returns None

_GREETING_SECONDS, _ANSWER_SECONDS = 0.3, 30
_LONGEST_GREETING = 16_384  # bytes


def ask(service: str, *arguments: Any, patience: float = _GREETING_SECONDS) -> Any:
    """A server's answer, or None if the caller must do the work itself.

    `patience` is how many seconds each server has for its greeting.
    """
    with suppress(OSError, EOFError, ValueError):
        if connection := next(filter(None, (_try_server(p, patience) for p in _sockets())), None):
            with connection, connection.makefile("rb") as incoming:
                connection.settimeout(_ANSWER_SECONDS)
                connection.sendall(marshal.dumps((service, arguments)))
                return marshal.load(incoming)
    return None


def offer(services: Services) -> None:
    """Answer other processes for the rest of this one, each in a thread of its own."""

    def accept_forever(listener: "socket") -> None:
        with listener, suppress(OSError):  # Once it is closed, callers go elsewhere.
            while True:
                connection, _ = listener.accept()
                threading.Thread(target=_answer, args=[connection, services], daemon=True).start()

    for path in _sockets():
        with suppress(OSError):
            _connect(path, 0).close()  # Connecting removes the socket of a dead server.
    with suppress(Exception):  # An unusable home is reported by whatever needs it.
        threading.Thread(target=accept_forever, args=[_listen()], daemon=True).start()


def _answer(connection: "socket", services: Services) -> None:
    # After a failure the caller does the work, and reports the failure if it meets it too.
    with connection, connection.makefile("rb") as incoming, suppress(Exception):
        if not installation.was_replaced():
            connection.sendall(_greeting())
            service, arguments = marshal.load(incoming)
            answer: Any = services[service](*arguments)
            connection.sendall(marshal.dumps(answer))


def _greeting() -> bytes:
    """What both processes must share: the code, and what the standard library reads by itself."""
    surroundings = os.path.expanduser("~"), os.environ.get("TZ"), sys.getfilesystemencoding()
    return ascii((sys.prefix, installation.IDENTITY, surroundings)).encode()


def _try_server(path: str, seconds: float) -> "socket | None":
    """A connection to that server, if it is like this process and greets in time."""
    with suppress(OSError), _connect(path, seconds) as connection:
        try:
            return connection.dup() if connection.recv(_LONGEST_GREETING) == _greeting() else None
        except TimeoutError:
            os.utime(path)  # so that other servers are tried first from now on
    return None


def _sockets() -> list[str]:
    """The paths of this user's server sockets, oldest first."""
    found = []
    if sys.platform != "win32":
        with suppress(OSError, RuntimeError), os.scandir(Home().servers) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    if entry.stat().st_uid == os.geteuid():
                        found.append((entry.stat().st_mtime_ns, entry.path))
    return [path for _, path in sorted(found)]


def _connect(path: str, seconds: float) -> "socket":
    connection = _new_socket()
    try:
        connection.settimeout(seconds)
        connection.connect(path)
    except OSError as error:
        connection.close()
        if isinstance(error, ConnectionRefusedError):
            os.unlink(path)
        raise
    return connection


def _listen() -> "socket":
    """Open this server's socket. That fails if its path would be over about 100 bytes."""
    listener, folder = _new_socket(), Home().open().servers
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    listener.bind(str(folder / os.urandom(4).hex()))
    listener.listen()
    return listener


def _new_socket() -> "socket":
    if sys.platform == "win32":
        raise OSError("Python has no Unix sockets on Windows.")
    else:
        from socket import AF_UNIX, socket  # With no server about, a hook need not load it.

        return socket(AF_UNIX)
