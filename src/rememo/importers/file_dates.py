"""When a file was last changed, for a note that does not say."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from rememo.core import clock
from rememo.core.git import find_checkout, git
from rememo.importers import dates


class FileDates:
    """Dates a committed file by its commit, as a clone gives every file the time of cloning."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._files = {file for file in files if file.is_absolute()}

    def of(self, file: Path) -> str:
        return self._committed.get(file) or dates.of_file(file)

    @cached_property
    def _committed(self) -> dict[Path, str]:
        if len({file.anchor for file in self._files}) != 1:
            return {}
        folder = Path(os.path.commonpath([file.parent for file in self._files]))
        if not find_checkout(folder):
            return {}
        suffixes = sorted({f"*{file.suffix}" for file in self._files})
        options = ("--name-only", "--relative", "--no-renames")
        edited = git(folder, "diff", *options, "HEAD", "--", *suffixes) or ""
        log = git(
            folder, "log", *options, "--no-show-signature", "--format=%x00%at", "--", *suffixes
        )
        found: dict[Path, str] = {}
        for commit in (log or "").split("\0")[1:]:
            seconds, *names = filter(None, commit.split("\n"))
            for name in names:
                found.setdefault(folder / name, clock.from_epoch(int(seconds)))
        for name in edited.split("\n"):
            found.pop(folder / name, None)
        return found
