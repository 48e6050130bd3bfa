"""Turns what a writer says about a note into its frontmatter."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rememo.core import clock
from rememo.core.format.keys import Key
from rememo.core.format.note import STATUSES, TYPES, Note, one_of
from rememo.core.text import encodable, one_line
from rememo.errors import BadInput
from rememo.store.files.reader import Stored
from rememo.store.index import catalog
from rememo.store.workspace import Workspace


@dataclass(frozen=True)
class Details:
    """What a writer says about a note. None keeps a field, and an empty value removes it."""

    name: str | None = None
    description: str | None = None
    type: str | None = None
    status: str | None = None
    supersedes: str | Sequence[str] = ()  # only ever added to, like `cite`
    cite: str | Sequence[str] = ()
    when: str | Sequence[str] | None = None
    paths: str | Sequence[str] | None = None
    expires: str | None = None


class Fields:
    """Checked changes to a header. Made before the lock is taken, since citing may run git."""

    def __init__(self, workspace: Workspace, key: Key, text: str, details: Details) -> None:
        from rememo.core.citations.citing import cite

        self._plain = {
            "name": details.name and one_line(encodable(details.name)),
            "description": details.description and one_line(encodable(details.description)),
            "type": one_of("type", details.type, TYPES),
            "status": one_of("status", details.status, STATUSES),
            "expires": details.expires and _day(str(details.expires)),
        }
        self._lists: dict[str, list[str]] = {}
        if details.when is not None:
            self._lists["when"] = [_line(workspace, text) for text in _many(details.when)]
        if details.paths is not None:
            self._lists["paths"] = [checked_glob(workspace, glob) for glob in _many(details.paths)]
        replaced = [
            workspace.files.require(workspace.files.resolve(old))
            for old in _many(details.supersedes)
        ]
        if any(old.key == key for old in replaced):
            raise BadInput(f"{key} cannot supersede itself. Edit it instead.")
        self.replaced = {str(old.key): _own_id(workspace, old) for old in replaced}
        in_repository = key.scope != "personal" and not key.is_slot
        if workspace.guest and _many(details.cite):
            raise BadInput("cite is not available over HTTP. Name the file in the text instead.")
        mentions = text if in_repository and not workspace.guest else ""
        self._seals = cite(workspace.worktree, _many(details.cite), mentions)
        self._was_told_to_cite = bool(_many(details.cite))
        head = workspace.head()
        self._place = {"branch": head.branch, "commit": head.commit} if in_repository else {}

    def on(self, note: Note, *, is_new: bool) -> Note:
        """The note with the given fields in place of its own."""
        changes: dict[str, object] = {k: v for k, v in self._plain.items() if v is not None}
        changes |= {name: _distinct(items) for name, items in self._lists.items()}
        return note.with_fields(changes | self._references(note) | (self._place if is_new else {}))

    def added_to(self, note: Note, *, is_tracked: bool) -> Note:
        """The note with the fields of a repeat added: lists grow, and nothing is removed.

        The repeat's writer has not seen the note. A file that git tracks changes only in what the
        writer asked for.
        """
        changes: dict[str, object] = {k: v for k, v in self._plain.items() if v}
        for name, items in self._lists.items():
            changes |= {name: _distinct([*note.items(name), *items])} if items else {}
        with_seals = self._was_told_to_cite or not is_tracked
        return note.with_fields(changes | self._references(note, with_seals=with_seals))

    def _references(self, note: Note, *, with_seals: bool = True) -> dict[str, object]:
        changes: dict[str, object] = {}
        if self.replaced:
            ids = {old: note_id for old, note_id in self.replaced.items() if note_id}
            changes["supersedes"] = _distinct([*note.items("supersedes"), *self.replaced])
            changes["supersedes_ids"] = note.mapping("supersedes_ids") | ids
        if self._seals and with_seals:
            changes["cites"] = _distinct([*note.items("cites"), *self._seals])
            changes["seals"] = note.mapping("seals") | self._seals
        return changes


def _own_id(workspace: Workspace, stored: Stored) -> str:
    """The note's id. Empty if a copy has it too, which superseding by id would retire as well."""
    note_id = stored.note.text("id")
    is_shared = note_id and set(catalog.keys_with_id(workspace.index, note_id)) - {str(stored.key)}
    return "" if is_shared else note_id


def _line(workspace: Workspace, text: str) -> str:
    """The text on one line. Lines are redacted first, as some secrets are known by their layout."""
    text = encodable(text).strip()
    return one_line(workspace.redact(text) if "\n" in text else text)


def _day(text: str) -> str:
    if not (day := clock.day(text)):
        raise BadInput(f"Cannot read the date {text!r}. Give the last day, such as 2031-04-05.")
    return day


def checked_glob(workspace: Workspace, given: str) -> str:
    """The glob relative to the worktree and with forward slashes, as every machine reads it."""
    glob = one_line(encodable(given)).replace("\\", "/")
    if Path(glob).is_absolute() and not workspace.guest:
        path = Path(glob).resolve()
        if path.is_relative_to(workspace.worktree):
            glob = path.relative_to(workspace.worktree).as_posix()
    if Path(glob).anchor or ".." in glob.split("/"):
        raise BadInput(f"Bad path {given!r}: give it from the project's root, such as src/**/*.py.")
    return glob.removeprefix("./")


def _many(values: str | Sequence[str]) -> list[str]:
    return [value for value in ([values] if isinstance(values, str) else values) if value.strip()]


def _distinct(items: list[str]) -> list[str]:
    return list(dict.fromkeys(items))
