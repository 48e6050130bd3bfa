"""Any folder of Markdown: a vault, decision records, or rememo's own export."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from rememo.importers import export, folders, note_names
from rememo.importers.base import Importer, Item, Place, Problems

_DECISIONS = ("adr", "adrs", "decisions", "architecture/decisions")


def read(source: Path, place: Place, problems: Problems) -> Iterable[Item]:
    if (source / export.MANIFEST).is_file():
        return export.records(source, problems)
    folder = source if source.is_dir() else source.parent
    return folders.records_with_index(source, note_names.topic_for(folder.name), problems)


def find(place: Place) -> Iterator[Path]:
    return (place.worktree / docs / name for docs in ("", "doc", "docs") for name in _DECISIONS)


IMPORTER = Importer(read, "a folder of Markdown files, or one file", find)
