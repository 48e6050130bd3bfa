"""The latest result of each check that a session ran, kept as JSON rows in its evidence."""

import re
from typing import Any, NamedTuple

from rememo.core import shell
from rememo.core.entries import Entry
from rememo.core.format.checkpoint import Check
from rememo.core.text import headline
from rememo.sessions.outcome import error_of

_MOST_KEPT = 12
_MOST_OTHERS = 2  # commands that are no checks
_LONGEST_SHOWN = 200  # characters of a command
_LONGEST_READ = 2000
_FAILURE_LIFE = 2  # prompts, after which a failure that nobody came back to is history


class _Run(NamedTuple):
    command: str
    status: int | None
    failures: int = 0
    is_stale: bool = False
    is_open: bool = False
    prompt: int = 0  # the number of the prompt that it ran under
    error: str = ""  # the first line of its signature


def latest(rows: list[Any], prompts: int) -> tuple[Check, ...]:
    """The checks to show. Another command counts if it keeps failing, or if no check was run."""
    runs = [_Run(*row) for row in rows]
    checks = [run for run in runs if shell.is_check(run.command)] or runs[-_MOST_OTHERS:]
    return tuple(
        Check(*run[:4], run.is_open and prompts - run.prompt <= _FAILURE_LIFE, run.error)
        for run in runs
        if run in checks or run.is_open or (run.status and run.failures > 1)
    )


def note_edit(rows: list[Any]) -> None:
    """Marks every result so far as older than the last edit."""
    rows[:] = [list(_Run(*row)._replace(is_stale=True)) for row in rows]


def note_command(rows: list[Any], entry: Entry, prompt: int) -> None:
    runs, command = [_Run(*row) for row in rows], _shown(entry.text)
    if not entry.exit_status and any(map(shell.is_commit, shell.steps(entry.text))):
        # A failure that was worked on and then committed was judged to be over.
        runs = [run for run in runs if not (run.status and run.is_stale)]
    if not shell.is_chore(entry.text) and ("\n" not in command or shell.is_check(command)):
        status = shell.known_status(entry.text, entry.exit_status)
        new = _Run(headline(command, _LONGEST_SHOWN), status, prompt=prompt, error=error_of(entry))
        runs = _with(runs, new)
    rows[:] = map(list, runs)


def _with(runs: list[_Run], new: _Run) -> list[_Run]:
    """The runs with the new one added, and without those that it replaces."""
    repeated = [run for run in runs if _replaces(new, run)]
    others = [
        run if shell.is_check(run.command) else run._replace(is_open=False)
        for run in runs
        if run not in repeated
    ]
    same = (run.failures for run in repeated if shell.settles(new.command, run.command))
    failures = max(same, default=0) + bool(new.status)
    is_open = bool(new.status) and (shell.is_check(new.command) or shell.runs_script(new.command))
    kept = [*others, new._replace(failures=failures, is_open=is_open)]
    if len(kept) > _MOST_KEPT:
        kept.remove(min(kept[:-1], key=lambda run: (run.is_open, shell.is_check(run.command))))
    return kept


def _replaces(new: _Run, old: _Run) -> bool:
    """Whether a new run makes an old result obsolete.

    A repeat does. So does a passing check of the same kind as a failed one, unless it ran only a
    part of it and nothing was edited in between.
    """
    if shell.settles(new.command, old.command):
        return True
    ran, failed = shell.check_kinds(new.command), shell.check_kinds(old.command)
    if new.status or not (old.status and ran and failed):
        return False
    is_part = set(old.command.split()) < set(new.command.split())
    is_alike = failed <= ran or (old.is_stale and shell.ANY_CHECK in ran | failed)
    return is_alike and (old.is_stale or not is_part)


def _shown(command: str) -> str:
    """The command without a leading `cd` into the project, or a trailing filter such as `tail`."""
    bare = re.sub(r"""^cd ["']?(?:/|[A-Z]:)[^&;\n]*(?:&&|;)\s*""", "", command.strip())
    return re.sub(r"(?: 2>&1)?(?: \| (?:tail|head|grep|tee) [^;&\n]*)?$", "", bare[:_LONGEST_READ])
