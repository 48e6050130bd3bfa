"""What an agent said and did between a failed command and the end of that failure."""

from itertools import takewhile
from typing import NamedTuple

from rememo.core import shell
from rememo.core.entries import Entry
from rememo.core.language.vocabulary import content_words
from rememo.core.text import COLONS, headline, one_line, sentences
from rememo.recall.excerpts import excerpt
from rememo.recall.screen import Screen
from rememo.recall.tool.reminder import Reminder
from rememo.store.index import messages
from rememo.store.index.documents import Doc
from rememo.store.state import failures
from rememo.store.state.failures import Failure
from rememo.store.workspace import Workspace

_LONGEST_REPAIR = 60  # entries; what comes later is other work
_SAID_ROOM, _COMMAND_ROOM = 550, 120  # characters
_FEWEST_WORDS = 3  # of substance, in a sentence worth repeating
_NAMING_WORDS = 2  # that a sentence shares with the error, to be about it
_BOOKKEEPING = (("git", "add"), ("git", "commit"), ("git", "push"), ("git", "branch"))
_MOST_STEPS = 3  # commands, and as many files


class Fix(NamedTuple):
    reminder: Reminder
    is_confirmed: bool  # the command ran again without that error


def fix_for(workspace: Workspace, failure: Failure, line: str, screen: Screen) -> Fix | None:
    """None if the session never got past the error, or left only the names of edited files."""
    key = messages.key_of(failure.host, failure.session)

    def admits(seq: int, entry_id: str, text: str) -> bool:
        return screen.admits(Doc("message", key, entry_id, failure.time, text, seq=seq))

    if not admits(failure.seq, failure.id, line):
        return None
    sequel = failures.sequel(workspace.state, failure, _LONGEST_REPAIR)
    repair, rerun = _repair([entry for _, entry in sequel], failure.command, line)
    if rerun and line in rerun.detail.split("\n"):
        return None  # That later failure is looked at too.
    turn = takewhile(lambda pair: pair[1].kind != "user", sequel[len(repair) :])
    spoken = [
        (s, e) for s, e in [*sequel[: len(repair)], *turn] if e.kind == "assistant" and e.text
    ]
    if not all(admits(seq, entry.id, entry.text) for seq, entry in spoken):
        return None  # The user has had the account of this fix forgotten.
    said = _said([entry for _, entry in spoken], repair if rerun else [], line)
    ran = _commands(repair, failure.command) if rerun else []
    edited = list(dict.fromkeys(entry.text for entry in repair if entry.kind == "edit"))
    is_relaunch = rerun is not None and shell.is_relaunch(rerun.text, failure.command)
    has_changed = ran or edited or is_relaunch
    if not (said or ran or is_relaunch) or not (has_changed or rerun):
        return None
    parts = [
        f"`{headline(failure.command, _COMMAND_ROOM)}` failed before with: {line}",
        said and f"The agent said: {said}",
        f"It ran: {', '.join(f'`{command}`' for command in ran)}" if ran else "",
        f"It edited: {', '.join(edited[:_MOST_STEPS])}" if edited else "",
        _outcome(rerun),
    ]
    label = f"{key} · {failure.time[:10]} · the same error"
    text = "\n".join(filter(None, parts))
    return Fix(Reminder(key, label, text, f"error {line}", failure.id), bool(rerun))


def _repair(sequel: list[Entry], command: str, line: str) -> tuple[list[Entry], Entry | None]:
    """The entries before the command's next telling run, and that run; else the rest of the turn.

    A pass in the next turn counts too, as the user may have been asked to step in.
    """
    turns = [place for place, entry in enumerate(sequel) if entry.kind == "user"]
    end, next_end, *_ = [*turns, len(sequel), len(sequel)]
    for place, entry in enumerate(sequel[:next_end]):
        if entry.kind != "command":
            continue
        has_passed = shell.known_status(entry.text, entry.exit_status) == 0
        tells = has_passed or (entry.exit_status and place < end)
        if (tells and shell.settles(entry.text, command)) or line in entry.detail.split("\n"):
            return sequel[:place], entry
    return sequel[:end], None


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


def _commands(repair: list[Entry], failed: str) -> list[str]:
    """The repair's last few commands that changed something: no look-ups, checks or commits."""
    ran = [
        headline(entry.text, _COMMAND_ROOM)
        for entry in repair
        if entry.kind == "command"
        and not entry.exit_status
        and any(words[:2] not in _BOOKKEEPING for words in shell.steps(entry.text))
        and not shell.is_check(entry.text)
        and not shell.settles(entry.text, failed)
    ]
    return list(dict.fromkeys(ran))[-_MOST_STEPS:]


def _outcome(rerun: Entry | None) -> str:
    if not rerun:
        return "The command was not seen to pass afterwards."
    result = "failed with another error" if rerun.exit_status else "passed"
    return f"Then `{headline(rerun.text, _COMMAND_ROOM)}` {result}."
