"""Values out of JSON of any shape, such as another program wrote."""

from typing import Any

Json = dict[str, Any]


def value_at(record: object, *path: str) -> Any:
    """What is at a path into JSON of any shape, or None."""
    for name in path:
        record = record.get(name) if isinstance(record, dict) else None
    return record


def text_in(record: object, *path: str) -> str:
    """The string at a path into JSON; empty if something else is there."""
    value = value_at(record, *path)
    return value if isinstance(value, str) else ""


def objects_in(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def strings_in(value: object) -> str:
    """Every string at any depth, each on a line of its own."""
    if isinstance(value, dict | list | tuple):
        parts = value.values() if isinstance(value, dict) else value
        return "\n".join(filter(None, map(strings_in, parts)))
    return value if isinstance(value, str) else ""
