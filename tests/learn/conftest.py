import itertools
from contextlib import closing

import pytest

from rememo.core.home import Home
from rememo.store.schedule import worker_lock
from rememo.store.state.schema import open_state
from support.summarizer import ScriptedSummarizer
from support.transcript import Transcript


@pytest.fixture
def summarizer(memory, tmp_path):
    scripted = ScriptedSummarizer(tmp_path / "summarizer")
    memory.config_set("summarizer.command", scripted.command)
    return scripted


@pytest.fixture
def session(tmp_path):
    """Makes the transcript of a new session: s1, s2 and so on."""
    numbers = itertools.count(1)
    return lambda: Transcript(tmp_path / f"s{next(numbers)}.jsonl")


@pytest.fixture
def no_worker():
    """While the test holds the worker's lock, jobs are queued and nothing runs them."""
    return lambda: worker_lock(Home().open(), 30)


@pytest.fixture
def capture(memory, no_worker):
    """Checkpoints a transcript, runs the jobs in this process, and returns the checkpoint's key."""

    def run(transcript, *, run_jobs=True, **options):
        with no_worker():
            saved = memory.checkpoint(host="claude-code", transcript=transcript.path, **options)
        if run_jobs:
            memory.jobs_run()
        return saved.key

    return run


@pytest.fixture
def learned(memory):
    """The current notes, other than checkpoints, slots and todo lists, sorted by text."""

    def notes():
        keys = [n.key for n in memory.list().notes if n.type not in ("checkpoint", "slot", "task")]
        return sorted(map(memory.show, keys), key=lambda note: note.body)

    return notes


@pytest.fixture
def state():
    with closing(open_state(Home().open(), 30)) as opened:
        yield opened
