"""Answers one hook so that nothing it meets can stop the agent's work."""

import json
import os
import sqlite3
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from rememo import hosts
from rememo.core import database
from rememo.core.events import SAVING_MOMENTS, Event
from rememo.core.format.json_values import Json, text_in
from rememo.core.home import Home
from rememo.core.text import decode, digest
from rememo.errors import BadInput, RememoError
from rememo.hosts.base import PROBE, Host, Reply

if TYPE_CHECKING:
    from rememo.surfaces.hooks.workspaces import Workspaces

DEADLINE_SECONDS = 5
_OVERDUE = f"The hook gave up after {DEADLINE_SECONDS} s."


class Hook:
    """One call of the hook that was installed for the host of that `name`."""

    def __init__(self, name: str, workspaces: "Workspaces | None" = None) -> None:
        self._name, self._workspaces = name, workspaces
        self._deadline = time.monotonic() + DEADLINE_SECONDS
        self._is_for_cursor = name == "cursor"
        self.host: Host | None = None
        self.event: Event | None = None

    def run(
        self,
        read: Callable[[], bytes | Json],
        send: Callable[[str], None],
        when_overdue: Callable[[], object] = lambda: None,
    ) -> None:
        """Calls `send` once: with the answer or, from another thread, at the deadline."""
        sending, is_sent = threading.Lock(), False

        def finish(reply: Reply | None, *, is_overdue: bool = False) -> None:
            nonlocal is_sent
            with sending:
                if not is_sent:
                    is_sent = True
                    send(self._printed(self._report(_OVERDUE) if is_overdue else reply))
                    if is_overdue:
                        when_overdue()

        watchdog = threading.Timer(DEADLINE_SECONDS, finish, [None], {"is_overdue": True})
        watchdog.daemon = True
        watchdog.start()
        finish(self.answer(read()))
        watchdog.cancel()

    def answer(self, received: bytes | Json) -> Reply | None:
        """Never raises: a failure is logged, and the reply is at most a notice for the user."""
        try:
            return self._handle(received)
        except BaseException as error:
            return self._report(_explained(error))

    def _printed(self, reply: Reply | None) -> str:
        if not reply:  # Cursor blocks a call on an empty answer; `{}` leaves the decision to it.
            return "{}" if self._is_for_cursor else ""
        return reply if isinstance(reply, str) else json.dumps(reply)

    def _handle(self, received: bytes | Json) -> Reply | None:
        payload = _parsed(received) if isinstance(received, bytes) else received
        self._is_for_cursor |= hosts.is_from_cursor(payload)
        if payload.get("hook_event_name") == PROBE:
            import_module("rememo.surfaces.hooks.start")
            return {"systemMessage": PROBE, "prefix": sys.prefix}
        self.host = _sender(self._name, payload)
        self.event = self.host.event(payload) if self.host else None
        if not self.host or not self.event:
            return None
        from rememo.surfaces.hooks.dispatch import handle

        return handle(self.host, self.event, self._workspaces, self._deadline)

    def _report(self, message: str) -> Json | None:
        """Log the failure. The user hears of one in each session, at a start or a prompt."""
        with suppress(Exception):
            from rememo.core import error_log

            host, event = self.host, self.event
            where = f"{self._name} {event.name if event else 'hook'}".strip()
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
            return database.explained(error, Home().path)
    if isinstance(error, RememoError):
        return str(error)
    from rememo.core import installation  # The MCP server imported it when it started.

    if installation.was_replaced():
        return installation.REPLACED
    return f"{type(error).__name__}: {error}"


def _parsed(received: bytes) -> Json:
    try:
        payload = json.loads(decode(received))
    except ValueError as error:
        raise BadInput(f"The hook's input is not JSON: {error}.") from None
    if not isinstance(payload, dict):
        raise BadInput("The hook's input is not a JSON object.")
    return payload


def _sender(name: str, payload: Json) -> Host | None:
    """The host that fired the hook, or None if another hook of ours answers the same event."""
    named = hosts.get("claude-code" if name == "plugin" else name)
    host = hosts.caller(named, payload)
    return _host_of_plugin(payload) if name == "plugin" and host is named else host


def _host_of_plugin(payload: Json) -> Host | None:
    """One plugin serves two hosts. It stays silent where `rememo install` has added hooks too."""
    launch_folder = os.environ.get("CLAUDE_PROJECT_DIR")
    # Codex may itself have been started by Claude Code, and so have its variables.
    is_codex = Path(text_in(payload, "transcript_path")).name.startswith("rollout-") or (
        not launch_folder or payload.get("transcript_path", "") is None
    )
    host = hosts.get("codex" if is_codex else "claude-code")
    project = Path(text_in(payload, "cwd") if is_codex else launch_folder or "")
    return None if host.has_hooks(None) or host.has_hooks(project) else host


def _is_news(session: str) -> bool:
    """Whether the session has yet to be told of a failure.

    The mark goes to the temporary folder if the home is what failed.
    """
    import tempfile

    for folder in (Home().cache, tempfile.gettempdir()):
        try:
            open(os.path.join(folder, f"rememo-told-{digest(session)}"), "xb").close()
        except FileExistsError:
            return False
        except OSError:
            continue
        return True
    return False
