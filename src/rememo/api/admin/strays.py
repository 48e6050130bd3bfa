"""Files in a scope that look like notes, but that the index passes over."""

import os
from pathlib import Path

from rememo.core.conflicted_copies import is_conflicted_copy
from rememo.core.format.keys import INDEX_NAME, MAX_LENGTH, Key, is_key
from rememo.core.format.roots import Root

_MOST = 20


def strays(roots: list[Root]) -> list[str]:
    """A warning for each such file or folder, up to a limit."""
    found: list[str] = []

    def unreadable(error: OSError) -> None:
        if isinstance(error, PermissionError):
            found.append(f"{error.filename} cannot be read, so its notes are left out.")

    for root in (root for root in roots if not root.mount):
        for parent, folders, names in os.walk(root.folder, onerror=unreadable):
            folders[:] = [name for name in folders if not name.startswith(".")]
            links = (Path(parent, name) for name in folders if os.path.islink(Path(parent, name)))
            found += [f"{link} is a symbolic link, so its notes are left out." for link in links]
            for name in names:
                if name.lower().endswith(".md") and not name.startswith("."):
                    path = Path(parent, name)
                    found += [f"{path} is not a note: {why}."] if (why := _flaw(root, path)) else []
    return found[:_MOST]


def _flaw(root: Root, path: Path) -> str:
    """Why a file is no note; empty if it is one."""
    name = path.relative_to(root.folder).as_posix()
    if os.path.islink(path):
        return "it is a symbolic link"
    if not name.endswith(".md"):
        return "its name must end in .md, in lower case"
    if is_conflicted_copy(name.removesuffix(".md")):
        return "it is a file-sync tool's conflicted copy; take what you need from it, and delete it"
    if name != f"{INDEX_NAME}.md" and not is_key(Key(root.scope, name.removesuffix(".md"))):
        return f"its name is reserved, over {MAX_LENGTH} characters or not portable; rename it"
    return ""
