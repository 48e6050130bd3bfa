"""What `rememo` prints with no command: this project on one screen."""

from rememo.core.period import local_day
from rememo.core.text import counted, headline
from rememo.records import Agenda, OpenWork, Proposal, RuleUse
from rememo.surfaces.cli import output
from rememo.surfaces.cli.base import memory

_MOST_LINES = 5  # in a section
_LEAST_ROOM = 30  # characters of a line
_NO_RULES = "No rules yet. `rememo learn` finds them in what you have typed."
_MORE = "See also `rememo sessions`, `rememo why FILE`, `rememo ui` and `rememo --help`."


def show() -> None:
    output.emit(memory().agenda(), _screen, with_warnings=False)


def _screen(found: Agenda) -> str:
    troubles = "\n".join(output.indented(f"- {warning}") for warning in found.warnings)
    parts = [
        output.bold(found.project),
        troubles and f"{output.styled('To fix', bold=True, fg='yellow')}\n{troubles}",
        _section("Waiting for you", "rememo review", [*map(_proposal, found.proposals)]),
        _section("Rules", "rememo rule list", [*map(_rule, found.rules)]),
        "" if found.rules or found.proposals else _NO_RULES,
        _section("Still open", "rememo show KEY", [*map(_open, found.open)]),
        output.dim(_MORE),
    ]
    return "\n\n".join(filter(None, parts))


def _section(heading: str, command: str, lines: list[str]) -> str:
    more = [output.dim(f"and {len(lines) - _MOST_LINES} more")] if lines[_MOST_LINES:] else []
    title = f"{output.bold(f'{heading} ({len(lines)})')}  {output.key(command)}"
    return "\n".join([title, *map(output.indented, [*lines[:_MOST_LINES], *more])]) if lines else ""


def _rule(use: RuleUse) -> str:
    again = f"said again in {counted(use.said_again, 'session')}" if use.said_again else ""
    return _line(use.text, again)


def _proposal(card: Proposal) -> str:
    said = counted(card.sessions, "session") if card.sessions else card.kind
    return _line(card.text or f"Remove: {card.replaces}", said)


def _open(work: OpenWork) -> str:
    text = _line("; ".join(work.items) or work.summary, local_day(work.date))
    return f"{text}\n  {output.dim(work.key)}"


def _line(text: str, aside: str) -> str:
    room = max(output.screen_width() - len(f"    {aside}"), _LEAST_ROOM)
    return f"{headline(text, room)}  {output.dim(aside)}".rstrip()
