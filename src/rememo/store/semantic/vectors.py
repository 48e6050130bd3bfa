"""Embed each text once, and find the texts that are closest in meaning to a query.

The model and numpy take 100 MB and a third of a second to load, so a server is asked first.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rememo.core import relay
from rememo.core.home import Home
from rememo.store.semantic.model import Model
from rememo.store.semantic.table import VectorTable

if TYPE_CHECKING:
    from rememo.store.semantic.loaded import LoadedVectors

_Source = tuple[str, str, str]  # the file, and its model's folder and identity
# Saved together, so an interrupted run loses at most this many.
_TEXTS_AT_ONCE = 128
# Seconds. A server greets late while it loads the model, and giving up would load a second.
_PATIENCE = 2
_loaded: "dict[_Source, LoadedVectors]" = {}


class VectorCache:
    """Texts go by a digest that the caller chooses. Threads and processes may share a cache.

    A digest stands for a whole text and any parts of it. `nearest` goes by the whole alone.
    """

    def __init__(self, path: Path, model: Model) -> None:
        """Raises Unavailable without the extra or the model."""
        model.require()
        self._model = model.identity()
        self._source = str(path), str(model.folder.absolute()), self._model
        self._table = VectorTable(path, self._model)

    def identity(self) -> str:
        """A name that changes with the model, and whenever vectors are lost."""
        return f"{self._model}-{self._table.generation()}"

    def load(self) -> None:
        """Do now what would slow the first query."""
        self._ask("load")

    def anticipate(self, query: str) -> None:
        """Start on a query that is about to be asked, if the model is loaded."""
        self._ask("anticipate", query)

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
                packed = iter(self._ask("packed", every))
                self._table.add({d: [next(packed) for _ in parts] for d, parts in texts.items()})
            if progress:
                progress(start + len(batch), len(due))

    def prune(self, wanted: Iterable[str]) -> None:
        self._table.keep_only(set(wanted))

    def nearest(
        self, query: str, limit: int, among: Iterable[str] | None = None
    ) -> list[tuple[str, float]]:
        """Digests with their cosines, closest first."""
        return list(self._ask("nearest", query, limit, None if among is None else list(among)))

    def cosines(self, query: str, digests: Iterable[str]) -> dict[str, list[float]]:
        """The query's cosine with the whole and then each part, for digests that have vectors."""
        return dict(self._ask("cosines", query, list(digests)))

    def _ask(self, method: str, *arguments: object) -> Any:
        """Call a method of `LoadedVectors`: a server's, unless this process has loaded any."""
        request = self._source, method, arguments
        served = not _loaded and relay.ask("vectors", *request, patience=_PATIENCE)
        return served[0] if served else _call(*request)


def serve(source: _Source, method: str, arguments: tuple[object, ...]) -> list[object] | None:
    """The relay's service. A damaged file is deleted, so it opens only those in its own cache."""
    return [_call(source, method, arguments)] if Path(source[0]).parent == Home().cache else None


def _call(source: _Source, method: str, arguments: tuple[object, ...]) -> object:
    from rememo.store.semantic.loaded import LoadedVectors

    if source not in _loaded:
        _loaded.setdefault(source, LoadedVectors(Path(source[0]), *source[1:]))
    return getattr(_loaded[source], method)(*arguments)
