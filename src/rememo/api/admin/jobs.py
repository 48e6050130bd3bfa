"""jobs: lists the queue, runs it, and retries a failed job."""

from rememo.core.config.settings import MODE_VARIABLE, mode_from_environment
from rememo.errors import NotFound, ReadOnly
from rememo.records import Job, JobList
from rememo.store.state import queue
from rememo.store.workspace import Workspace

_LONGEST_WAIT = 3600  # seconds, for a worker that is calling a model


def listing(workspace: Workspace) -> JobList:
    jobs = queue.jobs(workspace.state, workspace.project.id)
    return JobList(tuple(map(record, jobs)))


def record(job: queue.Job) -> Job:
    return Job(job.id, job.kind, job.status, job.attempts, job.error)


def run(workspace: Workspace) -> JobList:
    from rememo.api.worker.drain import drain

    if (mode := mode_from_environment()) not in (
        "",
        "on",
    ):  # Every job would inherit it.
        raise ReadOnly(f"Memory is {mode}, so no job was run. Unset {MODE_VARIABLE}.")
    drain(workspace.home, patience=_LONGEST_WAIT, back_off=False)
    return listing(workspace)


def retry(workspace: Workspace, job_id: str) -> JobList:
    if not queue.retry(workspace.state, job_id):
        raise NotFound(f"No job {job_id!r}. `rememo jobs` lists them.")
    return listing(workspace)
