"""The account of a session: its entries, divided into turns.

Checkpoints, `sessions`, `why`, the timeline and learning all read a session through these types.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from rememo.core import shell
from rememo.core.entries import ANSWERING, MID_TURN, REFUSING, UNATTENDED, Entry
from rememo.core.format import exchange
from rememo.core.format.exchange import AGENT, GAP, PLAN, SUMMARY, USER, Utterance
from rememo.core.text import COLONS, QUESTION_MARKS, both_ends, one_line
from rememo.sessions import outcome
from rememo.store.state import forks
from rememo.store.state.conversations import Conversation

LONGEST_QUOTE = 12_000  # characters that are read of one message, half from either end
_SPEAKERS = {"user": USER, "assistant": AGENT, "approved_plan": PLAN, "summary": SUMMARY}
_ASIDES = ("title", "summary", "plan")  # They say nothing of where a turn begins or ends.
# An agent's message in mid-turn is narration below the first length, and a report from the second.
_NARRATION, _REPORT = 120, 600


class Typed(NamedTuple):
    """Something that the user typed."""

    id: str
    seq: int
    time: str
    text: str
    answers: str  # the agent's last message before it
    refused: str  # the call that it refused, if any
    is_scripted: bool  # a script or a schedule sent it


class Command(NamedTuple):
    id: str
    seq: int
    text: str
    status: int | None  # of the work itself; None if a pipe or the host hid it
    error: str  # the signature of its error, if it had one


class Turn(NamedTuple):
    """From a request to the agent's closing answer.

    A remark made while the agent works belongs to the turn, and so does the "yes" to a proposal.
    """

    entries: list[Entry]
    preceding: str = ""  # the agent's last message before the turn

    @property
    def request(self) -> Entry | None:
        """What the turn was asked to do. None if a program began it."""
        asked = [e for e in self.entries if e.kind in ("user", "approved_plan") and e.text]
        telling = (e for e in asked if not (exchange.is_short(e.text) or _is_reaction(e)))
        return next(telling, asked[0] if asked else None)

    @property
    def typed(self) -> list[Typed]:
        found, before = [], self.preceding
        for e in self.entries:
            if e.kind == "assistant":
                before = e.text
            elif e.kind == "user" and e.text:
                is_scripted = e.detail == UNATTENDED
                found.append(Typed(e.id, e.seq, e.time, e.text, before, _refused(e), is_scripted))
        return found

    @property
    def said(self) -> list[Entry]:
        """Its messages, without the agent's narration of its own work."""
        said: list[Entry] = []
        replies: list[Entry] = []
        is_working = False
        for entry in self.entries:
            if entry.kind in ("edit", "command"):
                is_working = True
            elif entry.kind == "assistant" and entry.text:
                replies, is_working = _telling(replies, entry), entry.detail == MID_TURN
            elif entry.kind == "notice" or (entry.kind in _SPEAKERS and entry.text):
                if entry.kind == "user" and is_working:  # The last reply was no answer either.
                    replies = [r for r in replies if len(r.text) >= _narration(replies[-1])]
                said += [*replies, entry] if entry.text else replies
                replies = []
        return said + replies

    @property
    def files(self) -> Counter[str]:
        """The edited paths, each with its number of edits."""
        files: Counter[str] = Counter()
        for entry in self.entries:
            if entry.kind == "edit" and entry.text:
                files[one_line(entry.text)] += entry.times
        return files

    @property
    def commands(self) -> list[Command]:
        return [
            Command(e.id, e.seq, e.text, shell.known_status(e.text, e.exit_status), e.error)
            for e in self.entries
            if e.kind == "command" and e.text
        ]

    @property
    def made(self) -> list[str]:
        """Lines `commit HASH subject` and `pull request URL title`."""
        return [line for entry in self.entries for line in outcome.made(entry)]

    @property
    def is_working(self) -> bool:
        """Whether the agent went on working after its last closing answer."""
        since = takewhile(lambda entry: not closes_turn(entry), reversed(self.entries))
        return any(e.kind in ("edit", "command") or e.detail == MID_TURN for e in since)


