"""Reads JSON and JSON Lines alike, and takes every whole record from a damaged file."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rememo.errors import BadInput
from rememo.hosts.base import Json
from rememo.importers.base import Problem
from rememo.text import decode, encodable, unix_newlines

_DECODER = json.JSONDecoder(strict=False)
_VALUE = re.compile(r"[^\s,\ufeff\x1a]")  # Files that were joined keep their byte-order marks.
_AFTER_DAMAGE = re.compile(r"\{|^[^\s\]}]", re.M)
_MOST_DAMAGE = 1000


def objects(file: Path, *marks: str) -> Iterator[tuple[str, Json] | Problem]:
    """Each top-level object or list item, and where it is.

    Inside damaged JSON, a record is told from the objects around it by one of the keys in `marks`.
    """
    if file.is_dir():
        raise BadInput(f"{file} is a folder. Give the JSON file.")
    text = decode(file.read_bytes())
    position, counted, line, damaged = 0, 0, 1, set[int]()
    while found := _VALUE.search(text, position):
        start = found.start()
        line, counted = line + text.count("\n", counted, start), start
        where = f"{file}, line {line}"
        is_inner = bool(damaged) and text[start - 1] != "\n"
        try:
            value, position = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            if line not in damaged:
                yield Problem(where, _reason(error, line))
            damaged.add(line)
            if len(damaged) >= _MOST_DAMAGE:
                yield Problem(where, "too much of the file is not JSON, so the rest was not read")
                return
            resume = _AFTER_DAMAGE.search(text, start + 1)
            position = resume.start() if resume else len(text)
            continue
        if not is_inner:
            yield from items(value, where)
        elif isinstance(value, dict) and any(mark in lowered(value) for mark in marks):
            yield where, lowered(value)
        if is_inner or not isinstance(value, dict | list):
            resume = _AFTER_DAMAGE.search(text, position)
            position = resume.start() if resume else len(text)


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
    return unix_newlines(encodable(str(value))).strip()


def texts_in(value: Any) -> list[str]:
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
