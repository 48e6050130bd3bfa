"""Which note came from which record, and what the record said at the time.

A note's `sources` hold where it came from and an opaque mark. The mark follows the note through a
rename or a sync, and stays in its tombstone.
"""

import json
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from rememo.core.format.note import Note
from rememo.core.merge import merge_field, merge_lines
from rememo.core.text import digest, encodable
from rememo.importers.base import SourceNote
from rememo.store.index.catalog import Listed
from rememo.store.state import marks as rows
from rememo.store.workspace import Workspace

# Fields that a source may set in a new note, but not change later.
_LOCAL = ("id", "sources", "unreviewed")
_MARK = "import#"
_LOCATION = "import:"


class NoteDigests(NamedTuple):
    """A note as digests of its lines and fields, so that it holds no words to purge."""

    lines: list[str]
    fields: dict[str, str]

    @classmethod
    def of(cls, note: Note) -> "NoteDigests":
        fields = {
            digest(name, 8): _digest(value) for name, value in _importable_fields(note).items()
        }
        return cls([digest(line, 8) for line in note.body.split("\n")], fields)

    @classmethod
    def common_to(cls, mine: Note, theirs: Note) -> "NoteDigests":
        """A base for when none was kept. A line on only one side then counts as added."""
        given = set(cls.of(theirs).lines)
        return cls([line for line in cls.of(mine).lines if line in given], {})

    def merge(self, mine: Note, theirs: Note) -> tuple[Note, bool]:
        """The merged note, and whether both reworded one line. Both wordings are then kept."""
        own, given = _importable_fields(mine), _importable_fields(theirs)
        changes = {}
        for name in {**own, **given}:
            sides = own.get(name), given.get(name)
            value, _ = merge_field(self._field(name, sides), *sides)
            if name == "created":  # The note's own may be just the date of the source's file.
                value = given.get(name) or value
            if value != own.get(name):
                changes[name] = value
        base = self._body(f"{mine.body}\n{theirs.body}")
        body, clashed = merge_lines(base, mine.body, theirs.body, keep_both=True)
        return mine.with_fields(changes).with_body(body), clashed

    def _body(self, sides: str) -> str:
        """The base's text. A digest stands in for each line that neither side still has."""
        known = {digest(line, 8): line for line in sides.split("\n")}
        return "\n".join(known.get(line, f"\0{line}") for line in self.lines)

    def _field(self, name: str, sides: tuple[object, object]) -> object:
        """The base's value, or its digest if neither side still has it."""
        was = self.fields.get(digest(name, 8), _digest(None))
        return next((value for value in (*sides, None) if _digest(value) == was), was)


def _importable_fields(note: Note) -> dict[str, object]:
    return {name: value for name, value in note.fields.items() if name not in _LOCAL}


def _digest(value: object) -> str:
    return digest(json.dumps(value or None, sort_keys=True), 8)


class ImportHistory:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._home = Path.home().resolve()

    def marks(self, records: Iterable[SourceNote]) -> dict[SourceNote, str]:
        """Each record's mark. An exported note is marked by its own id, so it stays unchanged."""
        found: dict[SourceNote, str] = {}
        uses = Counter[str]()  # A source may give one id to several records.
        for record in records:
            own_id = record.note.text("id") if record.exported_at else ""
            identity = record.identity or f"{self._location(record.file)} {record.part}"
            identity = own_id or identity
            mark = _MARK + digest(f"{identity} {uses[identity]}", 12)
            found[record] = own_id if own_id and not uses[identity] else mark
            uses[identity] += 1
        return found

    def sources(self, record: SourceNote, mark: str) -> list[str]:
        """What to add to the `sources` of the record's note: its file and its mark."""
        if mark == record.note.text("id"):
            return []
        # Tombstones keep sources that hold a `#`, and a file's name must not outlast a purge.
        return [_LOCATION + self._location(record.file).replace("#", "%23"), mark]

    def has_lost_its_source(self, note: Listed) -> bool:
        """True if it was imported from a file that has since been moved or renamed."""
        places = [s.removeprefix(_LOCATION) for s in _sources(note) if s.startswith(_LOCATION)]
        paths = [self._workspace.worktree / os.path.expanduser(place) for place in places]
        return bool(paths) and not any(map(os.path.exists, paths))

    def digests(self, mark: str) -> NoteDigests | None:
        """The record as it was last imported on this machine."""
        stored = rows.get(self._workspace.state, self._row(mark))
        return NoteDigests(*stored) if stored else None

    def keep_digests(self, mark: str, digests: NoteDigests) -> None:
        rows.put(self._workspace.state, self._row(mark), digests)

    def _row(self, mark: str) -> str:
        return f"import {self._workspace.project.id} {digest(mark)}"

    def _location(self, file: Path) -> str:
        """The file's path, written the same in every worktree and under every user name."""
        for folder, prefix in ((self._workspace.worktree, ""), (self._home, "~/")):
            if file.is_relative_to(folder):
                return encodable(prefix + file.relative_to(folder).as_posix())
        return encodable(file.as_posix())


def marks_of(note: Listed) -> list[str]:
    return [note.id, *(source for source in _sources(note) if source.startswith(_MARK))]


def _sources(note: Listed) -> list[str]:
    return list(note.fields.get("sources", ()))
