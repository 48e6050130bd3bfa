"""Stretches of time as a person gives and reads them: in this machine's time zone."""

import re
import time
from datetime import date, datetime, timedelta
from typing import NamedTuple

from rememo.core import clock
from rememo.errors import BadInput

_DAYS_IN = {"h": 1 / 24, "d": 1, "w": 7}
_DAYS_BACK = {"today": 0, "yesterday": 1}
_END_OF_TIME = "9999"


class Period(NamedTuple):
    """Both ends are included. They are stored times, which compare as text."""

    since: str = ""
    until: str = _END_OF_TIME

    @classmethod
    def parse(cls, since: str | None, until: str | None = None) -> "Period":
        """Each is a date, a time, `today`, `yesterday`, or an age such as `7d`."""
        period = cls(
            _parse_moment(since, "00:00:00") if since else "",
            _parse_moment(until, "23:59:59") if until else _END_OF_TIME,
        )
        if period.since > period.until:
            raise BadInput(f"The period from {since} until {until} ends before it starts.")
        return period

    def holds(self, moment: str) -> bool:
        return self.since <= moment <= self.until


ALWAYS = Period()


def local_time(moment: str, pattern: str = "%Y-%m-%d %H:%M") -> str:
    """A stored time as `2031-04-05 14:30`. One that cannot be converted is left as it is."""
    try:
        return datetime.fromisoformat(moment).astimezone().strftime(pattern)
    except (ValueError, OverflowError, OSError):
        return moment


def local_day(moment: str) -> str:
    return local_time(moment)[:10]


def _parse_moment(given: str, time_of_day: str) -> str:
    """The stored time that a person's words name. `time_of_day` completes a bare date."""
    text = given.strip().lower()
    if age := re.fullmatch(r"(\d{1,5})([hdw])", text):
        return clock.days_ago(int(age[1]) * _DAYS_IN[age[2]])
    if text in _DAYS_BACK:
        text = str(date.fromtimestamp(time.time()) - timedelta(_DAYS_BACK[text]))
    if re.fullmatch(r"\d{4}-?\d\d-?\d\d", text):
        text += f"T{time_of_day}"
    if not (as_utc := clock.parse(text.upper())):
        raise BadInput(
            f"Cannot read the date {given!r}. Use 2031-04-05, yesterday, or an age such as 7d."
        )
    try:
        return clock.parse(datetime.fromisoformat(text.upper()).astimezone()) or as_utc
    except (ValueError, OverflowError, OSError):  # The system knows no zone for so early a date.
        return as_utc
