"""What was forgotten, as ids and digests with no text, so that nothing brings it back.

A conversation's or a commit's tombstone is named by a digest, so one `stat` finds it. It lies among
the notes' and has their shape, so a sync carries it.
"""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from rememo.core import clock, disk
from rememo.core.entries import Entry
from rememo.core.format.keys import Root
from rememo.core.text import digest, fingerprint, sentences
from rememo.store.index.documents import Doc

FOLDER = ".forgotten"
_MOST_SENTENCES = 200
_LONGEST_ID = 40  # characters of an id that can serve as a file name
_SHORTEST_SENTENCE = 12  # characters; a forgotten "Yes." says nothing about another "Yes."
_SHORTEST_ID = 8  # characters; shorter ids are numbers, which every conversation repeats


def leave(scope_folder: Path, note_id: str, body: str, sources: list[str]) -> None:
    first = sentences(body)[:_MOST_SENTENCES]
    parts = {body, *(part for part in first if len(part) >= _SHORTEST_SENTENCE)}
    tombstone = {
        "id": note_id,
        "time": clock.now(),
        "fingerprints": sorted(map(fingerprint, parts)),
        "messages": [source for source in sources if "#" in source],
    }
    # Named by the id, so two machines that forget one note leave one file. Copies share an id.
    path = scope_folder / FOLDER / f"{note_id}.json"
    if not note_id.isalnum() or len(note_id) >= _LONGEST_ID or path.exists():
        path = scope_folder / FOLDER / f"{os.urandom(6).hex()}.json"
    disk.save(path, json.dumps(tombstone, indent=1).encode())


def forgotten(roots: list[Root]) -> set[str]:
    """Forgotten notes' ids, their fingerprints and their sentences', and sources with a `#`."""
    marks: set[str] = set()
    for root in roots:
        folder = root.folder / FOLDER
        for name in os.listdir(folder) if folder.is_dir() and not root.mount else ():
            with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
                tombstone = json.loads((folder / name).read_bytes())
                marks.update(tombstone["fingerprints"], tombstone["messages"], [tombstone["id"]])
    return marks - {""}


def leave_for_key(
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


def holds_key(project_folder: Path, key: str) -> bool:
    return (project_folder / FOLDER).is_dir() and _path(project_folder, key).exists()


def hides(project_folder: Path, doc: Doc) -> bool:
    """Whether the document is a forgotten conversation's message, or a forgotten commit."""
    if doc.kind == "commit" and holds_key(project_folder, _commit_name(doc)):
        return True
    return doc.kind != "note" and holds_key(project_folder, doc.key)


def _commit_name(commit: Doc) -> str:
    """A commit's time and message, which outlast a rebase or a cherry-pick."""
    return f"{commit.time} {commit.text}"


def _path(project_folder: Path, name: str) -> Path:
    return project_folder / FOLDER / f"key_{digest(name)}.json"
