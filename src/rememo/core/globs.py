"""Whether a file is among those that a note's `paths` name."""

import re

WILDCARDS = "*?[{"


def matches(path: str, pattern: str) -> bool:
    """Whether the pattern covers the path, which is relative and has forward slashes.

    A pattern that names a folder covers everything in it. As in `.gitignore`, a glob with no
    slash matches at any depth. A plain name is a path, so that it can be a citation.
    """
    if pattern in spellings(path):
        return True
    is_glob = any(wildcard in pattern for wildcard in WILDCARDS)
    return is_glob and _glob_covers(path, pattern)


def spellings(path: str) -> list[str]:
    """Every pattern without wildcards that covers the path."""
    folders = [path[: found.start()] for found in re.finditer("/", path)]
    names = [path, *folders, *(f"{folder}/" for folder in folders)]
    return [start + name for name in names for start in ("", "./", "/")]


def _glob_covers(path: str, pattern: str) -> bool:
    from wcmatch import glob  # Imported late, since most projects have no glob.

    depth = "" if "/" in pattern.rstrip("/") else "**/"
    whole = depth + pattern.removeprefix("./").strip("/")
    whole = re.sub(r"\*\*(?=\.)", "**/*", whole)  # `src/**.ts` is meant for any depth.
    # A folder may really be called `[id]`, as in web frameworks' routes.
    readings = {whole, re.sub(r"[\[\]]", r"\\\g<0>", whole)}
    patterns = [reading + below for reading in readings for below in ("", "/**")]
    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX
    try:
        return glob.globmatch(path, patterns, flags=flags)
    except Exception:  # Braces with too many choices. wcmatch does not export that error.
        return False
