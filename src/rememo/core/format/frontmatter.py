"""Reads and edits a note's YAML header.

Scalars stay strings, so `no` and `1.10` survive. An edit splices only the fields that it changes,
so comments, order and unknown fields keep their bytes.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import yaml

from rememo.errors import BrokenFile, TooLarge

MAX_BYTES = 64 * 1024
_MAX_DEPTH = 20
_MAX_VALUES = 64 * 1024  # counted with aliases expanded
_FIRST_LINE = 2  # of the file, after its `---`
_TOO_DEEP = f"its frontmatter is nested over {_MAX_DEPTH} levels deep"

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def parse(header: str) -> dict[str, Any]:
    check_size(header)
    try:
        return {key: value for key, value, _, _ in _entries(header)}
    except yaml.YAMLError as error:
        if "nesting" in str(error):  # libyaml looks ahead, and may meet its own limit first.
            raise TooLarge(_TOO_DEEP) from error
        mark = getattr(error, "problem_mark", None)
        where = f" near line {mark.line + _FIRST_LINE}" if mark else ""
        is_colon = "mapping values are not allowed" in str(error)
        hint = " (a value with a colon needs quotes)" if is_colon else ""
        raise BrokenFile(f"its frontmatter is not valid YAML{where}{hint}") from error


def check_size(header: str) -> None:
    if (size := len(header.encode())) > MAX_BYTES:
        raise TooLarge(f"its frontmatter is {size:,} bytes, and the limit is {MAX_BYTES:,}")


def edit(header: str, changes: Mapping[str, object]) -> str:
    """Set each field, matched in any letter case; an empty value removes it."""
    lines = header.splitlines(keepends=True)
    pending = dict(changes)
    entries = list(_entries(header))
    expected = {key.lower(): value for key, value, _, _ in entries}
    for key, _, first, last in reversed(entries):
        if key.lower() in changes:
            lines[first:last] = [_render(key, pending.pop(key.lower(), None))]
    edited = "".join(lines) + "".join(_render(key, value) for key, value in pending.items())
    untouched = {key: value for key, value in expected.items() if key not in changes}
    if _has_fields(edited, untouched):
        return edited
    # Splicing fails on flow style, or if a replaced field had an anchor. Write the header anew.
    return "".join(_render(key, value) for key, value in {**untouched, **changes}.items())


def _has_fields(header: str, fields: Mapping[str, object]) -> bool:
    """Whether the header is valid, and has these values."""
    try:
        found = {key.lower(): value for key, value in parse(header).items()}
    except BrokenFile:
        return False
    return all(found.get(key) == value for key, value in fields.items())


def _render(key: str, value: object) -> str:
    if value is None or value in ("", [], {}):
        return ""
    if isinstance(value, str) and re.fullmatch(r"[a-z]\w*", key) and _is_plain(value):
        return f"{key}: {value}\n"
    return yaml.dump({key: value}, Dumper=_Dumper, allow_unicode=True, width=10**6, sort_keys=False)


def _is_plain(value: str) -> bool:
    """Whether a value is written unquoted: ordinary words, or a time, which other tools parse."""
    pattern = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ|(?!(?i:false)$)[A-Za-z][A-Za-z0-9 ]{3,}[A-Za-z0-9]"
    return re.fullmatch(pattern, value) is not None


def _entries(header: str) -> Iterator[tuple[str, Any, int, int]]:
    """Each top-level key, its value, and the range of lines that it takes."""
    reader = _Reader(header)
    event = reader.next()
    while isinstance(event, yaml.StreamStartEvent | yaml.DocumentStartEvent):
        event = reader.next()
    if isinstance(event, yaml.StreamEndEvent):
        return
    if not isinstance(event, yaml.MappingStartEvent):
        raise NotAHeader("its frontmatter is not a list of `key: value` fields")
    while not isinstance(event := reader.next(), yaml.MappingEndEvent):
        key = str(reader.value(event, 1))
        value = reader.value(reader.next(), 1)
        yield key, value, event.start_mark.line, reader.end_line
    while not isinstance(reader.next(), yaml.StreamEndEvent):
        pass


class NotAHeader(BrokenFile):
    """Valid YAML, but prose between two horizontal rules rather than fields."""


class _Reader:
    """Builds values from parser events, so limits apply before anything large is made."""

    def __init__(self, header: str) -> None:
        self._events = yaml.parse(header, Loader=_Loader)
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._count = 0
        self.end_line = 0

    def next(self) -> Any:
        event: Any = next(self._events)
        # A block's end event sits after any trailing comment, which is not part of the value.
        if event.end_mark.index > event.start_mark.index or isinstance(event, yaml.ScalarEvent):
            self.end_line = event.end_mark.line + (event.end_mark.column > 0)
        return event

    def value(self, event: Any, depth: int) -> Any:
        before = self._count
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise BrokenFile(f"its frontmatter has the unknown alias *{event.anchor}")
            value, size = self._anchors[event.anchor]
        elif isinstance(event, yaml.ScalarEvent):
            is_null = not event.style and event.value in ("", "~", "null")
            value, size = None if is_null else event.value, 1 + len(event.value) // 16
        else:
            value, size = self._collection(event, depth + 1), 1
        self._count += size
        if self._count > _MAX_VALUES:
            raise TooLarge(f"its frontmatter's aliases expand to over {_MAX_VALUES:,} values")
        if event.anchor:
            self._anchors[event.anchor] = (value, self._count - before)
        return value

    def _collection(self, start: Any, depth: int) -> Any:
        if depth > _MAX_DEPTH:
            raise TooLarge(_TOO_DEEP)
        items = []
        while not isinstance(event := self.next(), yaml.CollectionEndEvent):
            items.append(self.value(event, depth))
        if isinstance(start, yaml.SequenceStartEvent):
            return items
        return dict(zip(map(str, items[::2]), items[1::2], strict=True))
