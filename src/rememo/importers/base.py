"""What an importer is, and what it hands over. It only reads; the intakes redact and store."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from rememo.core.entries import Entry
from rememo.core.format.note import Note
from rememo.core.text import is_unicode

MOST_NAMED = 20  # files or projects in one warning
_LONGEST_FIELD = 6000  # characters


class Place(NamedTuple):
    """The project that is importing."""

    name: str
    repository: Path  # the main worktree
    worktree: Path
    folders: tuple[Path, ...]  # every worktree, and the current folder
    from_project: str | None = None  # another tool's name for it, if the user gave one
    has_path: bool = False  # the user named the source


class Record(NamedTuple):
    """A note that an importer has read, and where it came from."""

    file: Path
    note: Note
    part: str = ""  # tells it from the file's other records, and is the same at each import
    folders: tuple[str, ...] = ()  # of its key
    file_name: str = ""  # of its key; without one, the name is made from its title
    identity: str = ""  # in place of file and part, for a source whose ids are unique everywhere
    scope: str = "project"
    exported_at: str = ""  # the note's version, if the source is rememo's own export

    @property
    def where(self) -> str:
        return f"{self.file}, {self.part}" if self.part else str(self.file)


class Chat(NamedTuple):
    id: str  # may be empty, and need not be unique
    messages: tuple[Entry, ...]
    where: str


class Transcript(NamedTuple):
    host: str
    session: str
    file: Path

    @property
    def where(self) -> str:
        return str(self.file)


class Problem(NamedTuple):
    """Something in a source that the import reports to the user."""

    where: str
    reason: str
    is_loss: bool = True  # false for a remark about something that was still taken


Item = Record | Chat | Transcript | Problem


class Importer(NamedTuple):
    read: Callable[[Path, Place], Iterable[Item]]
    expects: str = "its file or folder"  # what PATH is
    find: Callable[[Place], Iterable[Path]] = lambda _: ()  # where to look without one


def check_encoding(file: Path, data: bytes) -> Iterator[Problem]:
    """A remark if the file can only be read by a guess at its encoding."""
    if not is_unicode(data):
        reason = "it is not in UTF-8. If its text came out wrong, save it as that and import again"
        yield Problem(str(file), reason, is_loss=False)


def note_of(body: str, **fields: object) -> Note:
    """A note without the empty fields. A field that is too long for a header goes into the body."""
    given = {name: value for name, value in fields.items() if value}
    long = {name: given.pop(name) for name in [*given] if len(ascii(given[name])) > _LONGEST_FIELD}
    body = "\n\n".join([body, *(f"{name}: {value}" for name, value in long.items())])
    return Note(body).with_fields(given)


def bullets(lines: Iterable[str]) -> str:
    return "\n".join("- " + line.strip().replace("\n", "\n  ") for line in lines if line.strip())
