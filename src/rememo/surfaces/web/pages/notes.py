"""Reading a note and its past, a conversation, or a commit."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from starlette.responses import Response

from rememo.core.format import blocks
from rememo.core.format.keys import SCOPES, Key
from rememo.core.format.note import Note
from rememo.errors import BadKey, NotFound
from rememo.notes import check
from rememo.notes.history import resolve, versions_of
from rememo.records import CitationState, Link, Shown, Version
from rememo.sessions.resume import resume_command
from rememo.store.files import authorship, slots, tombstones
from rememo.store.index import catalog, successions
from rememo.store.index.catalog import Listed
from rememo.store.index.links import leaving
from rememo.store.workspace import Workspace
from rememo.surfaces.web import items
from rememo.surfaces.web.items import ListedItem, NoteSource
from rememo.surfaces.web.pages.edit import NO_NOTE
from rememo.surfaces.web.site import Visit

_MESSAGES = 40  # on each side of the one that was asked for
_MOST_LINKS = 50  # in each direction
_COMPARED_FIELDS = ("type", "status", "when", "paths", "expires", "cites", "supersedes", "limit")


class Surroundings(NamedTuple):
    """What a note's page tells beyond the note itself."""

    heading: str
    is_indexed: bool  # A default slot is not, before its first write.
    is_editable: bool
    is_pinned: bool
    branch: str
    citations: CitationState | None  # None if they cannot be checked on this machine
    link_keys: dict[str, str]  # what each target in its text leads to; empty for a dead link
    links: list[tuple[Link, str]]  # each with the heading of the note at its other end
    backlinks: list[tuple[Link, str]]
    successors: list[ListedItem]
    sources: list[NoteSource]


class Revision(NamedTuple):
    version: Version
    fields: dict[str, str]  # of the header, by their names on the page


def note(visit: Visit) -> Response:
    try:
        shown = _show(visit)
    except NotFound:
        key = f"project:{visit['key'].removeprefix('project:')}"
        if not visit.look_up(lambda workspace: tombstones.holds_key(workspace.folder, key)):
            raise
        return visit.render("forgotten", key=key)
    if shown.type == "conversation" and not shown.path:
        return _conversation(visit, shown)
    if shown.type == "commit" and not shown.path:
        return visit.render("commit", commit=shown)
    return visit.render(
        "note",
        note=shown,
        around=visit.look_up(load_surroundings, shown),
        brings_back=brought_back(visit, shown),
    )


def history(visit: Visit) -> Response:
    key, revisions = visit.query(_load_history, visit["key"])
    latest = revisions[0].version
    is_forgotten = latest.action != "current"
    return visit.render(
        "history",
        key=key,
        revisions=list(zip(revisions, [*revisions[1:], None], strict=True)),
        is_forgotten=is_forgotten,
        if_version=NO_NOTE if is_forgotten else latest.version,
    )


def _show(visit: Visit) -> Shown:
    """The address has a key or, where a link was not resolved beforehand, that link's target."""
    try:
        return visit.memory.show(visit["key"])
    except (NotFound, BadKey):
        with suppress(NotFound):
            return visit.memory.show(f"[[{visit['key']}]]")
        raise


def _conversation(visit: Visit, whole: Shown) -> Response:
    """The messages around the one that `at` names, or else the first ones."""
    said, limit = whole.messages, visit.limit(_MESSAGES)
    hit = next((place for place, message in enumerate(said) if message.ref == visit["at"]), None)
    start, stop = max((hit or 0) - limit, 0), min((hit or 0) + limit + 1, len(said))
    _, agent, session = whole.key.split("/", 2)
    return visit.render(
        "conversation",
        shown=replace(whole, messages=said[start:stop], earlier=start, later=len(said) - stop),
        heading=visit.look_up(items.describe, whole.key).heading,
        agent=agent,
        session=session,
        resume=visit.look_up(resume_command, agent, session),
        hit=hit,
        more=limit * 2,
    )


def brought_back(visit: Visit, shown: Shown) -> list[ListedItem]:
    """The notes that would be current again if this one were forgotten."""
    if not any(link.relation == "supersedes" for link in shown.links):
        return []
    older = visit.memory.forget(shown.key, dry_run=True).brings_back
    return [visit.look_up(items.describe, key) for key in older]


def load_surroundings(workspace: Workspace, shown: Shown) -> Surroundings:
    index, is_file = workspace.index, shown.path.endswith(".md")
    listed = catalog.find(index, shown.key)
    stored = workspace.files.require(Key.parse(shown.key)) if is_file else None
    has_code = workspace.registry.directories(workspace.project.id)
    can_check = listed and shown.cites and has_code and listed.scope != "personal"
    return Surroundings(
        heading=_heading(shown, listed),
        is_indexed=bool(listed),
        is_editable=bool(stored and not stored.key.is_mounted),
        is_pinned=bool(stored and slots.is_pinned(stored.key, stored.note)),
        branch=listed.fields.get("branch", "") if listed else "",
        citations=check.state_of(workspace, listed) if listed and can_check else None,
        link_keys=link_keys(workspace, shown.key),
        links=_with_headings(workspace, shown.links),
        backlinks=_with_headings(workspace, shown.backlinks),
        successors=[items.describe(workspace, k) for k in successions.successors(index, shown.key)],
        sources=[items.parse_source(workspace, source) for source in shown.sources],
    )


def link_keys(workspace: Workspace, key: str) -> dict[str, str]:
    """What each link in a note or a topic leads to. One that differs between notes is left out."""
    members = [key]
    if key.endswith("/"):
        folder = key.partition(":")[2]
        under = (catalog.under(workspace.index, f"{s}:{folder}", catalog.CURRENT) for s in SCOPES)
        members = [note.key for notes in under for note in notes]
    found: dict[str, set[str]] = {}
    for link in (link for member in members for link in leaving(workspace.index, member)):
        if not link.leads_to_code(workspace.worktree):
            found.setdefault(link.target, set()).add(link.key)
    return {target: keys.pop() for target, keys in found.items() if len(keys) == 1}


def _load_history(workspace: Workspace, wanted: str) -> tuple[str, list[Revision]]:
    """The full key, and the note's versions, newest first."""
    key = resolve(workspace, wanted)
    return str(key), [Revision(v, _fields(v, note)) for v, note in versions_of(workspace, key)]


def _heading(shown: Shown, listed: Listed | None) -> str:
    """The title or, for want of one, the note's first words."""
    if not listed:  # It is a topic, or a slot that has not been written.
        return shown.key.rstrip("/").split(":")[-1].split("/")[-1]
    if shown.type == "checkpoint" and shown.description:
        return shown.name or shown.description
    lines = blocks.without_markers(shown.body).split("\n")
    worded = (authorship.wording(line) for line in lines if not line.startswith("```"))
    opening = items.plain(next((line for line in worded if re.search(r"\w", line)), ""))
    return items.of_note(listed)._replace(text=opening).heading


def _with_headings(workspace: Workspace, links: tuple[Link, ...]) -> list[tuple[Link, str]]:
    return [(link, items.describe(workspace, link.key).heading) for link in links[:_MOST_LINKS]]


def _fields(version: Version, note: Note) -> dict[str, str]:
    unreviewed = sum(len(text.split("\n")) for text in authorship.additions(note).values())
    named = {
        "title": version.name,
        "description": version.description,
        "pinned": "yes" if version.pinned else "",
        "unreviewed lines": str(unreviewed or ""),
    }
    return named | {field: "; ".join(note.items(field)) for field in _COMPARED_FIELDS}