def read(conversation: Conversation, after: int = 0) -> list[Turn]:
    """The turns from the entry after `after` on, without what a fork copied from its parent."""
    after = max(after, forks.copied(conversation))
    entries = (entry for _, entry in conversation.entries(after))
    return divide(entries, conversation.last_answer(after))


def divide(entries: Iterable[Entry], preceding: str = "") -> list[Turn]:
    turns = [Turn([], preceding)]
    extend(turns, entries)
    return turns if turns[0].entries else []


def extend(turns: list[Turn], entries: Iterable[Entry]) -> None:
    """Adds each entry to the last turn, or begins a new turn with it."""
    for entry in entries:
        if entry.kind in ("user", "notice") and (answer := _answer_before(entry, turns[-1])):
            turns.append(Turn([], answer.text))
        turns[-1].entries.append(entry)


def closes_turn(entry: Entry) -> bool:
    """Whether the agent answers here. A message that ends in a colon only introduces a call."""
    is_answer = entry.kind == "assistant" and not entry.text.endswith(COLONS)
    return is_answer and entry.detail != MID_TURN


def exchange_of(turns: Sequence[Turn]) -> tuple[Utterance, ...]:
    """What was said in the turns. A host's summary counts only if it is all that came before."""
    said = [entry for turn in turns for entry in turn.said]
    return tuple(quote(e) for at, e in enumerate(said) if e.kind != "summary" or not at)


def quote(message: Entry) -> Utterance:
    speaker, text = (
        _SPEAKERS[message.kind],
        both_ends(message.text, LONGEST_QUOTE // 2, f"\n{GAP}\n"),
    )
    if speaker != USER:
        return Utterance(speaker, exchange.unformatted(text))
    if refused := _refused(message).replace("`", "'"):
        return Utterance(f"{USER}, {REFUSING} `{refused}`", text)
    return Utterance(f"{USER}, {message.detail}" if _is_reaction(message) else USER, text)


def entries_of(turns: Iterable[Turn]) -> Iterator[Entry]:
    return (entry for turn in turns for entry in turn.entries)


def is_prompt(entry: Entry) -> bool:
    """Whether the user said this of their own accord, and not on being asked."""
    return entry.kind == "user" and not _is_reaction(entry)


def _answer_before(prompt: Entry, turn: Turn) -> Entry | None:
    """The answer that closed the turn, if the prompt begins another."""
    last = next((e for e in reversed(turn.entries) if e.kind not in _ASIDES), None)
    if not (last and closes_turn(last)):
        return None
    is_reply = prompt.kind == "user" and (
        prompt.detail == ANSWERING or exchange.is_short(prompt.text)
    )
    return last if not is_reply or turn.files or turn.made else None


def _is_reaction(entry: Entry) -> bool:
    return entry.detail.startswith((REFUSING, ANSWERING))


def _refused(entry: Entry) -> str:
    return entry.detail.removeprefix(REFUSING).strip() if entry.detail.startswith(REFUSING) else ""


def _telling(replies: list[Entry], latest: Entry) -> list[Entry]:
    """The agent's latest message and, if one of the replies before it was a longer report, that."""
    reports = (r for r in replies if not r.text.endswith(COLONS) or len(r.text) > _REPORT)
    if not (report := max(reports, key=lambda reply: len(reply.text), default=None)):
        return [latest]
    says_little = len(latest.text) < _NARRATION or latest.text.endswith((*COLONS, *QUESTION_MARKS))
    narration = _NARRATION if latest.detail == MID_TURN else _narration(replies[-1])
    is_kept = len(report.text) > max(len(latest.text), narration if says_little else _REPORT)
    return [report, latest] if is_kept else [latest]


def _narration(reply: Entry) -> int:
    """The length below which it only narrates. It is greater if the host marked it as a remark."""
    return _REPORT if reply.detail == MID_TURN else _NARRATION
