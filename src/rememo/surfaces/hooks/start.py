"""The start of a session, of a subagent, or of a new context window."""

import mmap
import os
from contextlib import suppress

from rememo.core import error_log, frame
from rememo.core.events import Event
from rememo.core.text import encodable
from rememo.errors import RememoError
from rememo.recall.brief.build import Brief
from rememo.recall.packer import Packed
from rememo.sessions import checkpoint
from rememo.sessions import session as capture
from rememo.store import refresh, schedule
from rememo.store.aftermath import update_contents
from rememo.store.state import sessions
from rememo.store.state.sessions import Session
from rememo.store.state.window import Window
from rememo.store.workspace import Workspace


def on_start(workspace: Workspace, session: Session, event: Event) -> Packed:
    """The brief, after saving what earlier hooks missed.

    A `fork` or an `attach` gets a whole brief, and is not sent again what it had recalled.
    """
    source = event.source
    is_kept = source == "resume" and _holds_our_text(event, session)
    if source in ("startup", "resume", "clear", "compact") and not is_kept:
        Window(workspace.state, session).empty()
    if workspace.mode == "on":
        _catch_up(workspace, session, event)
    # A background agent has its brief in its first prompt.
    is_briefed = source == "startup" and os.environ.get("REMEMO_AGENT")
    if is_briefed or not workspace.settings.flag("brief.enabled"):
        return Packed()
    refresh.for_a_brief(workspace)
    update_contents(workspace)
    brief = Brief(
        workspace, held=sessions.already_sent(workspace.state, session) if is_kept else ()
    )
    topic = encodable(event.text) if event.moment == "start" else ""
    packed = brief.for_session(session, source, topic)
    if brief.continues:
        sessions.set_continues(workspace.state, session, brief.continues)
    return packed


def on_subagent(workspace: Workspace) -> Packed:
    if not workspace.settings.flag("brief.enabled"):
        return Packed()
    refresh.for_a_brief(workspace)
    return Brief(workspace).for_subagent()


def _holds_our_text(event: Event, session: Session) -> bool:
    """Whether the transcript, from which a host rebuilds a resumed session, has a frame of ours."""
    with (
        suppress(OSError, ValueError),
        open(event.transcript or session.transcript, "rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        return content.find(frame.WARNING.encode()) >= 0
    return False


def _catch_up(workspace: Workspace, session: Session, event: Event) -> None:
    """Saves this session's unread turns, and those of sessions that ended without a hook."""
    try:
        goes_on = event.source in ("compact", "resume", "attach")
        if is_behind := goes_on and capture.is_behind(workspace, session):
            capture.read(workspace, session, capture.SECONDS_IN_A_HOOK)
        trigger = "compaction" if event.source == "compact" else "turn_end" if is_behind else ""
        if trigger and workspace.settings.flag(f"checkpoint.{trigger}"):
            checkpoint.save(workspace, session)
        capture.recover(workspace, session)
    except (RememoError, OSError) as error:  # The brief needs no lock, so it still goes out.
        error_log.record(workspace.home, f"{session.host} {event.name}", session.id, str(error))
    schedule.after(workspace, session, "start")
