"""Embed each text once, and find the texts that are closest in meaning to a query."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from rememo.store.semantic.embedder import Embedder
from rememo.store.semantic.matrix import cosines_of, pack
from rememo.store.semantic.model import Model
from rememo.store.semantic.table import VectorTable

# Saved together, so an interrupted run loses at most this many.
_TEXTS_AT_ONCE = 128


class VectorCache:
    """Texts go by a digest that the caller chooses. Threads and processes may share a cache.

    A digest stands for a whole text and any parts of it. `nearest` goes by the whole alone.
    """

    def __init__(self, path: Path, model: Model) -> None:
        self._embedder = Embedder(str(model.folder.absolute()), model.identity())
        self._table = VectorTable(path, self._embedder.identity)
        self._lock = threading.Lock()

    def identity(self) -> str:
        """A name that changes when the model or the file is replaced."""
        return f"{self._embedder.identity}-{self._table.identity()}"

    def load(self) -> None:
        """Do now what would slow the first query."""
        self._embedder.embed_query("")
        with self._lock:
            self._table.current()

    def anticipate(self, query: str) -> None:
        self._embedder.anticipate(query)

    def update(
        self,
        digests: Iterable[str],
        read_texts: Callable[[list[str]], Mapping[str, Sequence[str]]],
        *,
        progress: Callable[[int, int], object] | None = None,
    ) -> None:
        """Embed the digests that have no vector.

        `read_texts` is asked for a few digests at a time, and may omit any that have vanished.
        """
        due = self._table.missing(list(dict.fromkeys(digests)))
        for start in range(0, len(due), _TEXTS_AT_ONCE):
            batch = due[start : start + _TEXTS_AT_ONCE]
            if texts := read_texts(batch):
                every = [text for parts in texts.values() for text in parts]
                packed = map(pack, self._embedder.embed(every))
                self._table.add({d: [next(packed) for _ in parts] for d, parts in texts.items()})
            if progress:
                progress(start + len(batch), len(due))

    def prune(self, wanted: Iterable[str]) -> None:
        """Wipe the vectors of all other texts, whichever model made them."""
        self._table.keep_only(set(wanted))

    def nearest(
        self, query: str, limit: int, among: Iterable[str] | None = None
    ) -> list[tuple[str, float]]:
        """Digests with their cosines, closest first."""
        with self._lock:
            matrix = self._table.current()
            if not matrix.rows or limit <= 0:
                return []
            return matrix.nearest(self._embedder.embed_query(query), limit, among)

    def cosines(self, query: str, digests: Iterable[str]) -> dict[str, list[float]]:
        """The query's cosine with the whole and then each part, for digests that have vectors."""
        stored = self._table.vectors_of(list(digests))
        found = {d: cosines_of(self._embedder.embed_query(query), v) for d, v in stored.items()}
        return {digest: cosines for digest, cosines in found.items() if cosines}
