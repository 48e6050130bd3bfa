"""Masks the state's rows.

Every table and column is taken to hold users' text unless it is listed here as rememo's own, so
one that a later migration adds is covered from the start.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from rememo.core.format.keys import CHECKPOINTS
from rememo.core.text import decode
from rememo.notes.purge.mask import Mask
from rememo.notes.purge.note_text import masked_note
from rememo.notes.purge.reach import Reach
from rememo.notes.purge.tally import example
from rememo.store.state import versions

_LOG = "lines of the log"
_ROWS_AT_ONCE = 100  # in one transaction, so that no hook waits for long
_RULED_OUT_AT_ONCE = 16
_OWN_EVERYWHERE = "id project host session time status action version agent directory updated"
_NUMBERS = ("INTEGER", "REAL")
_OF_SESSION = "(SELECT project FROM sessions WHERE sessions.id = {}.session)"


class _Table(NamedTuple):
    place: str  # what its rows are called in a report
    own: str = ""  # further columns that hold no users' text; `*` for all
    project: str = "NULL"  # SQL for a row's project, if it has no such column


_TABLES = {
    "entries": _Table(
        "messages", "branch kind", "(SELECT project FROM conversations c WHERE c.id = conversation)"
    ),
    "conversations": _Table("session digests", "captured"),
    "versions": _Table("old versions", "owner note_id", "owner"),
    "audit": _Table(_LOG),
    "sent": _Table(_LOG, project=_OF_SESSION.format("sent")),
    "memos": _Table(_LOG, project=_OF_SESSION.format("memos")),
    "calls": _Table(_LOG, project=_OF_SESSION.format("calls")),
    "injected_items": _Table(
        _LOG, "ref addon lender", "(SELECT project FROM audit WHERE audit.id = entry)"
    ),
    "proposals": _Table("proposals", "batch fingerprint kind sources"),
    "agents": _Table("agent records", "permission parent reply_to"),
    "agent_lines": _Table(
        "agent records", "role", "(SELECT project FROM agents WHERE agents.id = agent)"
    ),
    "mail": _Table("agent records", project=_OF_SESSION.format("mail")),
    "jobs": _Table("job records", "kind payload receipt"),
    "marks": _Table("job records", "name"),
    **dict.fromkeys(["sessions", "anchors", "receipts", "injections"], _Table("", "*")),
}
_JSON = ("conversations.outline", "conversations.position", "marks.value", "memos.memo")
_TEXT_IN_A_CONVERSATION = ("memo", "masked", "words")  # of its position and its outline


class _Row(NamedTuple):
    identity: Sequence[Any]  # the values of its primary key
    project: str
    texts: dict[str, Any]  # by column, for those that may hold users' text


def mask_state(reach: Reach) -> None:
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    for name in reach.workspace.state.column(query):
        table = _TABLES.get(name, _Table(name))
        if table.own == "*" or not (rows := _Rows(reach, name, table)).columns:
            continue
        found = list(rows.to_change())
        if not reach.dry_run:
            for start in range(0, len(found), _ROWS_AT_ONCE):
                rows.mask(found[start : start + _ROWS_AT_ONCE])


class _Rows:
    """The rows of one table."""

    def __init__(self, reach: Reach, name: str, table: _Table) -> None:
        self._reach, self._state = reach, reach.workspace.state
        self._name, self._place = name, table.place
        described = self._state.rows("SELECT name, type, pk FROM pragma_table_info(?)", [name])
        own = f"{_OWN_EVERYWHERE} {table.own}".split()
        self.columns = [c for c, kind, _ in described if c not in own and kind not in _NUMBERS]
        identity = [f'"{column}"' for column, _, is_key in described if is_key] or ["rowid"]
        project = "project" if any(c == "project" for c, _, _ in described) else table.project
        quoted = [f'"{column}"' for column in self.columns]
        self._key_size = len(identity)
        self._where = " AND ".join(f"{column} = ?" for column in identity)
        self._select = f"SELECT {', '.join([*identity, project, *quoted])} FROM {name}"
        self._update = f"UPDATE OR REPLACE {name} SET {' = ?, '.join(quoted)} = ?"

    def to_change(self) -> Iterator[Sequence[Any]]:
        """The identity of each row that is to be masked. Every row is entered in the tally.

        This only reads, so it stops no writer.
        """
        reach, tally, is_message = self._reach, self._reach.tally, self._name == "entries"
        rows = self._suspects() if is_message else self._state.run(self._select)
        for row in map(self._parsed, rows):
            masked = self._masked(row)
            if is_message and reach.covers(row.project):
                tally.see(_joined(masked.values()))
            if masked == row.texts:
                continue
            if self._repeats_a_file(row.identity) and reach.covers(row.project):
                yield row.identity
                continue
            if self._may_change(row):
                self._count(row.texts, masked)
                yield row.identity
                continue
            tally.left.append(_joined(row.texts.values()))
            if reach.covers(row.project):  # Only another note's old version is left then.
                tally.holders.add(f"the history of {row.texts['key']}")
            elif is_message:
                tally.elsewhere += 1

    def mask(self, identities: list[Sequence[Any]]) -> None:
        """Mask these rows in one transaction. Each is read again, as a hook may have changed it."""
        with self._state.transaction():
            for identity in identities:
                # A masked proposal is not what was proposed.
                if self._name == "proposals" or self._repeats_a_file(identity):
                    self._state.run(f"DELETE FROM {self._name} WHERE {self._where}", identity)
                elif row := self._state.row(f"{self._select} WHERE {self._where}", identity):
                    masked = self._masked(self._parsed(row)).values()
                    self._state.run(f"{self._update} WHERE {self._where}", [*masked, *identity])

    def _repeats_a_file(self, identity: Sequence[Any]) -> bool:
        """Whether the row is a note's current version, for which its file is masked or named."""
        query = "SELECT action FROM versions WHERE id = ?"
        return self._name == "versions" and self._state.value(query, identity) == versions.CURRENT

    def _suspects(self) -> Iterator[Any]:
        """The messages that may hold a trace. Most do not, and are ruled out in groups."""
        reach, rows, at = self._reach, self._state.run(self._select), self._key_size
        while group := rows.fetchmany(_RULED_OUT_AT_ONCE):
            text = "\n".join([value for row in group for value in row[at + 1 :] if value])
            if len({row[at] for row in group}) > 1 or reach.here.may_find(text):
                yield from group
            elif reach.covers(group[0][at]):
                reach.tally.see(text)

    def _parsed(self, row: Sequence[Any]) -> _Row:
        identity, (project, *texts) = row[: self._key_size], row[self._key_size :]
        project = project or self._reach.workspace.project.id
        return _Row(identity, project, dict(zip(self.columns, texts, strict=True)))

    def _masked(self, row: _Row) -> dict[str, Any]:
        reach = self._reach
        if self._quotes_note(row):
            mask = reach.quoting
        else:
            mask = reach.here if reach.is_own(row.project) else reach.elsewhere
        masked = {c: _masked_value(f"{self._name}.{c}", v, mask) for c, v in row.texts.items()}
        if self._name == "versions":
            key, content = row.texts["key"], row.texts["content"] or b""
            masked["key"] = mask.key(key)
            masked["content"] = masked_note(content, mask, is_checkpoint=f":{CHECKPOINTS}" in key)
        return masked

    def _may_change(self, row: _Row) -> bool:
        reach = self._reach
        if self._name == "versions" and not reach.changes_notes:
            key = row.texts["key"]
            is_purged = key == reach.traces.key and reach.is_own(row.project)
            return is_purged or (reach.covers(row.project) and f":{CHECKPOINTS}" in key)
        if self._name == "sent" and reach.traces.key.startswith("personal:"):
            return True  # These rows list the keys that each session was given.
        return reach.covers(row.project) or self._quotes_note(row)

    def _quotes_note(self, row: _Row) -> bool:
        """Whether this is a line of the log about the purged note, which keeps what was recalled.

        A personal note is recalled in every project.
        """
        key = self._reach.traces.key
        if self._name not in ("audit", "injected_items") or not key:
            return False
        is_visible = self._reach.is_own(row.project) or key.startswith("personal:")
        return is_visible and f" {key} " in f" {row.texts['key']} "

    def _count(self, old: dict[str, Any], new: dict[str, Any]) -> None:
        """Tally a masked row, unless it held only a note's key: the purge itself adds such rows."""
        if any(old[column] != new[column] for column in old.keys() - {"key", "item", "reason"}):
            is_prose = self._name in ("entries", "proposals")
            shown = example(_joined(old.values()), _joined(new.values())) if is_prose else ""
            self._reach.tally.add(self._place, shown)


def _masked_value(column: str, value: Any, mask: Mask) -> Any:
    if not isinstance(value, str):
        return value
    if column not in _JSON:
        return mask.text(value)
    old = json.loads(value)
    if not mask.may_find(_flat(old)):
        return value
    if column.startswith("conversations."):
        new = old | {name: mask.json(old[name]) for name in _TEXT_IN_A_CONVERSATION if name in old}
    elif column == "marks.value" and " " not in _flat(old):  # dates, digests and keys
        new = old
    else:
        new = mask.json(old)
    return value if new == old else json.dumps(new)


def _flat(value: Any) -> str:
    """Every string in a JSON value, a line each."""
    if isinstance(value, dict):
        value = [*value, *value.values()]
    return "\n".join(map(_flat, value)) if isinstance(value, list) else str(value)


def _joined(values: Iterable[Any]) -> str:
    return "\n".join(decode(v) if isinstance(v, bytes) else str(v) for v in values if v)
