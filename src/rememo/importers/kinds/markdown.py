"""Any folder of Markdown: a vault, decision records, or rememo's own export."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from rememo.importers import export, folders, note_intake
from rememo.importers.base import Destination, Importer, Item, Problems

_DECISIONS = ("adr", "adrs", "decisions", "architecture/decisions")


def read(source: Path, into: Destination, problems: Problems) -> Iterable[Item]:
    if (source / export.MANIFEST).is_file():
        return export.records(source, problems)
    folder = source if source.is_dir() else source.parent
    return folders.records_with_index(source, note_intake.topic_for(folder.name), problems)


def find(into: Destination) -> Iterator[Path]:
    return (into.worktree / docs / name for docs in ("", "doc", "docs") for name in _DECISIONS)


IMPORTER = Importer(read, "a folder of Markdown files, or one file", find)
