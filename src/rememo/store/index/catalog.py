"""Questions about notes that the index answers without opening their files.

Two fields decide where a note may be shown: its `kind`, and its `state`. Both are worked out as the
note is indexed, except that a note expires as the days pass. No other module makes either test.
"""

import json
from collections.abc import Collection, Iterable, Sequence
from typing import Any, Literal, NamedTuple, get_args

from rememo.core.database import IN_LIST
from rememo.core.format.keys import Key
from rememo.core.text import folded
from rememo.store.index.documents import Index

# A `clash` is what a sync could not merge, and `host` is a note in a host's own memory.
Kind = Literal["fact", "rule", "slot", "todo", "checkpoint", "clash", "host"]
State = Literal["current", "retired", "superseded", "expired"]
Kinds = Collection[Kind]
States = Collection[State]

ANY_KIND: frozenset[Kind] = frozenset(get_args(Kind))
KNOWLEDGE: frozenset[Kind] = frozenset({"fact", "rule"})  # what is kept because it is worth knowing
SHOWN_BY_DEFAULT = ANY_KIND - {"checkpoint"}  # Checkpoints are many, and repeat conversations.
ANY_STATE: frozenset[State] = frozenset(get_args(State))
CURRENT: frozenset[State] = frozenset({"current"})

_EXPIRED = "expires < date('now', 'localtime')"
_STATE = f"iif(state = 'current' AND {_EXPIRED}, 'expired', state)"
_WORK = "type IN ('task', 'decision')"
_OPEN = "(status = 'open' OR type = 'task' AND status = 'active')"
_ALL = -1  # SQLite's LIMIT for no limit


class Listed(NamedTuple):
    """A note as the index has it."""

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
    kind: Kind
    state: State
    status: str  # as users see it: `retired` for every state but `current`
    fields: dict[str, Any]  # branch, commit, cites, seals, and what else recall needs

    @property
    def is_current(self) -> bool:
        return self.state == "current"


def _select(
    index: Index,
    where: str,
    parameters: Sequence[object] = (),
    *,
    kinds: Kinds = ANY_KIND,
    states: States = ANY_STATE,
    limit: int = _ALL,
) -> list[Listed]:
    """The notes that meet `where`: our own SQL, perhaps with an ORDER BY, and never a value."""
    columns = ", ".join(Listed._fields[:-3])
    query = f"""SELECT {columns}, {_STATE}, iif({_STATE} = 'current', status, 'retired'), fields
                FROM notes WHERE {_among(kinds, states)} AND {where} LIMIT {limit:d}"""
    rows = index.db.rows(query, parameters)
    fields = json.loads(f"[{','.join(row[-1] for row in rows)}]")  # in one call, for speed
    return [Listed._make([*row[:-1], found]) for row, found in zip(rows, fields, strict=True)]


def _among(kinds: Kinds, states: States) -> str:
    """SQL that is true of such notes. The `+` leaves the choice of an index to the other tests."""
    return f"+kind IN ({_quoted(kinds)}) AND {_STATE} IN ({_quoted(states)})"


def _quoted(names: Iterable[str]) -> str:
    return ", ".join(f"'{name}'" for name in sorted(names))


# One note


def find(
    index: Index, key: str, kinds: Kinds = ANY_KIND, states: States = ANY_STATE
) -> Listed | None:
    return next(iter(_select(index, "key = ?", [key], kinds=kinds, states=states)), None)


def is_retired(index: Index, key: str) -> bool:
    """Whether there is such a note, and it is retired, superseded or expired."""
    return find(index, key, states=ANY_STATE - CURRENT) is not None


def name_of(index: Index, key: str) -> str:
    return index.db.value("SELECT name FROM notes WHERE key = ?", [key]) or ""


def passages(index: Index, key: str) -> list[str]:
    """The note's body as it was indexed: redacted, and in several parts if it is long."""
    return [doc.text for doc in index.passages(key) if doc.kind == "note"]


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


def _knowledge(
    index: Index, where: str, parameters: Sequence[object] = (), limit: int = _ALL
) -> list[Listed]:
    return _select(index, where, parameters, kinds=KNOWLEDGE, states=CURRENT, limit=limit)


def knowledge(index: Index) -> list[Listed]:
    """Facts and rules, oldest first."""
    return _knowledge(index, "1 ORDER BY date, key")


def most_useful(
    index: Index, scope: str, limit: int, kinds: Kinds = KNOWLEDGE
) -> tuple[list[Listed], int]:
    """A scope's notes in the order of its `MEMORY.md`, and how many there are in all."""
    where = "scope = ? ORDER BY rank, date DESC"
    notes = _select(index, where, [scope], kinds=kinds, states=CURRENT, limit=limit)
    count = f"SELECT count(*) FROM notes WHERE scope = ? AND {_among(kinds, CURRENT)}"
    return notes, len(notes) if len(notes) < limit else index.db.value(count, [scope])


def newest(index: Index, scope: str) -> Listed | None:
    found = _knowledge(index, "scope = ? ORDER BY date DESC, rowid DESC", [scope], limit=1)
    return next(iter(found), None)


def pinned(index: Index) -> list[Listed]:
    """Pinned notes other than slots, by key."""
    return _select(index, "pinned ORDER BY key", kinds=ANY_KIND - {"slot"}, states=CURRENT)


def open_items(index: Index, limit: int) -> list[Listed]:
    """Open tasks and open decisions, newest first."""
    return _knowledge(index, f"{_WORK} AND {_OPEN} ORDER BY date DESC", limit=limit)


def tasks_and_decisions(index: Index, limit: int) -> list[Listed]:
    """Tasks and decisions that are not done: the open ones first, then the newest."""
    where = f"{_WORK} AND status != 'done' ORDER BY {_OPEN} DESC, date DESC"
    return _knowledge(index, where, limit=limit)


