"""Past work: by day, and behind one file."""

from dataclasses import replace
from typing import NamedTuple

from starlette.responses import Response

from rememo.api.past import list_sessions
from rememo.api.past import why as explain
from rememo.core.period import Period, local_day
from rememo.errors import BadInput, NotFound
from rememo.recall.filters import Filters
from rememo.records import PastSession, SessionPart, Why
from rememo.store.index import catalog
from rememo.store.state import activity
from rememo.store.workspace import Workspace
from rememo.surfaces.web import items
from rememo.surfaces.web.site import Visit, status_of

_SESSIONS = 50
_BEHIND_A_FILE = 10  # commits, and sessions


class TimelineCard(NamedTuple):
    """One card of the timeline."""

    session: PastSession
    part: SessionPart
    continues: str  # the key of the checkpoint that the session was started from


class Timeline(NamedTuple):
    work: list[TimelineCard]  # newest first
    has_more: bool
    agents: list[str]  # of all sessions, whatever the filters
    branches: list[str]


def timeline(visit: Visit) -> Response:
    limit = visit.limit(_SESSIONS)
    found = visit.query(_load_timeline, visit["day"], visit["agent"], visit["branch"], limit)
    return visit.render("timeline", timeline=found, more=limit * 2 if found.has_more else 0)


def why(visit: Visit) -> Response:
    path, limit = visit["path"].strip(), visit.limit(_BEHIND_A_FILE)
    try:
        found = visit.query(_explain_file, path, limit) if path else None
    except (BadInput, NotFound) as error:
        return visit.render("why", status_of(error), why=None, error=error)
    notes = [visit.look_up(items.describe, note.key) for note in found.notes] if found else []
    return visit.render("why", why=found, error=None, notes=notes, more=limit * 2)


def _load_timeline(workspace: Workspace, day: str, agent: str, branch: str, limit: int) -> Timeline:
    """The work of at most `limit` sessions. An empty filter lets everything pass."""
    filters = Filters(period=Period.parse(day, day))
    found = list_sessions(workspace, filters, branch or None, limit, agent or None)
    checkpoints = {note.key: note.fields for note in catalog.checkpoints(workspace.index)}
    earlier = {
        key: f["continues"] for key, f in checkpoints.items() if f.get("continues") in checkpoints
    }
    work = [
        TimelineCard(session, part, earlier.get(session.checkpoint, ""))
        for session in found.sessions
        for part in _with_parts(session).parts
    ]
    if found.omitted:  # Drop days before the last listed session: they lack the omitted ones.
        cut = max(entry.part.ended for entry in work if entry.session is found.sessions[-1])
        work = [entry for entry in work if entry.part.ended >= cut]
    spans = activity.spans(workspace.state, workspace.project.id)
    agents = {span.host for span in spans} | {f.get("host", "") for f in checkpoints.values()}
    branches = {name for span in spans for name in span.branches}
    branches |= {fields.get("branch", "") for fields in checkpoints.values()}
    work.sort(key=lambda entry: entry.part.started, reverse=True)
    return Timeline(work, found.omitted > 0, sorted(agents - {""}), sorted(branches - {""}))


def _explain_file(workspace: Workspace, place: str, limit: int) -> Why:
    """`why` for a path from the worktree's root, wherever the server was started."""
    found = explain(workspace, str(workspace.worktree / place), limit)
    return replace(found, sessions=tuple(map(_with_parts, found.sessions)))


def _with_parts(session: PastSession) -> PastSession:
    """A session of which this machine has only the checkpoint becomes a single part."""
    whole = SessionPart(
        day=local_day(session.ended),
        branch="".join(session.branches[-1:]),
        started=session.ended,
        ended=session.ended,
        ref="",
        request=session.objective,
        conclusion=session.conclusion,
        files=session.files,
        commits=session.commits,
    )
    return replace(session, parts=session.parts or (whole,))
