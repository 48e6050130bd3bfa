"""Runs queued jobs, one at a time, until none is due."""

import json
from contextlib import closing
from functools import partial

from rememo import refresh
from rememo.database import Database
from rememo.events import Actor
from rememo.home import Home
from rememo.lock import locked
from rememo.privacy import redact
from rememo.state import queue
from rememo.state.schema import open_state
from rememo.worker.handlers import HANDLERS
from rememo.workspace import Workspace


def drain(home: Home, *, patience: float, back_off: bool) -> None:
    with closing(open_state(home, 60)) as state, locked(home.state / "worker.lock", patience):
        while job := queue.next_due(state, back_off=back_off):
            _run(home, state, job)


def _run(home: Home, state: Database, job: queue.Job) -> None:
    try:
        actor = Actor("worker", "extracted")
        with closing(Workspace(job.directory, actor, home=home, project=job.project)) as workspace:
            work = partial(HANDLERS[job.kind], workspace, **json.loads(job.payload))
            receipt = refresh.healing(workspace, work)
    except Exception as error:
        queue.fail(state, job, redact(str(error) or type(error).__name__).text)
    else:
        queue.complete(state, job, receipt)