def lessons(index: Index) -> list[Listed]:
    """Lessons of every scope, oldest first."""
    return _knowledge(index, "type = 'lesson' ORDER BY date, rowid")


def with_field(index: Index, *fields: str) -> list[Listed]:
    """Notes that have any of the fields, such as `cites`, `paths` or `when`, by key."""
    has = " OR ".join(["json_extract(fields, '$.' || ?) IS NOT NULL"] * len(fields))
    return _select(index, f"({has}) ORDER BY key", fields, states=CURRENT)


def with_fingerprint(index: Index, fingerprint: str, states: States = CURRENT) -> list[Listed]:
    """The facts and rules whose text has that fingerprint."""
    return _select(index, "fingerprint = ?", [fingerprint], kinds=KNOWLEDGE, states=states)


# Notes in any state


def keys(index: Index) -> list[str]:
    return index.db.column("SELECT key FROM notes")


def names(index: Index) -> list[tuple[str, str, str, str]]:
    """(key, path, id, title) of each note: current ones first, then project, team and personal."""
    order = f"{_STATE} != 'current', scope = 'personal', scope, key"
    return index.db.rows(f"SELECT key, path, id, name FROM notes ORDER BY {order}")


def keys_with_id(index: Index, note_id: str) -> list[str]:
    return index.db.column("SELECT key FROM notes WHERE id = ?", [note_id])


def namesakes(index: Index, key: Key) -> list[Key]:
    """The other notes whose keys differ from this one only in letter case or form of accent."""
    query = "SELECT key FROM notes WHERE folded_key = ? AND key != ?"
    return [*map(Key.stored, index.db.column(query, [folded(str(key)), str(key)]))]


def find_all(
    index: Index, wanted: Iterable[str], kinds: Kinds = ANY_KIND, states: States = ANY_STATE
) -> list[Listed]:
    """The notes with these keys, newest first."""
    where = f"key {IN_LIST} ORDER BY date DESC, key"
    return _select(index, where, [json.dumps(list(wanted))], kinds=kinds, states=states)


def own_notes(index: Index) -> list[Listed]:
    """Every note that is not a host's own memory, by key."""
    return _select(index, "1 ORDER BY key", kinds=ANY_KIND - {"host"})


def under(index: Index, prefix: str, states: States = ANY_STATE) -> list[Listed]:
    """Notes whose full key starts with the prefix."""
    where = "key >= ?1 AND key < ?1 || char(1114111) ORDER BY key"
    return _select(index, where, [prefix], states=states)


def checkpoints(index: Index, since: str = "", limit: int = _ALL) -> list[Listed]:
    """Checkpoints of every scope, newest first."""
    where = "kind = 'checkpoint' AND date >= ? ORDER BY date DESC, key"
    return _select(index, where, [since], limit=limit)


def keys_on_file(index: Index, path: str) -> list[str]:
    """The notes that cite the file or govern it: those that name it first, wide globs last."""
    from rememo.core import globs  # The prompt hook has no use for it.

    is_glob = f"pattern GLOB '*[{globs.WILDCARDS}]*'"
    known_globs = index.db.column(f"SELECT DISTINCT pattern FROM paths WHERE {is_glob}")
    patterns = [*globs.spellings(path), *(g for g in known_globs if globs.matches(path, g))]
    query = f"""SELECT key FROM paths WHERE pattern {IN_LIST}
                ORDER BY pattern = ? DESC, length(pattern) DESC, rowid DESC"""
    return list(dict.fromkeys(index.db.column(query, [json.dumps(patterns), path])))


def problems(index: Index, limit: int) -> list[tuple[str, str]]:
    """(key, problem) for files that could not be read as notes."""
    return index.db.rows("SELECT key, problem FROM notes WHERE problem != '' LIMIT ?", [limit])


def naming(index: Index, text: str) -> list[Listed]:
    """Notes with the text in a field of their header, such as `supersedes`."""
    return _select(index, "instr(fields, ?)", [text])


def matching(
    index: Index,
    *,
    kinds: Kinds = ANY_KIND,
    states: States = ANY_STATE,
    type: str | None = None,
    scope: str | None = None,
    folder: str = "",
    since: str = "",
) -> list[Listed]:
    """Notes that meet every condition, newest first."""
    given = [
        ("kind = ?", min(kinds) if len(kinds) == 1 else ""),  # so that its index is used
        ("type = lower(?)", type),
        ("scope = ?", scope),
        ("instr(path, ?) = 1", folder),
        ("date >= ?", since),
    ]
    conditions = ["1", *(sql for sql, value in given if value)]
    where = f"{' AND '.join(conditions)} ORDER BY date DESC, key"
    values = [value for _, value in given if value]
    return _select(index, where, values, kinds=kinds, states=states)


def superseded(index: Index, limit: int) -> list[Listed]:
    """Superseded facts and rules, newest first."""
    where = "state = 'superseded' ORDER BY date DESC, key"
    return _select(index, where, kinds=KNOWLEDGE, limit=limit)


def hidden_docs(index: Index, kinds: Kinds) -> list[int]:
    """The passage ids of all notes but the current ones of these kinds, for a search to skip.

    Dropping them afterwards would not do, as there may be enough to crowd out the rest.
    """
    tests = [  # Each is answered by an index, without a look at every note.
        "state IN ('retired', 'superseded')",
        _EXPIRED,
        f"kind IN ({_quoted(ANY_KIND - set(kinds))})",
    ]
    hidden = " UNION ALL ".join(f"SELECT key FROM notes WHERE {test}" for test in tests)
    return index.db.column(f"SELECT id FROM docs WHERE kind = 'note' AND key IN ({hidden})")
