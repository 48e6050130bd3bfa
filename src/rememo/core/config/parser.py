"""Checks `config.toml` and single values against the options."""

import difflib
import json
import shlex
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from rememo.core.config.options import OPTIONS, Option, Value
from rememo.core.text import decode
from rememo.errors import BadInput, BrokenFile

_LARGEST = 1_000_000
_FLAG_WORDS = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def read_sections(path: Path) -> dict[str, dict[str, Value]]:
    """Values by project id, with the global ones under the empty id. Unknown names are left out."""
    try:
        return {
            section: {name: convert(name, value) for name, value in pairs if name in OPTIONS}
            for section, pairs in _read_pairs(path).items()
        }
    except (tomllib.TOMLDecodeError, BadInput) as error:
        raise BrokenFile(f"Fix {path}: {error}") from error


def unknown_settings(path: Path) -> list[str]:
    sections = _read_pairs(path).values() if path.exists() else ()
    names = {name for pairs in sections for name, _ in pairs} - OPTIONS.keys()
    return [f"Ignored in {path}: {_describe_unknown(name)}" for name in sorted(names)]


def _read_pairs(path: Path) -> dict[str, list[tuple[str, object]]]:
    document = tomllib.loads(decode(path.read_bytes()))
    projects = document.pop("projects", {})
    if not isinstance(projects, dict) or not all(type(t) is dict for t in projects.values()):
        raise BadInput("`projects` holds one table for each project id.")
    return {section: list(_flatten(table)) for section, table in {"": document, **projects}.items()}


def _describe_unknown(name: str) -> str:
    close = difflib.get_close_matches(name, OPTIONS, 1)
    hint = f"Did you mean {close[0]}?" if close else "`rememo config` lists them."
    return f"Unknown setting {name!r}. {hint}"


def option(name: str) -> Option:
    if name not in OPTIONS:
        raise BadInput(_describe_unknown(name))
    return OPTIONS[name]


def convert(name: str, value: object) -> Value:
    """The value in its option's type. Strings are converted, as a command line gives them."""
    default, _, choices, _ = option(name)
    if isinstance(default, bool):
        if (flag := _FLAG_WORDS.get(str(value).strip().lower())) is not None:
            return flag
        wanted = "true or false"
    elif isinstance(default, int):
        digits = str(value).strip()
        if digits.isdecimal() and float(digits) <= _LARGEST:
            return int(float(digits))
        wanted = f"a whole number up to {_LARGEST:,}"
    elif isinstance(default, list):
        items = _split_list(value)
        if isinstance(items, list):
            return [str(item).strip() for item in items if str(item).strip()]
        wanted = "a list"
    elif choices:
        if (choice := str(value).strip().lower()) in choices:
            return choice
        wanted = f"one of {', '.join(choices)}"
    elif isinstance(value, str | list):
        return value if isinstance(value, str) else shlex.join(map(str, value))
    else:
        wanted = "text"
    raise BadInput(f"{name} takes {wanted}, not {value!r}.")


def _split_list(value: object) -> object:
    if not isinstance(value, str):
        return value
    with suppress(ValueError):
        if value.lstrip().startswith("["):
            return json.loads(value)
    return value.split(",")


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key.lower()}.")
        else:
            yield prefix + key.lower(), value
