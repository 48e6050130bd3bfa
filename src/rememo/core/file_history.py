"""What git knows of one file or folder: its commits, its earlier names, and who wrote each line."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from rememo.core import clock
from rememo.core.citations.citing import relative_path
from rememo.core.git import git, refusal
from rememo.core.text import encodable
from rememo.errors import BadInput

LOG_OPTIONS = (
    *("--encoding=UTF-8", "--no-show-signature", "--no-color", "--no-notes", "--no-use-mailmap"),
    "--format=%x00%H %at %an%x00%B%x00",
)
_BLAMED = r"^([0-9a-f]{40,64}) (\d+) \d+(?: \d+)?$"


class GitCommit(NamedTuple):
    hash: str
    time: str  # when it was written, which a rebase keeps
    author: str
    message: str
    paths: list[str]

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


def parse_log(log: str) -> list[GitCommit]:
    """The commits in what `git log` prints with `LOG_OPTIONS`, and perhaps `--name-only`."""
    fields, changes = log.split("\0"), []
    for head, message, files in zip(fields[1::3], fields[2::3], fields[3::3], strict=True):
        commit, seconds, author = head.split(" ", 2)
        time, paths = clock.from_epoch(int(seconds or 0)), [*filter(None, files.split("\n"))]
        changes.append(GitCommit(commit, time, author, message.strip(), paths))
    return changes


def path_in(worktree: Path, directory: Path, written: str) -> str:
    """A path as git spells it. It may be given from `directory` or from the worktree's root."""
    written = encodable(written)
    choices = [relative_path(worktree, str(base / written)) for base in (directory, worktree)]
    choices = ["." if Path(path) == worktree else path for path in choices]
    inside = [path for path in choices if not Path(path).anchor and path.split("/")[0] != ".."]
    if not inside or not written.strip() or "\0" in written:
        raise BadInput(f"{written!r} is not a path in this project, which is at {worktree}.")
    return next((path for path in inside if os.path.exists(worktree / path)), inside[0])


def is_at(path: str, place: str) -> bool:
    """Whether the path is that file, or is in that folder."""
    return place == "." or f"{path}/".startswith(f"{place}/")


def is_edit_of(edited: str, place: str) -> bool:
    """Whether an edited path is that file, or is in that folder, in this worktree or another.

    A file in another worktree is recorded by its absolute path, and is known by how that ends.
    A bare name such as `README.md` ends too many paths for that.
    """
    is_absolute = edited.startswith("/") or edited[1:2] == ":"
    if is_absolute and "/" in place:
        return f"/{place}/" in edited.replace("\\", "/") + "/"
    return is_at(edited, place)


class FileHistory:
    def __init__(self, worktree: Path, path: str) -> None:
        self._worktree, self.path = worktree, path
        self._is_folder = os.path.isdir(worktree / path)

    def changes(self) -> list[GitCommit] | None:
        """Newest first, through a file's renames. None if git cannot tell."""
        through_renames = () if self._is_folder else ("--follow", "--name-only")
        log = self._git("log", *LOG_OPTIONS, *through_renames, "--", self.path)
        return None if log is None else parse_log(log)

    def failure(self) -> str:
        """A warning for when git could not tell, with the cause."""
        cause = refusal(self._worktree) or "a partial clone may lack the files that it needs."
        return f"git could not follow the history: {cause}"

    def names(self, changes: list[GitCommit]) -> list[str]:
        """The names that the file has had in these changes, the present one first."""
        return list(dict.fromkeys([self.path, *(path for c in changes for path in c.paths)]))

    def lines_by_commit(self) -> Counter[str]:
        """How many of the file's present lines each commit wrote."""
        blame = "" if self._is_folder else self._blame()
        return Counter(commit for commit, _ in re.findall(_BLAMED, blame, re.M))

    def changes_of_line(self, line: int) -> list[GitCommit] | None:
        """Newest first; none for a line that is not committed. None if git cannot tell."""
        blame = self._blame(f"-L{line},{line}")
        if not (found := re.match(_BLAMED, blame, re.M)):
            return None
        commit, line_then = found.groups()
        if not commit.strip("0"):
            return []
        # From that commit back, since uncommitted edits may have moved the line.
        name_then = re.findall(r"^filename (.*)", blame, re.M)[0]
        lines = f"-L{line_then},{line_then}:{name_then}"
        log = self._git("log", *LOG_OPTIONS, "--no-patch", lines, commit)
        log = log or self._git("log", *LOG_OPTIONS, "-1", commit, "--")
        return parse_log(log or "")

    def _blame(self, *options: str) -> str:
        return self._git("blame", "--porcelain", "-w", *options, "--", self.path) or ""

    def _git(self, *args: str) -> str | None:
        return git(self._worktree, "--literal-pathspecs", *args)
