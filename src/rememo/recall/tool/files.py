"""The project's files that a tool call read or edited."""

import os
from pathlib import Path

from rememo.core import shell
from rememo.core.events import ToolUse

# Programs that show or edit the files they are given. Some hosts have no other way to read one.
_READERS = frozenset(
    "cat sed head tail nl less bat awk grep rg jq type Get-Content".split()  # noqa: SIM905
)
_MOST_FILES = 20


def touched(use: ToolUse, worktree: Path) -> list[str]:
    """The files that the call named, relative to the worktree and with forward slashes."""
    folder = os.path.join(worktree, use.folder)
    paths = [os.path.join(folder, file) for file in use.files]
    for program, *arguments in shell.commands(use.command):
        if program == "cd" and arguments:
            folder = os.path.join(folder, arguments[0])
        elif program in _READERS:
            paths += filter(os.path.isfile, (os.path.join(folder, word) for word in arguments))
    relative = (_relative(path, worktree) for path in paths[:_MOST_FILES])
    return list(dict.fromkeys(filter(None, relative)))


def _relative(path: str, worktree: Path) -> str:
    """Empty if it is outside. The worktree may go by two names, as /tmp does on macOS."""
    for spell in (os.path.normpath, os.path.realpath):
        if (spelled := Path(spell(path))).is_relative_to(worktree):
            return spelled.relative_to(worktree).as_posix()
    return ""
