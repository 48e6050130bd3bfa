"""One topic's notes as text files, with the commands and wording of Anthropic's own memory tool."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote

from rememo.api.shelf import Shelf
from rememo.core.format.keys import WINDOWS_DEVICES
from rememo.core.format.note import Note
from rememo.core.text import unix_newlines
from rememo.errors import AlreadyExists, BadInput, BadKey, NoMatch, NotFound, SeveralMatches

# The field that counts newlines before and after the text, which a body does not keep.
_EDGES = "newlines"
ROOT = "/memories"
_UNPORTABLE = rf'(?i)[%<>:"|?*\\\x00-\x1f]|^[. ]|[. ]$|^(?={WINDOWS_DEVICES}(?:\.|$)).'


class FileTree:
    """The memory tool's commands. A directory exists for as long as it holds a file."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf

    def view(self, path: str, view_range: list[int] | None = None) -> str:
        if self._is_directory(relative(path)):
            return self._listing(path)
        lines = self._shelf.redact(_text_of(self._require(path))).split("\n")
        first, last = view_range if view_range and len(view_range) == 2 else (1, -1)
        numbered = _numbered(lines, max(first, 1) - 1, len(lines) if last == -1 else last)
        return f"Here's the content of {path} with line numbers:\n{numbered}"

    def create(self, path: str, file_text: str) -> str:
        self._check_free(relative(path))
        return f"File created successfully at: {path}" + self._save(path, Note(), file_text)

    def str_replace(self, path: str, old_str: str, new_str: str) -> str:
        note, old = self._require(path), unix_newlines(old_str)
        text = _text_of(note)
        if old not in text:
            raise NoMatch(
                f"No replacement was performed, old_str `{old_str}` did not appear verbatim in "
                f"{path}."
            )
        if text.count(old) > 1:
            raise SeveralMatches(
                f"No replacement was performed. Multiple occurrences of old_str `{old_str}` in "
                f"lines: {', '.join(map(str, _lines_holding(old, text)))}. "
                "Please ensure it is unique"
            )
        remarks = self._save(path, note, text.replace(old, new_str))
        lines = self._shelf.redact(_text_of(self._require(path))).split("\n")
        changed = next(_lines_holding(old, text))
        return (
            "The memory file has been edited. Here is the snippet showing the change (with line "
            f"numbers):\n{_numbered(lines, max(changed - 3, 0), changed + 2)}{remarks}"
        )

    def insert(self, path: str, insert_line: int, insert_text: str) -> str:
        note = self._require(path)
        lines = text.removesuffix("\n").split("\n") if (text := _text_of(note)) else []
        if not 0 <= insert_line <= len(lines):
            raise BadInput(
                f"Invalid `insert_line` parameter: {insert_line}. "
                f"It should be within the range [0, {len(lines)}]."
            )
        lines.insert(insert_line, insert_text.rstrip("\n"))
        remarks = self._save(path, note, "\n".join(lines).removesuffix("\n") + "\n")
        return f"The file {path} has been edited.{remarks}"

    def delete(self, path: str) -> str:
        for key in self._keys_at(path):
            self._shelf.forget(key)
        return f"Successfully deleted {path}"

    def clear(self) -> str:
        for key in self._shelf.under(""):
            self._shelf.forget(key)
        return "All memory cleared"

    def rename(self, old_path: str, new_path: str) -> str:
        old, new = relative(old_path), relative(new_path)
        moves = {key: file_key(new + file_of(key)[len(old) :]) for key in self._keys_at(old_path)}
        self._check_free(new)
        if new.startswith(f"{old}/"):
            raise BadInput(f"Cannot move {old_path} into itself.")
        self._shelf.move(moves)
        return f"Successfully renamed {old_path} to {new_path}"

    def _listing(self, path: str) -> str:
        top = relative(path)
        sizes = {path: 0}
        for key, stored in self._shelf.under(folder_key(top)).items():
            size = len(_text_of(stored.note).encode())
            parts = file_of(key).removeprefix(top).lstrip("/").split("/")
            sizes[path] += size
            for depth, part in enumerate(parts[:2], 1):
                if part.startswith("."):
                    break
                entry = posixpath.join(ROOT, top, *parts[:depth]) + "/" * (depth < len(parts))
                sizes[entry] = sizes.get(entry, 0) + size
        entries = sorted(sizes, key=lambda entry: (entry != path, entry.split("/")))
        return (
            f"Here're the files and directories up to 2 levels deep in {path}, excluding hidden "
            "items:\n" + "\n".join(f"{_size(sizes[entry])}\t{entry}" for entry in entries)
        )

    def _require(self, path: str) -> Note:
        if self._is_directory(inner := relative(path)):
            raise BadInput(f"The path {path} is a directory, not a file.")
        if not (stored := self._shelf.load(file_key(inner))):
            raise NotFound(f"The path {path} does not exist. Please provide a valid path.")
        return stored.note

    def _keys_at(self, path: str) -> list[str]:
        if not (inner := relative(path)):
            raise BadInput(f"{ROOT} itself cannot be deleted or renamed.")
        if self._shelf.load(file_key(inner)):
            return [file_key(inner)]
        if not (keys := list(self._shelf.under(folder_key(inner)))):
            raise NotFound(f"The path {path} does not exist")
        return keys

    def _is_directory(self, inner: str) -> bool:
        return not inner or bool(self._shelf.under(folder_key(inner)))

    def _check_free(self, inner: str) -> None:
        if self._is_directory(inner) or self._shelf.load(file_key(inner)):
            raise AlreadyExists(f'memory: already exists: "{inner}"')
        for parent in PurePosixPath(inner).parents[:-1]:
            if self._shelf.load(file_key(str(parent))):
                raise BadInput(f'memory: not a directory: "{inner}"')

    def _save(self, path: str, note: Note, text: str) -> str:
        """Save the file, and return remarks for the model: redactions and warnings."""
        text = unix_newlines(text)
        before = len(text) - len(text.lstrip("\n"))
        edges = f"{before} {len(text) - before - len(text.strip(chr(10)))}"
        note = note.with_body(text).with_fields({_EDGES: None if edges == "0 1" else edges})
        saved = self._shelf.save(file_key(relative(path)), note, "write")
        redacted = [f"A secret was redacted before saving ({kind})." for kind in saved.redacted]
        return "".join(f"\n{remark}" for remark in [*redacted, *saved.warnings])


