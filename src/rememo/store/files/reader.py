"""Finds and reads notes."""

import os
from pathlib import Path
from typing import NamedTuple

from rememo.core.format.checkpoint import Checkpoint
from rememo.core.format.keys import SCOPES, Key, Root, path_of, root_of
from rememo.core.format.note import MAX_BYTES, Note, one_of, version_of
from rememo.core.text import accent_forms, folded
from rememo.errors import BadKey, NotFound, RememoError, StorageError, TooLarge
from rememo.store.files import slots
from rememo.store.index import catalog
from rememo.store.index.documents import Index

_MOST_PROBLEMS = 20
_MOST_HINTS = 3  # keys that an error suggests
_MOST_COMPARED = 5000  # keys, when looking for one that was mistyped
_MISTYPED = 0.8  # how alike a new key must be to an old one to get a warning


class Stored(NamedTuple):
    key: Key
    note: Note
    version: str
    path: Path
    content: bytes


class Files:
    def __init__(self, roots: list[Root], index: Index) -> None:
        self.roots = roots
        self._index = index

    def resolve(self, text: str, scope: str | None = None, topic: str | None = None) -> Key:
        """The full key. A bare one is in the first scope that has it, or else in the project."""
        key, scope = Key.parse(text), one_of("scope", scope, SCOPES)
        if topic and not key.path.startswith(folder := f"{topic.strip('/')}/"):
            key = Key.parse(str(key._replace(path=folder + key.path)))
        if key.scope and scope and key.scope != scope:
            raise BadKey(f"{key} is not in the {scope} scope. Give the scope once.")
        if key.scope or scope or key.is_mounted:
            return self.spelled(Key(key.scope or scope or "project", key.path))
        in_use = [scope for scope in SCOPES if any(root.scope == scope for root in self.roots)]
        for candidate in (self.spelled(Key(scope, key.path)) for scope in in_use):
            if self.path(candidate).is_file():
                return candidate
        default = slots.default_of(key)
        scope = default.scope if default and default.scope in in_use else in_use[0]
        return self.spelled(Key(scope, key.path))

    def spelled(self, key: Key) -> Key:
        """The key as the disk lists its file and folders, which is how the index knows it."""
        if catalog.stamp(self._index, key) is not None:
            return key
        try:
            root = root_of(self.roots, key)
        except NotFound:
            return key
        listed = "/".join(_spelled_on_disk(root.folder, root.parts_of(key)))
        return Key(key.scope, root.mount + listed[: -len(".md")])

    def slot_key(self, label: str, scope: str | None = None) -> Key:
        return self.resolve(slots.key_of(label).path, scope)

    def path(self, key: Key) -> Path:
        return path_of(self.roots, key)

    def load(self, key: Key) -> Stored | None:
        path = self.path(key)
        if not os.path.isfile(path):
            return None
        try:
            with path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except FileNotFoundError:
            return None
        except OSError as error:
            raise StorageError(f"Cannot read {path}: {error.strerror}.") from error
        if len(content) > MAX_BYTES:
            raise TooLarge(f"{path} is over the limit of {MAX_BYTES:,} bytes. Split the file.")
        return Stored(key, Note.parse(content), version_of(content), path, content)

    def usable(self, key: str) -> Stored | None:
        """The note, or None if it cannot be read: one bad file must not stop a reader of many."""
        try:
            return self.load(Key.parse(key))
        except RememoError:
            return None

    def checkpoint(self, key: str) -> Checkpoint:
        stored = self.usable(key)
        return Checkpoint.parse(stored.note.body if stored else "")

    def problems(self) -> tuple[str, ...]:
        """A warning for each file that could not be read as a note."""
        rows = catalog.problems(self._index, _MOST_PROBLEMS)
        return tuple(f"{key}: {problem}. Fix {self._file(key)}" for key, problem in rows)

    def _file(self, listed: str) -> Path:
        key = Key.stored(listed)
        root = root_of(self.roots, key)
        return root.folder.joinpath(*root.parts_of(key))

    def require(self, key: Key) -> Stored:
        """The note, or NotFound. A default slot exists, empty, before its first write."""
        if stored := self.load(key):
            return stored
        if slots.default_of(key):
            return Stored(key, slots.blank(key), version_of(b""), self.path(key), b"")
        raise self.not_found(key)

    def lookalike(self, key: Key) -> str | None:
        """The note that a mistyped key may have meant. Keys that differ only in digits are not."""
        import difflib

        def shape(path: str) -> str:
            return "".join(char for char in path if not char.isdigit())

        known = self._keys_by_path()
        latest = list(known)[-_MOST_COMPARED:]
        close = difflib.get_close_matches(key.path, latest, _MOST_HINTS, _MISTYPED)
        return next((known[path] for path in close if shape(path) != shape(key.path)), None)

    def not_found(self, key: Key) -> NotFound:
        import difflib

        known = self._keys_by_path()
        close = [path for path in known if key.path in path][:_MOST_HINTS]
        latest = list(known)[-_MOST_COMPARED:]
        close = close or difflib.get_close_matches(key.path, latest, _MOST_HINTS)
        hint = f"Did you mean {' or '.join(known[path] for path in close)}?"
        return NotFound(f"No note {key}. {hint if close else 'Search to find its key.'}")

    def _keys_by_path(self) -> dict[str, str]:
        return {key.partition(":")[2]: key for key in catalog.keys(self._index)}


def _spelled_on_disk(folder: Path, parts: list[str]) -> list[str]:
    """A path's parts as listed by a disk that may ignore letter case or the form of accents.

    Those that do not exist stay as they are.
    """
    found: list[str] = []
    for part in parts:
        found.append(_name_on_disk(folder.joinpath(*found), part))
    return found


def _name_on_disk(folder: Path, name: str) -> str:
    forms = accent_forms(name)
    answering = [form for form in {*forms, name.swapcase()} if os.path.lexists(folder / form)]
    if not forms.intersection(answering):
        return name
    if len(answering) == 1:  # The disk tells spellings apart, so no listing is needed.
        return answering[0]
    try:
        names = os.listdir(folder)
    except OSError:
        return name
    alike = (other for other in names if folded(other) == folded(name))
    return name if name in names else next(alike, name)
