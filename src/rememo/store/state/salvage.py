"""Builds a sound state from the rows that can still be read in a damaged one, and its backup.

A bad page stops a scan, so each table is read from both sides of each such page. The backup
supplies only the stretches that could not be read, and so revives nothing deleted elsewhere.
"""

import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from rememo.core import clock
from rememo.core.database import Migration, is_damage, migrate

_Gap = tuple[int, int]  # the rowids between these two could not be read
_LAST_ROWID = 2**62
_SKIPPED_IDS = 1_000_000  # An index may still know lost rows by their ids, so none is used again.
_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
_CONTENTS = {
    "anchors": "conversations",
    "conversations": "conversations",
    "entries": "conversations",
    "versions": "old versions of notes",
    "audit": "the log",
    "proposals": "proposals",
}


def rebuild(
    damaged: Path, backup: Path | None, target: Path, migrations: Sequence[Migration]
) -> str:
    """Writes `target`, and returns a sentence on what may have been lost."""
    with ExitStack() as stack:
        source = stack.enter_context(closing(_open_tolerantly(damaged)))
        fallback = stack.enter_context(closing(_open_tolerantly(backup))) if backup else None
        new = stack.enter_context(closing(sqlite3.connect(target, isolation_level=None)))
        new.execute("BEGIN")
        # Build the damaged file's own schema, so that pending migrations still run on its rows.
        migrate(new, migrations[: _version(source) or _version(fallback) or len(migrations)])
        names = [name for (name,) in new.execute(_TABLES)]
        incomplete = {name for name in names if not _TableCopy(new, name).fill(source, fallback)}
        if "conversations" in incomplete:
            _TableCopy(new, "conversations").fill_from_index(source, ["project", "host", "session"])
        _mend_references(new, moves_tips=not incomplete.isdisjoint(("conversations", "entries")))
        new.execute("COMMIT")
        new.execute("PRAGMA journal_mode = WAL")
    lost = ", ".join(sorted({_CONTENTS[name] for name in incomplete & _CONTENTS.keys()}))
    if not lost:
        return "All conversations and old versions were read."
    if backup:
        made = clock.from_epoch(os.path.getmtime(backup))
        return f"What could not be read came from the backup of {made}, and may be behind: {lost}."
    return f"There was no backup yet, so some of this may be lost: {lost}."


