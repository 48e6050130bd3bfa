"""A worktree's source files: what each defines, and where a file or a symbol has moved to."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from posixpath import basename, dirname, splitext
from typing import TYPE_CHECKING

from rememo.core.citations.syntax import SUFFIXES, find_definitions, parse, parts_of, without_layout
from rememo.core.citations.verifying import MAX_BYTES, Seal, read_file, seal_digest
from rememo.core.git import git

if TYPE_CHECKING:
    from tree_sitter import Node, Tree

# Limits on one search. A folder outside git can be someone's entire home.
MAX_PARSED_BYTES = 2_000_000
_MAX_FILES = 5000
_MAX_PARSED_FILES = 20  # of the nearest files, for one that was both moved and reformatted
_NOT_SOURCE = {"node_modules", "__pycache__", "venv", "target", "build", "dist"}


def last_name(symbol: str) -> str:
    return symbol.rpartition(".")[2]


class SourceFile:
    """A file and its symbols. In a language with no grammar here, any word counts as a symbol."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data

    @classmethod
    def read(cls, worktree: Path, path: str) -> SourceFile | None:
        data = read_file(worktree, path)
        return None if data is None else cls(path, data)

    @cached_property
    def _tree(self) -> Tree | None:
        return parse(self.path, self.data) if len(self.data) <= MAX_BYTES else None

    @cached_property
    def symbols(self) -> dict[str, list[Node]]:
        return find_definitions(self._tree.root_node) if self._tree else {}

    def mentions(self, symbol: str) -> bool:
        name = last_name(symbol).encode("utf-8", "replace")
        if not name or name not in self.data:
            return False
        return re.search(rb"(?<!\w)%b(?!\w)" % re.escape(name), self.data) is not None

    def defines(self, symbol: str) -> bool:
        return symbol in self.symbols if self._tree else self.mentions(symbol)

    def symbols_called(self, name: str) -> list[str]:
        """The symbols that a full or shortened name can mean: `send` finds `Client.send`."""
        if name in self.symbols:
            return [name]
        return [symbol for symbol in self.symbols if symbol.endswith(f".{name}")]

    def content_digest(self, symbol: str) -> str:
        """The digest of a symbol that this file defines, or with "" of the whole file."""
        if self._tree is None:
            return seal_digest(self.data)
        if not symbol:
            return seal_digest(without_layout([self._tree.root_node], self.data))
        overloads = (without_layout(parts_of(node), self.data) for node in self.symbols[symbol])
        return seal_digest(b"\n".join(sorted(overloads)))

    def find_sealed(self, symbol: str, sealed: Seal) -> str | None:
        """The citation of a definition in this file with the sealed content, in any class."""
        for candidate in self.symbols:
            named_alike = last_name(candidate) == last_name(symbol)
            if named_alike and self.content_digest(candidate) == sealed.content:
                return f"{self.path}::{candidate}"
        return None


# Searching a worktree: through git where there is one, else by a walk


def list_files(worktree: Path) -> list[str]:
    listing = git(worktree, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return _walk(worktree) if listing is None else _split(listing)


def ignored_by_git(worktree: Path, paths: Sequence[str]) -> set[str]:
    if not paths:
        return set()
    return set(_split(git(worktree, "check-ignore", "-z", "--stdin", stdin="\0".join(paths))))


def files_mentioning(worktree: Path, word: str) -> list[str]:
    """The files, in languages with a grammar, that hold this word."""
    if not word.replace("$", "_").lstrip("#").isidentifier():
        return []
    if any((folder / ".git").exists() for folder in (worktree, *worktree.parents)):
        options = ("-z", "-l", "-I", "-w", "-F", "--untracked", "--no-color", "--no-full-name")
        patterns = (f"*{suffix}" for suffix in SUFFIXES)
        grep = ("-c", "submodule.recurse=false", "grep")  # Recursion rules out --untracked.
        return _split(git(worktree, *grep, *options, "-e", word, "--", *patterns))
    paths = (path for path in _walk(worktree) if path.endswith(SUFFIXES))
    sources = (SourceFile.read(worktree, path) for path in paths)
    return [source.path for source in sources if source and source.mentions(word)]


def _split(listing: str | None) -> list[str]:
    # Git lists a file once for each side of a merge conflict.
    return list(dict.fromkeys(path for path in (listing or "").split("\0") if path))


def _walk(worktree: Path) -> list[str]:
    def paths() -> Iterator[str]:
        for folder, folders, files in islice(os.walk(worktree), _MAX_FILES):
            folders[:] = sorted(f for f in folders if f[0] != "." and f not in _NOT_SOURCE)
            prefix = Path(folder).relative_to(worktree)
            yield from ((prefix / name).as_posix() for name in sorted(files))

    return list(islice(paths(), _MAX_FILES))


# Finding what has moved


def find_symbol(worktree: Path, path: str, symbol: str, sealed: Seal) -> str | None:
    if sealed.file == sealed.content:  # No grammar read it, so it was sealed by file.
        renamed = find_file(worktree, path, sealed)
        return f"{renamed}::{symbol}" if renamed else None
    budget = MAX_PARSED_BYTES
    for source in _nearest_first(worktree, path, files_mentioning(worktree, last_name(symbol))):
        if now_at := source.find_sealed(symbol, sealed):
            return now_at
        budget -= len(source.data)
        if budget < 0:
            break
    return None


def find_file(worktree: Path, path: str, sealed: Seal) -> str | None:
    for rank, source in enumerate(_nearest_first(worktree, path, list_files(worktree))):
        if not source.data.strip():  # All empty files are alike, so none counts as a move.
            continue
        if seal_digest(source.data) == sealed.file:
            return source.path
        if rank < _MAX_PARSED_FILES and source.content_digest("") == sealed.content:
            return source.path
    return None


def _nearest_first(worktree: Path, origin: str, paths: list[str]) -> Iterator[SourceFile]:
    name, suffix = basename(origin), splitext(origin)[1]
    folders = set(dirname(origin).split("/"))

    def distance(path: str) -> tuple[bool, bool, int]:
        apart = len(folders.symmetric_difference(dirname(path).split("/")))
        return basename(path) != name, not path.endswith(suffix), apart

    for path in sorted(paths, key=distance)[:_MAX_FILES]:
        if path != origin and (source := SourceFile.read(worktree, path)):
            yield source
