"""Each turn's end, compaction, and the session's end."""

import sqlite3

from rememo.core.events import Event
from rememo.core.lock import LockBusy
from rememo.sessions import checkpoint
from rememo.sessions import session as capture
from rememo.store import meaning, refresh, schedule
from rememo.store.contents import update_contents
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace


def save(workspace: Workspace, session: Session, event: Event) -> str:
    """Captures the turn. Returns the key of the checkpoint, if one was written."""
    try:
        return _save(workspace, session, event)
    except (LockBusy, sqlite3.OperationalError):
        # This may be the session's last turn. The worker can wait longer than a hook may.
        schedule.request_for(workspace, "capture", session)
        schedule.start_worker(workspace)
        raise


def _save(workspace: Workspace, session: Session, event: Event) -> str:
    capture.read_in_hook(workspace, session, event.moment)
    written = None
    if workspace.settings.flag(checkpoint.TRIGGERS[event.moment]):
        focus = event.text if event.moment == "compact" else ""
        written = checkpoint.save(workspace, session, focus=focus)
    refresh.briefly(workspace, every_file=False)
    update_contents(workspace)
    meaning.request_vectors(workspace)
    schedule.after(workspace, session, event.moment)
    return str(written.key) if written and written.changed else ""
