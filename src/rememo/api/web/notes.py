"""What the page shows of one note, of its past, and of the slots."""

import re
from typing import NamedTuple

from rememo.api.web import items
from rememo.api.web.items import Item, Source
from rememo.core.format import blocks
from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.errors import BadKey, NotFound
from rememo.notes import check, read
from rememo.notes.slots import listing
from rememo.records import CitationState, Link, Shown, Slot, Version
from rememo.store.files import authorship, slots
from rememo.store.index import catalog, successions
from rememo.store.index.catalog import Listed
from rememo.store.index.links import leaving
from rememo.store.workspace import Workspace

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
    successors: list[Item]
    sources: list[Source]


class Revision(NamedTuple):
    version: Version
    fields: dict[str, str]  # of the header, by their names on the page


class SlotContents(NamedTuple):
    slot: Slot
    version: str
    own: str  # the user's lines
    others: str  # the lines that agents added


def show(workspace: Workspace, wanted: str) -> Shown:
    """What `Memory.show` gives, but also by a title or whatever else a `[[link]]` may hold."""
    try:
        return read.show(workspace, wanted)
    except (NotFound, BadKey):
        if not (wanted and (target := catalog.link_target(workspace.index, wanted))):
            raise
    return read.show(workspace, target.key)


def surroundings(workspace: Workspace, shown: Shown) -> Surroundings:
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
        link_keys={
            link.target: link.key
            for link in leaving(index, shown.key)
            if not link.leads_to_code(workspace.worktree)
        },
        links=_headed(workspace, shown.links),
        backlinks=_headed(workspace, shown.backlinks),
        successors=[
            items.described(workspace, k) for k in successions.successors(index, shown.key)
        ],
        sources=[items.source(workspace, source) for source in shown.sources],
    )


def history(workspace: Workspace, wanted: str) -> tuple[str, list[Revision]]:
    """The full key, and the note's versions, newest first."""
    found = read.history(workspace, wanted)
    key = Key.parse(found.key)
    current = workspace.files.load(key)
    old = workspace.journal.old_versions(key, current.note.text("id") if current else "")
    notes = {version.version: Note.parse(version.content) for version in old}
    notes |= {current.version: current.note} if current else {}
    revisions = [Revision(v, _fields(v, notes.get(v.version, Note()))) for v in found.versions]
    return found.key, revisions


def slot_contents(workspace: Workspace) -> list[SlotContents]:
    """Every slot with its text, the empty ones last."""
    found = []
    for slot in sorted(listing(workspace).slots, key=lambda slot: not slot.size):
        stored = workspace.files.require(Key.parse(slot.key))
        own, others = map(blocks.without_markers, authorship.split(stored.note))
        found.append(SlotContents(slot, stored.version, own, others))
    return found


def pinned(workspace: Workspace) -> list[Item]:
    """The pinned notes that are not slots."""
    return [items.of_note(note) for note in catalog.pinned(workspace.index)]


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


def _headed(workspace: Workspace, links: tuple[Link, ...]) -> list[tuple[Link, str]]:
    return [(link, items.described(workspace, link.key).heading) for link in links[:_MOST_LINKS]]


def _fields(version: Version, note: Note) -> dict[str, str]:
    unreviewed = sum(len(text.split("\n")) for text in authorship.additions(note).values())
    named = {
        "title": version.name,
        "description": version.description,
        "pinned": "yes" if version.pinned else "",
        "unreviewed lines": str(unreviewed or ""),
    }
    return named | {field: "; ".join(note.items(field)) for field in _COMPARED_FIELDS}
