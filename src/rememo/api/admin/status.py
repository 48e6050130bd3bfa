"""status: the state of this project's memory at a glance."""

from collections.abc import Iterator

from rememo.api.admin.problems import find_losses, find_stray_files
from rememo.core import error_log, git
from rememo.core.config.file import unknown_settings
from rememo.core.config.options import OPTIONS
from rememo.importers.past_sessions import unread_warnings
from rememo.learn import model, review
from rememo.records import Status
from rememo.store import meaning, recovery, refresh
from rememo.store.index import catalog
from rememo.store.state import queue
from rememo.store.workspace import Workspace
from rememo.sync.reports import sync_warnings


def status(workspace: Workspace) -> Status:
    """Works even while memory is off or the disk is full, which is when it is wanted most."""
    return recovery.run_with_repair(workspace, lambda: _status(workspace), only_reads=True)


def _status(workspace: Workspace) -> Status:
    refresh.everything(workspace)
    settings, counts = workspace.settings, workspace.index.counts()
    jobs = queue.jobs(workspace.state, workspace.project.id)
    failed = [job for job in jobs if job.status == "failed"]
    checkpoints = [f"{c.key} at {c.date}" for c in catalog.checkpoints(workspace.index, limit=1)]
    errors = [f"{f.time} {f.where}: {f.message}" for f in error_log.latest(workspace.home)]
    switches = [name for name, option in OPTIONS.items() if option.default is True]
    return Status(
        project=workspace.name,
        project_id=workspace.project.id,
        folder=str(workspace.folder),
        home=str(workspace.home.path),
        mode=workspace.mode,
        switched_off=tuple(name for name in switches if not settings.flag(name)),
        notes=counts.get("note", 0),
        messages=counts.get("message", 0),
        commits=counts.get("commit", 0),
        search=meaning.method(workspace),
        pending_jobs=sum(job.status == "pending" for job in jobs),
        failed_jobs=len(failed),
        summarizer=settings.text("summarizer.command") or settings.text("summarizer.preset"),
        summarizer_calls_today=model.calls_today(workspace),
        last_checkpoint="".join(checkpoints),
        last_error=errors[-1] if errors else "",
        warnings=tuple(_warnings(workspace, failed)),
        waiting=len(review.proposals(workspace)),
    )


def _warnings(workspace: Workspace, failed: list[queue.QueuedJob]) -> Iterator[str]:
    yield from (f"{loss.message} {loss.fix}".strip() for loss in find_losses(workspace))
    yield from workspace.files.problems()
    yield from find_stray_files(workspace.roots)
    yield from unknown_settings(workspace.home.config)
    yield from sync_warnings(workspace)
    yield from unread_warnings(workspace)
    if workspace.checkout and (refused := git.refusal(workspace.worktree)):
        yield f"Commits are not indexed: {refused}"
    for job in failed:
        yield f"Job {job.id} failed: {job.error} `rememo jobs retry {job.id}` tries again."
