"""The durable queue. A job's id comes from its content, so asking twice makes one job."""

import json
import time
from collections.abc import Mapping
from typing import NamedTuple

from rememo import clock
from rememo.database import Database
from rememo.text import digest

MAX_ATTEMPTS = 3
_BACK_OFF_SECONDS = 60


class Job(NamedTuple):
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
    intent: str
    receipt: str


def add(
    state: Database, kind: str, project: str, directory: str, payload: Mapping[str, object]
) -> str:
    """Asking again for a complete job runs it again; a failed one waits for `retry`."""
    content = json.dumps(payload, sort_keys=True)
    job_id = f"{kind}-{digest(f'{project} {directory} {content}', 10)}"
    state.run(
        """INSERT INTO jobs (id, kind, project, directory, payload, updated)
           VALUES (?, ?, ?, ?, ?, ?)
           ON CONFLICT DO UPDATE SET requests = requests + 1, status = 'pending',
               attempts = iif(status = 'complete', 0, attempts) WHERE status != 'failed'""",
        [job_id, kind, project, directory, content, clock.now()],
    )
    return job_id


def jobs(state: Database, project: str | None = None) -> list[Job]:
    query = "SELECT * FROM jobs WHERE ?1 IS NULL OR project = ?1 ORDER BY rowid"
    return [Job(*row) for row in state.rows(query, [project])]


def next_due(state: Database, *, back_off: bool = True) -> Job | None:
    row = state.row(
        "SELECT * FROM jobs WHERE status = 'pending' AND due <= ? ORDER BY due, rowid LIMIT 1",
        [time.time() if back_off else float("inf")],
    )
    return Job(*row) if row else None


def complete(state: Database, job: Job, receipt: str) -> None:
    """A job that was asked for again while it ran stays pending."""
    state.run(
        """UPDATE jobs SET status = iif(requests = ?, 'complete', 'pending'), receipt = ?,
           attempts = attempts + 1, error = '', intent = '', due = 0, updated = ? WHERE id = ?""",
        [job.requests, receipt, clock.now(), job.id],
    )


def fail(state: Database, job: Job, error: str) -> None:
    attempts = job.attempts + 1
    state.run(
        "UPDATE jobs SET status = ?, attempts = ?, error = ?, due = ?, updated = ? WHERE id = ?",
        [
            "failed" if attempts >= MAX_ATTEMPTS else "pending",
            attempts,
            error,
            time.time() + _BACK_OFF_SECONDS * attempts,
            clock.now(),
            job.id,
        ],
    )


def retry(state: Database, job_id: str) -> bool:
    query = "UPDATE jobs SET status = 'pending', attempts = 0, due = 0 WHERE id = ?"
    return state.run(query, [job_id]).rowcount > 0
