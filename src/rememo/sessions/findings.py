"""The evidence that is worth a note: standing instructions, and failures that were overcome.

It is kept in lists, whose every string a purge can scrub.
"""

import re
from typing import Any, NamedTuple

from rememo.core import shell
from rememo.core.entries import Entry
from rememo.core.language import cues
from rememo.core.text import headline, one_line
from rememo.sessions.outcome import error_of

_KEPT = 40  # instructions, and recoveries
_OPEN_FAILURES = 10
_STEPS = 6  # commands, and files, between a failure and its pass
_LONGEST_TASK = 300
_LONGEST_INSTRUCTION = 400
_LONGEST_TYPED = 4000  # a longer message is mostly pasted, and its rules are someone else's
_LONGEST_COMMAND = 160


class Instruction(NamedTuple):
    text: str
    message: str


class Recovery(NamedTuple):
    """A command that failed, and what was done before it passed. `passed` is empty until then."""

    failed: str
    exit_status: int
    commands: list[str]  # that succeeded in between
    files: list[str]  # that were edited in between
    passed: str = ""
    message: str = ""
    task: str = ""
    error: str = ""  # the first line of the failure's signature


def instructions(evidence: dict[str, Any]) -> list[Instruction]:
    return [Instruction(*found) for found in evidence.get("instructions", ())]


def recoveries(evidence: dict[str, Any]) -> list[Recovery]:
    return [Recovery(*found) for found in evidence.get("recoveries", ())]


def is_work(command: str) -> bool:
    """Whether a command does more than look around, and is short enough to name in a note."""
    is_short = 0 < len(command) <= _LONGEST_COMMAND and "\n" not in command.strip()
    return is_short and not shell.only_looks(command)


def note_instructions(evidence: dict[str, Any], entry: Entry) -> None:
    """Keeps the sentences of a user's message that are worded as standing instructions."""
    if len(entry.text) > _LONGEST_TYPED:
        return
    for sentence in cues.prose(re.sub(r"(?m)^(?: {4}|\t| *>).*", "", cues.typed(entry.text))):
        said = re.sub(r"(?i)^[-* ]*(?:(?:and|also),? )*", "", sentence)
        is_whole = len(said.split()) > 2 and not said.endswith(("?", ":"))
        is_standing = cues.has("standing", said) and not cues.has("passing", said)
        if is_standing and is_whole and len(said) <= _LONGEST_INSTRUCTION:
            _keep(evidence, "instructions", Instruction(said, entry.id), _KEPT)


def note_edit(evidence: dict[str, Any], path: str) -> None:
    for failure in _failures(evidence):
        _add_step(failure.files, path)


def note_command(evidence: dict[str, Any], entry: Entry, task: str) -> None:
    """Opens a failure, or adds a step to the open ones, or closes one as a recovery."""
    if not is_work(entry.text) or shell.known_status(entry.text, entry.exit_status) is None:
        return
    command, failures = one_line(entry.text), _failures(evidence)
    if entry.exit_status:
        is_new = all(shell.plain(failure.failed) != shell.plain(command) for failure in failures)
        if is_new and shell.is_failure(command, entry.exit_status):
            new = Recovery(command, entry.exit_status, [], [], error=error_of(entry))
            _keep(evidence, "failures", new, _OPEN_FAILURES)
        return
    for failure in failures:
        if not shell.settles(command, failure.failed):
            _add_step(failure.commands, command)
            continue
        evidence["failures"] = [row for row in evidence["failures"] if row[0] != failure.failed]
        is_relaunch = shell.is_relaunch(shell.plain(command), shell.plain(failure.failed))
        if failure.commands or failure.files or is_relaunch:  # Else it was a fluke.
            task = headline(task, _LONGEST_TASK)
            recovery = failure._replace(passed=command, message=entry.id, task=task)
            _keep(evidence, "recoveries", recovery, _KEPT)


def _failures(evidence: dict[str, Any]) -> list[Recovery]:
    return [Recovery(*found) for found in evidence.get("failures", ())]


def _add_step(steps: list[str], step: str) -> None:
    steps[:] = [*(other for other in steps if other != step), step][-_STEPS:]


def _keep(evidence: dict[str, Any], name: str, item: tuple[object, ...], at_most: int) -> None:
    evidence[name] = [*evidence.get(name, ()), list(item)][-at_most:]
