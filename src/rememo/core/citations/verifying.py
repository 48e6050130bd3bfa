"""Judge one citation by its seal. An unchanged file costs one read and one hash, and no parser."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

MAX_BYTES = 1024 * 1024
_HASHED_IN_A_HURRY = 64 * MAX_BYTES

# Windows has no O_NONBLOCK, and only Windows has O_BINARY.
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
# The seal format's version. As a prefix, it also keeps YAML from reading a seal as a number.
_FORMAT = "s1"


class Seal(NamedTuple):
    """What a cited thing looked like when the note was written."""

    file: str  # The whole file's digest: while it matches, there is nothing to parse.
    content: str  # The digest of the cited thing alone, without its layout and comments.

    def __str__(self) -> str:
        return f"{_FORMAT}-{self.file}-{self.content}"

    @staticmethod
    def parse(text: str | None) -> "Seal | None":
        """None for a missing or damaged seal, or one in a format from another version."""
        parts = (text or "").split("-")
        return Seal(*parts[1:]) if len(parts) == 3 and parts[0] == _FORMAT else None


class CitationVerdict(NamedTuple):
    state: Literal["fresh", "moved", "changed", "gone"]
    now_at: str | None = None


def split_citation(citation: str) -> tuple[str, str]:
    """The path and the symbol, if any. Rust's `Type::method` is spelled `Type.method`."""
    path, _, symbol = citation.partition("::")
    return path, symbol.replace("::", ".").removesuffix("()")


def verify(
    worktree: Path, citation: str, seal: str | None, *, search: bool = True
) -> CitationVerdict:
    """Judge a citation: without a seal, only whether it exists.

    `search` is for a caller that has time: it looks for moved code, and reads all of a huge file.
    """
    path, symbol = split_citation(citation)
    sealed = Seal.parse(seal)
    data = read_file(worktree, path)
    if data is not None:
        untouched = seal_digest(data) == sealed.file if sealed else not symbol
        # An earlier release sealed no more than `data`, and then the two digests are the same.
        if untouched and sealed and len(data) > MAX_BYTES and sealed.content != sealed.file:
            whole = whole_digest(worktree, path, float("inf") if search else _HASHED_IN_A_HURRY)
            return CitationVerdict("fresh" if whole in ("", sealed.content) else "changed")
        verdict = (
            CitationVerdict("fresh") if untouched else _judge_content(path, data, symbol, sealed)
        )
        if verdict:
            return verdict
    if sealed and search:
        from rememo.core.citations.source import find_file, find_symbol

        if symbol:
            now_at = find_symbol(worktree, path, symbol, sealed)
        else:
            now_at = find_file(worktree, path, sealed)
        if now_at:
            return CitationVerdict("moved", now_at)
    return CitationVerdict("gone")


def _judge_content(
    path: str, data: bytes, symbol: str, sealed: Seal | None
) -> CitationVerdict | None:
    """The verdict on a symbol in this file, or None if it is not there."""
    from rememo.core.citations.source import SourceFile

    source = SourceFile(path, data)
    if not symbol or source.defines(symbol):
        same = sealed is None or source.content_digest(symbol) == sealed.content
        return CitationVerdict("fresh" if same else "changed")
    if sealed is None:
        return CitationVerdict("fresh") if source.symbols_called(symbol) else None
    now_at = source.find_sealed(symbol, sealed)
    return CitationVerdict("moved", now_at) if now_at else None


def seal_digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=5).hexdigest()


def whole_digest(worktree: Path, path: str, at_most: float = float("inf")) -> str:
    """The digest of all of a large file. Empty if it has more bytes than that, or is gone."""
    with suppress(OSError), open(worktree / path, "rb") as file:
        if os.fstat(file.fileno()).st_size <= at_most:
            return hashlib.file_digest(file, "sha256").hexdigest()[:10]
    return ""


def locate(worktree: Path, path: str) -> Path | None:
    """Where the path leads, or None if that is outside the worktree or inside `.git`.

    The path comes from a note, which anyone may have written.
    """
    # Judged by its spelling first: on Windows, merely resolving //host/share contacts that host.
    parts = path.replace("\\", "/").split("/")
    if not parts[0] or os.path.splitdrive(path)[0] or ".." in parts:
        return None
    try:
        root = Path(os.path.realpath(worktree))
        inside = Path(os.path.realpath(root / path)).relative_to(root)
    except (OSError, ValueError):
        return None
    return None if any(part.lower() == ".git" for part in inside.parts) else root / inside


def read_file(worktree: Path, path: str) -> bytes | None:
    """A regular file's bytes with LF line ends, or None.

    A file over MAX_BYTES is represented by its start and its size, and so stays over that limit.
    """
    location = locate(worktree, path)
    if location is None or not os.path.isfile(location):
        return None
    try:
        with open(os.open(location, _OPEN_FLAGS), "rb") as file:
            size = os.fstat(file.fileno()).st_size
            data = file.read(min(size, MAX_BYTES))
    except OSError:
        return None
    return data + b"%d" % size if size > MAX_BYTES else data.replace(b"\r\n", b"\n")
