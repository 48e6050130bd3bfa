"""The templates, with every value escaped, and the filters that they use."""

import re
from datetime import UTC, datetime

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rememo.core import clock
from rememo.core.period import local_time
from rememo.core.text import counted
from rememo.surfaces.web import diffs, markdown

_SECONDS_IN = {
    "year": 365 * clock.DAY,
    "month": 30 * clock.DAY,
    "day": clock.DAY,
    "hour": 3600,
    "minute": 60,
}


def ago(time: str) -> Markup:
    """`3 days ago`, with the date as a tooltip. A time in the future is given as a date."""
    if not (moment := clock.parse(time)):
        return Markup.escape(time)
    seconds = (datetime.now(UTC) - datetime.fromisoformat(moment)).total_seconds()
    spans = (
        f"{counted(int(seconds // size), unit)} ago"
        for unit, size in _SECONDS_IN.items()
        if seconds >= size
    )
    words = next(spans, "just now") if seconds > -60 else local_time(moment)
    element = Markup('<time datetime="{}" title="{}">{}</time>')
    return element.format(moment, local_time(moment), words)


def sentence(message: object) -> Markup:
    """Plain text in which code stands in backticks, as in rememo's own messages."""
    parts = re.split(r"`+([^`]+)`+", str(message))
    return Markup().join(
        Markup("<code>{}</code>").format(part) if i % 2 else part for i, part in enumerate(parts)
    )


TEMPLATES = Environment(
    loader=PackageLoader("rememo.surfaces.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {
    "ago": ago,
    "local": local_time,
    "counted": counted,
    "sentence": sentence,
    "markdown": markdown.render,
    "marked": markdown.marked,
    "thousands": "{:,}".format,
}
TEMPLATES.globals |= {"diff": diffs.between, "unified_diff": diffs.from_unified}
