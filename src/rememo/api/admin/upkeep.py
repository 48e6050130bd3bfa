"""Upkeep on request: the job queue, and rebuilding the index and the vectors."""

from rememo.core.config.settings import MODE_VARIABLE, mode_from_environment
from rememo.errors import NotFound, ReadOnly
from rememo.records import Indexed, Job, JobList
from rememo.store import meaning, refresh
from rememo.store.index.sweep import Progress
from rememo.store.state import queue
from rememo.store.workspace import Workspace

_LONGEST_WAIT = 3600  # seconds, for a worker that is calling a model


def list_jobs(workspace: Workspace) -> JobList:
    jobs = queue.jobs(workspace.state, workspace.project.id)
    return JobList(tuple(map(describe_job, jobs)))


def describe_job(job: queue.QueuedJob) -> Job:
    return Job(job.id, job.kind, job.status, job.attempts, job.error)


def run_jobs(workspace: Workspace) -> JobList:
    from rememo.api.worker.drain import drain

    mode = mode_from_environment()
    if mode not in ("", "on"):  # Every job would inherit it.
        raise ReadOnly(f"Memory is {mode}, so no job was run. Unset {MODE_VARIABLE}.")
    drain(workspace.home, patience=_LONGEST_WAIT, back_off=False)
    return list_jobs(workspace)


def retry_job(workspace: Workspace, job_id: str) -> JobList:
    if not queue.retry(workspace.state, job_id):
        raise NotFound(f"No job {job_id!r}. `rememo jobs` lists them.")
    return list_jobs(workspace)


def reindex(workspace: Workspace, progress: Progress | None) -> Indexed:
    workspace.index.db.discard()
    refresh.everything(workspace, progress)
    warnings = meaning.rebuild(workspace, progress)
    counts = workspace.index.counts()
    notes, messages, commits = (counts.get(kind, 0) for kind in ("note", "message", "commit"))
    return Indexed(notes, messages, commits, (*warnings, *refresh.gaps(workspace)))