def _text_of(note: Note) -> str:
    edges = re.fullmatch(r"(\d{1,7}) (\d{1,7})", note.text(_EDGES))
    before, after = map(int, edges.groups()) if edges else (0, 1)
    return "\n" * before + note.body + "\n" * after


def _lines_holding(part: str, text: str) -> Iterator[int]:
    line, counted, position = 1, 0, text.find(part)
    while position >= 0:
        line, counted = line + text.count("\n", counted, position), position
        yield line
        position = text.find(part, position + 1)


def _numbered(lines: list[str], start: int, stop: int) -> str:
    return "\n".join(f"{i:6}\t{line}" for i, line in enumerate(lines[start:stop], start + 1))


def _size(count: int) -> str:
    power = max(count.bit_length() - 1, 0) // 10
    size = count / 1024**power
    return f"{size:.{int(not size.is_integer())}f}{'BKMG'[power]}"


def relative(path: str) -> str:
    """The path below `/memories`, which is empty for that folder itself."""
    if path != ROOT and not path.startswith(f"{ROOT}/"):
        raise BadKey(f"Path must start with {ROOT}, got: {path}")
    inner = posixpath.normpath(path.removeprefix(ROOT).lstrip("/"))
    if inner.partition("/")[0] == "..":
        raise BadKey(f"The path {path} leads outside {ROOT}.")
    return "" if inner == "." else inner


def folder_key(folder: str) -> str:
    return "/".join(map(_escape, folder.split("/")))


def file_key(file: str) -> str:
    """No two paths share a note: `a.md` is the note `a`, `a.txt` is `a.txt`, and `a` is `a%`."""
    folder, _, name = file.rpartition("/")
    if name.endswith(".md") and name != ".md":
        name = _escape(name.removesuffix(".md")).replace(".", "%2E")
    else:
        name = _escape(name)
        name += "" if "." in name else "%"
    return posixpath.join(folder_key(folder), name)


def file_of(key: str) -> str:
    name = key.rpartition("/")[2]
    return unquote(key.removesuffix("%")) + ("" if "." in name or name.endswith("%") else ".md")


def _escape(name: str) -> str:
    return re.sub(_UNPORTABLE, lambda found: f"%{ord(found[0]):02X}", name)
