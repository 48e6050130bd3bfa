import itertools
import multiprocessing
import os
import shutil
import signal
from contextlib import contextmanager

import pytest

from rememo.api.worker import drain
from rememo.core import clock, disk
from rememo.core.database import Database
from rememo.core.home import Home
from rememo.errors import ReadOnly
from rememo.store.state import queue
from rig.waiting import wait_until
from support.summarizer import answer, fact

ADD_ON = """import threading
from rememo.addons import hookimpl

@hookimpl
def summarizers():
    return {"local": lambda prompt: BODY}
"""


def outcomes(memory):
    return [(job.kind, job.status, job.attempts) for job in memory.jobs().jobs]


def run_worker_until_write(fatal_write):
    """A real worker, killed just before its nth write to the state or to a file."""
    writes = itertools.count(1)
    run, save = Database.run, disk.save

    def step():
        if next(writes) == fatal_write:
            os.kill(os.getpid(), signal.SIGKILL)

    def counted_run(database, query, *args):
        if database.path.name == "state.db" and query.startswith(("INSERT", "UPDATE", "DELETE")):
            step()
        return run(database, query, *args)

    def counted_save(*args, **options):
        step()
        save(*args, **options)
        step()

    Database.run, disk.save = counted_run, counted_save
    drain.drain(Home().open(), patience=30, back_off=False)


def test_a_worker_killed_at_any_step_leaves_exactly_one_result(
    memory, summarizer, session, capture, learned, home, tmp_path
):
    said = session().user("Staging uses port 7100. Never push to main.")
    key = capture(said.command("npm test"), run_jobs=False)
    memory.close()
    shutil.copytree(home, tmp_path / "before")
    ends = set()
    for fatal_write in itertools.count(1):
        shutil.rmtree(home)
        shutil.copytree(tmp_path / "before", home)
        summarizer.says(answer(objective="First try", facts=[fact("Staging uses port 7100")]))
        fork = multiprocessing.get_context("fork")
        worker = fork.Process(target=run_worker_until_write, args=[fatal_write])
        worker.start()
        worker.join()
        if worker.exitcode != -signal.SIGKILL:
            break
        # A model that is asked again answers differently, and only one answer may count.
        summarizer.says(answer(objective="Second try", facts=[fact("Port 7100 is staging's")]))
        assert {job.status for job in memory.jobs_run().jobs} == {"complete"}
        body = memory.show(key).body
        end = (body.count("First try"), body.count("Second try"), learned()[0].body)
        ends.add(end)
        assert len(memory.list(type="checkpoint").notes) == 1
        assert [(note.type, len(note.sources)) for note in learned()] == [("project", 1)]
        assert [proposal.text for proposal in memory.review().proposals] == ["Never push to main."]
        memory.close()
    assert worker.exitcode == 0 and fatal_write > 20
    assert ends == {(1, 0, "Staging uses port 7100"), (0, 1, "Port 7100 is staging's")}


def test_a_job_that_kills_its_worker_fails_after_three_attempts(memory, session, capture, user):
    memory.config_set("summarizer.command", "kill -9 $PPID")
    capture(session().user("Fix the CSV export"), run_jobs=False)
    for _ in range(3):
        user.run("jobs", "run", status=-signal.SIGKILL)
    (job,) = memory.jobs_run().jobs
    assert (job.status, job.attempts) == ("failed", 3) and "killed" in job.error


@pytest.mark.parametrize(
    ("command", "error"),
    [("true", "is empty"), ("echo Here is a summary.", "no JSON"), ("sleep 600", "no answer")],
)
def test_three_bad_answers_fail_the_job_and_leave_the_evidence(
    memory, summarizer, session, capture, command, error
):
    memory.config_set("summarizer.command", command)
    memory.config_set("summarizer.timeout", 1 if "sleep" in command else 60)
    key = capture(session().user("Fix the CSV export"))
    assert outcomes(memory) == [("summarize", "failed", 3)]
    status = memory.status()
    assert (status.failed_jobs, status.summarizer_calls_today) == (1, 3)
    assert error in status.warnings[0]
    assert "Fix the CSV export" in memory.show(key).body

    memory.config_set("summarizer.command", summarizer.command)
    memory.config_set("summarizer.timeout", 60)
    memory.jobs_retry(memory.jobs().jobs[0].id)
    memory.jobs_run()
    assert outcomes(memory) == [("summarize", "complete", 1)]


