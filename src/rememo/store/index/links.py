"""The one rule for what a link leads to, and the links between notes by that rule."""

import os
import posixpath
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from rememo.core.format import links as syntax
from rememo.core.format.keys import COMMITS, DEFAULT_SLOTS, SCOPES, SLOTS, Key
from rememo.core.text import folded
from rememo.store.index import catalog, successions
from rememo.store.index.documents import Index

_LINKS = "SELECT source, relation, target, named FROM links"
_EXISTS = "SELECT 1 FROM notes WHERE key = ?"


class Resolved(NamedTuple):
    source: str
    relation: str
    target: str  # as `core.format.links` reads it
    key: str  # of a note, conversation or commit; empty if it names none

    def leads_to_code(self, worktree: Path) -> bool:
        """Whether this is a path to one of the repository's files, and so no link to a note."""
        from rememo.core.citations.verifying import locate

        if self.key or not syntax.is_path(self.target):
            return False
        # It may start at the repository's root, or in a folder that was imported from there.
        folder = Path(self.source.partition(":")[2]).parent
        paths = (posixpath.normpath((start / self.target).as_posix()) for start in (Path(), folder))
        return any((file := locate(worktree, path)) and os.path.isfile(file) for path in paths)


class Resolver:
    """A name is a key, a path, an id, the end of a path or a title, tried in that order.

    Letter case counts only to tell two keys apart. A resolver reads every note's names at most
    once, so keep one for many links.
    """

    def __init__(self, index: Index, but: str = "") -> None:
        """`but` is the key of a note to leave out, as if it did not exist."""
        self._index, self._but = index, but

    def key_of(self, target: str, source: str = "") -> str:
        """The key that a target in the note `source` leads to. Empty if there is none."""
        if source and syntax.is_path(target):
            paths = (syntax.key_at(Key.stored(source), p) for p in syntax.readings(target))
            found = (self._at(key) for key in paths if key)
        else:
            found = (self._called(name.removesuffix(".md")) for name in syntax.readings(target))
        return next(filter(None, found), "")

    def _at(self, key: Key) -> str:
        """The note at just this path. One that was shared has moved to the team's scope."""
        for scope in ("project", "team") if key.scope == "project" else (key.scope,):
            wanted = f"{scope}:{key.path}"
            found = wanted if self._exists(wanted) else self._keys_by_name.get(folded(wanted), "")
            if folded(found) == folded(wanted):
                return found
        return ""

    def _called(self, name: str) -> str:
        for key in (name, *(f"{scope}:{name}" for scope in SCOPES)):
            if self._exists(key):
                return key
        return name and (self._keys_by_name.get(folded(name)) or self._without_file(name))

    def _exists(self, key: str) -> bool:
        return key != self._but and bool(self._index.db.value(_EXISTS, [key]))

    def _without_file(self, name: str) -> str:
        """The key of the conversation, the commit or the unwritten default slot with this name."""
        from rememo.store.index import selection  # which imports this module

        path = name.removeprefix("project:")
        if Key("", path).is_history and self._index.has(key := f"project:{path}"):
            return key
        if re.fullmatch(selection.HASH, start := path.removeprefix(COMMITS)):
            commits = selection.with_hash(self._index, start)
            return commits[0].key if len(commits) == 1 else ""
        scope, _, path = folded(name).rpartition(":")
        default = DEFAULT_SLOTS.get(label := path.removeprefix(SLOTS))
        return f"{default.scope}:{SLOTS}{label}" if default and scope in ("", default.scope) else ""

    @cached_property
    def _keys_by_name(self) -> dict[str, str]:
        ranked: list[dict[str, str]] = [{}, {}, {}]
        for row in (row for row in catalog.names(self._index) if row[0] != self._but):
            for keys, names in zip(ranked, _names(*row), strict=True):
                for name in filter(None, names):
                    keys.setdefault(name, row[0])
        return ranked[2] | ranked[1] | ranked[0]


def resolved(index: Index) -> list[Resolved]:
    """Every link of every note."""
    return _resolved(index, index.db.rows(_LINKS))


def leaving(index: Index, key: str) -> list[Resolved]:
    """The links in one note."""
    return _resolved(index, index.db.rows(f"{_LINKS} WHERE source = ?", [key]))


def reaching(index: Index, key: str) -> list[Resolved]:
    """The links in other notes that lead to this one."""
    row = index.db.row("SELECT key, path, id, name FROM notes WHERE key = ?", [key])
    names = _names(*row or (key, key.partition(":")[2], "", ""))
    # Resolving every link would be slow, and one that leads here holds one of the note's names.
    known = {name for group in names for name in group if name}
    holds_name = re.compile("|".join(map(re.escape, known))).search
    others = index.db.rows(f"{_LINKS} WHERE source != ?", [key])
    likely = (link for link in others if holds_name(folded(link[2])))
    return [link for link in _resolved(index, likely) if link.key == key]


def _resolved(index: Index, rows: Iterable[tuple[str, str, str, str]]) -> list[Resolved]:
    resolver, found = Resolver(index), []
    for source, relation, target, named in rows:
        superseded = successions.superseded_as(index, target, named) if named else []
        key = superseded[0] if superseded else resolver.key_of(target, source)
        found.append(Resolved(source, relation, target, key))
    return found


def _names(key: str, path: str, note_id: str, title: str) -> tuple[list[str], ...]:
    """What a link may call a note, in three groups from the surest to the loosest."""
    parts = folded(path).split("/")
    endings = ["/".join(parts[start:]) for start in range(len(parts))]
    return [folded(key), endings[0]], [folded(note_id), *endings[1:]], [folded(title)]
