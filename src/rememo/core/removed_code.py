"""Which of the files and identifiers that a text names have since been taken out of the code."""

import re
import time
from functools import cached_property
from pathlib import Path

from rememo.core.git import git
from rememo.core.language.mentions import has_name

_PATIENCE = 1.5  # seconds for all questions together, since a hook waits
_CODE = ("--", ".", ":!*.md")  # A changelog or a plan keeps the names of what is gone.
_LOG = ("log", "--format=%x00%H", "--no-renames", "--no-show-signature", "--no-color")
_DIFF = ("--patch", "--unified=0", "--no-ext-diff", "--no-textconv")
_GREP = ("grep", "-I", "-h", "-o", "-w", "-F", "--no-color")


class RemovedCode:
    """Asks git, within one deadline for all questions."""

    def __init__(self, worktree: Path) -> None:
        self._worktree = worktree

    @cached_property
    def _deadline(self) -> float:
        return time.monotonic() + _PATIENCE

    @property
    def is_out_of_time(self) -> bool:
        """Whether the last answer may lack names that git had no time to look for."""
        return time.monotonic() >= self._deadline

    def find(self, names: list[str], since: str) -> dict[str, str]:
        """Each name that the code lacks, with the last commit that removed it since that time.

        A name that no commit removed is left out: it may be a library's, or not committed yet.
        """
        found = self._identifiers(names, since) | self._files(names, since)
        tree = self._git("ls-tree", "-r", "--name-only", "HEAD") if found else None
        return {n: commit for n, commit in found.items() if tree and not _is_listed(n, tree)}

    def _files(self, names: list[str], since: str) -> dict[str, str]:
        files = [name for name in names if "." in name]
        deletions = self._log(since, "--diff-filter=D", "--name-only") if files else []
        return {n: commit for commit, paths in deletions for n in files if _is_listed(n, paths)}

    def _identifiers(self, names: list[str], since: str) -> dict[str, str]:
        held = self._git(*_GREP, *(part for name in names for part in ("-e", name)), *_CODE)
        absent = [name for name in names if held is not None and not has_name(held, name)]
        pattern = "|".join(re.sub(r"\W", ".", name) for name in absent)
        found: dict[str, str] = {}
        for commit, diff in self._log(since, *_DIFF, f"-G{pattern}", *_CODE) if absent else ():
            removed = "\n".join(re.findall(r"(?m)^-(?!-- ).*", diff))
            found |= {name: commit for name in absent if has_name(removed, name)}
        return found

    def _log(self, since: str, *options: str) -> list[tuple[str, str]]:
        """Each commit's hash with what git says below it, oldest first."""
        output = self._git(*_LOG, "--reverse", f"--since={since}", *options) or ""
        return [entry.partition("\n")[::2] for entry in output.split("\0")[1:]]

    def _git(self, *args: str) -> str | None:
        left = self._deadline - time.monotonic()
        return git(self._worktree, *args, timeout=left, empty_status=1) if left > 0 else None


def _is_listed(name: str, paths: str) -> bool:
    return f"\n{name}\n" in f"\n{paths}\n" or f"/{name}\n" in f"{paths}\n"
