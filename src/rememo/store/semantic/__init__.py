"""Search by meaning, with the optional extra `[semantic]`. Importing this loads none of it."""

from pathlib import Path
from typing import TYPE_CHECKING

from rememo.store.semantic.model import DEFAULT_MODEL, Model, is_installed, what_is_missing

if TYPE_CHECKING:
    from rememo.store.semantic.vectors import VectorCache

__all__ = [
    "DEFAULT_MODEL",
    "Model",
    "is_installed",
    "is_open",
    "open_vectors",
    "shared_vectors",
    "what_is_missing",
]

_shared: dict[tuple[Path, Path], "VectorCache"] = {}


def open_vectors(path: Path, model: Model) -> "VectorCache":
    """The vectors kept in one SQLite file. Raises Unavailable without the extra or the model."""
    model.require()
    from rememo.store.semantic.vectors import VectorCache

    return VectorCache(path, model)


def is_open() -> bool:
    """Whether this process has used any vectors yet, as a server has and a cold hook has not."""
    return bool(_shared)


def shared_vectors(path: Path, model: Model) -> "VectorCache":
    """`open_vectors`, once for each process, so that a server reads the file once."""
    key = path, model.folder
    return _shared.get(key) or _shared.setdefault(key, open_vectors(path, model))
