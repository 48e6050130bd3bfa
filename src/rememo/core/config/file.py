"""`config.toml`: checked against the options when read, and changed with its comments kept."""

import difflib
import json
import shlex
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from rememo.core import disk
from rememo.core.config.options import OPTIONS, Option, Value
from rememo.core.home import Home
from rememo.core.lock import locked
from rememo.core.text import decode, is_unicode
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


def set_value(home: Home, project_id: str, name: str, value: Value | None) -> None:
    """Set a value for one project, or for all if the id is empty. None removes it."""
    import tomlkit  # Slow to load, and only a change needs it.
    from tomlkit.exceptions import TOMLKitError

    value = None if value is None else convert(name, value)
    *parents, last = (["projects", project_id] if project_id else []) + name.split(".")
    with locked(home.state / "config.lock", patience=10):
        data = home.config.read_bytes() if home.config.exists() else b""
        if not is_unicode(data):
            raise BrokenFile(f"{home.config} was not changed: it is not in UTF-8. Save it as that.")
        try:
            document = tomlkit.parse(decode(data))
        except TOMLKitError as error:
            raise BrokenFile(f"Fix {home.config}: {error}") from error
        table: Any = document
        for parent in parents:
            table = table.setdefault(parent, tomlkit.table())
        if value is None:
            table.pop(last, None)
        else:
            table[last] = value
        disk.save(home.config.resolve(), tomlkit.dumps(document).encode())
