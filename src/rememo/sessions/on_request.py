"""A checkpoint on request."""

from dataclasses import replace
from pathlib import Path

from rememo import hosts
from rememo.core.text import digest
from rememo.errors import BadInput
from rememo.records import Saved
from rememo.sessions import session as capture
from rememo.sessions.checkpoint import save
from rememo.store import consequences, schedule
from rememo.store.files import tombstones
from rememo.store.index import messages
from rememo.store.state import sessions
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace


def checkpoint(
    workspace: Workspace,
    host: str | None,
    transcript: Path | None,
    session_id: str | None,
    focus: str,
) -> Saved:
    """Saves a checkpoint now. With no session, it has only the focus and the repository's state."""
    if transcript and not host:
        raise BadInput(f"A transcript needs its host: one of {', '.join(hosts.NAMES)}.")
    if transcript and host:
        session_id = session_id or hosts.reader(host).session_of(transcript)
    session_id = session_id or workspace.actor.session
    known = [
        s for s in sessions.recent(workspace.state, workspace.project.id) if s.id == session_id
    ]
    host = hosts.get(host).name if host else known[0].host if known else workspace.actor.agent
    session = Session(
        host,
        session_id or f"manual-{digest(f'{workspace.worktree} {workspace.head().branch}', 6)}",
        str(workspace.directory),
        workspace.project.id,
        str(transcript.resolve()) if transcript else "",
    )
    if tombstones.holds_key(workspace.folder, key := messages.key_of(host, session.id)):
        raise BadInput(f"{key} was forgotten, so it gets no checkpoint.")
    session = sessions.see(workspace.state, session)
    if transcript or capture.is_behind(workspace, session):
        capture.read(workspace, session)
    written = save(workspace, session, focus=focus, routine=False, late=bool(transcript))
    assert written is not None  # Only routine checkpoints are skipped.
    schedule.after(workspace, session, "compact")
    saved = consequences.report(workspace, written)
    read = workspace.conversation(host, session.id)
    if transcript and not (read and read.tip):
        doubt = f"No turns were found in {transcript}. Did {host} write it?"
        return replace(saved, warnings=(*saved.warnings, doubt))
    return saved
