"""Reads JSON and JSON Lines alike, and goes on after a damaged line."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from rememo.core.format.json_values import Json
from rememo.core.text import decode, encodable, unix_newlines
from rememo.errors import BadInput, TooLarge
from rememo.importers.base import Problems, check_encoding

_DECODER = json.JSONDecoder(strict=False)
# Joined files keep their byte-order marks, and a crash pads a file with zeros.
_VALUE_START = re.compile(r"[^\s,\ufeff\x1a\x00]")
_LINE_WITH_VALUE = re.compile(r"^[\[{]", re.M)
_MOST_DAMAGE = 1000  # lines
_MAX_BYTES = 256 * 1024 * 1024  # An import holds all its records in memory.


def objects(file: Path, problems: Problems) -> Iterator[tuple[str, Json]]:
    """Each top-level object or list item, and where it is."""
    data = _read(file)
    check_encoding(file, data, problems)
    text, line, start, damaged = decode(data), 1, 0, 0
    found = _VALUE_START.search(text)
    while found:
        line, start = line + text.count("\n", start, found.start()), found.start()
        where = f"{file}, line {line}"
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            problems.fail(where, _reason(error, line))
            if (damaged := damaged + 1) >= _MOST_DAMAGE:
                problems.fail(where, "too much of the file is not JSON, so the rest was not read")
                return
            found = _LINE_WITH_VALUE.search(text, start + 1)
        else:
            yield from items(_unwrapped(value), where, problems)
            is_record = isinstance(value, dict | list)
            found = (_VALUE_START if is_record else _LINE_WITH_VALUE).search(text, end)


def _read(file: Path) -> bytes:
    if file.is_dir():
        raise BadInput(f"{file} is a folder. Give the JSON file.")
    if (size := file.stat().st_size) > _MAX_BYTES:
        raise TooLarge(f"{file} has {size:,} bytes, and the limit is {_MAX_BYTES:,}. Split it.")
    return file.read_bytes()


def _unwrapped(value: object) -> object:
    """The JSON inside a string, as in Letta's agent files; any other value as it is."""
    with suppress(ValueError, RecursionError):
        return _DECODER.decode(value) if isinstance(value, str) else value
    return value


def items(
    value: object, where: str, problems: Problems, noun: str = "item"
) -> Iterator[tuple[str, Json]]:
    """The objects of a list, or the one object, each with where it is."""
    for number, item in enumerate(value if isinstance(value, list) else [value], 1):
        place = f"{where}, {noun} {number}" if isinstance(value, list) else where
        if isinstance(item, dict):
            yield place, lowered(item)
        else:
            problems.fail(place, "not an object")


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
