"""One file's vectors in memory, with their model: all that needs numpy."""

import sqlite3
import threading
from pathlib import Path

from rememo.store.semantic.embedder import Embedder
from rememo.store.semantic.matrix import Matrix, cosines_of, pack
from rememo.store.semantic.table import VectorTable

_ROWS_AT_ONCE = 2048


class LoadedVectors:
    def __init__(self, path: Path, model_folder: str, model_identity: str) -> None:
        self._embedder = Embedder(model_folder, model_identity)
        self._table = VectorTable(path, model_identity)
        self._lock = threading.Lock()
        self._start_over(None)

    def load(self) -> None:
        self._embedder.embed_query("")
        with self._lock:
            self._table.transact(self._catch_up)

    def anticipate(self, query: str) -> None:
        self._embedder.anticipate(query)

    def packed(self, texts: list[str]) -> list[bytes]:
        return [pack(vector) for vector in self._embedder.embed(texts)]

    def nearest(self, query: str, limit: int, among: list[str] | None) -> list[tuple[str, float]]:
        with self._lock:
            self._table.transact(self._catch_up)
            if not self._matrix.rows or limit <= 0:
                return []
            return self._matrix.nearest(self._embedder.embed_query(query), limit, among)

    def cosines(self, query: str, digests: list[str]) -> dict[str, list[float]]:
        stored = self._table.vectors_of(digests)
        found = {d: cosines_of(self._embedder.embed_query(query), v) for d, v in stored.items()}
        return {digest: cosines for digest, cosines in found.items() if cosines}

    def _start_over(self, file: int | None) -> None:
        self._file = file
        self._matrix = Matrix()
        self._last_id = self._prunes = 0

    def _catch_up(self, database: sqlite3.Connection) -> None:
        """Bring the matrix to what the file has now, whoever wrote it."""
        model = self._embedder.identity
        database.execute("BEGIN")
        [(file, prunes)] = database.execute("SELECT file, prunes FROM state")
        if file == self._file and prunes != self._prunes:
            kept = database.execute("SELECT digest FROM vectors WHERE model = ?", [model])
            self._matrix.discard(self._matrix.rows.keys() - {digest for (digest,) in kept})
        if file != self._file or self._matrix.is_mostly_discarded:
            self._start_over(file)
        self._prunes = prunes
        added = database.execute(
            "SELECT id, digest, CAST(vector AS BLOB) FROM vectors"
            " WHERE id > ? AND model = ? ORDER BY id",
            [self._last_id, model],
        )
        while rows := added.fetchmany(_ROWS_AT_ONCE):
            ids, digests, vectors = zip(*rows, strict=True)
            self._matrix.extend(digests, vectors)
            self._last_id = ids[-1]
