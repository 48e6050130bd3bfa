"""Reads and rewrites the users' text in the state's tables.

Each table and column is taken to hold such text unless it is listed here as rememo's own, so one
that a later migration adds is covered from the start.
"""

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from rememo.core.database import Database
from rememo.core.format.keys import Key
from rememo.core.text import decode
from rememo.notes.purge.mask import Mask
from rememo.store.index.sweep import Progress
from rememo.store.state.versions import CURRENT

_ROWS_AT_ONCE = 100  # in one transaction, so that no hook waits for long


class _Table(NamedTuple):
    place: str  # what its rows are called in a report
    own: str = ""  # further columns that hold no users' text
    project: str = "NULL"  # SQL for a row's project, if it has no such column
    is_disposable: str = "0"  # SQL for whether a row is deleted, rather than masked


_OWN_TABLES = (
    "sessions",
    "anchors",
    "receipts",
    "pauses",
    "paused_entries",
    "purged",
)
_OWN_COLUMNS = "id project host session time status action version agent directory updated"
_OF_SESSION = "(SELECT project FROM sessions WHERE sessions.id = session)"
LOG = "lines of the log"
_TABLES = {
    "entries": _Table(
        "messages", "branch kind", "(SELECT project FROM conversations c WHERE c.id = conversation)"
    ),
    "conversations": _Table("session digests", "captured"),
    # A current version is stored again from its file. A masked proposal is not what was proposed.
    "versions": _Table("old versions", "owner note_id", "owner", f"action = '{CURRENT}'"),
    "proposals": _Table("proposals", "fingerprint kind sources", is_disposable="1"),
    "audit": _Table(LOG, "prompt"),
    "injected_items": _Table(
        LOG, "ref addon lender", "(SELECT project FROM audit WHERE audit.id = entry)"
    ),
    **dict.fromkeys(["sent", "memos", "calls"], _Table(LOG, project=_OF_SESSION)),
    "agents": _Table("agent records", "permission parent reply_to"),
    "agent_lines": _Table(
        "agent records", "role", "(SELECT project FROM agents WHERE agents.id = agent)"
    ),
    "mail": _Table("agent records", project=_OF_SESSION),
    "jobs": _Table("job records", "kind payload receipt"),
    "marks": _Table("job records", "name"),
}
_TEXT_IN_A_CONVERSATION = ("memo", "masked", "words")  # of its position and its outline


class Row(NamedTuple):
    table: str
    place: str
    project: str | None
    is_disposable: bool
    identity: dict[str, Any]  # its primary key
    texts: dict[str, Any]  # the columns that may hold users' text

    @property
    def text(self) -> str:
        values = filter(None, self.texts.values())
        return "\n".join([decode(v) if isinstance(v, bytes) else str(v) for v in values])

    def masked(self, mask: Mask) -> "Row":
        if self.table == "entries" and not mask.may_find(self.text):
            return self
        if self.table == "versions":
            key, content = self.texts["key"], self.texts["content"]
            content = content and mask.note(content, is_checkpoint=Key.stored(key).is_checkpoint)
            return self._replace(texts={"key": mask.key(key), "content": content})
        texts = {c: _masked(f"{self.table}.{c}", value, mask) for c, value in self.texts.items()}
        return self._replace(texts=texts)


def read_all(state: Database, progress: Progress | None = None) -> Iterator[Row]:
    """Reports its progress through the messages, which are nearly all of the work."""
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    for name in (name for name in state.column(query) if name not in _OWN_TABLES):
        total = state.value("SELECT count(*) FROM entries") if name == "entries" else 0
        for done, row in enumerate(_read(state, name), 1):
            yield row
            if progress and done <= total and (done == total or not done % _ROWS_AT_ONCE):
                progress(done, total)


def rewrite(state: Database, rows: list[Row], mask_for: Callable[[str | None], Mask]) -> None:
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        with state.transaction():
            for row in rows[start : start + _ROWS_AT_ONCE]:
                _rewrite(state, row, mask_for(row.project))


def _rewrite(state: Database, row: Row, mask: Mask) -> None:
    identity = [*row.identity.values()]
    where = " AND ".join(f"{column} = ?" for column in row.identity)
    columns = ", ".join(f'"{column}"' for column in row.texts)
    if row.is_disposable:
        state.run(f"DELETE FROM {row.table} WHERE {where}", identity)
    # It is read again, since a hook may have changed it.
    elif now := state.row(f"SELECT {columns} FROM {row.table} WHERE {where}", identity):
        new = row._replace(texts=dict(zip(row.texts, now, strict=True))).masked(mask).texts
        change = f"({columns}) = ({', '.join('?' * len(new))})"
        query = f"UPDATE OR REPLACE {row.table} SET {change} WHERE {where}"
        state.run(query, [*new.values(), *identity])


def _read(state: Database, name: str) -> Iterator[Row]:
    table = _TABLES.get(name, _Table(name))
    described = state.rows("SELECT name, type, pk FROM pragma_table_info(?)", [name])
    own = f"{_OWN_COLUMNS} {table.own}".split()
    texts = [c for c, kind, _ in described if c not in own and kind not in ("INTEGER", "REAL")]
    keys = [f'"{column}"' for column, _, is_key in described if is_key] or ["rowid"]
    project = "project" if any(column == "project" for column, *_ in described) else table.project
    wanted = ", ".join([project, table.is_disposable, *keys, *(f'"{c}"' for c in texts)])
    for owner, is_disposable, *values in state.run(f"SELECT {wanted} FROM {name}"):
        identity = dict(zip(keys, values, strict=False))
        by_column = dict(zip(texts, values[len(keys) :], strict=True))
        yield Row(name, table.place, owner, is_disposable, identity, by_column)


def _masked(column: str, value: Any, mask: Mask) -> Any:
    if not isinstance(value, str):
        return value
    if column in ("conversations.outline", "conversations.position"):
        old = json.loads(value)
        new = old | {name: mask.json(old[name]) for name in _TEXT_IN_A_CONVERSATION if name in old}
    elif column == "memos.memo":
        new = mask.json(old := json.loads(value))
    elif column == "marks.value":  # With no spaces in its strings, it has dates, digests and keys.
        old = json.loads(value)
        new = mask.json(old) if " " in json.dumps(old, separators=(",", ":")) else old
    else:
        return mask.text(value)
    return value if new == old else json.dumps(new)
