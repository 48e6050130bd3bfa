"""A checkpoint: what a session leaves for the next one, as a value and as Markdown.

Unlike conversations, checkpoints reach every machine, so what is rendered must parse back.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from rememo.core import shell
from rememo.core.format import blocks
from rememo.core.format.exchange import AGENT, PLAN, SUBAGENT, SUMMARY, USER, Utterance, conclusion
from rememo.core.format.keys import CHECKPOINTS, Key
from rememo.core.text import COLONS, digest, slug

EVIDENCE, FOCUS, HANDOFF = "evidence", "focus", "handoff"  # the blocks of a checkpoint's note
# How the later lines of an objective start.
DELIVERED, FOLLOWED = "Delivered: ", "Most edits followed: "
BEGAN, ANSWERED = "Began with: ", "The agent on it: "
CLOSED = ("[x]", "[-]")
_OPEN = ("[ ]", "[/]")

_OBJECTIVE, _EXCHANGE, _UNFINISHED = "Objective", "Exchange", "Unfinished work"
_FILES, _MADE, _STEPS = "Files changed", "Commits and pull requests", "Plan steps closed"
_CHECKS, _COMMANDS, _REPOSITORY = "Latest result of each check", "Other commands", "Repository"
_HEADINGS = {_OBJECTIVE, _EXCHANGE, _UNFINISHED, _FILES, _MADE, _STEPS}
_HEADINGS |= {_CHECKS, _COMMANDS, _REPOSITORY}
_LEFT_OUT = r"\((\d{1,9}) more left out\)"
_WORKING = "(The agent was still at work here.)"
_LAGGING = "(The agent worked on without updating these steps, so some may be done.)"
_SPOKEN = rf"(?s)((?:{USER}|{AGENT}|{PLAN}|{SUMMARY}|{SUBAGENT})(?:, (?:`[^`]*`|[^:`])*)?): (.*)"
_RUN = (
    r"`(.*?)`: (?:exit (-?\d{1,9})|exit status unknown|last line “(.*)”)"
    r"(, before the last edit)?(?:, failed runs: (\d{1,9}))?"
)
_FAILS = r"`(.*?)` fails \(exit (-?\d{1,9})\)(?:: (.*))?"


class Check(NamedTuple):
    command: str
    status: int | None  # None when the command line or the host hid it
    failures: int = 0
    is_stale: bool = False  # files were edited after it
    is_open: bool = False  # it failed, and nothing since suggests that it was put right
    error: str = ""  # the most telling line of an open failure's output
    last_line: str = ""  # of its output, where the status is not known

    def render(self) -> str:
        result = f"exit {'status unknown' if self.status is None else self.status}"
        result = f"last line “{self.last_line}”" if self.last_line else result
        history = f", failed runs: {self.failures}" if self.failures > bool(self.status) else ""
        return f"`{self.command}`: {result}{', before the last edit' * self.is_stale}{history}"

    def render_failure(self) -> str:
        return f"`{self.command}` fails (exit {self.status}){self.error and f': {self.error}'}"

    @classmethod
    def parse(cls, line: str) -> "Check | None":
        if not (run := re.fullmatch(_RUN, line)):
            return None
        command, code, last_line, is_stale, failures = run.groups("")
        status = int(code) if code else None
        return cls(
            command, status, int(failures or bool(status)), bool(is_stale), last_line=last_line
        )


class Checkpoint(NamedTuple):
    """`render` writes all but the last three fields, which others write into the same note."""

    aims: tuple[str, ...] = ()  # the objective: its plainest statement first
    exchange: tuple[Utterance, ...] = ()
    files: Mapping[str, int] = {}  # with the number of edits
    made: tuple[str, ...] = ()  # `commit HASH subject` and `pull request URL title`
    checks: tuple[Check, ...] = ()
    steps: tuple[str, ...] = ()  # of the agent's todo list, each with its box
    repository: tuple[str, ...] = ()
    more_messages: int = 0  # left out for room
    more_files: int = 0
    is_working: bool = False  # the transcript ended between the agent's tool calls
    steps_lag: bool = False  # the agent closed a turn of work that its todo list does not reflect
    focus: str = ""  # given at a compaction, or with `rememo checkpoint`
    handoff: str = ""  # a summarizer's
    remarks: str = ""  # what a person added

    @property
    def objective(self) -> str:
        """The first two aims on one line. A first request alone often misses what followed."""
        return " · ".join([aim for aim in self.aims if not aim.startswith(ANSWERED)][:2])

    @property
    def conclusion(self) -> str:
        return conclusion(self.exchange)

    @property
    def unfinished(self) -> list[str]:
        failing = [check.render_failure() for check in self.checks if check.is_open]
        return [*(step for step in self.steps if step.startswith(_OPEN)), *failing]

    @property
    def has_work(self) -> bool:
        """False for a session that only talked. What a person wrote or asked to keep counts."""
        is_planned = any(message.speaker == PLAN for message in self.exchange)
        done = (self.files, self.made, self.checks, self.steps, self.focus, self.remarks)
        return is_planned or any(done)

    @property
    def is_mid_turn(self) -> bool:
        """Whether the last request has no closing answer."""
        last = self.exchange[-1:]
        return self.is_working or any(m.role != AGENT or m.text.endswith(COLONS) for m in last)

    def render(self) -> str:
        unfinished = self.unfinished
        if self.steps_lag and (open_steps := sum(step.startswith(_OPEN) for step in self.steps)):
            unfinished.insert(open_steps, _LAGGING)
        sections = {
            _OBJECTIVE: list(self.aims),
            _EXCHANGE: [
                *_left_out(self.more_messages),
                *(f"{speaker}: {text}" for speaker, text in self.exchange),
                _WORKING if self.is_working else "",
            ],
            _UNFINISHED: unfinished,
            _FILES: [
                *(f"{path} ({n} edits)" if n > 1 else path for path, n in self.files.items()),
                *_left_out(self.more_files),
            ],
            _MADE: list(self.made),
            _CHECKS: [run.render() for run in self.checks if shell.is_check(run.command)],
            _COMMANDS: [run.render() for run in self.checks if not shell.is_check(run.command)],
            _STEPS: [step for step in self.steps if step.startswith(CLOSED)],
            _REPOSITORY: list(self.repository),
        }
        return render_sections(sections)

    @classmethod
    def parse(cls, body: str) -> "Checkpoint":
        """Reads a note's body. Whatever is not in this layout becomes the `remarks`."""
        evidence, focus, handoff = (blocks.read(body, name) for name in (EVIDENCE, FOCUS, HANDOFF))
        for block in (evidence, focus, handoff):
            body = body.replace(f"-->\n{block}\n", "-->\n", 1)
        outside = blocks.without_markers(body)
        found, remarks = _sections(evidence)
        said, more_messages = _split_off_count(found.get(_EXCHANGE, []))
        paths, more_files = _split_off_count(found.get(_FILES, []))
        edits = (re.fullmatch(r"(?s)(.*?)(?: \((\d{1,9}) edits\))?", path) for path in paths)
        unfinished = found.get(_UNFINISHED, [])
        steps = [line for line in unfinished if line.startswith(_OPEN)]
        runs = [*found.get(_CHECKS, ()), *found.get(_COMMANDS, ())]
        return cls(
            tuple(found.get(_OBJECTIVE, ())),
            tuple(_utterance(item) for item in said if item != _WORKING),
            {edit[1]: int(edit[2] or 1) for edit in edits if edit},
            tuple(found.get(_MADE, ())),
            _checks(runs, unfinished),
            (*found.get(_STEPS, ()), *steps),
            tuple(found.get(_REPOSITORY, ())),
            more_messages,
            more_files,
            _WORKING in said,
            _LAGGING in unfinished,
            focus.removeprefix("## Focus\n"),
            handoff,
            "\n".join([*remarks, outside]).strip(),
        )


