"""Tombstones of forgotten conversations and commits.

Each is named by a digest, so one `stat` finds it. They are stored with the notes' tombstones, in
the same format, so they are synced too.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from rememo.core import clock, disk
from rememo.core.entries import Entry
from rememo.core.text import digest
from rememo.store.files.tombstones import FOLDER
from rememo.store.index.documents import Doc

_SHORTEST_ID = 8  # characters; shorter ids are numbers, which every conversation repeats


def leave(
    project_folder: Path, key: str, passages: Iterable[Doc] = (), entries: Iterable[Entry] = ()
) -> None:
    """Write a tombstone. A commit's passages or a conversation's entries identify its copies."""
    tombstone = {"id": "", "key": key, "time": clock.now(), "fingerprints": [], "messages": []}
    marks = sorted({mark_of(entry) for entry in entries if len(entry.id) >= _SHORTEST_ID})
    for name in [*map(_commit_name, passages), key]:
        disk.save(_path(project_folder, name), json.dumps(tombstone | {"entries": marks}).encode())


def entry_marks(project_folder: Path) -> set[str]:
    """The marks of all forgotten conversations' entries, which a fork must not store again."""
    marks: set[str] = set()
    for path in (project_folder / FOLDER).glob("key_*.json"):
        with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
            marks.update(json.loads(path.read_bytes())["entries"])
    return marks


def mark_of(entry: Entry) -> str:
    return digest(f"{entry.id} {entry.text}", 12)


def holds(project_folder: Path, key: str) -> bool:
    return (project_folder / FOLDER).is_dir() and _path(project_folder, key).exists()


def hides(project_folder: Path, doc: Doc) -> bool:
    """Whether the document is a forgotten conversation's message, or a forgotten commit."""
    if doc.kind == "commit" and holds(project_folder, _commit_name(doc)):
        return True
    return doc.kind != "note" and holds(project_folder, doc.key)


def _commit_name(commit: Doc) -> str:
    """A commit's time and message, which outlast a rebase or a cherry-pick."""
    return f"{commit.time} {commit.text}"


def _path(project_folder: Path, name: str) -> Path:
    return project_folder / FOLDER / f"key_{digest(name)}.json"
