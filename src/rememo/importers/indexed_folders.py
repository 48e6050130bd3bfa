"""A folder of Markdown files with a `MEMORY.md` index, as agents keep them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from rememo.core.format.note import Note
from rememo.importers import folders
from rememo.importers.base import Problem, Record, note_of
from rememo.store.files import contents_file

_TARGET = r"<?((?![a-z]+://)[^\n<>#]{1,300}?\.(?i:md))>?(?:#[^)\n]{0,200})?"
_LINK = re.compile(rf"\[[^\[\]\n]{{0,300}}\]\({_TARGET}\)")
_ENTRY = re.compile(
    rf"\s{{0,20}}(?:[-*+]|\d+\.)?[\s*]{{0,9}}{_LINK.pattern}[\s*:—–-]*+(.{{0,999}})"
)


def records(source: Path, topic: str) -> list[Record | Problem]:
    """The folder's files, described by their index lines, and a note for the rest of the index."""
    if _is_index(source):
        source = source.parent
    index = next(filter(_is_index, sorted(source.iterdir())), None) if source.is_dir() else None
    found = folders.records(source, topic, lambda file: file != index)
    if not index:
        return found
    hints: dict[str, str] = {}
    loose = folders.guarded(index, lambda text: _read_index(index, text, topic, hints))
    return [_with_hint(item, hints) if isinstance(item, Record) else item for item in found] + loose


def _is_index(path: Path) -> bool:
    return path.name.lower() == "memory.md" and path.is_file() and not path.is_symlink()


def _read_index(
    index: Path, text: str, topic: str, hints: dict[str, str]
) -> Iterator[Record | Problem]:
    """Yields the dead links and the loose text, and puts each file's description in `hints`."""
    present = {_folded(file) for file in folders.files(index.parent) if isinstance(file, Path)}
    loose = []
    for line in Note.parse(text.encode()).body.split("\n"):
        paths = {t: index.parent / unquote(t).replace("\\", "/") for t in _LINK.findall(line)}
        for target, path in paths.items():
            if _folded(path) not in present and not os.path.exists(path):
                yield Problem(str(index), f"the link to {target} is dead")
        if not (entry := _ENTRY.fullmatch(line)):
            loose.append(line)
        elif (file := _folded(paths[entry[1]])) in present:
            hints[file] = entry[2].strip()
        elif entry[2].strip():  # It may be all that is left of the fact.
            loose.append(f"- {line[line.index('[') + 1 : line.index(']')]}: {entry[2]}")
    if body := _without_empty_sections(loose):
        note = note_of(body, name=f"Notes from {index.name}")
        yield Record(index, note, folders=(topic,), file_name="loose-notes")


def _with_hint(record: Record, hints: dict[str, str]) -> Record:
    hint = hints.get(_folded(record.file), "")
    if not hint or record.note.text("description"):
        return record
    return record._replace(note=record.note.with_fields({"description": hint}))


def _folded(path: Path) -> str:
    """The path in lower case, since links written on macOS or Windows may differ in that."""
    return os.path.normpath(path).lower()


def _without_empty_sections(lines: list[str]) -> str:
    """The text without the headings that had only index entries under them."""
    lines = contents_file.added_by_others("\n".join(lines), None)
    followed = zip(lines, [*lines[1:], "# "], strict=False)
    heading = re.compile(r"#+ ").match
    return "\n".join(line for line, after in followed if not (heading(line) and heading(after)))
