"""Tells how an earlier session got past an error."""

from itertools import takewhile
from typing import NamedTuple

from rememo.core import shell
from rememo.core.entries import Entry
from rememo.core.error_signature import is_same_error, stated_errors
from rememo.core.language.stems import stem
from rememo.core.language.vocabulary import content_words, prior
from rememo.core.period import local_day
from rememo.core.text import COLONS, headline, one_line, sentences
from rememo.recall.excerpts import excerpt
from rememo.recall.screen import Screen
from rememo.recall.tool.reminder import Reminder
from rememo.sessions.recoveries import Recovery, likeness, recovery_from, runs_again
from rememo.store.index.messages import doc_of, key_of
from rememo.store.state import messages
from rememo.store.state.messages import Located
from rememo.store.workspace import Workspace

_TRIED = 8  # of the newest failures with the same error
_LONGEST_REPAIR = 60  # entries; what comes later is other work
_SAID_ROOM, _COMMAND_ROOM = 400, 160  # characters
_NAMES_IT, _SAYS_SOMETHING = 2, 3  # uncommon words: of the error, and beyond the command
_MOST_STEPS = 3  # commands, and as many files


class _Fix(NamedTuple):
    merit: tuple[float, ...]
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
            known, line, output, is_same_command=runs_again(failure.entry.text, command)
        )
    ]
    earlier.sort(key=lambda pair: (pair[0].entry.time, pair[0].entry.seq), reverse=True)
    fixes = filter(None, (_fix(workspace, *pair, command, screen) for pair in earlier[:_TRIED]))
    best = max(fixes, key=lambda fix: fix.merit, default=None)
    return [best.reminder] if best else []


def _fix(
    workspace: Workspace, failure: Located, line: str, command: str, screen: Screen
) -> _Fix | None:
    """None if the session never got past the error, or left nothing that could be done again."""
    key, failed = key_of(failure.host, failure.session), failure.entry

    def admits(entry: Entry) -> bool:
        return screen.admits(doc_of(failure, entry))

    if not admits(failed._replace(text=line)):
        return None
    sequel = messages.sequel(workspace.state, failure, _LONGEST_REPAIR)
    if not (recovery := recovery_from(failed, line, sequel)):
        return None
    if recovery.files and recovery.rerun and not recovery.has_passed:
        return None  # Edits that led to the next error were a step of that work, and no cure.
    if recovery.files and " " not in line:
        return None  # A test's name tells no cause, and the one that was edited away is gone.
    rest_of_turn = takewhile(lambda entry: entry.kind != "user", sequel[len(recovery.repair) :])
    spoken = [e for e in [*recovery.repair, *rest_of_turn] if e.kind == "assistant" and e.text]
    if not all(map(admits, spoken)):
        return None  # The user has had the account of this fix forgotten.
    diagnosis = _diagnosis(recovery)
    said = _abridged([*diagnosis, *_naming(line, spoken)], line)
    ran = recovery.commands if recovery.rerun else []
    if not (ran or recovery.is_by_twin or (said and (recovery.files or recovery.has_passed))):
        return None
    if recovery.is_by_twin and not (ran or said):
        ran = recovery.look_ups[-1:]  # What led to the twin is all the reason there is.
    parts = [
        f"{_quoted(failed.text)} failed before with: {line}",
        said and f"The agent said: {said}",
        f"It ran: {', '.join(map(_quoted, ran[-_MOST_STEPS:]))}" if ran else "",
        f"It edited: {', '.join(recovery.files[:_MOST_STEPS])}" if recovery.files else "",
        _outcome(recovery),
    ]
    label = f"{key} · {local_day(failed.time)} · the same error"
    text = "\n".join(filter(None, parts))
    # One message, such as "Not Found", has many causes. A twin cures that of a like command.
    twin = recovery.rerun if recovery.is_by_twin else None
    fit = likeness(command, failed.text) * likeness(failed.text, twin.text) if twin else 0
    merit = (
        recovery.has_passed,
        bool(recovery.rerun),
        not recovery.files,
        round(fit, 1),
        bool(diagnosis),
    )
    return _Fix(merit, Reminder(key, label, text, f"error {line}", failed.id))


def _diagnosis(recovery: Recovery) -> list[str]:
    """What the agent said of a lone error before the change that cured it, less its narration.

    "Let me fix the lint errors" adds nothing to the command, and a colon only leads in to a call.
    """
    failed, changes = recovery.failed, recovery.commands
    if not recovery.has_passed or len(stated_errors(failed.error)) > 1:
        return []
    before = takewhile(lambda e: e.kind != "edit" and e.text not in changes, recovery.repair)
    said = (
        [sentence for sentence in sentences(entry.text) if not sentence.endswith(COLONS)]
        for entry in before
        if entry.kind == "assistant"
    )
    known = _telling(failed.text)
    return next(
        (own for own in said if len(_telling(" ".join(own)) - known) >= _SAYS_SOMETHING), []
    )


def _naming(line: str, spoken: list[Entry]) -> list[str]:
    """The agent's sentences that name the error, and say something more."""
    subject = _telling(line)
    least = max(min(_NAMES_IT, len(subject)), 1)
    return [
        sentence
        for entry in spoken
        for sentence in sentences(entry.text)
        if len((words := _telling(sentence)) & subject) >= least and words - subject
    ]


def _telling(text: str) -> set[str]:
    """Its uncommon words, whole: the parts of `OSError` are not three pieces of evidence."""
    return {stem(word) for word in content_words(text.lower()) if prior(word) == 1}


def _abridged(said: list[str], line: str) -> str:
    text = "\n".join(dict.fromkeys(said))
    return one_line(text if len(text) <= _SAID_ROOM else excerpt(text, _SAID_ROOM, line))


def _outcome(recovery: Recovery) -> str:
    if not (rerun := recovery.rerun):
        return "The command was not seen to pass afterwards."
    clean = "showed no error" if shell.hides_status(rerun.text) else "passed"
    result = clean if recovery.has_passed else "failed with another error"
    return f"Then {_quoted(rerun.text)} {result}."


def _quoted(command: str) -> str:
    return f"`{headline(one_line(command), _COMMAND_ROOM)}`"
