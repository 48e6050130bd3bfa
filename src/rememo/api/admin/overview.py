"""overview: what memory holds and where it came from."""

import json

from rememo.api.admin import upkeep
from rememo.core.events import MessageSource
from rememo.core.format.checkpoint import Checkpoint, checkpoint_key
from rememo.core.format.keys import Key
from rememo.core.text import headline
from rememo.errors import NotFound
from rememo.learn import review
from rememo.notes import read
from rememo.records import Job, LogEntry, Overview, Provenance, SessionSummary
from rememo.sessions import checkpoint
from rememo.store.files import authorship
from rememo.store.index import catalog
from rememo.store.state import queue, sessions
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace

_LATEST_NOTES = 15
_LATEST_SESSIONS = 5
_LOG_LINES = 10_000
_OBJECTIVE_ROOM = 100  # characters


def overview(workspace: Workspace, session: str | None, scope: str | None) -> Overview:
    """All of one session's or one scope's; with neither, the latest of everything."""
    known = sessions.recent(workspace.state, workspace.project.id)
    session = _complete_id(known, session) if session else None
    is_narrowed = bool(session or scope)
    listed = read.listing(workspace, read.ListFilter(None, None, scope, None, session, None))
    keys = [note.key for note in listed.notes if note.type != "checkpoint"]
    edits = _list_edits(workspace, session) if session else ()
    shown = [s for s in known if s.id == session] if is_narrowed else known[:_LATEST_SESSIONS]
    if session and not (keys or edits or shown):
        raise NotFound(f"No session {session!r} here. `rememo overview` lists the latest.")
    shown_keys = keys if is_narrowed else keys[:_LATEST_NOTES]
    notes = (catalog.find(workspace.index, key) for key in shown_keys)
    return Overview(
        total=len(keys),
        notes=tuple(_describe_note(workspace, note) for note in notes if note),
        sessions=tuple(_describe_session(workspace, one) for one in shown),
        edits=edits,
        jobs=() if scope and not session else _list_jobs(workspace, session),
        waiting=_count_proposals(workspace, session, scope),
    )


def _complete_id(known: list[Session], start: str) -> str:
    matches = {session.id for session in known if session.id.startswith(start)}
    return matches.pop() if len(matches) == 1 else start


def _describe_note(workspace: Workspace, note: catalog.Listed) -> Provenance:
    sources = tuple(note.fields.get("sources", ()))
    summary = note.name or note.summary
    return Provenance(note.key, note.type, summary, _origin(workspace, note), note.date, sources)


def _origin(workspace: Workspace, note: catalog.Listed) -> str:
    """Who wrote a note. For a slot, go by its lines: its `origin` names only the first writer."""
    key = Key.parse(note.key)
    if not (key.is_slot and key.scope != "team" and (stored := workspace.files.load(key))):
        return note.origin or "file"
    users, others = authorship.split(stored.note)
    return "mixed" if users and others else "unreviewed" if others else "user"


def _describe_session(workspace: Workspace, session: Session) -> SessionSummary:
    conversation = workspace.conversation(session.host, session.id)
    held = checkpoint.of(conversation) if conversation else Checkpoint()
    key = str(checkpoint_key(session.host, session.id, conversation.branch if conversation else ""))
    return SessionSummary(
        session.host,
        session.id,
        session.seen,
        key if catalog.find(workspace.index, key) else "",
        headline(held.objective, _OBJECTIVE_ROOM),
        tuple(held.files),
    )


def _list_edits(workspace: Workspace, session: str) -> tuple[LogEntry, ...]:
    log = read.log(workspace, _LOG_LINES, session).entries
    return tuple(entry for entry in log if entry.key and not entry.text)


def _list_jobs(workspace: Workspace, session: str | None) -> tuple[Job, ...]:
    """All of a session's jobs, or else the project's unfinished ones."""
    queued = queue.jobs(workspace.state, workspace.project.id)
    if session:
        wanted = [job for job in queued if json.loads(job.payload).get("session") == session]
    else:
        wanted = [job for job in queued if job.status != "complete"]
    return tuple(map(upkeep.describe_job, wanted))


def _count_proposals(workspace: Workspace, session: str | None, scope: str | None) -> int:
    return sum(
        (not scope or proposal.scope == scope)
        and (not session or session in (MessageSource.parse(s).session for s in proposal.sources))
        for proposal in review.proposals(workspace)
    )
