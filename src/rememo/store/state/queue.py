"""The durable queue. A job's id comes from its content, so asking twice makes one job."""

import json
import time
from collections.abc import Collection, Mapping
from typing import NamedTuple

from rememo.core import clock
from rememo.core.database import Database
from rememo.core.text import digest
from rememo.errors import Unavailable

MAX_ATTEMPTS = 3
_BACK_OFF_SECONDS = 60
_LONGEST_DELAY = 7 * clock.DAY  # A job that is due later than that was dated by a wrong clock.
_DIED = "The worker was killed, or crashed, while it ran this job."


class Postponed(Unavailable):
    """The job cannot run before a time, in epoch seconds. This costs it no attempt."""

    def __init__(self, reason: str, until: float) -> None:
        super().__init__(reason)
        self.until = until


class Hopeless(Unavailable):
    """Another attempt would fail in the same way until someone changes something."""


class QueuedJob(NamedTuple):
    id: str
    kind: str
    project: str
    directory: str
    payload: str  # JSON, with no user text
    status: str
    attempts: int
    due: float
    requests: int
    updated: str
    error: str


_SELECT = f"SELECT {', '.join(QueuedJob._fields)} FROM jobs"


def add(
    state: Database, kind: str, project: str, directory: str, payload: Mapping[str, object]
) -> str:
    """Queue a job and return its id.

    Asking again reruns a complete job. A failed one waits for `retry`, or for a day.
    """
    content = json.dumps(payload, sort_keys=True)
    job_id = f"{kind}-{digest(f'{project} {directory} {content}', 10)}"
    state.run(
        """INSERT INTO jobs (id, kind, project, directory, payload, updated)
           VALUES (?, ?, ?, ?, ?, ?)
           ON CONFLICT DO UPDATE SET requests = requests + 1, status = 'pending',
               attempts = iif(status = 'pending', attempts, 0)
           WHERE status != 'failed' OR updated < ?""",
        [job_id, kind, project, directory, content, clock.now(), clock.days_ago(1)],
    )
    return job_id


def jobs(state: Database, project: str | None = None) -> list[QueuedJob]:
    query = f"{_SELECT} WHERE ?1 IS NULL OR project = ?1 ORDER BY rowid"
    return [QueuedJob(*row) for row in state.rows(query, [project])]


def next_due(
    state: Database, *, back_off: bool = True, but: Collection[str] = ()
) -> QueuedJob | None:
    """The job to run next, other than those in `but`. Without `back_off`, delays are ignored."""
    row = state.row(
        f"""{_SELECT} WHERE status = 'pending' AND (due <= ?1 OR due > ?1 + {_LONGEST_DELAY})
            AND id NOT IN (SELECT value FROM json_each(?2)) ORDER BY due, rowid LIMIT 1""",
        [time.time() if back_off else float("inf"), json.dumps(list(but))],
    )
    return QueuedJob(*row) if row else None


def begin(state: Database, job: QueuedJob) -> QueuedJob | None:
    """Count an attempt before it is made, as the worker may die in it. None if none is left."""
    if job.attempts >= MAX_ATTEMPTS:
        fail(state, job, _DIED)
        return None
    state.run("UPDATE jobs SET attempts = attempts + 1 WHERE id = ?", [job.id])
    return job._replace(attempts=job.attempts + 1)


def complete(state: Database, job: QueuedJob) -> None:
    """Record a success. A job that was asked for again meanwhile goes to the queue's end."""
    state.run(
        """UPDATE jobs SET status = iif(requests = ?1, 'complete', 'pending'),
               attempts = iif(requests = ?1, attempts, 0), due = iif(requests = ?1, 0, ?2),
               error = '', updated = ?3 WHERE id = ?4""",
        [job.requests, time.time() - 1, clock.now(), job.id],
    )


def fail(state: Database, job: QueuedJob, error: str, *, for_good: bool = False) -> None:
    """Record a failure. The job runs again after a delay, if it has attempts left."""
    is_over = for_good or job.attempts >= MAX_ATTEMPTS
    due = 0 if is_over else time.time() + _BACK_OFF_SECONDS * job.attempts
    state.run(
        "UPDATE jobs SET status = ?, error = ?, due = ?, updated = ? WHERE id = ?",
        ["failed" if is_over else "pending", error, due, clock.now(), job.id],
    )


def postpone(state: Database, job: QueuedJob, reason: str, until: float) -> None:
    """Delay a job, and give back the attempt that `begin` counted."""
    state.run(
        "UPDATE jobs SET attempts = ?, error = ?, due = ?, updated = ? WHERE id = ?",
        [job.attempts - 1, reason, until, clock.now(), job.id],
    )


def retry(state: Database, job_id: str) -> bool:
    query = "UPDATE jobs SET status = 'pending', attempts = 0, due = 0 WHERE id = ?"
    return state.run(query, [job_id]).rowcount > 0


def expire(state: Database, days: int) -> None:
    state.run("DELETE FROM jobs WHERE status != 'pending' AND updated < ?", [clock.days_ago(days)])


def cancel(state: Database, job_id: str) -> None:
    state.run("DELETE FROM jobs WHERE id = ?", [job_id])
