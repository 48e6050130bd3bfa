"""Removes secrets from text before it is stored.

A secret is told by its shape, its name, its place or its sentence, each together with how random
it looks. Every finder looks only a bounded way around a clue, so time grows in step with the text.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from rememo.core.secrets import assignments, blocks, commands, formats, prose, tables
from rememo.core.secrets.scan import MARK, Found, Scan, replaced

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
    spans = [
        (start, end, kind)
        for start, end, kind in found
        if start < end and text[start:end] not in kept
    ]
    clean = replaced(text, ((start, end, f"{MARK}{kind}]") for start, end, kind in spans))
    kinds = dict.fromkeys(kind for _, _, kind in spans)
    return Redacted(clean, tuple(kind for kind in kinds if f"{MARK}{kind}]" in clean))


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
        yield from ((*span, "private") for span in blocks.private_texts(text, keep))
    if scan.has(["private key"]):
        yield from ((*span, "private-key") for span in blocks.private_keys(text))
    for finder in (formats, commands, assignments, tables, prose):
        yield from finder.find(scan)
