"""A folder of Markdown files with a `MEMORY.md` index, as agents keep them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from rememo.core.format import links
from rememo.core.format.note import Note
from rememo.importers import folders
from rememo.importers.base import Problem, Record, note_of
from rememo.importers.links import comparable
from rememo.store.files import contents_file

_BULLET = re.compile(r"\s*+(?:[-*+]|\d+\.)?[\s*]*")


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
    present = {comparable(file) for file in folders.files(index.parent) if isinstance(file, Path)}
    loose = []
    for line in Note.parse(text.encode()).body.split("\n"):
        entry = line.lstrip()
        found = [link for link in links.find(entry) if not link.is_wiki]
        for link in found:
            path = index.parent / link.target
            if comparable(path) not in present and not os.path.exists(path):
                yield Problem(str(index), f"the link to {link.target.removeprefix('./')} is dead")
        if not found or not _BULLET.fullmatch(entry[: found[0].span[0]]):
            loose.append(line)
            continue
        hint = entry[found[0].span[1] :].lstrip(" \t*:—–-").rstrip()
        if (file := comparable(index.parent / found[0].target)) in present:
            hints[file] = hint
        elif hint:  # It may be all that is left of the fact.
            loose.append(f"- {entry[slice(*found[0].label_span)]}: {hint}")
    if body := _without_empty_sections(loose):
        note = note_of(body, name=f"Notes from {index.name}")
        yield Record(index, note, folders=(topic,), file_name="loose-notes")


def _with_hint(record: Record, hints: dict[str, str]) -> Record:
    hint = hints.get(comparable(record.file), "")
    if not hint or record.note.text("description"):
        return record
    return record._replace(note=record.note.with_fields({"description": hint}))


def _without_empty_sections(lines: list[str]) -> str:
    """The text without the headings that had only index entries under them."""
    lines = contents_file.added_by_others("\n".join(lines), None)
    followed = zip(lines, [*lines[1:], "# "], strict=False)
    heading = re.compile(r"#+ ").match
    return "\n".join(line for line, after in followed if not (heading(line) and heading(after)))
