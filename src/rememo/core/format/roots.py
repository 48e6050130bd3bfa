"""The folders whose Markdown files are notes, and the mapping between keys and files."""

import os
from pathlib import Path
from typing import NamedTuple

from rememo.core.format.keys import MOUNTED, Key
from rememo.errors import BadKey, NotFound

TEAM_FOLDER = ".team-memory"


class Root(NamedTuple):
    scope: str
    folder: Path
    mount: str = ""  # `@host/`, for a host's own memory

    @property
    def prefix(self) -> str:
        return f"{self.scope}:{self.mount}"

    def parts_of(self, key: Key) -> list[str]:
        """The path of the key's file inside the folder."""
        return f"{key.path.removeprefix(self.mount)}.md".split("/")


def root_of(roots: list[Root], key: Key) -> Root:
    mount = key.path.partition("/")[0] + "/" if key.path.startswith(MOUNTED) else ""
    for root in roots:
        if (root.scope, root.mount) == (key.scope, mount):
            return root
    if key.scope == "team" and not mount:
        raise NotFound(
            "Team notes are not in use here. `rememo share KEY` starts them; "
            f"`rememo trust` accepts a repository's existing {TEAM_FOLDER} folder."
        )
    raise NotFound(f"{key.scope}:{mount} is not available here.")


def path_of(roots: list[Root], key: Key) -> Path:
    """The key's file. A path through a symbolic link is refused: it could leave the scope."""
    root = root_of(roots, key)
    path = root.folder
    for part in root.parts_of(key):
        path = path / part
        if os.path.islink(path):
            raise BadKey(f"{path} is a symbolic link, which rememo does not follow. Use a copy.")
    return path
