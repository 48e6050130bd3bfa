"""Reads a folder of Markdown files, or one file. Each file is taken, or is named with a reason."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from rememo.core.format import links
from rememo.core.format.keys import is_conflicted_copy
from rememo.core.format.links import SUFFIXES
from rememo.core.format.note import MAX_BYTES, Note
from rememo.core.text import decode, encodable, some_of
from rememo.errors import BadInput, RememoError, TooLarge
from rememo.importers import headers
from rememo.importers.base import MOST_NAMED, Problems, SourceNote, check_encoding, note_of
from rememo.importers.links import comparable
from rememo.store import contents

_INSTALLED = ("node_modules", "site-packages", "__MACOSX")
_NOT_WORTH_NAMING = (".git", ".gitignore", ".gitattributes", ".gitkeep", ".obsidian", ".DS_Store")
_BULLET = re.compile(r"\s*+(?:[-*+]|\d+\.)?[\s*]*")


def records(
    source: Path, topic: str, problems: Problems, wanted: Callable[[Path], bool] = lambda _: True
) -> list[SourceNote]:
    """A record for each file. Keys keep the layout below the topic, so that links still work."""
    root = source if source.is_dir() else source.parent
    found: list[SourceNote] = []
    for file in filter(wanted, files(source, problems)):
        folders = (topic, *file.relative_to(root).parts[:-1])
        found += read_file(file, partial(_record_in, file, folders, problems), problems)
    return _with_superseded_retired(found)


def files(source: Path, problems: Problems, expected: str = "") -> Iterator[Path]:
    """The Markdown files. Each kind of file that is passed over gets a warning.

    `expected` names a file that is no note, and needs no warning.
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
                problems.fail(path, "a symbolic link is not followed. Import its target")
            elif path.is_dir():
                subfolders.append(path.name)
            else:
                yield path
    for error in errors:
        problems.fail(error.filename, str(error.strerror))
    for reason, names in left_out.items():
        problems.warn(source, f"left out as {reason}: {some_of(names, MOST_NAMED)}")


def _reason_to_pass_over(path: Path, name: str) -> str:
    if path.name.startswith(".") or path.name in _INSTALLED:
        return "hidden or installed"
    if os.path.isdir(path):
        return ""
    if path.suffix.lower() not in SUFFIXES or not (path.is_symlink() or os.path.isfile(path)):
        return f"not Markdown ({path.suffix.lower() or 'no suffix'})"
    # The leading slash keeps a source's `slots/` from being judged like rememo's own.
    return "a conflicted copy" if is_conflicted_copy(f"/{name.removesuffix('.md')}") else ""


def _text_of(data: bytes) -> str:
    if len(data) > 4 * MAX_BYTES or len((text := decode(data)).encode()) > MAX_BYTES:
        raise TooLarge(f"it is over the limit of {MAX_BYTES:,} bytes. Split it")
    text = text.rstrip("\0\x1a")  # the padding of old editors and of crashes
    if text.count("\0") > 1 + len(text) // 1000:
        raise BadInput("it is not text")
    return text.replace("\0", "")


def read_file(
    file: Path, make: Callable[[str], Iterable[SourceNote]], problems: Problems
) -> list[SourceNote]:
    """The records that `make` finds in the file's text; none if the file cannot be read."""
    try:
        with file.open("rb") as opened:
            data = opened.read(4 * MAX_BYTES + 1)  # room for UTF-32
        found = list(make(_text_of(data)))
    except (OSError, RememoError) as error:
        problems.fail(file, str(error.strerror if isinstance(error, OSError) else error))
        return []
    check_encoding(file, data, problems)
    return found


def _record_in(
    file: Path, folders: tuple[str, ...], problems: Problems, text: str
) -> Iterator[SourceNote]:
    note = headers.parse(text, file, problems)
    if note.body:
        heading = re.match(r"\s*# +(\S.{0,199}?)(?: +#+)? *$", note.body, re.M)
        title = heading[1] if heading else encodable(file.stem)
        note = note if note.name else note.with_fields({"name": title})
        yield SourceNote(file, note, folders=folders, file_name=file.stem)
    else:
        problems.warn(file, "it is empty")


def _with_superseded_retired(found: list[SourceNote]) -> list[SourceNote]:
    """Retire the files that others among them supersede. They cannot retire the user's notes."""
    targets = (target for record in found for target in record.note.items("source_supersedes"))
    replaced = {re.sub(r"^.*/|\.md$", "", target.strip("[] ")).lower() for target in targets} - {""}
    return [
        record._replace(note=headers.retired(record.note))
        if replaced & {record.file_name.lower(), record.note.text("source_id").lower()}
        else record
        for record in found
    ]


def records_with_index(source: Path, topic: str, problems: Problems) -> list[SourceNote]:
    """The folder's files, described by their lines in `MEMORY.md`, and a note for the rest."""
    if _is_index(source):
        source = source.parent
    index = next(filter(_is_index, sorted(source.iterdir())), None) if source.is_dir() else None
    found = records(source, topic, problems, lambda file: file != index)
    if not index:
        return found
    hints: dict[str, str] = {}
    loose = read_file(index, partial(_read_index, index, topic, hints, problems), problems)
    return [_with_hint(record, hints) for record in found] + loose


def _is_index(path: Path) -> bool:
    return path.name.lower() == "memory.md" and path.is_file() and not path.is_symlink()


def _read_index(
    index: Path, topic: str, hints: dict[str, str], problems: Problems, text: str
) -> Iterator[SourceNote]:
    """Yield a note of the index's loose text, and put each file's description in `hints`."""
    present = set(map(comparable, files(index.parent, Problems())))
    loose = []
    for line in Note.parse(text.encode()).body.split("\n"):
        entry = line.lstrip()
        found = [link for link in links.find(entry) if not link.is_wiki]
        for link in found:
            path = index.parent / link.target
            if comparable(path) not in present and not os.path.exists(path):
                problems.fail(index, f"the link to {link.target.removeprefix('./')} is dead")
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
        yield SourceNote(index, note, folders=(topic,), file_name="loose-notes")


def _with_hint(record: SourceNote, hints: dict[str, str]) -> SourceNote:
    hint = hints.get(comparable(record.file), "")
    if not hint or record.note.text("description"):
        return record
    return record._replace(note=record.note.with_fields({"description": hint}))


def _without_empty_sections(lines: list[str]) -> str:
    """The text without the headings that had only index entries under them."""
    lines = contents.added_by_others("\n".join(lines), None)
    followed = zip(lines, [*lines[1:], "# "], strict=False)
    heading = re.compile(r"#+ ").match
    return "\n".join(line for line, after in followed if not (heading(line) and heading(after)))
