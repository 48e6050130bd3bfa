"""Fills in `when` lines for notes that have none, a few with each call of the summarizer."""

import random
from collections.abc import Collection, Sequence
from contextlib import suppress

from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.text import headline
from rememo.errors import RememoError
from rememo.learn.answer import WhenLines
from rememo.store.index import catalog
from rememo.store.workspace import Workspace

_NOTES_A_CALL = 8
_FILES_OPENED = 200
_SHOWN = 500  # characters of a note


def pick_notes(workspace: Workspace) -> dict[str, str]:
    """A few notes without `when` lines, picked at random so that none blocks the others."""
    own = [
        note
        for note in catalog.knowledge(workspace.index)
        if note.scope == "project" and not note.pinned and not Key.parse(note.key).is_mounted
    ]
    texts: dict[str, str] = {}
    for listed in random.sample(own, min(len(own), _FILES_OPENED)):
        stored = workspace.files.usable(listed.key)
        if stored and not stored.note.when and listed.type != "lesson":
            texts[listed.key] = headline(f"{listed.name} {stored.note.body}", _SHOWN)
        if len(texts) == _NOTES_A_CALL:
            break
    return dict(sorted(texts.items()))


def save(workspace: Workspace, asked: Collection[str], answers: Sequence[WhenLines]) -> None:
    for answer in answers:
        if answer.note in asked and answer.when:
            with suppress(RememoError):  # The note was forgotten or locked during the call.
                _add(workspace, Key.parse(answer.note), answer.when)


def _add(workspace: Workspace, key: Key, lines: list[str]) -> None:
    def edit(old: Note | None) -> Note:
        note = old or workspace.files.require(key).note
        return note.with_fields({"when": note.when or lines})

    workspace.writer.change(key, edit, "learn", keeps_date=True)
