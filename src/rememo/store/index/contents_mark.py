"""Whether a scope's `MEMORY.md` is behind the index.

Indexing a note marks its scope, so it does not matter whether the writer or a sweep saw the change.
"""

from pathlib import Path

from rememo.core import clock, disk
from rememo.core.format.keys import Key
from rememo.store.index import catalog
from rememo.store.index.documents import Index


def note_changed(index: Index, key: Key) -> None:
    """Call it while the note is in the index: before it is removed, or after it is added."""
    if catalog.find(index, str(key), catalog.KNOWLEDGE):
        index.set_position(f"contents {key.scope}", "due")


def is_due(index: Index, scope: str, file: Path) -> bool:
    """True after a change to a note or to the file, and on each new day, when notes may expire."""
    return index.position(f"contents {scope}") not in ("", _file_state(file))


def record_written(index: Index, scope: str, file: Path) -> None:
    index.set_position(f"contents {scope}", _file_state(file))


def _file_state(file: Path) -> str:
    return f"{clock.today()} {disk.stamp(file)}"
