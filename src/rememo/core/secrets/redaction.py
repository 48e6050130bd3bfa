"""Removes secrets from text before it is stored.

A secret is told by its shape, its name, its place or its sentence, each together with how random
it looks. Every finder looks only a bounded way around a clue, so time grows in step with the text.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from rememo.core.secrets.assignments import find_assigned
from rememo.core.secrets.blocks import private_blocks, private_keys
from rememo.core.secrets.commands import find_by_place
from rememo.core.secrets.formats import shaped
from rememo.core.secrets.prose import stated
from rememo.core.secrets.scan import MARK, Found, Scan
from rememo.core.secrets.tables import in_columns

_MOST_ROUNDS = 3


class Redacted(NamedTuple):
    text: str
    kinds: tuple[str, ...]


def redact(text: str, *, keep: str = "", extra: Mapping[str, str] | None = None) -> Redacted:
    """Replace each secret by `[redacted KIND]`.

    Secrets that also stand in `keep`, the file being edited, are left: a person put them there.
    `extra` maps further kinds to patterns.
    """
    clean = _once(text, keep, extra or {}) if text else Redacted("", ())
    # A mark changes what stands near it, and the result must need no redaction itself.
    for _ in range(_MOST_ROUNDS if clean.kinds else 0):
        if not (again := _once(clean.text, keep, {})).kinds:
            break
        clean = Redacted(again.text, tuple(dict.fromkeys(clean.kinds + again.kinds)))
    return clean


def _once(text: str, keep: str, extra: Mapping[str, str]) -> Redacted:
    found = sorted(_found(text, extra, keep), key=lambda span: (span[0], -span[1]))
    kept = secrets_in(keep, extra) if found and keep else {}
    parts: list[str] = []
    kinds: dict[str, None] = {}
    position = 0
    for start, end, kind in found:
        if end > position and text[start:end] not in kept:
            if start >= position:  # Otherwise it overlaps the last one, and extends its mark.
                parts += [text[position:start], f"{MARK}{kind}]"]
                kinds[kind] = None
            position = end
    return Redacted("".join([*parts, text[position:]]), tuple(kinds))


def secrets_in(text: str, extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """The secrets in the text, each with its kind."""
    return {text[start:end]: kind for start, end, kind in _found(text, extra or {})}


def _found(text: str, extra: Mapping[str, str], keep: str = "") -> Iterator[Found]:
    """Every secret's span and kind. Of two finders that agree, the earlier names the kind."""
    scan = Scan(text)
    for kind, pattern in extra.items():
        yield from (
            (*match.span(match.lastindex or 0), kind) for match in re.finditer(pattern, text)
        )
    if scan.has(["<private>"]):
        yield from ((*span, "private") for span in private_blocks(text, keep))
    if scan.has(["private key"]):
        yield from ((*span, "private-key") for span in private_keys(text))
    for finder in (shaped, find_by_place, find_assigned, in_columns, stated):
        yield from finder(scan)
