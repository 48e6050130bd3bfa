"""Keys for imported notes: the source's own names where they are safe, and never a secret."""

from collections.abc import Callable, Iterator
from itertools import count

from rememo.core.format.keys import MAX_LENGTH, MOUNTED, RESERVED, Key
from rememo.core.text import digest, encodable, slug
from rememo.errors import BadKey
from rememo.importers.base import SourceNote

_LONGEST_NAME = 240  # bytes, within what file systems allow
_SUFFIX_ROOM = 12  # characters left free, for a suffix that makes a taken key unique


def topic_for(folder_name: str) -> str:
    """The folder for a source's notes: its own name, unless rememo reserves that."""
    name = folder_name.lstrip(f".{MOUNTED}") or "imported"
    return f"{name}-imported" if f"{name.lower()}/".startswith(RESERVED) else name


def candidates(
    record: SourceNote, title: str, mark: str, redact: Callable[[str], str]
) -> Iterator[Key]:
    """The key that it should have, then others in case that is taken. `title` is redacted."""
    name = record.file_name or f"{slug(title) or 'note'}-{digest(mark, 6)}"
    parts = [_safe(part, redact) for part in (*record.folders, name)]
    path = "/".join(parts)
    if len(path) > MAX_LENGTH - (0 if record.exported_at else _SUFFIX_ROOM) or redact(path) != path:
        path = f"{slug(parts[0]) or 'imported'}/{slug(parts[-1]) or 'note'}-{digest(path, 6)}"
    key = Key(record.scope, path)
    yield key
    stem = path[: MAX_LENGTH - _SUFFIX_ROOM] + ("_" if key.is_slot else "-")
    yield from (key._replace(path=stem + digest(f"{mark} {n}", 6)) for n in count())


def _safe(part: str, redact: Callable[[str], str]) -> str:
    """A part of a key as it is, or a slug and a digest if it holds a secret or is not portable."""
    clean = redact(encodable(part))
    try:
        key = Key.parse(f"project:x/{clean}")
        key.check_portable()
        if key.name == part and len(part.encode()) < _LONGEST_NAME - _SUFFIX_ROOM:
            return part
    except BadKey:
        pass
    return f"{slug(clean) or 'note'}-{digest(part, 6)}"
