"""edit: a note's whole file goes to a draft, and comes back through the write path.

A draft stays if its text could not be saved.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rememo.core import clock, disk
from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.home import Home
from rememo.core.text import digest, rewritten
from rememo.errors import BadInput, BrokenFile, ReadOnly, RememoError
from rememo.records import Saved
from rememo.store import consequences
from rememo.store.fields import Details, Fields
from rememo.store.files import slots
from rememo.store.files.reader import Stored
from rememo.store.workspace import Workspace


class EditorDraft(NamedTuple):
    original: Stored
    path: Path

    def is_changed(self) -> bool:
        if not self.path.exists():
            return False
        edited, old = Note.parse(self.path.read_bytes()), self.original.note
        return (edited.header, edited.body) != (old.header, old.body)


def begin(workspace: Workspace, wanted: str) -> EditorDraft:
    """Write the draft. A note that cannot be changed is refused now, before anyone types."""
    workspace.check_writable()
    stored = workspace.files.require(workspace.files.resolve(wanted))
    if stored.key.is_mounted:
        raise ReadOnly(f"{stored.key} is a host's own memory. Edit {stored.path} instead.")
    if stored.note.problem:
        raise BrokenFile(f"{stored.key}: {stored.note.problem}. Fix {stored.path} itself.")
    slots.check_writable(stored.key, stored.note)
    name = f"{_draft_prefix(stored.key)}{os.urandom(3).hex()}.md"
    draft = EditorDraft(stored, workspace.home.state / "drafts" / name)
    disk.save(draft.path, stored.note.to_bytes())
    return draft


def save(workspace: Workspace, draft: EditorDraft) -> Saved:
    key, old = draft.original.key, draft.original.note
    if not draft.is_changed():
        draft.path.unlink(missing_ok=True)
        return Saved(str(key), draft.original.version, str(draft.original.path), changed=False)
    edited = Note.parse(draft.path.read_bytes())
    if edited.problem:
        raise BadInput(f"{key} was not changed: {edited.problem}.")
    if not edited.body.strip() and not key.is_slot:
        raise BadInput(f"{key} was not changed: the text is empty. `rememo forget` removes a note.")
    note = Note(edited.body, edited.header, crlf=old.crlf)
    if not note.text("id"):  # The id is put back: it keeps the note's history across a rename.
        note = note.with_fields({"id": old.text("id")})
    note = Fields(workspace, key, workspace.redact(note.body), Details()).on(note, is_new=False)
    version = draft.original.version
    saved = consequences.save(workspace, key, lambda _: note, "edit", if_version=version)
    draft.path.unlink()
    return saved


def keep_draft(workspace: Workspace, draft: EditorDraft, error: RememoError) -> RememoError:
    """Keep a refused draft, without its secrets, and return an error that also names it."""
    if not draft.is_changed():
        draft.path.unlink(missing_ok=True)
        return error
    if (clean := rewritten(typed := draft.path.read_bytes(), workspace.redact)) != typed:
        disk.save(draft.path, clean)
    return type(error)(f"{error} Your text is kept in {draft.path}")


def draft_paths(home: Home, key: Key | None = None) -> list[Path]:
    """The draft files of one note, or of all, with an editor's backup copies."""
    return sorted(home.state.glob(f"drafts/*{_draft_prefix(key)}*" if key else "drafts/*"))


def expire_drafts(home: Home, days: int) -> None:
    for path in draft_paths(home):
        with suppress(OSError):
            if clock.from_epoch(path.stat().st_mtime) < clock.days_ago(days):
                path.unlink()


def _draft_prefix(key: Key) -> str:
    return f"note-{digest(str(key), 6)}-"
