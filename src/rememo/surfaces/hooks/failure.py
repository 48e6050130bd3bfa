"""Logs a hook's failure. The user hears of one in each session, at a start or a prompt."""

import os
import sqlite3
import sys
import tempfile
from contextlib import suppress

from rememo.core import database, error_log, installation
from rememo.core.events import SAVING_MOMENTS, Event
from rememo.core.format.json_values import Json
from rememo.core.home import Home
from rememo.core.text import digest
from rememo.errors import RememoError
from rememo.hosts.base import Host


def report(error: BaseException, name: str, host: Host | None, event: Event | None) -> Json | None:
    """The reply that tells the user, if it is time to. `name` is the hook's."""
    message = _explained(error)
    where = f"{name} {event.name if event else 'hook'}".strip()
    if not error_log.record(Home(), where, event.session if event else "", message):
        print(f"rememo: {message}", file=sys.stderr)
    if host and host.announces_checkpoints and event and event.moment in SAVING_MOMENTS:
        return host.notice(f"rememo: the checkpoint failed. {message}")
    if host and event and event.moment in ("start", "prompt") and _is_news(event.session):
        return host.notice(f"rememo: {message} (`rememo status` has more.)")
    return None


def _explained(error: BaseException) -> str:
    if isinstance(error, sqlite3.Error):
        with suppress(Exception):
            return database.explain(error, Home().path)
    if isinstance(error, RememoError):
        return str(error)
    if installation.was_replaced():
        return installation.REPLACED
    return f"{type(error).__name__}: {error}"


def _is_news(session: str) -> bool:
    """Whether the session has yet to be told of a failure.

    The mark goes to the temporary folder if the home is what failed.
    """
    for folder in (Home().cache, tempfile.gettempdir()):
        try:
            open(os.path.join(folder, f"rememo-told-{digest(session)}"), "xb").close()
        except FileExistsError:
            return False
        except OSError:
            continue
        return True
    return False
