"""What `rememo` prints with no command: this project on one screen."""

from rememo.core.period import local_day
from rememo.core.text import counted, headline
from rememo.records import Agenda, OpenWork, Proposal, RuleUse
from rememo.surfaces.cli import output
from rememo.surfaces.cli.base import memory

_MOST_LINES = 5  # in a section
_LINE_ROOM = 76  # characters


def show() -> None:
    output.emit(memory().agenda(), _screen)


def _screen(found: Agenda) -> str:
    in_trouble_first = sorted(found.rules, key=lambda use: (-use.said_again, -use.said))
    most_said_first = sorted(found.proposals, key=lambda card: -card.sessions)
    none = "No rules yet. `rememo learn` finds them in what you have typed."
    parts = [
        output.bold(found.project),
        _section("Rules", "rememo rule list", [*map(_rule, in_trouble_first)]) or none,
        _section("Waiting for you", "rememo review", [*map(_proposal, most_said_first)]),
        _section("Still open", "rememo show KEY", [*map(_open, found.open)]),
        output.dim("`rememo ui` has this in a browser, and `rememo --help` the commands."),
    ]
    return "\n\n".join(filter(None, parts))


def _section(heading: str, command: str, lines: list[str]) -> str:
    more = [output.dim(f"and {len(lines) - _MOST_LINES} more")] if lines[_MOST_LINES:] else []
    title = f"{output.bold(f'{heading} ({len(lines)})')}  {output.key(command)}"
    return "\n".join([title, *map(output.indented, [*lines[:_MOST_LINES], *more])]) if lines else ""


def _rule(use: RuleUse) -> str:
    return _line(
        use.text, f"said again in {counted(use.said_again, 'session')}" * bool(use.said_again)
    )


def _proposal(card: Proposal) -> str:
    said = counted(card.sessions, "session") if card.sessions else card.kind
    return _line(card.text or f"Remove: {card.replaces}", said)


def _open(work: OpenWork) -> str:
    text = _line("; ".join(work.items) or work.summary, local_day(work.date))
    return f"{text}\n  {output.dim(work.key)}"


def _line(text: str, aside: str) -> str:
    return f"{headline(text, _LINE_ROOM - len(aside))}  {output.dim(aside)}".rstrip()
