"""What each kind of job does. A handler may be run again, and returns its receipt."""

from collections.abc import Callable

from rememo import refresh
from rememo.capture import checkpoint
from rememo.capture import session as capture
from rememo.state import sessions
from rememo.workspace import Workspace


def _reindex(workspace: Workspace) -> str:
    refresh.everything(workspace)
    return f"{workspace.index.size()} passages"


def _capture(workspace: Workspace, host: str, session: str) -> str:
    if not (known := sessions.find(workspace.state, host, session)):
        return "the session has expired"
    capture.read(workspace, known)
    wanted = workspace.settings.flag("checkpoint.turn_end")
    written = checkpoint.save(workspace, known) if wanted else None
    refresh.everything(workspace)
    return written.version if written else "no checkpoint"


HANDLERS: dict[str, Callable[..., str]] = {"reindex": _reindex, "capture": _capture}
