"""status: the state of this project's memory at a glance."""

from rememo.api.admin import problems
from rememo.core import error_log
from rememo.core.config.options import OPTIONS
from rememo.learn import model, review
from rememo.records import Status
from rememo.store import meaning, recovery, refresh
from rememo.store.index import catalog
from rememo.store.state import queue
from rememo.store.workspace import Workspace


def status(workspace: Workspace) -> Status:
    """Works even while memory is off or the disk is full, which is when it is wanted most."""
    return recovery.run_with_repair(workspace, lambda: _status(workspace), only_reads=True)


def _status(workspace: Workspace) -> Status:
    refresh.everything(workspace)
    settings, counts = workspace.settings, workspace.index.counts()
    jobs = queue.jobs(workspace.state, workspace.project.id)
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
        failed_jobs=sum(job.status == "failed" for job in jobs),
        summarizer=settings.text("summarizer.command") or settings.text("summarizer.preset"),
        summarizer_calls_today=model.calls_today(workspace),
        last_checkpoint="".join(checkpoints),
        last_error=errors[-1] if errors else "",
        warnings=tuple(f"{p.message} {p.fix}".strip() for p in problems.everywhere(workspace)),
        waiting=len(review.proposals(workspace)),
    )
