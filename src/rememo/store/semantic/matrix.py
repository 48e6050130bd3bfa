"""Vectors in memory, at one byte a dimension: 100,000 of MiniLM's take 38 MB."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

# Widened to floats a block at a time, small enough to stay in the processor's cache.
_BLOCK = 512


def pack(vector: NDArray[np.float32]) -> bytes:
    """The vector as int8, stretched over the whole range, since a cosine ignores length."""
    return np.round(vector * (127 / (np.abs(vector).max() or 1))).astype(np.int8).tobytes()


def cosines_of(query: NDArray[np.float32], packed: bytes) -> list[float]:
    """The query's cosine with each whole vector of those that lie end to end in `packed`."""
    count = len(packed) // len(query)
    vectors = np.frombuffer(packed, np.int8, count * len(query)).astype(np.float32)
    rows = vectors.reshape(count, len(query))
    return [float(cosine) for cosine in rows @ query / np.linalg.norm(rows, axis=1).clip(min=1)]


class Matrix:
    def __init__(self) -> None:
        self.rows: dict[str, int] = {}
        self._digests: list[str] = []  # by row, including rows that were discarded
        self._packed = bytearray()
        self._lengths = np.empty(0, np.float32)
        self._discarded: list[int] = []

    @property
    def is_mostly_discarded(self) -> bool:
        return len(self._discarded) > len(self.rows)

    def extend(self, digests: Sequence[str], packed: Sequence[bytes]) -> None:
        """Add vectors. Raises ValueError if they differ in size."""
        width = len(self._packed) // len(self._digests) if self._digests else len(packed[0])
        if not width or any(len(vector) != width for vector in packed):
            raise ValueError("vectors of different sizes")
        joined = b"".join(packed)
        block = np.frombuffer(joined, np.int8).reshape(-1, width).astype(np.float32)
        lengths = np.sqrt(np.einsum("ij,ij->i", block, block)).clip(min=1)
        self.discard(digest for digest in digests if digest in self.rows)
        self.rows.update((digest, row) for row, digest in enumerate(digests, len(self._digests)))
        self._digests += digests
        self._packed += joined
        self._lengths = np.concatenate([self._lengths, lengths])

    def discard(self, digests: Iterable[str]) -> None:
        self._discarded += [self.rows.pop(digest) for digest in digests]

    def nearest(
        self, query: NDArray[np.float32], limit: int, among: Iterable[str] | None = None
    ) -> list[tuple[str, float]]:
        vectors = self._vectors()
        blocks = (vectors[start : start + _BLOCK] for start in range(0, len(vectors), _BLOCK))
        scores = np.concatenate([block.astype(np.float32) @ query for block in blocks])
        scores /= self._lengths
        scores[self._discarded] = -np.inf
        count = min(limit, len(self.rows))
        if among is not None:
            allowed = list({self.rows[digest] for digest in among if digest in self.rows})
            scores[np.isin(np.arange(len(scores)), allowed, invert=True)] = -np.inf
            count = min(limit, len(allowed))
        best = np.sort(np.argpartition(-scores, count - 1)[:count])
        ranked = best[np.argsort(-scores[best], kind="stable")]
        return [(self._digests[row], float(scores[row])) for row in ranked]

    def _vectors(self) -> NDArray[np.int8]:
        return np.frombuffer(self._packed, np.int8).reshape(len(self._digests), -1)
