"""One model's vectors in a SQLite file."""

import json
import sqlite3
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from rememo.core.database import IN_LIST
from rememo.errors import Unavailable

_Result = TypeVar("_Result")

# Ids only grow, so a reader catches up by reading past its last. `state` tells it when that is not
# enough: a new `file` means that the file was replaced, and more `prunes` that rows have left.
_SCHEMA = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT, model TEXT NOT NULL, digest TEXT NOT NULL,
    vector BLOB NOT NULL, parts BLOB NOT NULL, UNIQUE (digest, model));
CREATE TABLE IF NOT EXISTS state AS SELECT random() AS file, 0 AS prunes;
PRAGMA user_version = 1;
COMMIT;
"""
# SQLITE_ERROR here means tables of another shape. A busy or full disk is not damage.
_DAMAGE = {sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}
_BUSY_SECONDS = 10


class VectorTable:
    def __init__(self, path: Path, model: str) -> None:
        self._path = path
        self._model = model

    def identity(self) -> int:
        [(file,)] = self._rows("SELECT file FROM state")
        return int(file)

    def missing(self, digests: list[str]) -> list[str]:
        query = """SELECT value FROM json_each(?) WHERE NOT EXISTS
                   (SELECT 1 FROM vectors WHERE digest = value AND model = ?)"""
        return [digest for (digest,) in self._rows(query, json.dumps(digests), self._model)]

    def vectors_of(self, digests: list[str]) -> dict[str, bytes]:
        """Each text's vector followed by those of its parts, read from the file."""
        query = f"""SELECT digest, CAST(vector AS BLOB), CAST(parts AS BLOB) FROM vectors
                   WHERE digest {IN_LIST} AND model = ?"""
        rows = self._rows(query, json.dumps(digests), self._model)
        return {digest: vector + parts for digest, vector, parts in rows}

    def add(self, packed: Mapping[str, Sequence[bytes]]) -> None:
        rows = [(self._model, d, whole, b"".join(parts)) for d, (whole, *parts) in packed.items()]
        insert = "INSERT OR IGNORE INTO vectors (model, digest, vector, parts) VALUES (?, ?, ?, ?)"
        self.transact(lambda database: database.executemany(insert, rows))

    def keep_only(self, wanted: Collection[str]) -> None:
        def prune(database: sqlite3.Connection) -> None:
            stored = database.execute("SELECT digest FROM vectors")
            if unwanted := [row for row in stored if row[0] not in wanted]:
                database.execute("PRAGMA secure_delete = ON")  # A vector gives its text away.
                database.executemany("DELETE FROM vectors WHERE digest = ?", unwanted)
                database.execute("UPDATE state SET prunes = prunes + 1")

        self.transact(prune)

    def _rows(self, query: str, *parameters: str) -> list[Any]:
        return self.transact(lambda database: database.execute(query, parameters).fetchall())

    def transact(self, work: Callable[[sqlite3.Connection], _Result]) -> _Result:
        """Do the work in a transaction. A damaged file is deleted, and the work done again."""
        try:
            try:
                return self._attempt(work)
            except (sqlite3.DatabaseError, ValueError) as error:
                if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF not in _DAMAGE:
                    raise
            self._path.unlink(missing_ok=True)
            return self._attempt(work)
        except (sqlite3.Error, OSError) as error:
            raise Unavailable(
                f"Could not use {self._path} ({error}). Try again, or delete it: it is a cache."
            ) from error

    def _attempt(self, work: Callable[[sqlite3.Connection], _Result]) -> _Result:
        # Opened afresh each time, so the file may be deleted or replaced, even on Windows.
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path, timeout=_BUSY_SECONDS)) as database, database:
            if database.execute("PRAGMA user_version").fetchone() == (0,):
                database.executescript(_SCHEMA)
            return work(database)