class _TableCopy:
    """One table of the new file, filled from the damaged file and the backup."""

    def __init__(self, new: sqlite3.Connection, name: str) -> None:
        self._new, self._name = new, name
        described = new.execute(f"PRAGMA table_info({name})").fetchall()
        self._columns = [column[1] for column in described]
        self._key = [column[1] for column in sorted(described, key=lambda c: c[5]) if column[5]]
        [(definition,)] = new.execute("SELECT sql FROM sqlite_master WHERE name = ?", [name])
        self._has_rowid = "WITHOUT ROWID" not in definition.upper()
        self._last_read = 0

    def fill(self, source: sqlite3.Connection, fallback: sqlite3.Connection | None) -> bool:
        """Copy rows from `source`, and fill its gaps from `fallback`. True if it had no gaps."""
        gaps = self._copy(source, (0, _LAST_ROWID))
        if fallback:
            for gap in gaps:
                self._copy(fallback, gap)
        return not gaps

    def fill_from_index(self, source: sqlite3.Connection, columns: list[str]) -> None:
        """Recover lost rows from the table's unique index, so that their children are kept."""
        order = ", ".join(columns)
        self._reader(source, columns)(
            f"INDEXED BY sqlite_autoindex_{self._name}_1 ORDER BY {order}"
        )

    def _copy(self, source: sqlite3.Connection, between: _Gap) -> list[_Gap]:
        """Copy the readable rows between two rowids, and return the gaps."""
        columns = self._columns_in(source)
        if not columns:
            return [between]
        read = self._reader(source, columns)
        if not self._has_rowid:
            orders = (", ".join(f'"{c}" {way}' for c in self._key) for way in ("ASC", "DESC"))
            return [] if any(read(f"ORDER BY {order}") for order in orders) else [between]
        gaps, (self._last_read, end) = [], between
        while not read(f"WHERE rowid > {self._last_read} AND rowid < {end} ORDER BY rowid"):
            before = self._last_read
            beyond = self._readable_after(source, before, end)
            self._last_read = beyond
            read(f"WHERE rowid > {before} AND rowid < {beyond} ORDER BY rowid DESC")
            gaps.append((before, self._last_read))
            if beyond == end:
                break
            self._last_read = beyond - 1
        return gaps

    def _reader(self, source: sqlite3.Connection, columns: list[str]) -> Callable[[str], bool]:
        """A function that copies the rows of a clause, and says whether it got to their end.

        An SQL function takes the rows, since a cursor would drop the last one before a bad page.
        """
        listed = ", ".join(f'"{c}"' for c in (["rowid"] if self._has_rowid else []) + columns)
        marks = ", ".join("?" * (len(columns) + self._has_rowid))
        insert = f"INSERT OR IGNORE INTO {self._name} ({listed}) VALUES ({marks})"
        failures: list[sqlite3.OperationalError] = []

        def keep(*row: int) -> None:
            try:
                self._new.execute(insert, row)
            except sqlite3.OperationalError as error:  # of the new file, such as a full disk
                failures.append(error)
                raise
            self._last_read = row[0] if self._has_rowid else 0

        def read(clause: str) -> bool:
            source.create_function("keep", -1, keep)
            try:
                source.execute(f"SELECT keep({listed}) FROM {self._name} {clause}").fetchall()
            except sqlite3.DatabaseError as error:
                if failures:
                    raise failures[0] from None
                _raise_unless_unreadable(error)
                return False
            return True

        return read

    def _readable_after(self, source: sqlite3.Connection, last_read: int, end: int) -> int:
        """A rowid beyond the bad page from which a scan can start, in ever longer steps."""
        step = 2
        while last_read + step < end:
            query = f"SELECT rowid FROM {self._name} WHERE rowid >= ? ORDER BY rowid LIMIT 1"
            with suppress(sqlite3.DatabaseError):
                found = source.execute(query, [last_read + step]).fetchone()
                return max(last_read + step, min(found[0], end)) if found else end
            step += step // 4 + 1
        return end

    def _columns_in(self, source: sqlite3.Connection) -> list[str]:
        try:
            present = {column[1] for column in source.execute(f"PRAGMA table_info({self._name})")}
        except sqlite3.DatabaseError as error:
            _raise_unless_unreadable(error)
            return []
        return [column for column in self._columns if column in present]


def _open_tolerantly(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, isolation_level=None)
    # SQLite then reads a file that was cut short, and passes over a damaged table's definition.
    with suppress(sqlite3.DatabaseError):
        connection.execute("PRAGMA writable_schema = ON")
        connection.execute("PRAGMA cell_size_check = ON")
    return connection


def _version(source: sqlite3.Connection | None) -> int:
    with suppress(sqlite3.DatabaseError):
        return int(source.execute("PRAGMA user_version").fetchone()[0]) if source else 0
    return 0


def _raise_unless_unreadable(error: sqlite3.DatabaseError) -> None:
    """Raise again, unless the error means damage or garbled text, and not a busy or bad disk."""
    is_garbled = getattr(error, "sqlite_errorcode", 0) in (sqlite3.SQLITE_ERROR, 0)
    if not (is_damage(error) or is_garbled or isinstance(error, sqlite3.DataError)):
        raise error


def _mend_references(new: sqlite3.Connection, *, moves_tips: bool) -> None:
    """Make the rows agree with each other, whichever of them were lost or came from the backup."""
    for column in ("position", "outline"):
        new.execute(f"UPDATE conversations SET {column} = '{{}}' WHERE NOT json_valid({column})")
    new.execute("UPDATE conversations SET captured = ? WHERE captured IS NULL", [clock.now()])
    new.execute("DELETE FROM marks WHERE NOT json_valid(value)")
    orphans = {(row[0], row[2]) for row in new.execute("PRAGMA foreign_key_check")}
    for table, parent in orphans:
        for _, _, target, column, *_ in new.execute(f"PRAGMA foreign_key_list({table})").fetchall():
            if target == parent:
                new.execute(f"DELETE FROM {table} WHERE {column} NOT IN (SELECT id FROM {parent})")
    if moves_tips:
        tip = "SELECT max(seq) FROM entries WHERE conversation = conversations.id AND active"
        new.execute(f"UPDATE conversations SET tip = coalesce(({tip}), 0), revision = revision + 1")
        new.execute("DELETE FROM anchors WHERE seq AND seq NOT IN (SELECT seq FROM entries)")
    new.execute("UPDATE sqlite_sequence SET seq = seq + ?", [_SKIPPED_IDS])
