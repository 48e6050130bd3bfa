"""Notices of what was lost or repaired, in a plain file, since the database may be gone."""

import json
from contextlib import suppress
from pathlib import Path

from rememo.core import clock, disk
from rememo.core.home import Home
from rememo.errors import StorageError

WHERE = "state"  # in the error log
_SHOWN_DAYS = 14

_Notice = tuple[str, str, bool]  # time, message, whether a hook has shown it


def add(home: Home, message: str) -> None:
    """Stores a notice, and prints it on stderr unless the calling program has set up logging."""
    import logging

    from rememo.core import error_log

    logging.getLogger("rememo").warning("rememo: %s", message)
    error_log.record(home, WHERE, "", message)
    _save(home, [*_load(home), (clock.now(), message, False)])


def recent(home: Home) -> list[str]:
    """The notices of the last two weeks, and older ones that no hook has shown."""
    return [f"{time[:10]}: {message}" for time, message, _ in _load(home)]


def take_unshown(home: Home) -> str:
    """The notices that no hook has shown yet. From now on they count as shown."""
    kept = _load(home)
    news = " ".join(message for _, message, is_told in kept if not is_told)
    if news:
        _save(home, [(time, message, True) for time, message, _ in kept])
    return news


def _load(home: Home) -> list[_Notice]:
    with suppress(OSError, ValueError, TypeError):
        stored, since = json.loads(_path(home).read_bytes()), clock.days_ago(_SHOWN_DAYS)
        return [(time, message, told) for time, message, told in stored if time > since or not told]
    return []


def _save(home: Home, notices: list[_Notice]) -> None:
    with suppress(StorageError):  # A repair must not fail over its report.
        disk.save(_path(home), json.dumps(notices, indent=1).encode())


def _path(home: Home) -> Path:
    return home.state / "notices.json"
