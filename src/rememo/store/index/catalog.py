"""Questions about notes that the index answers without opening their files.

A note is retired if its file says so, if another note supersedes it, or once it has expired.
That test is made here and nowhere else: callers read `Listed.status`.
"""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from rememo.core.format.keys import MOUNTED, Key
from rememo.store.index import links
from rememo.store.index.documents import Index

UNLISTED = 9  # the rank of notes that the brief shows in their own sections, or not at all

_EXPIRED = "json_extract(fields, '$.expires') < date('now', 'localtime')"
# A file from the repository or from a host cannot retire a note that the user has pinned.
_SUPERSEDES = f"""relation = 'supersedes' AND source != notes.key AND NOT (notes.pinned
    AND notes.scope != 'team' AND (source GLOB 'team:*' OR source GLOB 'project:{MOUNTED}*'))"""
_SUPERSEDED = f"""EXISTS (SELECT 1 FROM links
    WHERE target IN (notes.key, notes.path, notes.id) AND {_SUPERSEDES})"""
_STATUS = f"iif({_EXPIRED} OR {_SUPERSEDED}, 'retired', status)"
_CURRENT = f"{_STATUS} != 'retired'"
# The same two tests as lists of keys, which are found without a look at every note.
_SUPERSEDED_KEYS = f"""SELECT key FROM links CROSS JOIN notes
    ON key = target OR path = target OR id = target WHERE {_SUPERSEDES}"""
_LAPSED_KEYS = f"{_SUPERSEDED_KEYS} UNION ALL SELECT key FROM notes WHERE {_EXPIRED}"

_KNOWLEDGE = f"rank < {UNLISTED} AND {_CURRENT}"
_WORK = f"type IN ('task', 'decision') AND {_KNOWLEDGE}"
_OPEN = "(status = 'open' OR type = 'task' AND status = 'active')"
_NOT_MOUNTED = f"substr(path, 1, 1) != '{MOUNTED}'"
_IN_LIST = "IN (SELECT value FROM json_each(?))"
_ALL = -1  # SQLite's LIMIT for no limit


class Listed(NamedTuple):
    key: str
    scope: str
    path: str
    id: str
    version: str
    name: str
    summary: str
    type: str
    origin: str
    date: str
    pinned: bool
    problem: str
    fingerprint: str
    status: str  # `retired` also when it has expired or another note supersedes it
    fields: dict[str, Any]  # branch, commit, cites, seals, and what else recall needs


def _select(
    index: Index, where: str = "1", parameters: Sequence[object] = (), *, limit: int = _ALL
) -> list[Listed]:
    """The notes that meet `where`: our own SQL, perhaps with an ORDER BY, and never a value."""
    columns = ", ".join(Listed._fields[:-2])
    query = f"SELECT {columns}, {_STATUS}, fields FROM notes WHERE {where} LIMIT {limit:d}"
    rows = index.db.rows(query, parameters)
    fields = json.loads(f"[{','.join(row[-1] for row in rows)}]")  # in one call, for speed
    return [Listed._make([*row[:-1], found]) for row, found in zip(rows, fields, strict=True)]


# One note


def find(index: Index, key: str) -> Listed | None:
    return next(iter(_select(index, "key = ?", [key])), None)


def is_retired(index: Index, key: str) -> bool:
    return bool(index.db.value(f"SELECT 1 FROM notes WHERE key = ? AND NOT {_CURRENT}", [key]))


def name_of(index: Index, key: str) -> str:
    return index.db.value("SELECT name FROM notes WHERE key = ?", [key]) or ""


def passages(index: Index, key: str) -> list[str]:
    """The note's body as it was indexed: redacted, and in several parts if it is long."""
    return [doc.text for doc in index.passages(key)]


def stamp(index: Index, key: Key) -> str | None:
    """The stamp that the note's file had when it was indexed."""
    query = "SELECT stamp FROM files WHERE prefix = ? AND name = ?"
    found: str | None = index.db.value(query, file_of(key))
    return found


def file_of(key: Key) -> tuple[str, str]:
    """(the prefix of the note's folder, its file name)."""
    return str(key).removesuffix(key.name), f"{key.name}.md"


def token(note: Listed) -> str:
    """The token that records that a context window holds this text of this note."""
    return f"{note.key} {note.fingerprint}"


# Current notes


def knowledge(index: Index) -> list[Listed]:
    """All notes but slots, checkpoints, todo lists and hosts' own, oldest first."""
    return _select(index, f"{_KNOWLEDGE} ORDER BY date, key")


def most_useful(index: Index, scope: str, limit: int) -> tuple[list[Listed], int]:
    """A scope's notes in the order of its `MEMORY.md`, and how many there are in all."""
    where = f"scope = ? AND {_KNOWLEDGE} ORDER BY rank, date DESC"
    if len(notes := _select(index, where, [scope], limit=limit)) < limit:
        return notes, len(notes)
    count = f"SELECT count(*) FROM notes WHERE scope = ? AND rank < {UNLISTED}"
    lapsed = f"""SELECT count(*) FROM notes
                 WHERE +scope = ? AND +rank < {UNLISTED} AND key IN ({_LAPSED_KEYS})"""
    return notes, index.db.value(count, [scope]) - index.db.value(lapsed, [scope])


def newest(index: Index, scope: str) -> Listed | None:
    where = f"scope = ? AND +rank < {UNLISTED} AND {_CURRENT} ORDER BY date DESC, rowid DESC"
    return next(iter(_select(index, where, [scope], limit=1)), None)


