"""How a session got past a failed command."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from rememo.core import shell
from rememo.core.entries import Entry

_SOON = 5  # commands after a failure, among which a variant of it counts as a second try
_COMPARED = 30  # words, from the start of two commands
_ALIKE = 0.6  # the share of those that a command and its variant have in common
_BOOKKEEPING = (("git", "add"), ("git", "commit"), ("git", "push"), ("git", "branch"))


class Recovery(NamedTuple):
    failed: Entry
    repair: list[Entry]  # what came between it and the rerun; with no rerun, the rest of the turn
    rerun: Entry | None  # the command again, or a variant of it, now without that error

    @property
    def has_passed(self) -> bool:
        return self.rerun is not None and _ran_clean(self.rerun)

    @property
    def is_by_variant(self) -> bool:
        """Whether the command passed once it was put in another way, with nothing edited."""
        rerun = self.rerun if self.has_passed and not self.files else None
        return rerun is not None and _is_variant(rerun, self.failed)

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(entry.text for entry in self.repair if entry.kind == "edit"))

    @property
    def commands(self) -> list[str]:
        """The repair's commands that changed something: no look-ups, tests or commits."""
        ran = (e.text for e in self.repair if e.kind == "command" and _ran_clean(e))
        return [
            command
            for command in dict.fromkeys(ran)
            if any(words[:2] not in _BOOKKEEPING for words in shell.steps(command))
            and shell.check_kinds(command) <= {"build"}
        ]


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
        if shell.settles(run.text, failed.text):
            is_rerun = _ran_clean(run) or (place < end and bool(run.exit_status or run.error))
        else:
            is_second_try = tries < _SOON and place < first_edit
            is_rerun = is_second_try and _ran_clean(run) and _is_variant(run, failed)
        if is_rerun:
            return Recovery(failed, list(sequel[:place]), run)
    return Recovery(failed, list(sequel[:end]), None)


def _ran_clean(run: Entry) -> bool:
    """Whether the command passed or, behind a pipe, showed no error."""
    return run.exit_status == 0 and not run.error


def _is_variant(run: Entry, failed: Entry) -> bool:
    """Whether the run does the same in another way, and not for another file or number."""
    old, new = _words(failed.text), _words(run.text)
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    changes = [change for change in matcher.get_opcodes() if change[0] != "equal"]
    if not changes or shell.only_looks(failed.text):
        return False
    if shell.settles(run.text, failed.text):
        return True
    is_check = shell.is_check(failed.text)
    reworded = [
        start == 0  # the program
        or all(word.startswith("-") for word in old[start:stop] + new[new_start:new_stop])
        or (kind != "replace" and not is_check)  # With other operands, a check checks other things.
        for kind, start, stop, new_start, new_stop in changes
    ]
    return matcher.ratio() >= _ALIKE and (all if is_check else any)(reworded)


def _words(command: str) -> list[str]:
    """The command's words and path parts, without numbers and whatever only shapes the output."""
    bare = shell.plain(re.split(r"\s\|\s*(?:tail|head|grep|tee|sed|cat)\b", command)[0])
    return re.findall(r"[^\s/]+", re.sub(r"\b\d+\b", "0", bare))[:_COMPARED]
