"""Divides a conversation into days and turns, and says what was asked and done in each."""

from collections.abc import Iterable
from itertools import takewhile

from rememo.core.entries import ANSWERING, MID_TURN, Entry
from rememo.core.file_history import is_edit_of
from rememo.core.format import exchange
from rememo.core.format.exchange import AGENT
from rememo.core.period import local_day
from rememo.core.text import COLONS
from rememo.records import SessionPart
from rememo.sessions import outcome

_NOT_WORK = ("title", "summary")
_REQUEST_ROOM, _ANSWER_ROOM = 400, 500  # characters
_FULL_ANSWER = 160  # characters; a shorter closing answer seldom does more than acknowledge
_MOST_REQUESTS = 3


def with_branches(entries: Iterable[Entry], otherwise: str) -> list[Entry]:
    """The entries that are work, each with a branch: its own, or else the previous entry's."""
    work = [entry for entry in entries if entry.kind not in _NOT_WORK]
    branch = next((entry.git_branch for entry in work if entry.git_branch), otherwise)
    return [entry._replace(git_branch=(branch := entry.git_branch or branch)) for entry in work]


def by_day_and_branch(entries: list[Entry]) -> list[list[Entry]]:
    groups: dict[tuple[str, str], list[Entry]] = {}
    for entry in entries:
        groups.setdefault((local_day(entry.time), entry.git_branch), []).append(entry)
    return list(groups.values())


def by_turn(entries: list[Entry]) -> list[list[Entry]]:
    """A turn runs from a request to the agent's closing answer."""
    turns: list[list[Entry]] = []
    for entry in entries:
        if not turns or _starts_turn(entry, turns[-1]):
            turns.append([])
        turns[-1].append(entry)
    return turns


def described(entries: list[Entry]) -> SessionPart:
    said = [entry for entry in entries if entry.kind in ("user", "assistant") and entry.text]
    requests = [entry for entry in said if entry.kind == "user"]
    opening = next(iter(requests or said), None)
    return SessionPart(
        local_day(entries[0].time),
        entries[-1].git_branch,
        min(entry.time for entry in entries),
        max(entry.time for entry in entries),
        opening.id if opening else "",
        _asked(requests),
        conclusion(entries),
        files_in(entries),
        made_in(entries),
        is_mid_turn(entries),
    )


def conclusion(entries: list[Entry]) -> str:
    """The last answer. If it is as short as "Pushed.", the last full answer comes before it."""
    answers = [exchange.unformatted(text) for turn in by_turn(entries) if (text := _answer(turn))]
    full = [answer for answer in answers if len(answer) >= _FULL_ANSWER]
    if not full or full[-1] == answers[-1]:
        return exchange.abridged("".join(answers[-1:]), _ANSWER_ROOM, AGENT)
    earlier = exchange.abridged(full[-1], _ANSWER_ROOM - len(answers[-1]), AGENT)
    return exchange.with_gaps([earlier, answers[-1]])


def is_mid_turn(entries: list[Entry]) -> bool:
    """Whether the agent was at work after its last closing answer."""
    after_answer = takewhile(lambda entry: not _closes(entry), reversed(entries))
    return any(e.kind in ("edit", "command") or e.detail == MID_TURN for e in after_answer)


def files_in(entries: list[Entry]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(e.text for e in entries if e.kind == "edit" and e.text))


def made_in(entries: list[Entry]) -> tuple[str, ...]:
    """What the commands made, as lines `commit HASH subject` or `pull request URL title`."""
    made = (line for entry in entries if entry.kind == "command" for line in outcome.made(entry))
    return tuple(dict.fromkeys(made))


def edits(entry: Entry, paths: list[str]) -> bool:
    """Whether the entry edits one of these files, or a file in one of these folders."""
    return entry.kind == "edit" and any(is_edit_of(entry.text, path) for path in paths)


def _starts_turn(entry: Entry, turn: list[Entry]) -> bool:
    """Whether the entry opens a new turn.

    A remark made while the agent works does not, nor does the "yes" to a proposal.
    """
    if entry.kind not in ("user", "notice") or not _closes(turn[-1]):
        return False
    is_reply = entry.detail == ANSWERING or (entry.kind == "user" and exchange.is_short(entry.text))
    return not is_reply or bool(files_in(turn) or made_in(turn))


def _is_answer(entry: Entry) -> bool:
    """Whether the agent answers here. A message that ends in a colon only introduces a call."""
    return entry.kind == "assistant" and not entry.text.endswith(COLONS)


def _closes(entry: Entry) -> bool:
    return _is_answer(entry) and entry.detail != MID_TURN


def _answer(turn: list[Entry]) -> str:
    return next((entry.text for entry in reversed(turn) if _is_answer(entry)), "")


def _asked(requests: list[Entry]) -> str:
    """The first request, and the fullest of the others, in order."""
    said = list(dict.fromkeys(entry.text for entry in requests))
    later = [text for text in said[1:] if not exchange.is_short(text)]
    fullest = sorted(later, key=len, reverse=True)[: _MOST_REQUESTS - 1]
    texts = [*said[:1], *(text for text in later if text in fullest)]
    return exchange.with_gaps([exchange.abridged(t, _REQUEST_ROOM // len(texts)) for t in texts])
