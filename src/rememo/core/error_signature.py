"""An error's signature: the few lines of a command's output that identify a repeat of it.

Tools print errors in a handful of shapes, and the shapes are what is matched here. Whatever
changes between two runs of one failure (positions, times, addresses, temporary paths) is dropped.
"""

import re

from rememo.core.text import both_ends, without_escapes

_MOST_LINES = 3
_SHORTEST_LINE, _LONGEST_LINE = 12, 160  # characters
_MOST_READ = 20_000  # characters from each end of the output; tools report at the start or the end

# What a task runner or a logger puts before each line: `[lint] `, `web-1 | `, a timestamp.
_PREFIX = r"^(?:\[[\w:./ -]{1,40}\] |[\w.-]{1,40} +\| |[\d/-]{8,10}[ T][\d:.,]{8,}Z? )+"
# Compilers and linters give a column or say "error"; a test's log lines give only the line.
_POSITION = r"\S*\.\w{1,8}(?::\d+:\d+(?::| -)|\(\d+,\d+\):|:\d+:(?= error)) +"
_EXCEPTION = r"(?:[\w$]+\.)*\w+(?:Error|Exception)(?: \[\w+\])?: "
# Where an exception was raised. Python and pytest print the innermost frame last, others first.
_FRAME_ABOVE = r'File "(.+?)", line \d+|(\S+\.\w+):\d+: (?:in \w+|\w+(?:Error|Exception))$'
_FRAME_BELOW = r"at (?:.*\()?(\S+?\.\w+):\d+"
_LIBRARY = r"-packages[/\\]|node_modules|[/\\][Ll]ib[/\\]python|^<|^node:"
_PLACE = "raised in "  # starts the line of a signature that names that file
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
# A command that is not known to have failed may be printing a log or a document. So only the first
# shapes count there, and one more if the output has this few characters.
_SURE_SHAPES, _SHORT_OUTPUT = 4, 800
# Lines that say only that something failed or how often, lead in to others, or give stock advice.
_UNINFORMATIVE = (
    r"(?i)(?:hint|help|note|warning|info|debug)\b|(?:pass|ok)\b|\$ |[=#>]|traceback \("
    r"|\W*(?:\w+\W+){0,3}(?:exit(?:ed)?(?: with)? (?:code|status)|(?:task|command|build) failed)"
    r"|.*(?:\*\*\* .*error \d|\b\d+ (?:previous )?errors?\b|a complete log|failed to push some|:$)"
    r"|.*too many errors"
)
_VOLATILE = (
    (r"(?:/private)?/(?:tmp|var/folders)/\S*/|(?:/(?:home|Users)/|[A-Z]:\\)\S*[/\\]", ""),
    (r"\b0x[0-9a-f]+\b|\b(?=[a-f-]*\d)[0-9a-f][0-9a-f-]{6,}\b", "#"),
    (r" ?\(?\b\d+(?:\.\d+)?(?:[mµn]?s| seconds)\b\)?", ""),
    (r"(?i)\b(line|column|col|pid|offset|position) \d+", r"\1 #"),
    (r"(\.[A-Za-z]{1,8})(?::\d+(?:-\d+)?)+", r"\1"),
)


def signature(output: str, *, has_failed: bool = True) -> str:
    """Up to three lines, the most telling first, and one on where an exception was raised.

    It is empty if the output names no error. Redact the output first: a secret that has lost some
    of its digits is no longer recognised.
    """
    errors = error_lines(output, has_failed=has_failed)[:_MOST_LINES]
    place = _raised_in(output) if errors and _depends_on_place(errors[0]) else ""
    return "\n".join([*errors, _PLACE + place] if place else errors)


def error_lines(output: str, *, has_failed: bool = True) -> list[str]:
    """All of the output's lines that have the most telling shape."""
    lines = [line for line in _lines(output) if not re.match(_UNINFORMATIVE, line)]
    sure = _SHAPES[: _SURE_SHAPES + (len(output) <= _SHORT_OUTPUT)]
    for shape in _SHAPES if has_failed else sure:
        stated = (_stabilize(found[1]) for line in lines if (found := re.fullmatch(shape, line)))
        if telling := [line for line in stated if len(line) >= _SHORTEST_LINE]:
            return list(dict.fromkeys(telling))
    return []


def stated_errors(known: str) -> list[str]:
    """The lines of a signature that are errors."""
    return known.partition(f"\n{_PLACE}")[0].split("\n")


def _raised_in(output: str) -> str:
    """The name of the innermost file in a traceback that is not a library's. Empty if none is."""
    lines = _lines(output)
    above = (re.match(_FRAME_ABOVE, line) for line in reversed(lines))
    frames = filter(None, [*above, *(re.match(_FRAME_BELOW, line) for line in lines)])
    paths = (frame[frame.lastindex or 0] for frame in frames)
    return next((re.split(r"[/\\]", p)[-1] for p in paths if not re.search(_LIBRARY, p)), "")


def is_same_error(known: str, line: str, output: str, *, is_same_command: bool) -> bool:
    """Whether an output that has this line of a known signature has that error.

    An exception must come from the same file. If that cannot be told, it must come from the same
    command, or name something. A conflict is between two histories, so it takes the same command.
    """
    if line.startswith("CONFLICT"):
        return is_same_command
    if not _depends_on_place(line):
        return not line.startswith(_PLACE)
    before, now = known.partition(f"\n{_PLACE}")[2], _raised_in(output)
    if before and now:
        return before == now
    return is_same_command or bool(re.search(r"""[\d'"`/]|\w[._]\w""", line.partition(": ")[2]))


def _depends_on_place(line: str) -> bool:
    """True for an exception, except a missing module: that is missing wherever it is imported."""
    return bool(re.match(_EXCEPTION, line)) and not line.startswith(("Import", "ModuleNotFound"))


def _lines(output: str) -> list[str]:
    lines = without_escapes(both_ends(output, _MOST_READ)).splitlines()
    return list(filter(None, map(_without_prefix, lines)))


def _without_prefix(line: str) -> str:
    return re.sub(_PREFIX, "", line.strip()[: 4 * _LONGEST_LINE]).strip()


def _stabilize(line: str) -> str:
    """The line without what differs from run to run."""
    for volatile, stand_in in _VOLATILE:
        line = re.sub(volatile, stand_in, line)
    return " ".join(line.split())[:_LONGEST_LINE]
