"""Reads a folder of Markdown files, or one file. Each file is taken, or is named with a reason."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from rememo.core.conflicted_copies import is_conflicted_copy
from rememo.core.format.note import MAX_BYTES
from rememo.core.text import decode, encodable, some_of
from rememo.errors import BadInput, RememoError, TooLarge
from rememo.importers import headers
from rememo.importers.base import MOST_NAMED, Problem, Record, check_encoding

SUFFIXES = (".md", ".markdown", ".mdx", ".mdc")
_OTHERS_FILES = ("node_modules", "site-packages", "__MACOSX")
_NOT_WORTH_NAMING = (".git", ".gitignore", ".gitattributes", ".gitkeep", ".obsidian", ".DS_Store")


def records(
    source: Path, topic: str, wanted: Callable[[Path], bool] = lambda _: True
) -> list[Record | Problem]:
    """A record for each file. Keys keep the layout below the topic, so that links still work."""
    root = source if source.is_dir() else source.parent
    found: list[Record | Problem] = []
    for file in files(source):
        if isinstance(file, Problem):
            found.append(file)
        elif wanted(file):
            found += _records(file, (topic, *file.relative_to(root).parts[:-1]))
    return _with_superseded_retired(found)


def files(source: Path, expected: str = "") -> Iterator[Path | Problem]:
    """The Markdown files, then a remark on each kind of file that was passed over.

    `expected` names a file that is no note, and needs no remark.
    Links are not followed: a cloned folder could point at any file on this machine.
    """
    if not source.is_dir():
        if source.suffix.lower() not in (*SUFFIXES, ".txt", ""):
            raise BadInput(f"{source} is not Markdown. Give a folder or a .md file.")
        yield source
        return
    errors: list[OSError] = []
    left_out = defaultdict[str, list[str]](list)
    for folder, subfolders, names in os.walk(source, onerror=errors.append):
        entries = sorted({*names, *subfolders} - {*_NOT_WORTH_NAMING, expected})
        subfolders.clear()
        for path in (Path(folder, name) for name in entries):
            name = path.relative_to(source).as_posix()
            if reason := _reason_to_pass_over(path, name):
                left_out[reason].append(name)
            elif path.is_symlink():
                yield Problem(str(path), "a symbolic link is not followed. Import its target")
            elif path.is_dir():
                subfolders.append(path.name)
            else:
                yield path
    yield from (Problem(str(error.filename), str(error.strerror)) for error in errors)
    for reason, names in left_out.items():
        remark = f"left out as {reason}: {some_of(names, MOST_NAMED)}"
        yield Problem(str(source), remark, is_loss=False)


def _reason_to_pass_over(path: Path, name: str) -> str:
    if path.name.startswith(".") or path.name in _OTHERS_FILES:
        return "hidden or installed"
    if os.path.isdir(path):
        return ""
    if path.suffix.lower() not in SUFFIXES or not (path.is_symlink() or os.path.isfile(path)):
        return f"not Markdown ({path.suffix.lower() or 'no suffix'})"
    # Below the top, as the rule for rememo's own `slots/` is not for other people's folders.
    return "a conflicted copy" if is_conflicted_copy(f"/{name.removesuffix('.md')}") else ""


def _text_of(data: bytes) -> str:
    if len(data) > 4 * MAX_BYTES or len((text := decode(data)).encode()) > MAX_BYTES:
        raise TooLarge(f"it is over the limit of {MAX_BYTES:,} bytes. Split it")
    text = text.rstrip("\0\x1a")  # the padding of old editors and of crashes
    if text.count("\0") > 1 + len(text) // 1000:
        raise BadInput("it is not text")
    return text.replace("\0", "")


def guarded(
    file: Path, make: Callable[[str], Iterable[Record | Problem]]
) -> list[Record | Problem]:
    """What `make` makes of the file's text, or why the file could not be read."""
    try:
        with file.open("rb") as opened:
            data = opened.read(4 * MAX_BYTES + 1)  # room for UTF-32
        return [*make(_text_of(data)), *check_encoding(file, data)]
    except OSError as error:
        return [Problem(str(file), str(error.strerror))]
    except RememoError as error:
        return [Problem(str(file), str(error))]


def _records(file: Path, folders: tuple[str, ...]) -> list[Record | Problem]:
    def make(text: str) -> Iterator[Record | Problem]:
        note, remarks = headers.parsed(text, file)
        yield from remarks
        if note.body:
            note = note if note.name else note.with_fields({"name": encodable(file.stem)})
            yield Record(file, note, folders=folders, file_name=file.stem)
        else:
            yield Problem(str(file), "it is empty", is_loss=False)

    return guarded(file, make)


def _with_superseded_retired(found: list[Record | Problem]) -> list[Record | Problem]:
    """Retires the files that others among them supersede. They cannot retire the user's notes."""
    replaced = {
        re.sub(r"^.*/|\.md$", "", target.strip("[] ")).lower()
        for item in found
        if isinstance(item, Record)
        for target in item.note.items("source_supersedes")
    }
    return [
        item._replace(note=headers.retired(item.note))
        if isinstance(item, Record)
        and replaced & {item.file_name.lower(), item.note.text("source_id").lower()} - {""}
        else item
        for item in found
    ]
