"""A note's versions, and the notes that were forgotten: what `restore` can bring back."""

from collections.abc import Iterator

from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.records import History, Version
from rememo.store.files import slots
from rememo.store.files.journal import RELAYS
from rememo.store.index import catalog
from rememo.store.state import versions
from rememo.store.state.versions import CURRENT, OUTSIDE, OldVersion
from rememo.store.workspace import Workspace


def resolve(workspace: Workspace, wanted: str) -> Key:
    """The full key, where a bare one may also mean a note that has been forgotten."""
    key = workspace.files.resolve(wanted)
    if Key.parse(wanted).scope or workspace.files.load(key):
        return key
    candidates = (Key(root.scope, key.path) for root in workspace.roots)
    return next(filter(workspace.journal.old_versions, candidates), key)


def listing(workspace: Workspace, wanted: str) -> History:
    key = resolve(workspace, wanted)
    return History(str(key), tuple(version for version, _ in versions_of(workspace, key)))


def versions_of(workspace: Workspace, key: Key) -> list[tuple[Version, Note]]:
    """Newest first, each with the note as it then was."""
    steps = []
    if stored := workspace.files.load(key):
        steps.append(
            OldVersion(stored.version, stored.note.date or "", "", CURRENT, stored.content)
        )
    for old in workspace.journal.old_versions(key):
        # A write that failed has kept a version which nothing then replaced.
        if not steps or old.version != steps[-1].version or old.action == "forget":
            is_unnoticed = old.action == CURRENT  # Its file holds something else.
            steps.append(old._replace(action=OUTSIDE) if is_unnoticed else old)
    if not steps:
        raise workspace.files.not_found(key)
    writes = versions.writes(workspace.state, [step.version for step in steps])
    return [_describe(key, step, writes.get(step.version, [])) for step in steps]


def forgotten_notes(workspace: Workspace) -> Iterator[tuple[Key, str, Note]]:
    """Each key, when it was forgotten, and its last text; the latest first."""
    for key, time, content in versions.forgotten(workspace.state, workspace.project.id):
        parsed = Key.parse(key)
        is_in_reach = workspace.personal or parsed.scope != "personal"
        if is_in_reach and not catalog.find(workspace.index, key):
            yield parsed, time, Note.parse(content)


def _describe(key: Key, step: OldVersion, writes: list[versions.Write]) -> tuple[Version, Note]:
    """It pops the latest of `writes`, leaving the rest to older steps."""
    note, write = Note.parse(step.content), writes.pop() if writes else None
    version = Version(
        *step[:4],
        body=note.body,
        name=note.name,
        description=note.text("description"),
        pinned=slots.is_pinned(key, note),
        author=(write.action if write.action in RELAYS else write.agent) if write else "",
        written=write.time if write else note.date or "",
    )
    return version, note
