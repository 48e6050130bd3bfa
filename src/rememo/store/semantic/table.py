"""One model's vectors in a SQLite file, which threads may share."""

import json
import sqlite3
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from rememo.core.database import IN_LIST, Database, is_damage
from rememo.errors import StorageError, Unavailable

_Result = TypeVar("_Result")

# Ids only grow, so a reader catches up by reading past its last. It starts over at a new
# `generation`, which means that rows have left or that the file was replaced.
_SCHEMA = """
    CREATE TABLE vectors (
        id INTEGER PRIMARY KEY AUTOINCREMENT, model TEXT NOT NULL, digest TEXT NOT NULL,
        vector BLOB NOT NULL, parts BLOB NOT NULL, UNIQUE (digest, model));
    CREATE TABLE state AS SELECT random() AS generation
"""
_PATIENCE = 10  # seconds
_ROWS_AT_ONCE = 2048


class VectorTable:
    def __init__(self, path: Path, model: str = "") -> None:
        # A reader keeps the vectors in memory, so it has no use for a large cache of pages.
        self._db = Database(path, [_SCHEMA], _PATIENCE, cache_kilobytes=500)
        self._model = model
        self._lock = threading.RLock()

    def generation(self) -> int:
        return int(self._rows("SELECT generation FROM state")[0][0])

    def missing(self, digests: list[str]) -> list[str]:
        query = """SELECT value FROM json_each(?) WHERE NOT EXISTS
                   (SELECT 1 FROM vectors WHERE digest = value AND model = ?)"""
        return [digest for (digest,) in self._rows(query, json.dumps(digests), self._model)]

    def after(self, last_id: int) -> list[tuple[int, str, bytes]]:
        """The id, digest and vector of some of the texts that were added since that one."""
        query = """SELECT id, digest, CAST(vector AS BLOB) FROM vectors
                   WHERE id > ? AND model = ? ORDER BY id LIMIT ?"""
        return self._rows(query, last_id, self._model, _ROWS_AT_ONCE)

    def vectors_of(self, digests: list[str]) -> dict[str, bytes]:
        """Each text's vector followed by those of its parts."""
        query = f"""SELECT digest, CAST(vector AS BLOB), CAST(parts AS BLOB) FROM vectors
                   WHERE digest {IN_LIST} AND model = ?"""
        rows = self._rows(query, json.dumps(digests), self._model)
        return {digest: vector + parts for digest, vector, parts in rows}

    def add(self, packed: Mapping[str, Sequence[bytes]]) -> None:
        rows = [(self._model, d, whole, b"".join(parts)) for d, (whole, *parts) in packed.items()]

        def insert() -> None:
            with self._db.transaction():
                self._db.run_each("INSERT OR IGNORE INTO vectors VALUES (NULL, ?, ?, ?, ?)", rows)

        self.with_repair(insert)

    def keep_only(self, wanted: Collection[str]) -> None:
        """Wipe the vectors of all other texts, by any model: a vector gives its text away."""

        def prune() -> bool:
            if unwanted := set(self._db.column("SELECT digest FROM vectors")).difference(wanted):
                with self._db.transaction():
                    self._db.run_each("DELETE FROM vectors WHERE digest = ?", zip(unwanted))
                    self._db.run("UPDATE state SET generation = random()")
            return self._db.empty_log()

        if not self.with_repair(prune):
            raise Unavailable(f"Another process is reading {self._db.path}. Try again.")

    def with_repair(self, work: Callable[[], _Result]) -> _Result:
        """Do the work. If it meets damage, which ValueError means too, start an empty file."""
        try:
            with self._lock:
                self._db.close_if_replaced()
                try:
                    return work()
                except (sqlite3.DatabaseError, ValueError) as error:
                    if not (
                        is_damage(error) or isinstance(error, ValueError) or "no such" in str(error)
                    ):
                        raise
                self._db.discard()
                return work()
        except (sqlite3.Error, OSError, StorageError) as error:
            raise Unavailable(
                f"Could not use {self._db.path} ({error}). Try again, or delete it: it is a cache."
            ) from error

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        return self.with_repair(lambda: self._db.rows(query, parameters))
