"""Dates as other tools and people write them, and a file's date for a note that gives none."""

import os
import re
from collections.abc import Iterable
from datetime import datetime
from functools import cached_property
from pathlib import Path

from dateutil import parser

from rememo.core import clock
from rememo.core.git import find_checkout, git
from rememo.importers.base import Problems

# A date that is written in full reads the same whatever is assumed for the parts left out.
_ASSUMED_DAYS = (datetime(2000, 1, 1), datetime(2004, 3, 3))


def parse(written: str) -> str | None:
    """The time in UTC, if there is exactly one way to read it: 01/02/2031 has two."""
    written = " ".join(written.split())
    if re.fullmatch(r"(?a)\d{9,10}(\.\d+)?|\d{12,13}", written):
        return clock.parse(float(written))
    if exact := clock.parse(written.upper()):
        return exact
    if not re.search(r"\d{4}", written):
        return None
    written = re.sub(r"(?:GMT|UTC)(?=[+-])", "", written)  # dateutil turns such an offset around.
    is_year_first = written[:4].isdigit()
    try:
        readings = {
            parser.parse(written, default=assumed, dayfirst=is_day_first, tzinfos=_offset_of)
            for assumed in _ASSUMED_DAYS
            for is_day_first in (False, not is_year_first)
        }
    except (ValueError, ArithmeticError):
        return None
    return clock.parse(readings.pop().isoformat()) if len(readings) == 1 else None


def parse_or_warn(written: str, where: str | Path, problems: Problems) -> str | None:
    if not (date := parse(written)) and written:
        reason = f"the date {written!r} is ambiguous or unknown, and was not used. Write YYYY-MM-DD"
        problems.warn(where, reason)
    return date


def of_file(file: Path) -> str:
    try:
        return clock.from_epoch(file.stat().st_mtime)
    except OSError:
        return clock.now()


def _offset_of(zone: str | None, offset: int | None) -> int | None:
    if zone and offset is None:
        raise ValueError(f"{zone} may mean several time zones.")
    return offset


class FileDates:
    """Dates a committed file by its commit, as a clone gives every file the time of cloning."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._files = {file for file in files if file.is_absolute()}

    def of(self, file: Path) -> str:
        return self._committed.get(file) or of_file(file)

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
