"""What follows a change: `MEMORY.md` is regenerated, and the caller is told what happened."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from rememo.core import disk
from rememo.core.database import is_damage
from rememo.core.format import keys
from rememo.core.format.keys import Key, Root
from rememo.core.format.note import MAX_BYTES, Note
from rememo.core.text import decode, is_unicode
from rememo.errors import RememoError, StorageError
from rememo.store.files import contents_file, slots
from rememo.store.files.writer import Written
from rememo.store.index import contents_mark
from rememo.store.index.sweep import own_change
from rememo.store.state import marks
from rememo.store.workspace import Workspace

if TYPE_CHECKING:  # Hooks come through here, and the records take long to import.
    from rememo.records import Saved


def finish(
    workspace: Workspace, written: Written, *, repeat: bool = False, may_replace: Sequence[str] = ()
) -> "Saved":
    """The record of a change, with warnings about what it means."""
    from rememo.records import Saved

    warnings = [*written.warnings, *_warn_of_shadowing(workspace, written)]
    return Saved(
        str(written.key),
        written.version,
        str(written.path),
        repeat,
        written.redacted,
        tuple(may_replace),
        tuple(warnings),
        written.changed,
    )


def update_contents(workspace: Workspace, also: Iterable[str] = ()) -> list[str]:
    """Rewrite each `MEMORY.md` that is due, and those of the scopes in `also`.

    Failures are returned as warnings: the change that led here has already been saved.
    """
    warnings: list[str] = []
    if workspace.mode != "on" or not workspace.index.db.path.exists():
        return warnings
    forced = set(also)
    for root in workspace.roots:
        if root.scope != "team" and not root.mount:
            with warning_on_failure(workspace, warnings, f"{keys.INDEX_NAME}.md was not updated"):
                path = contents_file.path_in(root.folder)
                if root.scope in forced or contents_mark.is_due(workspace.index, root.scope, path):
                    _rewrite_contents(workspace, root)
    return warnings


@contextmanager
def warning_on_failure(workspace: Workspace, warnings: list[str], loss: str) -> Iterator[None]:
    """Turn a failure into a warning: an error would have the caller make the change twice."""
    try:
        yield
    except (RememoError, OSError, sqlite3.Error) as error:
        warnings.append(f"{loss}: {error}")
        if is_damage(error):
            with suppress(StorageError):
                workspace.index.db.discard()


def _warn_of_shadowing(workspace: Workspace, written: Written) -> list[str]:
    if not written.key.is_slot or not slots.shadows(written.key, written.note):
        return []
    personal = workspace.files.usable(f"personal:{written.key.path}")
    if personal and personal.note.body:
        return [f"In this project, {written.key} takes the place of {personal.key}."]
    return []


def _rewrite_contents(workspace: Workspace, root: Root) -> None:
    """Regenerate a `MEMORY.md`. Lines that someone added to it become a note first."""
    scope, folder = root.scope, root.folder
    path = contents_file.path_in(folder)
    mark = f"overview digests {workspace.journal.owner(Key(scope, ''))}"
    with workspace.locked():
        is_large = path.is_file() and path.stat().st_size > MAX_BYTES
        if is_large or (path.is_file() and not is_unicode(path.read_bytes())):
            disk.rename(path, folder / f"memory-{os.urandom(3).hex()}.md")  # A note, byte for byte.
        present = decode(path.read_bytes()) if path.is_file() else ""
        generated = marks.get(workspace.state, mark)
        lines = contents_file.render(workspace.index, scope)
        if added := contents_file.added_by_others(present, generated, lines):
            note = Note("\n".join(added))
            key = Key(scope, keys.generate(workspace.redact(note.body)))
            # Not the user's own words for certain: any agent with file tools may have added them.
            workspace.writer.change(key, lambda _: note, "adopt", origin="imported")
            lines = contents_file.render(workspace.index, scope)
        if (text := "\n".join(lines) + "\n") != present and folder.is_dir():
            # The old lines are recorded too, in case of a crash before the file is replaced.
            ours = [line for line in present.split("\n") if line not in added]
            marks.put(
                workspace.state, mark, contents_file.digests([*lines, *ours], generated or [])
            )
            with own_change(workspace.index, folder):
                disk.save(path, text.encode(), durable=False)
        contents_mark.record_written(workspace.index, scope, path)