def recent(index: Index, since: str, limit: int) -> list[Listed]:
    """Notes and checkpoints, newest first."""
    where = f"(rank < {UNLISTED} OR type = 'checkpoint') AND date >= ? AND {_CURRENT}"
    return _select(index, f"{where} ORDER BY date DESC", [since], limit=limit)


def pinned(index: Index) -> list[Listed]:
    """Pinned notes other than slots, by key."""
    notes = _select(index, f"pinned AND {_CURRENT} ORDER BY key")
    return [note for note in notes if not Key(note.scope, note.path).is_slot]


def open_items(index: Index, limit: int) -> list[Listed]:
    """Open tasks and open decisions, newest first."""
    return _select(index, f"{_WORK} AND {_OPEN} ORDER BY date DESC", limit=limit)


def tasks_and_decisions(index: Index, limit: int) -> list[Listed]:
    """Tasks and decisions that are not done: the open ones first, then the newest."""
    where = f"{_WORK} AND status != 'done' ORDER BY {_OPEN} DESC, date DESC"
    return _select(index, where, limit=limit)


def lessons(index: Index) -> list[Listed]:
    """Lessons of every scope, oldest first."""
    return _select(index, f"type = 'lesson' AND {_KNOWLEDGE} ORDER BY date, rowid")


def with_field(index: Index, *fields: str) -> list[Listed]:
    """Notes that have any of the fields, such as `cites`, `paths` or `when`, by key."""
    has = " OR ".join(["json_extract(fields, '$.' || ?) IS NOT NULL"] * len(fields))
    return _select(index, f"({has}) AND {_CURRENT} ORDER BY key", fields)


def with_fingerprint(index: Index, fingerprint: str) -> list[Listed]:
    return _select(index, f"fingerprint = ? AND {_KNOWLEDGE}", [fingerprint])


# Notes of any status


def keys(index: Index) -> list[str]:
    return index.db.column("SELECT key FROM notes")


def names(index: Index) -> list[tuple[str, str, str, str]]:
    """(key, path, id, title) of each note: current ones first, then project, team and personal."""
    order = f"NOT {_CURRENT}, scope = 'personal', scope, key"
    return index.db.rows(f"SELECT key, path, id, name FROM notes ORDER BY {order}")


def keys_with_id(index: Index, note_id: str) -> list[str]:
    return index.db.column("SELECT key FROM notes WHERE id = ?", [note_id])


def find_all(index: Index, wanted: Iterable[str]) -> list[Listed]:
    """The notes with these keys, newest first."""
    return _select(index, f"key {_IN_LIST} ORDER BY date DESC, key", [json.dumps(list(wanted))])


def own_notes(index: Index) -> list[Listed]:
    """Every note that is not a host's own memory, by key."""
    return _select(index, f"{_NOT_MOUNTED} ORDER BY key")


def under(index: Index, prefix: str) -> list[Listed]:
    """Notes whose full key starts with the prefix."""
    return _select(index, "key >= ?1 AND key < ?1 || char(1114111) ORDER BY key", [prefix])


def checkpoints(index: Index, since: str = "", limit: int = _ALL) -> list[Listed]:
    """Checkpoints of every scope, newest first."""
    where = "type = 'checkpoint' AND date >= ? ORDER BY date DESC, key"
    return _select(index, where, [since], limit=limit)


def ever_with_fingerprint(index: Index, fingerprint: str) -> list[Listed]:
    return _select(index, "fingerprint = ?", [fingerprint])


def problems(index: Index, limit: int) -> list[tuple[str, str]]:
    """(key, problem) for files that could not be read as notes."""
    return index.db.rows("SELECT key, problem FROM notes WHERE problem != '' LIMIT ?", [limit])


def naming(index: Index, text: str) -> list[Listed]:
    """Notes with the text in a field of their header, such as `supersedes`."""
    return _select(index, "instr(fields, ?)", [text])


def matching(
    index: Index,
    *,
    type: str | None = None,
    scope: str | None = None,
    folder: str = "",
    since: str = "",
) -> list[Listed]:
    """Notes that meet every condition, newest first."""
    given = [
        ("type = lower(?)", type),
        ("scope = ?", scope),
        ("instr(path, ?) = 1", folder),
        ("date >= ?", since),
    ]
    conditions = ["1", *(sql for sql, value in given if value)]
    where = f"{' AND '.join(conditions)} ORDER BY date DESC, key"
    return _select(index, where, [value for _, value in given if value])


# Retired notes and links


def superseded(index: Index) -> list[str]:
    query = f"SELECT key FROM notes WHERE +rank < {UNLISTED} AND key IN ({_SUPERSEDED_KEYS})"
    return index.db.column(query)


def successors(index: Index, note: Listed) -> list[Listed]:
    """The notes that supersede this one, newest first."""
    where = f"""key IN (SELECT source FROM notes CROSS JOIN links ON target IN (key, path, id)
                WHERE key = ? AND {_SUPERSEDES}) ORDER BY date DESC"""
    return _select(index, where, [note.key])


def hidden_docs(index: Index, *, checkpoints: bool) -> list[int]:
    """The passage ids of retired notes, and if asked of checkpoints, for a search to skip.

    Dropping them afterwards would not do, as there may be enough to crowd out the rest.
    """
    hidden = f"{_LAPSED_KEYS} UNION ALL SELECT key FROM notes WHERE status = 'retired'"
    hidden += " UNION ALL SELECT key FROM notes WHERE type = 'checkpoint'" if checkpoints else ""
    return index.db.column(f"SELECT id FROM docs WHERE kind = 'note' AND key IN ({hidden})")


def link_target(index: Index, target: str) -> Listed | None:
    """The note that one link names. For all of a note's links, `links.leaving` is quicker."""
    return find(index, links.Resolver(index).key_of(target))
