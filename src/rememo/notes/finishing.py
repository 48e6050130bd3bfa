"""What follows a change: `MEMORY.md` is regenerated, and the caller is told what happened."""

import sqlite3
from collections.abc import Iterable, Sequence

from rememo import disk, keys
from rememo.errors import RememoError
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
        warnings += _pins_that_do_not_fit(workspace)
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
    warnings = []
    for scope in {*scopes} - {"team"} if workspace.mode == "on" else ():
        try:
            _update_overview(workspace, scope)
        except (RememoError, OSError, sqlite3.Error) as error:
            warnings.append(f"{keys.INDEX_NAME}.md was not updated: {error}")
    return warnings


def _pins_that_do_not_fit(workspace: Workspace) -> list[str]:
    from rememo.recall.brief import Brief

    left_out = ", ".join(Brief(workspace).pins_left_out())
    problem = f"Pinned text no longer fits in the brief, which will leave out {left_out}."
    return [f"{problem} Shorten or unpin something."] if left_out else []


def _update_overview(workspace: Workspace, scope: str) -> None:
    folder = workspace.folder if scope == "project" else workspace.home.personal
    path, mark = overview.path_in(folder), f"overview {workspace.journal.owner(Key(scope, ''))}"
    with workspace.locked():
        present = decode(path.read_bytes()) if path.is_file() else ""
        if added := overview.added_by_others(present, marks.get(workspace.state, mark)):
            note = Note("\n".join(added))
            key = Key(scope, keys.generate(workspace.redact(note.body)))
            # Anyone with file tools may have added them.
            workspace.writer.change(key, lambda _: note, "adopt", origin="imported")
        lines = overview.render(workspace.index, scope)
        if (text := "\n".join(lines) + "\n") != present:
            # Both, so that a crash before the file is replaced leaves no line unaccounted for.
            marks.put(workspace.state, mark, list({*lines, *present.split("\n")} - {*added}))
            with own_change(workspace.index, folder):
                disk.save(path, text.encode(), durable=False)
