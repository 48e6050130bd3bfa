"""Keeps links working where an import gives their targets other names or keys."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from rememo.core.format import links
from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.text import folded
from rememo.importers.base import SourceNote


def retarget(record: SourceNote, names: Mapping[str, str]) -> SourceNote:
    """The record with names that only its source understands replaced by those of the notes.

    `names` maps a lower-case target to its note's name.
    """

    def new_name(target: str) -> str | None:
        name = names.get(target.removeprefix("memory://").lower(), "")
        is_needed = name.lower() != target.lower() and not re.search(r"[\[\]|]", name)
        return name if is_needed and not links.is_path(target) else None

    return record._replace(note=record.note.with_body(links.retarget(record.note.body, new_name)))


def has_paths(note: Note) -> bool:
    return any(links.is_path(link.target) for link in links.find(note.body))


def follow_moves(note: Note, file: Path, keys: Mapping[str, Key]) -> Note:
    """The note with each path to an imported file leading to that file's note.

    `keys` has the key of every imported file, this one too, by `comparable` path.
    """
    source = keys[comparable(file)]

    def new_path(target: str) -> str | None:
        key = keys.get(comparable(file.parent / target)) if links.is_path(target) else None
        if not key or key.scope != source.scope:
            return None
        still_works = folded(str(links.key_at(source, target))) == folded(str(key))
        return None if still_works else links.path_between(source, key)

    return note.with_body(links.retarget(note.body, new_path))


def comparable(path: Path) -> str:
    """The path in lower case, since links written on macOS or Windows may differ in that."""
    return folded(os.path.normpath(path))
