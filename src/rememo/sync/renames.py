"""Follows a note that either machine renamed, so that the other's edit or removal finds it."""

from collections import defaultdict

from rememo.core.format.keys import CHECKPOINTS
from rememo.core.format.note import Note
from rememo.core.text import digest
from rememo.errors import AlreadyExists, BadInput
from rememo.sync import allowed
from rememo.sync.repository import Change, Repository
from rememo.sync.scope import Scope


def follow(
    scope: Scope, repository: Repository, ours: list[Change], theirs: list[Change]
) -> list[Change]:
    """Their changes, each at the path that its note has here. Their renames are made here first."""
    moved_here, moved_there = _renames(repository, ours), _renames(repository, theirs)
    changes = {change.path: change for change in theirs}
    for old in sorted(changes.keys() & {*moved_here, *moved_there}):
        here = moved_here.get(old, old)
        if there := moved_there.get(old):
            if here == there or _move(scope, here, there):
                changes[there] = changes[there]._replace(old=changes.pop(old).old)
        elif here not in changes:
            changes[here] = changes.pop(old)._replace(path=here)
    return list(changes.values())


def _renames(repository: Repository, changes: list[Change]) -> dict[str, str]:
    """Old path to new, where one note went and one came with the same id or else the same text."""
    notes = [c for c in changes if not (allowed.is_tombstone(c.path) or CHECKPOINTS in c.path)]
    gone, come = [c for c in notes if not c.new], [c for c in notes if not c.old]
    if not (gone and come):
        return {}
    by_id, by_text = (defaultdict[str, list[Change]](list) for _ in range(2))
    for change, before, after in repository.contents(gone + come):
        note = Note.parse(before or after or b"")
        by_id[note.text("id")].append(change)
        by_text[note.body and digest(note.body)].append(change)
    found: dict[str, str] = {}
    for sign, alike in [*by_id.items(), *by_text.items()]:
        is_pair = sign and [bool(change.new) for change in alike] == [False, True]
        if is_pair and alike[1].path not in found.values():
            found.setdefault(alike[0].path, alike[1].path)
    return found


def _move(scope: Scope, old: str, new: str) -> bool:
    """Rename a note, unless it was removed here. False if the new name is taken."""
    try:
        if scope.workspace.files.load(scope.key(old)):
            scope.workspace.writer.move(scope.key(old), scope.key(new))
    except (AlreadyExists, BadInput, FileExistsError, NotADirectoryError):
        return False
    return True
