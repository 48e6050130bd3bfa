"""One file's vectors in memory, at one byte a dimension: 100,000 of MiniLM's take 38 MB."""

import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rememo.store.semantic.embedder import Embedder
from rememo.store.semantic.table import VectorTable

# Widened to floats a block at a time, small enough to stay in the processor's cache.
_BLOCK = 512


class LoadedVectors:
    def __init__(self, path: Path, model_folder: str, model_identity: str) -> None:
        self._embedder = Embedder(model_folder, model_identity)
        self._table = VectorTable(path, model_identity)
        self._lock = threading.Lock()
        self._matrix = _Matrix(generation=None)

    def load(self) -> None:
        self._embedder.embed_query("")
        with self._lock:
            self._table.with_repair(self._catch_up)

    def anticipate(self, query: str) -> None:
        self._embedder.anticipate(query)

    def packed(self, texts: list[str]) -> list[bytes]:
        """Each text's vector as int8, stretched over the whole range: a cosine ignores length."""
        stretched = (v * (127 / (np.abs(v).max() or 1)) for v in self._embedder.embed(texts))
        return [np.round(vector).astype(np.int8).tobytes() for vector in stretched]

    def nearest(self, query: str, limit: int, among: list[str] | None) -> list[tuple[str, float]]:
        with self._lock:
            self._table.with_repair(self._catch_up)
            if not self._matrix.last_id or limit <= 0:
                return []
            return self._matrix.nearest(self._embedder.embed_query(query), limit, among)

    def cosines(self, query: str, digests: list[str]) -> dict[str, list[float]]:
        stored = self._table.vectors_of(digests)
        found = {d: _cosines(self._embedder.embed_query(query), v) for d, v in stored.items()}
        return {digest: cosines for digest, cosines in found.items() if cosines}

    def _catch_up(self) -> None:
        """Bring the matrix to what the file has now, whoever wrote it."""
        while True:
            # Read after the rows, so that no rows of two generations are ever joined.
            rows, generation = self._table.after(self._matrix.last_id), self._table.generation()
            if generation != self._matrix.generation:
                self._matrix = _Matrix(generation)
            elif rows:
                self._matrix.extend(rows)
            else:
                return


class _Matrix:
    def __init__(self, generation: int | None) -> None:
        self.generation, self.last_id = generation, 0
        self._digests: list[str] = []
        self._packed = bytearray()
        self._lengths = np.empty(0, np.float32)

    def extend(self, rows: Sequence[tuple[int, str, bytes]]) -> None:
        """Raises ValueError if the vectors differ in size."""
        ids, digests, packed = zip(*rows, strict=True)
        width = len(self._packed) // len(self._digests) if self._digests else len(packed[0])
        if not width or any(len(vector) != width for vector in packed):
            raise ValueError("vectors of different sizes")
        joined = b"".join(packed)
        block = np.frombuffer(joined, np.int8).reshape(-1, width).astype(np.float32)
        lengths = np.sqrt(np.einsum("ij,ij->i", block, block)).clip(min=1)
        self.last_id = ids[-1]
        self._digests += digests
        self._packed += joined
        self._lengths = np.concatenate([self._lengths, lengths])

    def nearest(
        self, query: NDArray[np.float32], limit: int, among: list[str] | None
    ) -> list[tuple[str, float]]:
        vectors = np.frombuffer(self._packed, np.int8).reshape(len(self._digests), -1)
        blocks = (vectors[start : start + _BLOCK] for start in range(0, len(vectors), _BLOCK))
        scores = np.concatenate([block.astype(np.float32) @ query for block in blocks])
        scores /= self._lengths
        count = min(limit, len(scores))
        if among is not None:
            is_allowed = np.fromiter(map(set(among).__contains__, self._digests), bool)
            scores[~is_allowed] = -np.inf
            count = min(limit, int(is_allowed.sum()))
        best = np.sort(np.argpartition(-scores, count - 1)[:count])
        ranked = best[np.argsort(-scores[best], kind="stable")]
        return [(self._digests[row], float(scores[row])) for row in ranked]


def _cosines(query: NDArray[np.float32], packed: bytes) -> list[float]:
    """The query's cosine with each whole vector of those that lie end to end in `packed`."""
    count = len(packed) // len(query)
    vectors = np.frombuffer(packed, np.int8, count * len(query)).astype(np.float32)
    rows = vectors.reshape(count, len(query))
    return [float(cosine) for cosine in rows @ query / np.linalg.norm(rows, axis=1).clip(min=1)]
