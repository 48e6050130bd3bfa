"""The last failures of hooks, in a plain file, since the database may be what failed."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rememo.core import clock, disk
from rememo.core.home import Home
from rememo.core.secrets.redaction import redact
from rememo.errors import StorageError

_KEPT = 50  # failures
_LONGEST = 1000  # characters of a message


class Failure(NamedTuple):
    time: str
    where: str
    session: str
    message: str


def path(home: Home) -> Path:
    return home.state / "errors.jsonl"


def record(home: Home, where: str, session: str, message: str) -> bool:
    """Adds a failure to the log. False if that could not be written."""
    failure = Failure(clock.now(), where, session, redact(message).text[:_LONGEST])
    lines = [json.dumps(kept._asdict()) + "\n" for kept in [*latest(home)[1 - _KEPT :], failure]]
    try:
        disk.save(path(home), "".join(lines).encode(), durable=False)
    except StorageError:
        return False
    return True


def latest(home: Home) -> list[Failure]:
    """Oldest first."""
    with suppress(OSError, ValueError, TypeError):
        return [Failure(**json.loads(line)) for line in path(home).read_bytes().splitlines()]
    return []
