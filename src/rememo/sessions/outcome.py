"""The little that is kept of a command's output: an error's signature, and in `Entry.detail` a
line for each commit and pull request, or a check's last line where a pipe hid its status.
"""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from rememo.core import clock, shell
from rememo.core.entries import Entry
from rememo.core.error_signature import signature
from rememo.core.git import git
from rememo.core.text import both_ends, headline, one_line, without_escapes

COMMIT, PULL_REQUEST, _PRINTED = "commit ", "pull request ", "printed "  # how those lines start
READ_OF_OUTPUT = 8000  # characters from each end of an output
_LONGEST_SUBJECT = 120
_COMMITTED = r"^\[(?:[^\s\]]+|detached HEAD)(?: \([^)]*\))? ([0-9a-f]{7,64})\] (.+)"
_OPENED = r"^https?://\S+/(?:pull|pulls|merge_requests)/\d+\s*$"
# Lines that follow a result: a runner's echo or timings, and a host's own notes.
_AFTER_THE_RESULT = (
    r"(?:\[[^]]*\] )?\$ |(?:Time|Snapshots): |(?:Duration|Start at|Ran all test) "
    r"|Shell cwd was reset|</?[\w-]+>$"
)
_LONGEST_COMMAND = 600  # seconds between a commit and the time that the host gives its command
_REFLOG = ("log", "--walk-reflogs", "--grep-reflog=^commit", "-1000", "--no-show-signature")


class Outcomes:
    """Reduces the output of the commands that one session ran in `directory`."""

    def __init__(
        self, directory: Path, redact: Callable[[str], str], *, keeps_errors: bool
    ) -> None:
        self._directory, self._redact, self._keeps_errors = directory, redact, keeps_errors

    def of(self, command: Entry) -> Entry:
        """The command, with its outcome in place of its output."""
        output = both_ends(command.detail, READ_OF_OUTPUT)
        steps = shell.steps(command.text) if re.search("commit|create", command.text) else []
        lines = self._commits(command, output, sum(map(shell.is_commit, steps)))
        if not command.exit_status:
            lines += self._pull_requests(steps, output)
        if not self._keeps_errors:
            return command._replace(detail="\n".join(dict.fromkeys(lines)))
        is_piped = command.exit_status is not None and shell.hides_status(command.text)
        if is_piped and shell.is_check(command.text):
            lines += [_PRINTED + self._subject(line) for line in _last_line(output)]
        # Behind a pipe, most output shows no error, and need not be redacted.
        has_failed = bool(command.exit_status)
        shows_error = has_failed or (is_piped and signature(output, has_failed=False))
        error = signature(self._redact(output), has_failed=has_failed) if shows_error else ""
        return command._replace(detail="\n".join(dict.fromkeys(lines)), error=error)

    def _commits(self, command: Entry, output: str, attempts: int) -> list[str]:
        if not attempts:
            return []
        found = re.findall(_COMMITTED, output, re.M) or self._commits_in_reflog(command)[-attempts:]
        return [f"{COMMIT}{hash_[:12]} {self._subject(subject)}" for hash_, subject in found]

    def _commits_in_reflog(self, command: Entry) -> list[tuple[str, str]]:
        """The reflog's commits of that time whose subjects the command gave, oldest first."""
        ran = clock.to_epoch(command.time or clock.now())
        # Some hosts date a command by its start. But after a failure, a later commit is a retry's.
        latest = ran if command.exit_status else ran + _LONGEST_COMMAND
        # A subject is a line of an argument, or of a here-document.
        arguments = [word for step in shell.steps(command.text) for word in step]
        lines = "\n".join([command.text, *arguments]).splitlines()
        typed = {_words(re.sub("^(?:--message=|-m)", "", line)) for line in lines}
        return [
            (hash_, subject)
            for hash_, seconds, subject in reversed(self._reflog)
            if ran - _LONGEST_COMMAND <= int(seconds) <= latest and _words(subject) in typed
        ]

    @cached_property
    def _reflog(self) -> list[tuple[str, str, str]]:
        """(hash, time, subject) of the commits that were made in this worktree, newest first."""
        log = git(self._directory, *_REFLOG, "--format=%h %ct %s") or ""
        return re.findall(r"(?m)^(\w+) (\d+) (.+)", log)

    def _pull_requests(self, steps: list[shell.Words], output: str) -> Iterator[str]:
        for step in steps:
            is_by_command = step[0] in ("gh", "glab", "tea") and "create" in step[2:3]
            if is_by_command or step[0] == shell.OPENS_PULL_REQUEST:
                title = self._subject(shell.option(step, "--title", "-t"))
                for url in re.findall(_OPENED, output, re.M)[-1:]:
                    yield f"{PULL_REQUEST}{self._redact(url.strip())} {title}".strip()

    def _subject(self, text: str) -> str:
        return headline(self._redact(text), _LONGEST_SUBJECT)


def commits_and_pull_requests(entry: Entry) -> list[str]:
    """The commits and pull requests of a stored command."""
    lines = entry.detail.splitlines() if entry.kind == "command" else []
    return [line for line in lines if line.startswith((COMMIT, PULL_REQUEST))]


def printed_commits(entry: Entry) -> list[str]:
    """The hashes that git printed on committing, in an entry that is not stored yet."""
    is_commit = entry.kind == "command" and "commit" in entry.text
    return [hash_ for hash_, _ in re.findall(_COMMITTED, entry.detail, re.M)] if is_commit else []


def last_line(command: Entry) -> str:
    """What a stored check printed last, if its status was hidden."""
    lines = command.detail.splitlines()
    return "".join(line.removeprefix(_PRINTED) for line in lines if line.startswith(_PRINTED))


def _last_line(output: str) -> list[str]:
    """The last line that says something. A host's own notes and a runner's echo do not."""
    lines = (one_line(line) for line in without_escapes(output).splitlines())
    return [
        line for line in lines if re.search(r"\w", line) and not re.match(_AFTER_THE_RESULT, line)
    ][-1:]


def _words(text: str) -> str:
    """The text's words, which are the same however a shell quoted them."""
    return " ".join(re.findall(r"\w+", text)) or text
