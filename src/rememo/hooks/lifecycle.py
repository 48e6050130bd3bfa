"""A session's start, each turn's end, compaction, and its end."""

from rememo import background, refresh
from rememo.capture import checkpoint
from rememo.capture import session as capture
from rememo.errors import RememoError
from rememo.events import Event
from rememo.recall.packing import Packed
from rememo.state import failures, sessions
from rememo.state.sessions import Session
from rememo.workspace import Workspace

_READING_SECONDS = 0.7
_TRIGGERS = {
    "turn_end": "checkpoint.turn_end",
    "compact": "checkpoint.compaction",
    "end": "checkpoint.session_end",
}


def on_event(workspace: Workspace, session: Session, event: Event) -> Packed:
    if event.moment in _TRIGGERS:
        if workspace.mode == "on":
            _capture(workspace, session, event)
        return Packed()
    if event.moment == "start":
        _prepare(workspace, session, event)
    return (
        _brief(workspace, session, event) if workspace.settings.flag("brief.enabled") else Packed()
    )


def _capture(workspace: Workspace, session: Session, event: Event) -> None:
    # A session may end without ever having had a transcript.
    if event.moment != "end" or capture.is_behind(workspace, session):
        capture.read(workspace, session, _READING_SECONDS)
    if workspace.settings.flag(_TRIGGERS[event.moment]):
        checkpoint.save(workspace, session, focus=event.text if event.moment == "compact" else "")
    refresh.briefly(workspace, every_file=False)
    background.after(workspace, session, event.moment)


def _prepare(workspace: Workspace, session: Session, event: Event) -> None:
    if event.source in ("compact", "clear"):
        sessions.reset_window(workspace.state, session)
    if workspace.mode != "on":
        return
    try:
        if event.source in ("compact", "resume") and capture.is_behind(workspace, session):
            capture.read(workspace, session, _READING_SECONDS)
            if workspace.settings.flag("checkpoint.compaction"):
                checkpoint.save(workspace, session)
        capture.recover(workspace, session)
    except RememoError as error:  # The brief needs no lock, so it still goes out.
        failures.record(workspace.home, f"{session.host} {event.name}", session.id, str(error))
    background.after(workspace, session, event.moment)


def _brief(workspace: Workspace, session: Session, event: Event) -> Packed:
    from rememo.recall.brief import Brief

    refresh.briefly(workspace, every_file=True)
    brief = Brief(workspace)
    if event.moment == "subagent":
        return brief.for_subagent()
    packed = brief.for_session(session, event.source)
    if brief.continues:
        sessions.set_continues(workspace.state, session, brief.continues)
    return packed
