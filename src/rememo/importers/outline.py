"""What a record said at its last import, as the base for merging its changes with the user's."""

import json
from typing import NamedTuple

from rememo.core import field_merge, line_merge
from rememo.core.format.note import Note
from rememo.core.text import digest

# Fields that a source may set in a new note, but not change later.
_LOCAL = ("id", "sources", "unreviewed")


class Outline(NamedTuple):
    """A note as digests of its lines and fields, so that it holds no words to purge."""

    lines: list[str]
    fields: dict[str, str]

    @classmethod
    def of(cls, note: Note) -> "Outline":
        fields = {digest(name, 8): _digest(value) for name, value in _shared(note).items()}
        return cls([digest(line, 8) for line in note.body.split("\n")], fields)

    @classmethod
    def common_to(cls, mine: Note, theirs: Note) -> "Outline":
        """A base for when none was kept. Whatever only one side has then counts as added."""
        given = set(cls.of(theirs).lines)
        return cls([line for line in cls.of(mine).lines if line in given], {})

    def merge(self, mine: Note, theirs: Note) -> tuple[Note, bool]:
        """The merged note, and whether both reworded one line. Both wordings are then kept."""
        own, given = _shared(mine), _shared(theirs)
        changes = {}
        for name in {**own, **given}:
            sides = own.get(name), given.get(name)
            value, _ = field_merge.merge(self._field(name, sides), *sides)
            if name == "created":  # Without one in the source, it was only the file's date.
                value = given.get(name) or value
            if value != own.get(name):
                changes[name] = value
        base = self._body(f"{mine.body}\n{theirs.body}")
        body, clashed = line_merge.merge(base, mine.body, theirs.body, keep_both=True)
        return mine.with_fields(changes).with_body(body), clashed

    def _body(self, sides: str) -> str:
        """The base's text. A line that neither side still has is stood for by its digest."""
        known = {digest(line, 8): line for line in sides.split("\n")}
        return "\n".join(known.get(line, f"\0{line}") for line in self.lines)

    def _field(self, name: str, sides: tuple[object, object]) -> object:
        """The base's value, or its digest if neither side still has it."""
        was = self.fields.get(digest(name, 8), _digest(None))
        return next((value for value in (*sides, None) if _digest(value) == was), was)


def _shared(note: Note) -> dict[str, object]:
    return {name: value for name, value in note.fields.items() if name not in _LOCAL}


def _digest(value: object) -> str:
    return digest(json.dumps(value or None, sort_keys=True), 8)
