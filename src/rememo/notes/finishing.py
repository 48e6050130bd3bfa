"""What follows a change: `MEMORY.md` is regenerated, and the caller is told what happened."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from rememo import disk, keys
from rememo.database import is_damage
from rememo.errors import RememoError, StorageError
from rememo.index.sweep import own_change
from rememo.keys import Key
from rememo.note import Note
from rememo.records import Saved
from rememo.state import marks
from rememo.store import overview, slots
from rememo.store.writer import Written
from rememo.text import decode
from rememo.workspace import Workspace


def finish(
    workspace: Workspace, written: Written, *, repeat: bool = False, may_replace: Sequence[str] = ()
) -> Saved:
    warnings = [*written.warnings, *update_overviews(workspace, [written.key.scope])]
    if slots.is_pinned(written.key, written.note):
        with after_saving(workspace, warnings, "The brief's room was not checked"):
            warnings += _pins_that_do_not_fit(workspace)
    warnings += _what_it_shadows(workspace, written)
    return Saved(
        str(written.key),
        written.version,
        str(written.path),
        repeat,
        written.redacted,
        tuple(may_replace),
        tuple(warnings),
    )


def update_overviews(workspace: Workspace, scopes: Iterable[str]) -> list[str]:
    """Returns warnings: the change that led here has already been saved."""
    warnings: list[str] = []
    for scope in {*scopes} - {"team"} if workspace.mode == "on" else ():
        with after_saving(workspace, warnings, f"{keys.INDEX_NAME}.md was not updated"):
            _update_overview(workspace, scope)
    return warnings


@contextmanager
def after_saving(workspace: Workspace, warnings: list[str], loss: str) -> Iterator[None]:
    """A failure is only a warning now: an error would have the caller make the change twice."""
    try:
        yield
    except (RememoError, OSError, sqlite3.Error) as error:
        warnings.append(f"{loss}: {error}")
        if is_damage(error):
            with suppress(StorageError):
                workspace.index.db.discard()


def _what_it_shadows(workspace: Workspace, written: Written) -> list[str]:
    if not written.key.is_slot or not slots.shadows(written.key, written.note):
        return []
    personal = workspace.files.usable(f"personal:{written.key.path}")
    if personal and personal.note.body:
        return [f"In this project, {written.key} takes the place of {personal.key}."]
    return []


def _pins_that_do_not_fit(workspace: Workspace) -> list[str]:
    from rememo.recall.brief import Brief

    left_out = ", ".join(Brief(workspace).pins_left_out())
    problem = f"Pinned text no longer fits in the brief, which will leave out {left_out}."
    return [f"{problem} Shorten or unpin something."] if left_out else []


def _update_overview(workspace: Workspace, scope: str) -> None:
    folder = workspace.folder if scope == "project" else workspace.home.personal
    path = overview.path_in(folder)
    mark = f"overview digests {workspace.journal.owner(Key(scope, ''))}"
    with workspace.locked():
        present = decode(path.read_bytes()) if path.is_file() else ""
        generated = marks.get(workspace.state, mark)
        if added := overview.added_by_others(present, generated):
            note = Note("\n".join(added))
            key = Key(scope, keys.generate(workspace.redact(note.body)))
            # Anyone with file tools may have added them.
            workspace.writer.change(key, lambda _: note, "adopt", origin="imported")
        lines = overview.render(workspace.index, scope)
        if (text := "\n".join(lines) + "\n") != present:
            # Both, so that a crash before the file is replaced leaves no line unaccounted for.
            ours = [line for line in present.split("\n") if line not in added]
            marks.put(workspace.state, mark, overview.digests([*lines, *ours], generated or []))
            with own_change(workspace.index, folder):
                disk.save(path, text.encode(), durable=False)
