"""Puts one note file into the index, or takes it out."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from rememo.core import clock, disk
from rememo.core.format import blocks
from rememo.core.format.blocks import without_markers
from rememo.core.format.keys import CLASHES, TODOS, Key
from rememo.core.format.note import MAX_BYTES, OWN_TYPES, Note, version_of
from rememo.core.text import decode, fingerprint, folded, headline, rewritten
from rememo.store.index import contents_mark, successions
from rememo.store.index.catalog import Kind, file_of
from rememo.store.index.documents import Doc, Index

# A note's rank orders `MEMORY.md` and the brief, lowest first.
_RANKS = {"user": 0, "feedback": 0, "decision": 1, "lesson": 2, "task": 2}
_OTHER_TYPE, _DONE = 3, 4
_LONGEST_SUMMARY = 200  # characters
_MOST_WHEN, _LONGEST_WHEN = 12, 300  # lines that are searched, and the characters of each
_KEPT_TEXTS = (
    *("branch", "commit", "worktree", "machine", "host", "session", "continues", "started"),
    *("folder", "one_shot", "confidence"),
)
_KEPT_LISTS = ("cites", "sources", "supersedes", "tags", "files", "on")


class IndexedFile(NamedTuple):
    version: str
    note_id: str
    content: bytes  # without its secrets


def reindex(index: Index, key: Key, path: Path, redact: Callable[[str], str]) -> IndexedFile | None:
    """Make the index agree with the file, and return that unless it is gone, empty or unread."""
    with index.db.transaction():
        remove(index, key)
        try:
            status = os.stat(path)  # before the read, so that a change in between shows next time
        except (FileNotFoundError, NotADirectoryError):
            return None
        note, version, content = _read(path, redact)
        _add(index, key, note, version, note.date or clock.from_epoch(status.st_mtime))
        stamp = disk.stamp_of(status)
        index.db.run("INSERT INTO files VALUES (?, ?, ?)", [*file_of(key), stamp])
    return IndexedFile(version, note.text("id"), content) if content else None


def remove(index: Index, key: Key) -> None:
    contents_mark.note_changed(index, key)
    index.remove(str(key), is_note=True)
    index.db.run("DELETE FROM paths WHERE key = ?", [str(key)])
    affected = _affected_by(index, key)
    index.db.run("DELETE FROM notes WHERE key = ?", [str(key)])
    index.db.run("DELETE FROM links WHERE source = ?", [str(key)])
    successions.update_states(index, affected)
    index.db.run("DELETE FROM files WHERE prefix = ? AND name = ?", file_of(key))
    index.db.run("UPDATE folders SET listing = '' WHERE prefix = ?", file_of(key)[:1])


def _read(path: Path, redact: Callable[[str], str]) -> tuple[Note, str, bytes]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        return _unreadable(f"it cannot be read ({error.strerror})"), "", b""
    if len(data) > MAX_BYTES:
        return _unreadable(f"it is over the limit of {MAX_BYTES:,} bytes"), version_of(data), b""
    note = Note.parse(data)
    # A file written by hand has not been through the write path.
    if (clean := rewritten(data, redact)) != data:
        whole = Note.parse(clean)
        note = whole if whole.problem == note.problem else Note(decode(clean))
    return note, version_of(data), clean


def _unreadable(problem: str) -> Note:
    note = Note()
    note.problem = problem
    return note


def _add(index: Index, key: Key, note: Note, version: str, date: str) -> None:
    kind = _kind_of(key, note)
    note_type = kind if kind in OWN_TYPES else note.type or "project"
    fields: dict[str, object] = {name: note.text(name) for name in _KEPT_TEXTS}
    fields |= {name: note.items(name) for name in _KEPT_LISTS} | {"seals": note.mapping("seals")}
    fields |= {"when": note.when, "paths": note.paths, "expires": note.expires}
    fields["description"] = description = note.text("description")
    opening = without_markers(note.body)[: 2 * _LONGEST_SUMMARY].lstrip("#- ")
    index.db.insert(
        "notes",
        key=str(key),
        folded_key=folded(str(key)),
        scope=key.scope,
        path=key.path,
        id=note.text("id"),
        version=version,
        name=note.name,
        summary=headline(description or opening, _LONGEST_SUMMARY),
        type=note_type,
        status=note.status,
        origin="team" if key.scope == "team" else note.text("origin").lower(),
        date=date,
        pinned=note.flag("pinned") and not key.is_mounted,
        kind=kind,
        expires=note.expires or None,
        rank=_DONE if note.status == "done" else _RANKS.get(note.type, _OTHER_TYPE),
        fingerprint=fingerprint(note.body),
        problem=note.problem,
        fields=json.dumps({name: value for name, value in fields.items() if value}),
    )
    links = [(str(key), *link) for link in successions.links_in(key, note)]
    index.db.run_each("INSERT INTO links VALUES (?, ?, ?, ?)", links)
    successions.update_states(index, [str(key), *_affected_by(index, key)])
    contents_mark.note_changed(index, key)
    cited = [citation.partition("::")[0] for citation in note.items("cites")]
    patterns = [] if kind == "checkpoint" else dict.fromkeys([*note.paths, *cited])
    index.db.run_each("INSERT INTO paths VALUES (?, ?)", [(str(key), p) for p in patterns])
    title = f"{note.name}\n{description}".strip()
    extra = " ".join([key.path, *note.items("cites"), *note.items("tags")])
    body = blocks.without_markers(note.body)
    when = "\n".join(headline(line, _LONGEST_WHEN) for line in note.when[:_MOST_WHEN])
    index.add(Doc("note", str(key), version, date, body, title, extra, kind, when_lines=when))


def _kind_of(key: Key, note: Note) -> Kind:
    if key.is_mounted:
        return "host"
    if key.is_slot:
        return "slot"
    # Someone may have saved an ordinary note among the checkpoints. It then has an id.
    if note.type == "checkpoint" or (key.is_checkpoint and not note.text("id")):
        return "checkpoint"
    if key.path.startswith(TODOS):
        return "todo"
    if key.path.startswith(CLASHES):
        return "clash"
    is_rule = note.type == "rule" and note.flag("pinned") and key.scope != "team"
    return "rule" if is_rule else "fact"


def _affected_by(index: Index, key: Key) -> list[str]:
    """Names of the notes whose state depends on this one: what it supersedes, and its copies."""
    query = """SELECT target FROM links WHERE source = ?1 AND relation = 'supersedes'
               UNION ALL SELECT id FROM notes WHERE key = ?1 AND id != ''"""
    return index.db.column(query, [str(key)])