def render_sections(sections: Mapping[str, list[str]]) -> str:
    """Lists under headings. An item's further lines are indented, so that none is a heading."""
    return "\n\n".join(
        "\n".join([f"## {heading}", *("- " + _indented(item) for item in items if item)])
        for heading, items in sections.items()
        if any(items)
    )


def checkpoint_key(host: str, session: str, branch: str = "") -> Key:
    name = "-".join(filter(None, [slug(host), slug(session, 8), digest(session, 6), branch]))
    return Key("project", CHECKPOINTS + name)


def _indented(item: str) -> str:
    return "\n  ".join(line.rstrip() for line in item.splitlines() if line.strip())


def _left_out(count: int) -> list[str]:
    return [f"({count} more left out)"] if count else []


def _split_off_count(items: list[str]) -> tuple[list[str], int]:
    """The items without the lines that count what was left out, and that count."""
    counts = {item: int(found[1]) for item in items if (found := re.fullmatch(_LEFT_OUT, item))}
    return [item for item in items if item not in counts], sum(counts.values())


def _sections(text: str) -> tuple[dict[str, list[str]], list[str]]:
    """The items under each heading of ours, and all other lines."""
    found: dict[str, list[str]] = {}
    other: list[str] = []
    items = None
    for line in text.split("\n"):
        if line.startswith("#"):
            heading = line.lstrip("# ")
            is_ours = heading in _HEADINGS
            items = found.setdefault(heading, []) if is_ours else None
            other += [] if is_ours else [line]
        elif items and line.startswith("  "):
            items[-1] += f"\n{line[2:]}"
        elif items is not None and line.startswith("- "):
            items.append(line[2:])
        elif line.strip():
            other.append(line)
    return found, other


def _utterance(item: str) -> Utterance:
    spoken = re.fullmatch(_SPOKEN, item)
    return Utterance(spoken[1], spoken[2]) if spoken else Utterance("Said", item)


def _checks(lines: list[str], unfinished: list[str]) -> tuple[Check, ...]:
    every = {check.command: check for line in lines if (check := Check.parse(line))}
    for failure in filter(None, (re.fullmatch(_FAILS, line) for line in unfinished)):
        command, status, error = failure.groups("")
        check = every.get(command, Check(command, int(status), 1))
        every[command] = check._replace(is_open=True, error=error)
    return tuple(every.values())
