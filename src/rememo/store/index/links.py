"""The one rule for which note a `[[link]]` names, and the links between notes by that rule."""

import unicodedata
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from rememo.core.format.keys import SCOPES
from rememo.store.index import catalog
from rememo.store.index.documents import Index

_EXISTS = "SELECT 1 FROM notes WHERE key = ?"


class Resolved(NamedTuple):
    source: str
    relation: str
    target: str  # as written
    key: str  # empty if it names no note


class Resolver:
    """A link names a key, a path, an id, the end of a path or a title, tried in that order.

    Letter case counts only to tell two keys apart. A resolver reads every note's names at most
    once, so keep one for many links.
    """

    def __init__(self, index: Index, but: str = "") -> None:
        """`but` is the key of a note to leave out, as if it did not exist."""
        self._index, self._but = index, but

    def key_of(self, target: str) -> str:
        """The key of the note that the target names. Empty if there is none."""
        target = target.removesuffix(".md")
        for key in (target, *(f"{scope}:{target}" for scope in SCOPES)):
            if key != self._but and self._index.db.value(_EXISTS, [key]):
                return key
        return self._keys_by_name.get(folded(target), "") if target else ""

    @cached_property
    def _keys_by_name(self) -> dict[str, str]:
        ranked: list[dict[str, str]] = [{}, {}, {}]
        for row in (row for row in catalog.names(self._index) if row[0] != self._but):
            for keys, names in zip(ranked, _names(*row), strict=True):
                for name in names:
                    keys.setdefault(name, row[0])
        return ranked[2] | ranked[1] | ranked[0]


def resolved(index: Index) -> list[Resolved]:
    """Every link of every note."""
    return _resolved(index, index.db.rows("SELECT source, relation, target FROM links"))


def leaving(index: Index, key: str) -> list[Resolved]:
    """The links in one note."""
    query = "SELECT source, relation, target FROM links WHERE source = ?"
    return _resolved(index, index.db.rows(query, [key]))


def reaching(index: Index, key: str) -> list[Resolved]:
    """The links in other notes that lead to this one."""
    row = index.db.row("SELECT key, path, id, name FROM notes WHERE key = ?", [key])
    names = {name for group in _names(*row) for name in group} if row else set()
    others = index.db.rows("SELECT source, relation, target FROM links WHERE source != ?", [key])
    likely = (link for link in others if folded(link[2].removesuffix(".md")) in names)
    return [link for link in _resolved(index, likely) if link.key == key]


def _resolved(index: Index, links: Iterable[tuple[str, str, str]]) -> list[Resolved]:
    resolver = Resolver(index)
    return [Resolved(*link, resolver.key_of(link[2])) for link in links if link[2]]


def _names(key: str, path: str, note_id: str, title: str) -> tuple[list[str], ...]:
    """What a link may call a note, in three groups from the surest to the loosest."""
    parts = folded(path).split("/")
    endings = ["/".join(parts[start:]) for start in range(len(parts))]
    return [folded(key), endings[0]], [folded(note_id), *endings[1:]], [folded(title)]


def folded(name: str) -> str:
    """The text in a form that ignores letter case, and how a system stores accents."""
    return unicodedata.normalize("NFC", name.casefold())
