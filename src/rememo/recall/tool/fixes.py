"""Tells how an earlier session got past an error."""

from itertools import takewhile
from typing import NamedTuple

from rememo.core import shell
from rememo.core.entries import Entry
from rememo.core.error_signature import is_same_error
from rememo.core.language.vocabulary import content_words
from rememo.core.period import local_day
from rememo.core.text import COLONS, headline, one_line, sentences
from rememo.recall.excerpts import excerpt
from rememo.recall.screen import Screen
from rememo.recall.tool.reminder import Reminder
from rememo.sessions.recoveries import Recovery, recovery_from
from rememo.store.index.documents import Doc
from rememo.store.index.messages import key_of
from rememo.store.state import messages
from rememo.store.state.messages import Located
from rememo.store.workspace import Workspace

_TRIED = 8  # of the newest failures with the same error
_LONGEST_REPAIR = 60  # entries; what comes later is other work
_SAID_ROOM, _COMMAND_ROOM = 550, 160  # characters
_FEWEST_WORDS = 3  # of substance, in a sentence worth repeating
_NAMING_WORDS = 2  # that a sentence shares with the error, to be about it
_MOST_STEPS = 3  # commands, and as many files


class _Fix(NamedTuple):
    recovery: Recovery
    reminder: Reminder


def best_fix(
    workspace: Workspace, repeated: dict[str, str], output: str, command: str, screen: Screen
) -> list[Reminder]:
    """The newest of the surest fixes, if there is one.

    `repeated` has the known signatures that share a line with the output, each with that line.
    """
    earlier = [
        (failure, line)
        for known, line in repeated.items()
        for failure in messages.failures_with(workspace.state, workspace.project.id, known, _TRIED)
        if is_same_error(
            known, line, output, is_same_command=shell.settles(failure.entry.text, command)
        )
    ]
    earlier.sort(key=lambda pair: (pair[0].entry.time, pair[0].entry.seq), reverse=True)
    fixes = filter(None, (_fix(workspace, *pair, screen) for pair in earlier[:_TRIED]))
    best = max(fixes, key=lambda f: (f.recovery.has_passed, bool(f.recovery.rerun)), default=None)
    return [best.reminder] if best else []


def _fix(workspace: Workspace, failure: Located, line: str, screen: Screen) -> _Fix | None:
    """None if the session never got past the error, or left only the names of edited files."""
    key, failed = key_of(failure.host, failure.session), failure.entry

    def admits(entry: Entry) -> bool:
        return screen.admits(Doc("message", key, entry.id, failed.time, entry.text, seq=entry.seq))

    if not admits(failed._replace(text=line)):
        return None
    sequel = messages.sequel(workspace.state, failure, _LONGEST_REPAIR)
    if not (recovery := recovery_from(failed, line, sequel)):
        return None
    rest_of_turn = takewhile(lambda entry: entry.kind != "user", sequel[len(recovery.repair) :])
    spoken = [e for e in [*recovery.repair, *rest_of_turn] if e.kind == "assistant" and e.text]
    if not all(map(admits, spoken)):
        return None  # The user has had the account of this fix forgotten.
    said = _said(spoken, recovery.repair if recovery.rerun else [], line)
    ran = [f"`{_short(command)}`" for command in recovery.commands if recovery.rerun]
    if not (ran or recovery.is_by_variant or (said and (recovery.files or recovery.rerun))):
        return None
    parts = [
        f"`{_short(failed.text)}` failed before with: {line}",
        said and f"The agent said: {said}",
        f"It ran: {', '.join(ran[-_MOST_STEPS:])}" if ran else "",
        f"It edited: {', '.join(recovery.files[:_MOST_STEPS])}" if recovery.files else "",
        _outcome(recovery),
    ]
    label = f"{key} · {local_day(failed.time)} · the same error"
    text = "\n".join(filter(None, parts))
    return _Fix(recovery, Reminder(key, label, text, f"error {line}", failed.id))


def _said(spoken: list[Entry], repair: list[Entry], line: str) -> str:
    """The agent's statements during the repair, and any other sentence that names the error.

    A sentence that ends in a colon only leads in to a tool call.
    """
    subject, kept = set(content_words(line.lower())), []
    for entry in spoken:
        for sentence in sentences(entry.text):
            words = content_words(sentence.lower())
            names_it = len(subject.intersection(words)) >= min(_NAMING_WORDS, len(subject))
            is_statement = entry in repair and not sentence.endswith(COLONS)
            if len(words) >= _FEWEST_WORDS and (names_it or is_statement):
                kept.append(sentence)
    said = "\n".join(dict.fromkeys(kept))
    return one_line(said if len(said) <= _SAID_ROOM else excerpt(said, _SAID_ROOM, line))


def _outcome(recovery: Recovery) -> str:
    if not (rerun := recovery.rerun):
        return "The command was not seen to pass afterwards."
    clean = "showed no error" if shell.hides_status(rerun.text) else "passed"
    result = clean if recovery.has_passed else "failed with another error"
    return f"Then `{_short(rerun.text)}` {result}."


def _short(command: str) -> str:
    return headline(one_line(command), _COMMAND_ROOM)
