"""Dates as other tools and people write them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from rememo.core import clock
from rememo.importers.base import Problem

_DAYS = ("%Y %m %d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d %m %Y", "%m %d %Y")
_TIME = re.compile(
    r"(?i)[ T](\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?([ap]m)? ?(?:Z|UTC|GMT|([+-]\d\d:?\d\d))?$"
)


def parse(written: str) -> str | None:
    """The time in UTC, if there is exactly one way to read it: 01/02/2031 has two."""
    written = " ".join(written.split())
    if re.fullmatch(r"(?a)\d{9,10}(\.\d+)?|\d{12,13}", written):
        return clock.parse(float(written))
    if exact := clock.parse(written.upper()):
        return exact
    day, time = written, "00:00"
    if found := _TIME.search(written):
        hour, minute, second, half, zone = found.groups("")
        hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
        day, time = written[: found.start()], f"{hours:02}:{minute}:{second or '00'}{zone}"
    days = _readings(day)
    return clock.parse(f"{days.pop()}T{time}") if len(days) == 1 else None


def check(written: str, where: str) -> Iterator[Problem]:
    """A remark if the date was given but cannot be read."""
    if written and not parse(written):
        reason = f"the date {written!r} is ambiguous or unknown, and was not used. Write YYYY-MM-DD"
        yield Problem(where, reason, is_loss=False)


def of_file(file: Path) -> str:
    try:
        return clock.from_epoch(file.stat().st_mtime)
    except OSError:
        return clock.now()


def _readings(day: str) -> set[str]:
    """Each calendar day that the words could mean."""
    day = re.sub(r"(?i)^(mon|tue|wed|thu|fri|sat|sun)\w*|(?<=\d)(st|nd|rd|th)\b|\bat\b", "", day)
    words, readings = " ".join(re.findall(r"\w+", day)), set()
    for form in _DAYS:
        with suppress(ValueError):
            readings.add(datetime.strptime(words, form).date().isoformat())
    return readings
