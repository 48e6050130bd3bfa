"""Runs queued jobs, one at a time, until none is due.

A job's handler is safe to repeat.
"""

import json
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from rememo.api.worker import retention
from rememo.core.database import Database, is_damage
from rememo.core.events import Actor
from rememo.core.format.checkpoint import checkpoint_key
from rememo.core.home import Home
from rememo.core.secrets.redaction import redact
from rememo.core.text import encodable, headline
from rememo.learn import jobs as learning
from rememo.notes.purge import requests as purging
from rememo.rules.learning import learn_unasked
from rememo.sessions import checkpoint
from rememo.sessions import session as capture
from rememo.store import contents, meaning, recovery, refresh, schedule
from rememo.store.index import catalog
from rememo.store.project.registry import Registry
from rememo.store.project.resolver import is_taken
from rememo.store.schedule import worker_lock
from rememo.store.state import queue, sessions
from rememo.store.state.schema import open_state
from rememo.store.workspace import Workspace
from rememo.sync import jobs as sharing
from rememo.sync.jobs import request_commit

PATIENCE = 60  # seconds to wait for the state
_LONGEST_ERROR = 600  # characters
_BACKUP_SECONDS = 3600  # the age at which a worker renews the state's backup


def _reindex(workspace: Workspace) -> None:
    refresh.everything(workspace)
    if meaning.is_in_use(workspace):
        meaning.catch_up(workspace)


def _capture(workspace: Workspace, host: str, session: str) -> None:
    if not (known := sessions.find(workspace.state, host, session)):
        return
    capture.read(workspace, known)
    if workspace.settings.flag("checkpoint.turn_end"):
        checkpoint.save(workspace, known, late=True)
    refresh.everything(workspace)
    schedule.after(workspace, known, "end" if known.ended else "turn_end")


def _checkpoint(workspace: Workspace, host: str, session: str, only_if_held: bool = False) -> None:
    """Write a session's checkpoint again from its stored conversation, dated by its last entry."""
    if only_if_held:
        refresh.everything(workspace)
        if not catalog.under(workspace.index, str(checkpoint_key(host, session))):
            return
    if known := sessions.find(workspace.state, host, session):
        checkpoint.save(workspace, known, past=True)


HANDLERS: dict[str, Callable[..., None]] = {
    "capture": _capture,
    "checkpoint": _checkpoint,
    "commit": sharing.commit,
    "expire": retention.expire,
    "learn": learning.learn,
    "purge": purging.finish,
    "reflect": learning.reflect,
    "reindex": _reindex,
    "rules": learn_unasked,
    "summarize": learning.summarize,
    "sync": sharing.sync,
}


def drain(home: Home, *, patience: float, back_off: bool) -> None:
    """Run the due jobs, then back up the state. `patience` is seconds to wait for another worker.

    Without `back_off`, a failed job is retried at once and the backup is always renewed.
    """
    with closing(open_state(home, PATIENCE)) as state:
        try:
            _run_all(home, state, patience, back_off)
        except sqlite3.DatabaseError as error:
            if not (is_damage(error) and state.repair()):
                raise
            _run_all(home, state, patience, back_off)
        if not back_off or abs(time.time() - (state.backup_time() or 0)) > _BACKUP_SECONDS:
            state.back_up()


def _run_all(home: Home, state: Database, patience: float, back_off: bool) -> None:
    postponed: set[str] = set()
    next_job = partial(queue.next_due, state, back_off=back_off, but=postponed)
    # Whoever queues a job while the lock is held starts no worker, so look again after it.
    while next_job():
        with worker_lock(home, patience):
            while job := next_job():
                if not _attempt(home, state, job):
                    postponed.add(job.id)


def _attempt(home: Home, state: Database, due: queue.QueuedJob) -> bool:
    """Run a job and record how it ended. False if it was postponed."""
    if not (job := queue.begin(state, due)):
        return True
    try:
        try:
            _run(home, job)
        finally:
            state.close_if_replaced()  # The job may have repaired it.
    except queue.Postponed as wait:
        queue.postpone(state, job, _describe_error(wait), wait.until)
        return False
    except Exception as error:
        queue.fail(state, job, _describe_error(error), for_good=isinstance(error, queue.Hopeless))
    else:
        queue.complete(state, job)
    return True


def _run(home: Home, job: queue.QueuedJob) -> None:
    """Call the job's handler in its project."""
    if job.kind not in HANDLERS:
        raise queue.Hopeless(f"This version of rememo has no {job.kind!r} job. Upgrade rememo.")
    actor = Actor("worker", "extracted")
    registry, directory = Registry(home), Path(job.directory)
    if is_taken(registry, directory, registry.find(job.project), PATIENCE):
        directory = home.state  # Another repository is at that path now, as happens in containers.
    with closing(Workspace(directory, actor, home=home, project=job.project)) as workspace:
        work = partial(HANDLERS[job.kind], workspace, **json.loads(job.payload))
        recovery.run_with_repair(workspace, work)
        contents.update_contents(workspace)
        if job.kind not in ("commit", "sync"):
            request_commit(workspace)


def _describe_error(error: Exception) -> str:
    return headline(redact(encodable(str(error) or type(error).__name__)).text, _LONGEST_ERROR)
