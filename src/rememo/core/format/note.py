"""A note: optional YAML frontmatter and a Markdown body.

The YAML parser is imported on first use, since a search with nothing changed opens no note.
"""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from rememo.core import clock
from rememo.core.text import decode, digest, is_unicode, unix_newlines
from rememo.errors import BadInput, BrokenFile, TooLarge

MAX_BYTES = 1024 * 1024
MAX_SOURCES = 20
CHOSEN_TYPES = ("user", "feedback", "project", "reference", "decision", "task", "lesson")
OWN_TYPES = ("slot", "checkpoint")  # which rememo gives, and a writer does not choose
TYPES = (*CHOSEN_TYPES, *OWN_TYPES)
STATUSES = ("active", "open", "done", "retired")

_FENCED = re.compile(r"\A\s*?^---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.S | re.M)


class Note:
    """An immutable note. `problem` says why its file was misread; then it is never rewritten."""

    def __init__(self, body: str = "", header: str = "", *, crlf: bool = False) -> None:
        self.body = _without_blank_ends(unix_newlines(body))
        self.header = header
        self.crlf = crlf
        self.problem = ""
        self.has_broken_header = False

    @classmethod
    def parse(cls, data: bytes) -> "Note":
        note = cls._from_text(decode(data), crlf=b"\r\n" in data or b"\r\0\n" in data)
        if not is_unicode(data):
            note.problem = "it is not in UTF-8, and saving it could garble its text"
        return note

    @classmethod
    def _from_text(cls, text: str, *, crlf: bool) -> "Note":
        """If the header cannot be read, the body is the whole text."""
        if not (fenced := _FENCED.match(text)):
            return cls(text, crlf=crlf)
        from rememo.core.format.frontmatter import NotAHeader

        note = cls(text[fenced.end() :], fenced[1], crlf=crlf)
        try:
            _ = note.fields
        except NotAHeader:
            return cls(text, crlf=crlf)
        except (BrokenFile, TooLarge) as error:
            note = cls(text, crlf=crlf)
            note.problem, note.has_broken_header = str(error), True
        return note

    def to_bytes(self) -> bytes:
        needs_fences = self.header or (not self.problem and _FENCED.match(self.body))
        text = f"---\n{self.header}---\n{self.body}\n" if needs_fences else f"{self.body}\n"
        return (text.replace("\n", "\r\n") if self.crlf else text).encode()

    def with_body(self, body: str) -> "Note":
        return Note(body, self.header, crlf=self.crlf)

    def with_fields(self, changes: Mapping[str, object]) -> "Note":
        """A copy with these fields set. An empty value removes its field."""
        if not changes:
            return self
        from rememo.core.format import frontmatter

        try:
            return Note(self.body, frontmatter.edit(self.header, changes), crlf=self.crlf)
        except TooLarge as error:
            raise TooLarge(f"The note is refused: {error}. Put long text in the body.") from None

    def with_source(self, source: str) -> "Note":
        """A copy with one more source."""
        sources = self.items("sources")
        if not source or source in sources:
            return self
        return self.with_fields({"sources": capped_sources([*sources, source])})

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The header's values, under lower-case keys."""
        if not self.header:
            return {}
        from rememo.core.format import frontmatter

        return {key.lower(): value for key, value in frontmatter.parse(self.header).items()}

    def text(self, field: str) -> str:
        """A scalar field. Claude Code nests some of its own under `metadata`."""
        value = self.fields.get(field) or self.mapping("metadata").get(field)
        return value.strip() if isinstance(value, str) else ""

    def items(self, field: str) -> list[str]:
        value = self.fields.get(field)
        values = value if isinstance(value, list) else [value]
        return [item for item in values if item and isinstance(item, str)]

    def mapping(self, field: str) -> dict[str, Any]:
        value = self.fields.get(field)
        return value if isinstance(value, dict) else {}

    def flag(self, field: str, default: bool = False) -> bool:
        value = self.text(field).lower()
        return value in ("true", "yes", "on", "1") if value else default

    @property
    def name(self) -> str:
        return self.text("name") or self.text("title")

    @property
    def type(self) -> str:
        return self.text("type").lower()

    @property
    def status(self) -> str:
        return self.text("status").lower() or "active"

    @property
    def date(self) -> str | None:
        """When the body last changed, if the note says."""
        dates = (self.text(field) for field in ("updated", "modified", "created", "date"))
        return next(filter(None, map(clock.parse, filter(None, dates))), None)

    @property
    def when(self) -> list[str]:
        """Requests, symptoms and pieces of error messages for which the note matters."""
        return self.items("when")

    @property
    def paths(self) -> list[str]:
        """Globs, relative to the worktree, of the files that the note governs."""
        return self.items("paths")

    @property
    def expires(self) -> str:
        """The last day, as YYYY-MM-DD, on which the note is current. Empty if it has none."""
        return clock.day(self.text("expires"))

    @property
    def has_ended(self) -> bool:
        """Whether it is retired or expired. Only the index knows if it is superseded."""
        return self.status == "retired" or "" < self.expires < clock.today()


def _without_blank_ends(text: str) -> str:
    """The text without blank lines at either end. An indent or trailing spaces are kept."""
    if not text.strip():
        return ""
    start = text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1
    end = text.find("\n", len(text.rstrip()))
    return text[start : end if end >= 0 else None]


def capped_sources(sources: list[str]) -> list[str]:
    """Past the limit, the first and the latest ones stay."""
    return sources[:1] + sources[1:][1 - MAX_SOURCES :]


def version_of(data: bytes) -> str:
    return digest(data)


def one_of(field: str, value: str | None, allowed: tuple[str, ...]) -> str | None:
    """The lower-case value, checked; None if none was given."""
    if value and value.lower() not in allowed:
        raise BadInput(f"Unknown {field} {value!r}. Use one of: {', '.join(allowed)}.")
    return value.lower() if value else None
