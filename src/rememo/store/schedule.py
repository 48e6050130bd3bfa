"""Asks for slow work, and starts the short-lived worker that does it.

The prompt hook loads this module, so what only a session's start or end needs is imported late.
"""

import sqlite3
import sys
from contextlib import AbstractContextManager

from rememo.core import clock
from rememo.core.database import is_damage, is_unwritable
from rememo.core.events import Moment
from rememo.core.home import Home
from rememo.store.state import queue, sessions
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace

_WORKER = "rememo.api.worker"
_SMALLEST_BATCH = 500  # characters
_CAUGHT_UP = 6  # recent sessions that a start looks at
_IDLE_DAYS = 1 / 24  # after which a session counts as over


def request(workspace: Workspace, kind: str, **payload: object) -> str:
    """Queue a job and return its id. Nothing runs until `start_worker` or `rememo jobs run`."""
    return queue.add(workspace.state, kind, workspace.project.id, str(workspace.directory), payload)


def request_for(workspace: Workspace, kind: str, session: Session) -> None:
    """Queue a job on a session, in that session's folder, so that it always has the same id."""
    payload = {"host": session.host, "session": session.id}
    queue.add(workspace.state, kind, workspace.project.id, session.directory, payload)


def after(workspace: Workspace, session: Session, moment: Moment) -> None:
    """Queue what a moment in a session calls for, which after most turns is nothing."""
    from rememo.store.files import remotes
    from rememo.store.state import backlog

    if moment == "start":
        _catch_up(workspace)
    else:
        _learn_from(workspace, session, at_once=moment in ("compact", "end"))
    if moment not in ("start", "end"):
        return
    settings, folders = workspace.settings, (workspace.folder, workspace.home.personal)
    if settings.flag("learn.reflect") and backlog.is_reflection_due(
        workspace.state, workspace.project.id
    ):
        request(workspace, "reflect")
    every = settings.number("learn.every")
    if every and len(backlog.unread_for_rules(workspace.state, workspace.project.id)) >= every:
        request(workspace, "rules")
    if settings.flag("sync.automatic") and any(map(remotes.is_set, folders)):
        request(workspace, "sync")


def summary_batch(workspace: Workspace) -> int:
    """The characters in one call of the summarizer; 0 if there is none."""
    settings = workspace.settings
    is_chosen = settings.text("summarizer.command") or settings.text("summarizer.preset")
    return call_size(workspace) if is_chosen else 0


def call_size(workspace: Workspace) -> int:
    """The characters of conversation in one call of a model."""
    return max(workspace.settings.number("summarizer.batch"), _SMALLEST_BATCH)


def _learn_from(workspace: Workspace, session: Session, *, at_once: bool) -> None:
    """Queue learning and summarizing if due. `at_once` does not wait for a full batch."""
    from rememo.store.state.backlog import Backlog

    conversation = workspace.conversation(session.host, session.id)
    if not conversation or not workspace.settings.flag("conversations.enabled"):
        return
    backlog = Backlog(workspace.state, conversation)
    if backlog.has_instructions():
        request_for(workspace, "learn", session)
    if batch := summary_batch(workspace):
        if at_once:
            backlog.want_summary()
        if backlog.needs_summary(batch):
            request_for(workspace, "summarize", session)


def _catch_up(workspace: Workspace) -> None:
    """Queue learning from sessions whose end no hook saw, and once a day, expiry."""
    from rememo.store.state import expiry

    state, project = workspace.state, workspace.project.id
    since = clock.days_ago(workspace.settings.number("checkpoint.recent_days"))
    for other in sessions.recent(state, project, since)[:_CAUGHT_UP]:
        if not other.ended:
            _learn_from(workspace, other, at_once=other.seen < clock.days_ago(_IDLE_DAYS))
    if expiry.add_day_of_use(state):
        request(workspace, "expire")


def start_worker(workspace: Workspace) -> None:
    """Start the worker if a job is due and none is running."""
    try:
        is_due = bool(queue.next_due(workspace.state))
    except sqlite3.DatabaseError as error:
        if is_damage(error):
            start_repair(workspace.home)
        elif not is_unwritable(error):
            raise
        return
    if is_due and not _is_working(workspace.home):
        start_detached(workspace.home, _WORKER)


def start_repair(home: Home) -> None:
    """Have a worker check all of the state, and salvage it if need be."""
    start_detached(home, _WORKER, "check")


def worker_lock(home: Home, patience: float) -> AbstractContextManager[None]:
    from rememo.core.lock import locked

    return locked(home.state / "worker.lock", patience)


def _is_working(home: Home) -> bool:
    from rememo.core.lock import LockBusy

    try:
        with worker_lock(home, 0):
            return False
    except LockBusy:
        return True


def start_detached(home: Home, module: str, *args: str) -> int:
    """Run a module so that it outlives its hook and holds none of the host's pipes."""
    from rememo.core import programs

    command = [sys.executable, "-P", "-m", module, *args]
    return programs.start_detached(command, str(home.state), {"REMEMO_HOME": str(home.path)})
