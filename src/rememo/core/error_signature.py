"""The few lines of a failed command's output by which the same failure is known again.

Tools print errors in a handful of shapes, and the shapes are what is matched here. Whatever
changes between two runs of one failure (positions, times, addresses, temporary paths) is dropped.
"""

import re

from rememo.core.text import both_ends

_MOST_LINES = 3
_SHORTEST_LINE, _LONGEST_LINE = 12, 160  # characters
_READ = 20_000  # characters from each end of the output; tools report at the start or the end

_ESCAPES = r"\x1b\[[0-9;?]*[A-Za-z]"
# What a task runner or a logger puts before each line: `[lint] `, `web-1 | `, a timestamp.
_PREFIX = r"^(?:\[[\w:./ -]{1,40}\] |[\w.-]{1,40} +\| |[\d/-]{8,10}[ T][\d:.,]{8,}Z? )+"
# Compilers and linters give a column or say "error"; a test's log lines give only the line.
_POSITION = r"\S*\.\w{1,8}(?::\d+:\d+(?::| -)|\(\d+,\d+\):|:\d+:(?= error)) +"
# Most telling first. Group 1 is the part that is kept.
_SHAPES = (
    r"(?:E +|Uncaught |Caused by: |Exception in thread \S+ )?"
    r"((?:[\w$]+\.)*\w*(?:Error|Exception)(?: \[\w+\])?: .+)",
    rf"{_POSITION}(?!(?i:warning|note|info|hint)\b|:)(.+)",
    r"((?i:(?:fatal )?error|fatal|panic|conflict|npm err(?:or|!))(?: ?[\[(]?\w+[\])]?)?: .+)",
    r"(?:--- FAIL:|FAILED|not ok \d+|[✗✕×●]) +(.+)",
    r"(?:\S+: )?(?:line )?(?:\d+: )?(.*(?i:not found|no such|denied|refused|timed out|cannot "
    r"|can't |could not |unable to |already |segmentation fault|failed to |failed: ).*)",
    r"\S*\.\w{1,8}:\d+: +(?!(?i:warning|note)\b|:)(.+)",
    r"(?=(?i:.*\b(?:error|invalid|unknown|unexpected|missing|unsupported)\b))(.+)",
)
# Lines that say only that something failed or how often, lead in to others, or give stock advice.
_EMPTY = (
    r"(?i)(?:hint|help|note|warning|info|debug)\b|(?:pass|ok)\b|\$ |[=#>]|traceback \("
    r"|\W*(?:\w+\W+){0,3}(?:exit(?:ed)?(?: with)? (?:code|status)|(?:task|command|build) failed)"
    r"|.*(?:\*\*\* .*error \d|\b\d+ (?:previous )?errors?\b|a complete log|failed to push some|:$)"
)
_VOLATILE = (
    (r"(?:/private)?/(?:tmp|var/folders)/\S*/|(?:/(?:home|Users)/|[A-Z]:\\)\S*[/\\]", ""),
    (r"\b0x[0-9a-f]+\b|\b(?=[a-f-]*\d)[0-9a-f][0-9a-f-]{6,}\b", "#"),
    (r" ?\(?\b\d+(?:\.\d+)?(?:[mµn]?s| seconds)\b\)?", ""),
    (r"(?i)\b(line|column|col|pid|offset|position) \d+", r"\1 #"),
    (r"(\.[A-Za-z]{1,8})(?::\d+(?:-\d+)?)+", r"\1"),
)


def signature(output: str) -> str:
    """Up to three lines, the most telling first; empty if the output names no error.

    Redact the output first: a secret that has lost some of its digits is no longer recognised.
    """
    lines = [_bare(line) for line in re.sub(_ESCAPES, "", both_ends(output, _READ)).splitlines()]
    lines = [line for line in lines if line and not re.match(_EMPTY, line)]
    for shape in _SHAPES:
        stated = (_stable(found[1]) for line in lines if (found := re.fullmatch(shape, line)))
        if telling := [line for line in stated if len(line) >= _SHORTEST_LINE]:
            return "\n".join(list(dict.fromkeys(telling))[:_MOST_LINES])
    return ""


def _bare(line: str) -> str:
    """The line without a runner's or logger's prefix."""
    return re.sub(_PREFIX, "", line.strip()[: 4 * _LONGEST_LINE]).strip()


def _stable(line: str) -> str:
    """The line without what differs from run to run."""
    for volatile, stand_in in _VOLATILE:
        line = re.sub(volatile, stand_in, line)
    return " ".join(line.split())[:_LONGEST_LINE]
