"""Rewrites `[[links]]` that name their target in a way that only the source understands."""

import re
from collections.abc import Mapping

from rememo.importers.base import Record

_TARGET = re.compile(r"\[\[(?:memory://)?([^\[\]|#\n]{1,200})(?=[|#]|\]\])")


def retargeted(record: Record, names: Mapping[str, str]) -> Record:
    """The record with its links rewritten. `names` maps a lower-case target to its note's name."""

    def link(match: re.Match[str]) -> str:
        name = names.get(match[1].strip().lower(), "")
        is_needed = name.lower() not in ("", match[1].strip().lower())
        return f"[[{name}" if is_needed and not re.search(r"[\[\]|#]", name) else match[0]

    return record._replace(note=record.note.with_body(_TARGET.sub(link, record.note.body)))
