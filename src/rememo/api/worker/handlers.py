"""What each kind of job does. A handler is safe to repeat, and returns a one-line receipt."""

from collections.abc import Callable

from rememo.api.worker import retention
from rememo.core.format.checkpoint import checkpoint_key
from rememo.learn import jobs as learning
from rememo.notes.purge import requests as purging
from rememo.rules.learning import learn_unasked
from rememo.sessions import checkpoint
from rememo.sessions import session as capture
from rememo.store import meaning, refresh, schedule
from rememo.store.index import catalog
from rememo.store.state import sessions
from rememo.store.workspace import Workspace
from rememo.sync import jobs as sharing


def _reindex(workspace: Workspace) -> str:
    refresh.everything(workspace)
    if meaning.is_in_use(workspace):
        meaning.catch_up(workspace)
    return f"{workspace.index.size()} passages"


def _capture(workspace: Workspace, host: str, session: str) -> str:
    if not (known := sessions.find(workspace.state, host, session)):
        return "the session has expired"
    capture.read(workspace, known)
    wanted = workspace.settings.flag("checkpoint.turn_end")
    written = checkpoint.save(workspace, known, late=True) if wanted else None
    refresh.everything(workspace)
    schedule.after(workspace, known, "end" if known.ended else "turn_end")
    return written.version if written else "no checkpoint"


def _checkpoint(workspace: Workspace, host: str, session: str, only_if_held: bool = False) -> str:
    """Write a session's checkpoint again from its stored conversation, dated by its last entry."""
    known = sessions.find(workspace.state, host, session)
    if only_if_held:
        refresh.everything(workspace)
        if not catalog.under(workspace.index, str(checkpoint_key(host, session))):
            return "no checkpoint"
    written = checkpoint.save(workspace, known, past=True) if known else None
    return written.version if written else "no checkpoint"


HANDLERS: dict[str, Callable[..., str]] = {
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
