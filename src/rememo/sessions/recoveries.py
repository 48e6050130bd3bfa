"""How a session got past a failed command."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from rememo.core import shell
from rememo.core.entries import Entry

_SOON = 5  # commands after a failure, among which a twin of it counts as a second try
_COMPARED = 30  # words, from the start of two commands
_COMPARED_OF_TEXT = 4  # words, from the start of a quoted message or script
_ALIKE = 0.6  # the `likeness` of a command and its twin
_BOOKKEEPING = (("git", "add"), ("git", "commit"), ("git", "push"), ("git", "branch"))


class Recovery(NamedTuple):
    failed: Entry
    repair: list[Entry]  # what came between it and the rerun; with no rerun, the rest of the turn
    rerun: Entry | None  # the command again, or a twin of it, now without that error

    @property
    def has_passed(self) -> bool:
        return self.rerun is not None and _ran_clean(self.rerun)

    @property
    def is_by_twin(self) -> bool:
        """Whether the command passed once it was put in another way, with nothing edited."""
        rerun = self.rerun if self.has_passed and not self.files else None
        return rerun is not None and _is_twin(rerun.text, self.failed.text)

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(entry.text for entry in self.repair if entry.kind == "edit"))

    @property
    def commands(self) -> list[str]:
        """The repair's commands that changed something: no look-ups, tests, commits or retries."""
        checks = set() if self.files else {"build"}  # After an edit, a build only checks it.
        return [
            command
            for command in self._passed
            if any(words[:2] not in _BOOKKEEPING for words in shell.steps(command))
            and shell.check_kinds(command) <= checks
            and not (self.is_by_twin and _actions(command) == _actions(self.failed.text))
        ]

    @property
    def look_ups(self) -> list[str]:
        return list(filter(shell.only_looks, self._passed))

    @property
    def _passed(self) -> list[str]:
        ran = (e.text for e in self.repair if e.kind == "command" and _ran_clean(e))
        return list(dict.fromkeys(ran))


def recovery_from(failed: Entry, error: str, sequel: Sequence[Entry]) -> Recovery | None:
    """What the entries after a failure did about one line of its error. None if it came again.

    A pass in the next turn counts too, as the user may have been asked to step in.
    """
    prompts = [place for place, entry in enumerate(sequel) if entry.kind == "user"]
    end, next_end, *_ = [*prompts, len(sequel), len(sequel)]
    runs = [(place, e) for place, e in enumerate(sequel[:next_end]) if e.kind == "command"]
    first_edit = next((place for place, e in enumerate(sequel) if e.kind == "edit"), next_end)
    for tries, (place, run) in enumerate(runs):
        if error in run.error.split("\n"):
            return None
        if runs_again(run.text, failed.text):
            is_rerun = _ran_clean(run) or (place < end and bool(run.exit_status or run.error))
        else:
            is_second_try = tries < _SOON and place < first_edit
            is_rerun = is_second_try and _ran_clean(run) and _is_twin(run.text, failed.text)
        if is_rerun:
            return Recovery(failed, list(sequel[:place]), run)
    return Recovery(failed, list(sequel[:end]), None)


def runs_again(command: str, earlier: str) -> bool:
    """Whether the command does all the work of the earlier one, or looks at the same thing."""
    if not shell.only_looks(earlier):
        return shell.settles(command, earlier)
    return any(
        _operands(words) in map(_operands, shell.commands(command)) for words in _looks(earlier)
    )


def likeness(command: str, other: str) -> float:
    """The share of their words that two commands have in common, from 0 to 1."""
    return SequenceMatcher(None, _words(command), _words(other), autojunk=False).ratio()


def _ran_clean(run: Entry) -> bool:
    """Whether the command passed or, behind a pipe, showed no error."""
    return run.exit_status == 0 and not run.error


def _is_twin(command: str, failed: str) -> bool:
    """Whether the command does the same in another way, and not for another file or number."""
    old, new = _words(failed), _words(command)
    may_hide_the_error = any(words[0] in ("grep", "rg") for words in shell.commands(command))
    if old == new or may_hide_the_error or shell.only_looks(failed):
        return False
    if shell.settles(command, failed):
        return True
    before, now = _actions(failed), _actions(command)
    if before.isdisjoint(now) and {words[0] for words in before} & {words[0] for words in now}:
        return False  # another subcommand
    is_check = shell.is_check(failed)
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    reworded = [
        start == 0  # the program
        or all(map(_is_syntax, old[start:stop] + new[new_start:new_stop]))
        or (kind != "replace" and not is_check)  # With other operands, a check checks other things.
        for kind, start, stop, new_start, new_stop in changes
        if kind != "equal"
    ]
    return likeness(command, failed) >= _ALIKE and (all if is_check else any)(reworded)


def _is_syntax(word: str) -> bool:
    """True for an option or an operator."""
    return word.startswith("-") or not re.search(r"\w", word)


def _actions(command: str) -> set[shell.Words]:
    """Each program that does more than look, with its subcommand."""
    steps = map(shell.without_launcher, shell.steps(command))
    return {(*words[:1], *filter(str.isalpha, words[1:2])) for words in steps if words}


def _looks(command: str) -> list[shell.Words]:
    """The first thing that a command looks at. What follows it mostly shapes the output."""
    return [words for words in shell.commands(command) if words[0] != "cd"][:1]


def _operands(words: shell.Words) -> list[str]:
    return [word for word in words if not _is_syntax(word)]


def _words(command: str) -> list[str]:
    """The command's words and path parts, without numbers and whatever only shapes the output."""
    bare = shell.plain(re.split(r"\s\|\s*(?:tail|head|grep|tee|sed|cat)\b", command)[0])
    found = (
        part
        for words in shell.commands(bare, with_variables=True)
        for word in words
        for text in word.split()[:_COMPARED_OF_TEXT]
        for part in re.findall(r"[^/]+", re.sub(r"\b\d+\b", "0", text))
    )
    return list(found)[:_COMPARED]