def test_the_background_worker_backs_off_and_exits(memory, summarizer, session, capture):
    summarizer.says("")
    capture(session().user("Fix the CSV export"), run_jobs=False)
    drain.drain(Home(), patience=30, back_off=True)
    assert outcomes(memory) == [("summarize", "pending", 1)]


def test_the_daily_cap_postpones_without_using_attempts(memory, summarizer, session, capture):
    memory.config_set("summarizer.daily_calls", 1)
    capture(session().user("Fix the CSV export"))
    capture(session().user("Fix the PDF export"))
    assert outcomes(memory) == [("summarize", "complete", 1), ("summarize", "pending", 0)]
    assert "summarizer.daily_calls" in memory.jobs().jobs[1].error
    assert len(summarizer.prompts) == memory.status().summarizer_calls_today == 1


def test_a_job_queued_as_the_worker_leaves_is_run(memory, state, repo, monkeypatch):
    project, lock = memory.status().project_id, drain.worker_lock

    @contextmanager
    def queueing_before_release(home, patience):
        with lock(home, patience):
            yield
            if len(queue.jobs(state)) == 1:
                queue.add(state, "reflect", project, str(repo), {})

    monkeypatch.setattr(drain, "worker_lock", queueing_before_release)
    queue.add(state, "reindex", project, str(repo), {})
    memory.jobs_run()
    assert outcomes(memory) == [("reindex", "complete", 1), ("reflect", "complete", 1)]


def test_a_failed_job_runs_again_only_when_asked_for_a_day_later(memory, state, repo):
    job = (state, "from-a-newer-version", memory.status().project_id, str(repo), {})
    queue.add(*job)
    assert "Upgrade" in memory.jobs_run().jobs[0].error
    queue.add(*job)
    assert memory.jobs().jobs[0].status == "failed"
    state.run("UPDATE jobs SET updated = ?", [clock.days_ago(2)])
    queue.add(*job)
    assert memory.jobs().jobs[0].status == "pending"


def test_routine_turns_queue_nothing_and_the_end_calls_the_model_once(
    memory, summarizer, session, user, no_worker
):
    said = session()
    for request in ("Fix the CSV export", "Now add a header row"):
        said.user(request).command("pytest").assistant("Done.")
        user.hook("Stop", transcript_path=said)
    assert not [job for job in memory.jobs().jobs if job.kind != "reindex"]
    user.hook("SessionEnd", transcript_path=said)
    wait_until(lambda: {job.status for job in memory.jobs().jobs} == {"complete"}, "the worker")
    assert len(summarizer.prompts) == 1
    with no_worker():  # It has gone.
        assert "A model wrote" in memory.show(memory.list(type="checkpoint").notes[0].key).body


def test_a_new_session_catches_up_on_one_that_never_ended(
    memory, summarizer, session, user, state, no_worker
):
    with no_worker():
        user.hook("Stop", transcript_path=session().user("Fix the CSV export"))
        state.run("UPDATE sessions SET seen = ?", [clock.days_ago(1)])
        user.hook("SessionStart", "s2", source="startup")
    memory.jobs_run()
    assert len(summarizer.prompts) == 1


def test_nothing_is_sent_once_memory_is_off(memory, summarizer, session, capture, monkeypatch):
    capture(session().user("Fix the CSV export"), run_jobs=False)
    with monkeypatch.context() as patch, pytest.raises(ReadOnly):
        patch.setenv("REMEMO_MODE", "read-only")
        memory.jobs_run()
    memory.config_set("mode", "off")
    memory.jobs_run()
    assert not summarizer.prompts


@pytest.mark.parametrize(
    ("body", "status"), [(repr(answer()), "complete"), ("threading.Event().wait()", "failed")]
)
def test_an_add_on_can_be_the_summarizer_and_has_the_same_timeout(
    memory, session, capture, home, user, body, status
):
    (home / "addons/local").mkdir(parents=True)
    (home / "addons/local/__init__.py").write_text(ADD_ON.replace("BODY", body))
    memory.config_set("summarizer.preset", "local")
    memory.config_set("summarizer.timeout", 1 if status == "failed" else 60)
    capture(session().user("Fix the CSV export"), run_jobs=False)
    assert [job["status"] for job in user.json("jobs", "run")["jobs"]] == [status]
