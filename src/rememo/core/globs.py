"""Whether a file is among those that a note's `paths` name."""

import re
from functools import lru_cache

WILDCARDS = "*?[{"
_PIECE = r"\*\*/|/\*\*$|\*+|\?|\[!?[^\]/]+\]|\{[^{}]*\}|."
_MEANINGS = {"**/": "(?:.*/)?", "/**": "/.*", "*": "[^/]*", "?": "[^/]"}


def matches(path: str, pattern: str) -> bool:
    """Whether the pattern covers the path, which is relative and has forward slashes.

    A pattern that names a folder covers everything in it. As in `.gitignore`, a glob with no
    slash matches at any depth. A plain name is a path, so that it can be a citation.
    """
    if pattern in spellings(path):
        return True
    is_glob = any(wildcard in pattern for wildcard in WILDCARDS)
    return is_glob and _compiled(pattern).match(path) is not None


def spellings(path: str) -> list[str]:
    """Every pattern without wildcards that covers the path."""
    folders = [path[: found.start()] for found in re.finditer("/", path)]
    names = [path, *folders, *(f"{folder}/" for folder in folders)]
    return [start + name for name in names for start in ("", "./", "/")]


@lru_cache(maxsize=4096)
def _compiled(glob: str) -> re.Pattern[str]:
    depth = "" if "/" in glob.rstrip("/") else _MEANINGS["**/"]
    try:
        return re.compile(f"{depth}{_translated(glob.removeprefix('./').strip('/'))}(?:/|$)")
    except re.error:  # A range such as `[z-a]`, which holds nothing.
        return re.compile("(?!)")


def _translated(glob: str) -> str:
    return "".join(map(_meaning, re.findall(_PIECE, glob)))


def _meaning(piece: str) -> str:
    if piece in _MEANINGS or len(piece) == 1:
        return _MEANINGS.get(piece) or re.escape(piece)
    if piece[0] == "{":
        return f"(?:{'|'.join(map(_translated, piece[1:-1].split(',')))})"
    if piece[0] == "[":
        members = re.escape(piece[1:-1].removeprefix("!")).replace(r"\-", "-")
        # A folder may really be called `[id]`, as in web frameworks' routes.
        return f"(?:{re.escape(piece)}|[{'^/' * (piece[1] == '!')}{members}])"
    return ".*"
