"""Reads JSON and JSON Lines alike, and goes on after a damaged line."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from rememo.core.format import jsonc
from rememo.core.format.json_values import Json
from rememo.core.text import decode, encodable, unix_newlines
from rememo.errors import BadInput, TooLarge
from rememo.importers.base import Problem, check_encoding

_DECODER = json.JSONDecoder(strict=False)
# Joined files keep their byte-order marks, and pasted ones their code fences and comments.
_BETWEEN_VALUES = re.compile(r"(?:[\s,\ufeff\x1a\x00]+|^(?:```|//|#).*)*+", re.M)
_NEXT_VALUE = re.compile(r"^[\[{]", re.M)
_MOST_DAMAGE = 1000  # lines
_MAX_BYTES = 256 * 1024 * 1024  # An import holds all its records in memory.


def objects(file: Path) -> Iterator[tuple[str, Json] | Problem]:
    """Each top-level object or list item, and where it is."""
    data = _read(file)
    yield from check_encoding(file, data)
    reader, damaged = _Reader(decode(data)), 0
    while reader.find_value():
        where = f"{file}, line {reader.line}"
        try:
            value = reader.read_value()
        except (ValueError, RecursionError) as error:
            yield Problem(where, _reason(error, reader.line))
            if (damaged := damaged + 1) >= _MOST_DAMAGE:
                yield Problem(where, "too much of the file is not JSON, so the rest was not read")
                return
            reader.skip_damage()
        else:
            yield from items(_unwrapped(value), where)
            if not isinstance(value, dict | list):
                reader.skip_damage()


def _read(file: Path) -> bytes:
    if file.is_dir():
        raise BadInput(f"{file} is a folder. Give the JSON file.")
    if (size := file.stat().st_size) > _MAX_BYTES:
        raise TooLarge(f"{file} has {size:,} bytes, and the limit is {_MAX_BYTES:,}. Split it.")
    return file.read_bytes()


def _unwrapped(value: object) -> object:
    """The JSON inside a string, as some tools save it; any other value as it is."""
    with suppress(ValueError, RecursionError):
        return _DECODER.decode(value) if isinstance(value, str) else value
    return value


class _Reader:
    """A cursor over a text that holds JSON values one after another."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._position = self._counted = 0
        self.line = 1

    def find_value(self) -> bool:
        if gap := _BETWEEN_VALUES.match(self._text, self._position):
            self._position = gap.end()
        self.line += self._text.count("\n", self._counted, self._position)
        self._counted = self._position
        return self._position < len(self._text)

    def read_value(self) -> object:
        try:
            value, self._position = _DECODER.raw_decode(self._text, self._position)
        except json.JSONDecodeError:
            value, self._position = _DECODER.raw_decode(self._strict, self._position)
        return value

    @cached_property
    def _strict(self) -> str:
        return jsonc.strict(self._text)

    def skip_damage(self) -> None:
        """Move on to the next line that starts with a bracket."""
        resume = _NEXT_VALUE.search(self._text, self._position + 1)
        self._position = resume.start() if resume else len(self._text)


def items(value: object, where: str, noun: str = "item") -> Iterator[tuple[str, Json] | Problem]:
    """The objects of a list, or the one object."""
    is_list = isinstance(value, list)
    for number, item in enumerate(value if isinstance(value, list) else [value], 1):
        place = f"{where}, {noun} {number}" if is_list else where
        yield (place, lowered(item)) if isinstance(item, dict) else Problem(place, "not an object")


def lowered(record: Json) -> Json:
    return {name.strip().lower(): value for name, value in record.items()}


def text_of(record: Json, *names: str) -> str:
    """The first of the fields that holds text or a number."""
    return next(filter(None, (as_text(record.get(name)) for name in names)), "")


def as_text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return ""
    return unix_newlines(encodable(str(value))).replace("\0", "").strip()


def as_texts(value: Any) -> list[str]:
    """A list as texts. What is not text stays JSON, so that nothing is dropped."""
    values = value if isinstance(value, list) else [value]
    return [
        as_text(item) or encodable(json.dumps(item, ensure_ascii=False))
        for item in values
        if item is not None and (as_text(item) or not isinstance(item, str))
    ]


def _reason(error: Exception, line: int) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return "the JSON is nested too deeply, or holds too long a number"
    later = f" on line {error.lineno}" if error.lineno > line + 1 else ""
    return f"cut off, or not JSON ({error.msg.removesuffix(' at').lower()}{later})"
