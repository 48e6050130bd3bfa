"""show, list and log, and finding a note by its text."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from rememo.core.events import MessageSource
from rememo.core.format import blocks
from rememo.core.format.keys import SCOPES, Key
from rememo.core.format.note import STATUSES, one_of
from rememo.core.period import Period, local_day
from rememo.core.text import digest, headline, some_of
from rememo.errors import BadInput, NoMatch, NotFound, SeveralMatches
from rememo.notes import history, past
from rememo.records import GivenItem, Link, Log, LogEntry, NoteList, NoteSummary, Shown
from rememo.store.index import catalog, links, selection
from rememo.store.index.catalog import Listed
from rememo.store.state import audit, injections
from rememo.store.workspace import Workspace

LISTED_STATUSES = (*STATUSES, "pinned", "forgotten")
_MOST_IN_A_TOPIC = 200  # notes that are shown at once
_SUMMARY = 200  # characters
_MOST_ROWS = 10**9  # SQLite refuses a limit that does not fit 64 bits.


def show(workspace: Workspace, wanted: str, around: str | None = None, context: int = 3) -> Shown:
    """A note, topic, conversation or commit, by its key or by a `[[link]]` to it.

    `around` picks a message in a conversation.
    """
    if context < 0:
        raise BadInput(f"The context is a number of messages, so it cannot be {context}.")
    if wanted.startswith("[[") and wanted.endswith("]]"):
        wanted = _follow_link(workspace, wanted[2:-2])
    if wanted.endswith("/"):
        return _topic(workspace, Key.parse(wanted.rstrip("/")))
    if key := past.find(workspace, wanted):
        return past.show(workspace, key, around, context)
    stored = workspace.files.require(workspace.files.resolve(wanted))
    note, listed = stored.note, catalog.find(workspace.index, str(stored.key))
    screened = partial(_screen_secrets, workspace)
    return Shown(
        str(stored.key),
        stored.version,
        str(stored.path),
        screened(note.body),
        name=screened(note.name),
        description=screened(note.text("description")),
        type=listed.type if listed else note.type,
        status=listed.status if listed else note.status,
        origin=listed.origin if listed else note.text("origin"),
        created=note.text("created"),
        updated=listed.date if listed else note.date or "",
        sources=tuple(note.items("sources")),
        cites=tuple(note.items("cites")),
        when=tuple(map(screened, note.when)),
        paths=tuple(note.paths),
        expires=note.expires,
        links=tuple(
            Link(link.relation, link.key or link.target, bool(link.key))
            for link in links.leaving(workspace.index, str(stored.key))
            if not link.leads_to_code(workspace.worktree)
        ),
        backlinks=tuple(
            Link(link.relation, link.source)
            for link in links.reaching(workspace.index, str(stored.key))
        ),
        warnings=(f"{stored.path}: {note.problem}.",) if note.problem else (),
    )


def _follow_link(workspace: Workspace, target: str) -> str:
    if not (key := links.Resolver(workspace.index).key_of(target)):
        raise NotFound(f"[[{target}]] leads to no note. Search for it instead.")
    return key


def _screen_secrets(workspace: Workspace, text: str) -> str:
    """A file that was written by hand may still hold a secret, which only the user is shown."""
    return text if workspace.actor.origin == "user" else workspace.redact(text)


class ListFilter(NamedTuple):
    type: str | None
    topic: str | None
    scope: str | None
    status: str | None
    session: str | None
    since: str | None


def listing(workspace: Workspace, wanted: ListFilter) -> NoteList:
    """The notes that pass the filter, newest first.

    Retired and forgotten notes are listed only by that status, and checkpoints only by their type,
    folder or session.
    """
    scope = one_of("scope", wanted.scope, SCOPES)
    status = one_of("status", wanted.status, LISTED_STATUSES)
    folder = f"{wanted.topic.strip('/')}/" if wanted.topic else ""
    since = Period.parse(wanted.since).since
    if status == "forgotten":
        forgotten = _list_forgotten(
            workspace, wanted._replace(scope=scope, topic=folder, since=since)
        )
        return NoteList(tuple(forgotten), ())
    is_specific = wanted.type or folder or wanted.session or status == "pinned"
    notes = catalog.matching(
        workspace.index,
        kinds=catalog.ANY_KIND if is_specific else catalog.SHOWN_BY_DEFAULT,
        type=wanted.type,
        scope=scope,
        folder=folder,
        since=since,
    )
    summaries = [
        summary_of(note)
        for note in notes
        if _has_status(note, status)
        and (not wanted.session or _is_from(note.fields, wanted.session))
    ]
    return NoteList(tuple(summaries), workspace.files.problems())


def _list_forgotten(workspace: Workspace, wanted: ListFilter) -> Iterator[NoteSummary]:
    for key, time, note in history.forgotten_notes(workspace):
        kind, fields = note.type or "project", {"sources": note.items("sources")}
        if (
            (wanted.type or kind).lower() == kind
            and (wanted.scope or key.scope) == key.scope
            and key.path.startswith(wanted.topic or "")
            and time >= (wanted.since or "")
            and (not wanted.session or _is_from(fields, wanted.session))
        ):
            name, text = map(workspace.redact, (note.name, blocks.without_markers(note.body)))
            yield NoteSummary(str(key), kind, name, headline(text, _SUMMARY), "forgotten", time)


def summary_of(note: Listed) -> NoteSummary:
    return NoteSummary(note.key, note.type, note.name, note.summary, note.status, note.date)


def log(workspace: Workspace, limit: int, session: str | None) -> Log:
    rows = audit.latest(workspace.state, workspace.project.id, min(limit, _MOST_ROWS), session)
    return Log(tuple(_log_entry(workspace, row) for row in rows))


def _log_entry(workspace: Workspace, row: audit.AuditEntry) -> LogEntry:
    items = injections.items_of(workspace.state, row.id) if row.text else ()
    given = [GivenItem(i.key, i.version, i.ref, i.reason) for i in items if i.key and not i.lender]
    who = row.time, row.agent, row.session
    return LogEntry(*who, row.action, row.key, row.version, row.detail, row.text, tuple(given))


def key_or_match(workspace: Workspace, key: str | None, match: str | None) -> Key:
    if bool(key) == bool(match):
        raise BadInput("Give either a key or the text to match.")
    if key:
        return history.resolve(workspace, key)
    holders = selection.notes_holding(workspace.index, match or "")
    notes = catalog.find_all(workspace.index, holders, catalog.SHOWN_BY_DEFAULT)
    found = [note.key for note in notes if note.is_current] or [n.key for n in notes]
    if len(found) == 1:
        return Key.parse(found[0])
    if not found:
        raise NoMatch("No note holds that text. Search to find the note, then give its key.")
    raise SeveralMatches(f"{len(found)} notes hold that text. Give a key: {some_of(found)}.")


def _has_status(note: Listed, status: str | None) -> bool:
    """Whether the note passes a filter by status. A task with no other status is open."""
    is_open = (note.type, note.status) == ("task", "active") and note.kind != "todo"
    if status in (None, "", "pinned"):
        return note.is_current and bool(note.pinned or not status)
    return note.status == status or (status == "open" and is_open)


def _topic(workspace: Workspace, topic: Key) -> Shown:
    prefixes = (f"{scope}:{topic.path}/" for scope in ([topic.scope] if topic.scope else SCOPES))
    notes = [n for p in prefixes for n in catalog.under(workspace.index, p, catalog.CURRENT)]
    older = {note.key for note in sorted(notes, key=lambda note: note.date)[:-_MOST_IN_A_TOPIC]}
    parts = []
    for note in notes:
        if stored := note.key not in older and workspace.files.usable(note.key):
            heading = f"## {note.name or note.path} ({note.key}, {local_day(note.date)})"
            parts.append((stored, f"{heading}\n\n{blocks.without_markers(stored.note.body)}"))
    if not parts:
        raise NotFound(f"No notes under {topic}/. `rememo list` shows what there is.")
    body, first = "\n\n".join(text for _, text in parts), parts[0][0].key
    folder = workspace.files.path(Key(first.scope, f"{topic.path}/x")).parent
    left_out = f"Left out the oldest {len(older):,}. `rememo list --topic {topic.path}` has all."
    return Shown(
        f"{first.scope}:{topic.path}/",
        digest(body),
        str(folder),
        _screen_secrets(workspace, body),
        warnings=(left_out,) if older else (),
    )


def _is_from(fields: Mapping[str, Any], session: str) -> bool:
    sessions = [MessageSource.parse(source).session for source in fields.get("sources", ())]
    return session in [*sessions, fields.get("session")]
