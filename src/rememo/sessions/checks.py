"""The latest result of each check that a session ran."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from rememo.core import shell
from rememo.core.entries import Entry
from rememo.core.format.checkpoint import Check
from rememo.core.text import headline
from rememo.sessions.outcome import commits_and_pull_requests, last_line
from rememo.sessions.turns import OPEN_FOR, is_prompt

_MOST_KEPT = 12
_MOST_OTHERS = 2  # commands that are no checks
_LONGEST_SHOWN, _LONGEST_READ = 200, 2000  # characters of a command


class CheckRun(NamedTuple):
    entry: Entry
    check: Check
    kinds: set[str]  # such as `test` or `lint`; empty for a command that is no check
    prompts: int  # the number of prompts before the run

    def as_entry(self) -> Entry:
        """The run's entry, whose `times` also counts the failed runs before it."""
        return self.entry._replace(times=1 + self.check.failures - bool(self.check.status))


def latest(entries: Sequence[Entry]) -> tuple[Check, ...]:
    """The checks to show. Another command counts if it keeps failing, or if no check was run."""
    runs, prompts = runs_in(entries), sum(map(is_prompt, entries))
    checks = [run for run in runs if run.kinds] or runs[-_MOST_OTHERS:]
    return tuple(
        run.check._replace(is_open=run.check.is_open and prompts - run.prompts < OPEN_FOR)
        for run in runs
        if run in checks or run.check.is_open or (run.check.status and run.check.failures > 1)
    )


def runs_in(entries: Sequence[Entry]) -> list[CheckRun]:
    """The latest runs that no later one has made obsolete."""
    runs: list[CheckRun] = []
    prompts = 0
    for entry in entries:
        prompts += is_prompt(entry)
        if entry.kind == "edit":
            runs = [run if run.check.is_stale else _with_check(run, is_stale=True) for run in runs]
        elif entry.kind == "command":
            commits = not entry.exit_status and any(map(shell.is_commit, shell.steps(entry.text)))
            if commits or commits_and_pull_requests(entry):
                # A failure that was worked on and then committed was judged to be over.
                runs = [run for run in runs if not (run.check.status and run.check.is_stale)]
            if new := _run_of(entry, prompts):
                runs = _add_run(runs, new)
    return runs


def _run_of(entry: Entry, prompts: int) -> CheckRun | None:
    """None for a chore, and for a script of several lines that checks nothing."""
    command = _bare_command(entry.text)
    if shell.is_chore(entry.text) or ("\n" in command and not shell.is_check(command)):
        return None
    command = headline(command, _LONGEST_SHOWN)
    status, kinds = shell.known_status(entry.text, entry.exit_status), shell.check_kinds(command)
    is_open = bool(status and (kinds or shell.runs_script(command)))
    failures, error = entry.times - 1 + bool(status), entry.error.partition("\n")[0]
    check = Check(command, status, failures, False, is_open, error, last_line(entry))
    return CheckRun(entry, check, kinds, prompts)


def _add_run(runs: list[CheckRun], new: CheckRun) -> list[CheckRun]:
    """The runs with the new one added, and without those that it makes obsolete."""
    kept, failed_before = [], 0
    for old in runs:
        if shell.settles(new.check.command, old.check.command):
            failed_before = max(failed_before, old.check.failures)
        elif not _passes_in_place_of(new, old):
            kept.append(old if old.kinds else _with_check(old, is_open=False))
    if len(kept) == _MOST_KEPT:
        kept.remove(min(kept, key=lambda run: (run.check.is_open, bool(run.kinds))))
    return [*kept, _with_check(new, failures=failed_before + new.check.failures)]


def _passes_in_place_of(new: CheckRun, old: CheckRun) -> bool:
    """Whether the new run passed, and is the same kind of check as the old one, which failed.

    One that ran only a part of the other counts only if something was edited in between.
    """
    if new.check.status or new.entry.error or not (old.check.status and new.kinds and old.kinds):
        return False
    is_part = set(old.check.command.split()) < set(new.check.command.split())
    is_any = old.check.is_stale and shell.ANY_CHECK in new.kinds | old.kinds
    return (old.kinds <= new.kinds or is_any) and (old.check.is_stale or not is_part)


def _with_check(run: CheckRun, **changes: Any) -> CheckRun:
    return run._replace(check=run.check._replace(**changes))


def _bare_command(command: str) -> str:
    """The command without a leading `cd` into the project, or a trailing filter such as `tail`."""
    bare = re.sub(r"""^cd ["']?(?:/|[A-Z]:)[^&;\n]*(?:&&|;)\s*""", "", command.strip())
    return re.sub(r"(?: 2>&1)?(?: \| (?:tail|head|grep|tee) [^;&\n]*)?$", "", bare[:_LONGEST_READ])
