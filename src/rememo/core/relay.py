"""Lets a short-lived process hand its work to a server that some session keeps running.

Each server listens on a socket of its own, and the oldest that answers is asked, so only one comes
to hold the model. The server speaks first: one that is suspended or busy is never given the work.
Where there are no such sockets, as on Windows, or they are forbidden, nobody answers.

Importing is most of a command hook's time, so this uses only what Python has built in: `marshal`
for `json`, `_socket` for `socket`, and no `typing` or `pathlib`.
"""

import _socket
import marshal
import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import wraps
from importlib import import_module

from rememo.core import installation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from socket import socket
    from typing import Any, TypeVar, TypeVarTuple, Unpack

    _Arguments = TypeVarTuple("_Arguments")
    _Result = TypeVar("_Result")

Services = Mapping[str, Callable[..., object]]  # by name; one that declines returns None

_GREETING_SECONDS, _ANSWER_SECONDS = 0.3, 30
_LONGEST_ADDRESS = 100  # bytes
_HEADER = 8  # bytes, which hold a message's length
_serving = threading.local()  # its `caller` is the connection that this thread answers


def ask(service: str, *arguments: "Any", patience: float = _GREETING_SECONDS) -> "Any":
    """A server's answer, or None if the caller must do the work itself.

    `patience` is how many seconds each server has for its greeting.
    """
    with suppress(OSError, EOFError, ValueError):
        for path in _sockets():
            if server := _greeted_by(path, patience):
                with closing(server):
                    server.settimeout(_ANSWER_SECONDS)
                    _send(server, (service, arguments))
                    return _answer_of(server)
    return None


def offer(services: Services) -> None:
    """Answer other processes for the rest of this one, each in a thread of its own."""

    def accept_forever(listener: "socket") -> None:
        with listener, suppress(OSError):  # Once it is closed, callers go elsewhere.
            while True:
                caller, _ = listener.accept()
                threading.Thread(target=_serve, args=[caller, services], daemon=True).start()

    for path in _sockets():
        with suppress(OSError):
            _connect(path, 0).close()  # Connecting removes the socket of a dead server.
    with suppress(Exception):  # An unusable home is reported by whatever needs it.
        threading.Thread(target=accept_forever, args=[_listen()], daemon=True).start()


def by_caller(function: "Callable[[*_Arguments], _Result]") -> "Callable[[*_Arguments], _Result]":
    """Marks a function that starts a program. A server has the process that it serves run it.

    So the program gets that process's variables and stays in its sandbox, as with no server.
    """

    @wraps(function)
    def call(*arguments: "Unpack[_Arguments]") -> "_Result":
        if not (caller := getattr(_serving, "caller", None)):
            return function(*arguments)
        _send(caller, (function.__module__, function.__name__, arguments))
        result: _Result = _receive(caller)
        return result

    return call


def _serve(caller: "socket", services: Services) -> None:
    # After a failure the caller does the work, and reports the failure if it meets it too.
    with caller, suppress(Exception):
        if not installation.was_replaced():
            _serving.caller = caller
            _send(caller, _greeting())
            service, arguments = _receive(caller)
            _send(caller, ("", "", services[service](*arguments)))


def _answer_of(server: _socket.socket) -> "Any":
    """Runs the `by_caller` functions that the server names, until it sends its answer."""
    while True:
        module, function, content = _receive(server)
        if not function:
            return content
        _send(server, getattr(import_module(module), function)(*content))


def _greeting() -> object:
    """What both processes must share: the code, and what the standard library reads by itself."""
    surroundings = os.path.expanduser("~"), os.environ.get("TZ"), sys.getfilesystemencoding()
    return sys.prefix, installation.IDENTITY, surroundings


def _greeted_by(path: str, seconds: float) -> _socket.socket | None:
    """A connection to that server, if it is like this process and greets in time."""
    with suppress(OSError):
        server = _connect(path, seconds)
        with suppress(OSError, EOFError, ValueError):
            try:
                if _receive(server) == _greeting():
                    return server
            except TimeoutError:
                os.utime(path)  # so that other servers are tried first from now on
        server.close()
    return None


def _send(connection: _socket.socket, message: "Any") -> None:
    data = marshal.dumps(message)
    connection.sendall(len(data).to_bytes(_HEADER) + data)


def _receive(connection: _socket.socket) -> "Any":
    def exactly(size: int) -> bytearray:
        data = bytearray()
        while len(data) < size:
            if not (part := connection.recv(min(size - len(data), 2**16))):
                raise EOFError
            data += part
        return data

    return marshal.loads(exactly(int.from_bytes(exactly(_HEADER))))


def _folder() -> str:
    return os.path.join(os.path.expanduser(installation.home()), "cache", "servers")


def _sockets() -> list[str]:
    """The paths of this user's server sockets, oldest first."""
    found = []
    if sys.platform != "win32":
        with suppress(OSError), os.scandir(_folder()) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    if entry.stat().st_uid == os.geteuid():
                        found.append((entry.stat().st_mtime_ns, entry.path))
    return [path for _, path in sorted(found)]


def _connect(path: str, seconds: float) -> _socket.socket:
    connection = _socket.socket(_family())
    try:
        connection.settimeout(seconds)
        with _address_of(path) as address:
            connection.connect(address)
    except OSError as error:
        connection.close()
        if isinstance(error, ConnectionRefusedError):
            os.unlink(path)
        raise
    return connection


def _listen() -> "socket":
    from socket import socket

    from rememo.core.home import Home

    family = _family()
    Home().open()
    os.makedirs(folder := _folder(), exist_ok=True)
    os.chmod(folder, 0o700)
    listener = socket(family)
    with _address_of(os.path.join(folder, os.urandom(4).hex())) as address:
        listener.bind(address)
    listener.listen()
    return listener


@contextmanager
def _address_of(path: str) -> Iterator[str]:
    """The socket's path. One that is too long for an address goes through a passing link."""
    if len(os.fsencode(path)) <= _LONGEST_ADDRESS:
        yield path
        return
    folder, name = os.path.split(os.path.abspath(path))
    os.symlink(folder, link := f"/tmp/rememo-{os.urandom(8).hex()}")
    try:
        yield os.path.join(link, name)
    finally:
        os.unlink(link)


def _family() -> int:
    if sys.platform == "win32":
        raise OSError("Python has no Unix sockets on Windows.")
    else:
        return _socket.AF_UNIX
