"""Which note came from which record, and what the record said at the time.

A note's `sources` hold where it came from and an opaque mark. The mark follows the note through a
rename or a sync, and stays in its tombstone.
"""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from rememo.core.text import digest, encodable
from rememo.importers.base import Record
from rememo.importers.outline import Outline
from rememo.store.index import catalog
from rememo.store.index.catalog import Listed
from rememo.store.state import marks as rows
from rememo.store.workspace import Workspace

_MARK = "import#"
_PLACE = "import:"


class Provenance:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._home = Path.home().resolve()

    def marks(self, records: Iterable[Record]) -> dict[Record, str]:
        """Each record's mark. An exported note's is its own id, so nothing is added to it."""
        found: dict[Record, str] = {}
        uses = Counter[str]()  # A source may give one id to several records.
        for record in records:
            own_id = record.note.text("id") if record.exported_at else ""
            identity = record.identity or f"{self._location(record.file)} {record.part}"
            identity = own_id or identity
            mark = _MARK + digest(f"{identity} {uses[identity]}", 12)
            found[record] = own_id if own_id and not uses[identity] else mark
            uses[identity] += 1
        return found

    def sources(self, record: Record, mark: str) -> list[str]:
        """What to add to the `sources` of the record's note: its file and its mark."""
        if mark == record.note.text("id"):
            return []
        # A tombstone keeps sources that hold a `#`, and a file's name is text.
        return [_PLACE + self._location(record.file).replace("#", "%23"), mark]

    def notes(self) -> list[Listed]:
        return catalog.own_notes(self._workspace.index)

    def has_lost_its_source(self, note: Listed) -> bool:
        """True if it was imported from a file that has since been moved or renamed."""
        places = [s.removeprefix(_PLACE) for s in _sources(note) if s.startswith(_PLACE)]
        paths = [self._workspace.worktree / os.path.expanduser(place) for place in places]
        return bool(paths) and not any(map(os.path.exists, paths))

    def outline(self, mark: str) -> Outline | None:
        """The record as it was last imported on this machine."""
        stored = rows.get(self._workspace.state, self._row(mark))
        return Outline(*stored) if stored else None

    def keep_outline(self, mark: str, outline: Outline) -> None:
        rows.put(self._workspace.state, self._row(mark), outline)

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
