"""Times as UTC ISO 8601 strings, which sort as text."""

import time
from datetime import UTC, date, datetime

DAY = 86_400


def now() -> str:
    return from_epoch(time.time())


def days_ago(days: float) -> str:
    return from_epoch(max(0, time.time() - days * DAY))


def from_epoch(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def to_epoch(moment: str) -> float:
    return datetime.fromisoformat(moment).timestamp()


def day(text: str) -> str:
    """The calendar day that an ISO date or time names, as YYYY-MM-DD. Empty if it names none."""
    try:
        return datetime.fromisoformat(text.strip()).date().isoformat()
    except ValueError:
        return ""


def today() -> str:
    """The day on the user's own calendar, as YYYY-MM-DD."""
    return date.today().isoformat()


def parse(value: object) -> str | None:
    """Normalise an ISO date or time, or epoch seconds or milliseconds. No zone means UTC."""
    try:
        if isinstance(value, int | float):
            return from_epoch(value / 1000 if value > 1e11 else value)
        moment = datetime.fromisoformat(str(value).strip())
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError, OSError):
        return None
    return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"
