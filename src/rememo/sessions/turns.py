"""The account of a session: its entries, divided into turns.

Checkpoints, `sessions`, `why`, the timeline and learning all read a session through these types.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from rememo.core.entries import ANSWERING, MID_TURN, RECAPS, REFUSING, UNATTENDED, Entry
from rememo.core.format import exchange
from rememo.core.format.exchange import AGENT, GAP, PLAN, SUBAGENT, SUMMARY, USER, Utterance
from rememo.core.text import COLONS, QUESTION_MARKS, both_ends, one_line
from rememo.sessions import outcome
from rememo.store.state.conversations import Conversation
from rememo.store.state.injections import Injection, match_prompts

LONGEST_QUOTE = 12_000  # characters that are read of one message, half from either end
SPEAKERS = {
    "user": USER,
    "assistant": AGENT,
    "approved_plan": PLAN,
    "report": SUBAGENT,
    "summary": SUMMARY,
}
_ASIDES = (*RECAPS, "plan", "report")  # They neither begin nor end a turn.
_SHORTEST_ANSWER = 120  # characters; a shorter message only narrates the work, or signs off
_SHORTEST_REPORT = 600  # characters; a longer message is kept even if an answer follows
_FEW_WORDS = 24  # bytes; "yes, go ahead" and "continue" name no work
OPEN_FOR = 3  # prompts, after which a failure or a todo list that nobody came back to is history


class Typed(NamedTuple):
    """Something that the user typed."""

    id: str
    seq: int
    time: str
    text: str
    answers: str  # the agent's last message before it
    refused: str  # the call that it refused, if any
    is_scripted: bool  # a script or a schedule sent it


class Turn(NamedTuple):
    """From a request to the agent's closing answer.

    A remark made while the agent works belongs to the turn, and so does the "yes" to a proposal.
    """

    entries: list[Entry]
    preceding: str = ""  # the agent's last message before the turn
    sent: tuple[Injection, ...] = ()  # the memory that it was sent; only `read` fills this in

    @property
    def request(self) -> Entry | None:
        """What the turn was asked to do. None if a program began it."""
        asked = (entry for entry in self.said if entry.kind not in ("assistant", "report"))
        return next(self._new_requests(), next(asked, None))

    @property
    def names_work(self) -> bool:
        """False if the turn only carries on, as after "continue" or a program's notice."""
        return any(self._new_requests())

    @property
    def typed(self) -> list[Typed]:
        return [
            Typed(e.id, e.seq, e.time, e.text, before, e.refused, e.detail == UNATTENDED)
            for e, before in self._with_last_answer()
            if e.kind == "user"
        ]

    @property
    def said(self) -> list[Entry]:
        """The turn's messages, without the agent's narration of its own work."""
        said: list[Entry] = []
        replies: list[Entry] = []
        for entry in (entry for entry in self.entries if entry.kind in SPEAKERS and entry.text):
            if entry.kind == "assistant":
                replies.append(entry)
            elif entry.kind == "report":
                said.append(entry)
            else:
                told = [reply for reply in replies if reply.detail != MID_TURN]
                said += [*_without_narration(told), entry]
                replies = []
        return said + _without_narration(replies)

    @property
    def files(self) -> Counter[str]:
        """The edited paths, each with its number of edits."""
        files: Counter[str] = Counter()
        for entry in self.entries:
            if entry.kind == "edit" and entry.text:
                files[one_line(entry.text)] += entry.times
        return files

    @property
    def made(self) -> list[str]:
        """Lines `commit HASH subject` and `pull request URL title`."""
        return [line for entry in self.entries for line in outcome.commits_and_pull_requests(entry)]

    @property
    def is_working(self) -> bool:
        """Whether the agent went on working after its last closing answer."""
        since = takewhile(lambda entry: not closes_turn(entry), reversed(self.entries))
        return any(e.kind in ("edit", "command") or e.detail == MID_TURN for e in since)

    def _new_requests(self) -> Iterator[Entry]:
        return (e for e, before in self._with_last_answer() if not _only_replies(e, before))

    def _with_last_answer(self) -> Iterator[tuple[Entry, str]]:
        """What the user typed or approved, each with the agent's last message before it."""
        before = self.preceding
        for entry in self.entries:
            if entry.kind == "assistant":
                before = entry.text
            elif entry.kind in ("user", "approved_plan") and entry.text:
                yield entry, before


def read(conversation: Conversation, after: int = 0) -> list[Turn]:
    """The turns from the entry after `after` on, without what a fork copied from its parent."""
    after = max(after, conversation.copied)
    turns = divide(conversation.entries(after), conversation.last_answer(after))
    return _with_injections(turns, conversation.sent(), is_whole=not after) if turns else []


def _with_injections(turns: list[Turn], sent: list[Injection], *, is_whole: bool) -> list[Turn]:
    """Gives each injection to the turn of the prompt that it answered, or else to that of its time.

    A prompt's hook may run just before the host dates the prompt.
    """
    starts = [turn.entries[0].time for turn in turns]
    if not is_whole:
        earlier = [injection for injection in sent if injection.time < starts[0]]
        sent = sent[max(len(earlier) - 1, 0) :]
    owners = {e: at for at, turn in enumerate(turns) for e in turn.entries if e.kind == "user"}
    prompts, given = match_prompts(sent, owners), [list[Injection]() for _ in turns]
    for number, injection in enumerate(sent):
        if number in prompts:
            given[owners[prompts[number]]].append(injection)
        elif is_whole or injection.time >= starts[0]:
            given[max(bisect_right(starts, injection.time) - 1, 0)].append(injection)
    return [turn._replace(sent=tuple(own)) for turn, own in zip(turns, given, strict=True)]


def divide(entries: Iterable[Entry], preceding: str = "") -> list[Turn]:
    turns = [Turn([], preceding)]
    extend(turns, entries)
    return turns if turns[0].entries else []


def link(groups: Iterable[list[Entry]]) -> list[Turn]:
    """Entries that are already divided, as turns."""
    turns, answer = [], ""
    for entries in groups:
        turns.append(Turn(entries, answer))
        answer = next((e.text for e in reversed(entries) if e.kind == "assistant"), "")
    return turns


def extend(turns: list[Turn], entries: Iterable[Entry]) -> None:
    """Adds each entry to the last turn, or begins a new turn with it."""
    for entry in entries:
        can_begin = entry.kind in ("user", "notice") and entry.detail != MID_TURN
        if can_begin and (answer := _answer_before(entry, turns[-1])):
            turns.append(Turn([], answer.text))
        turns[-1].entries.append(entry)


def closes_turn(entry: Entry) -> bool:
    """Whether the agent answers here. A message that ends in a colon only introduces a call."""
    is_answer = entry.kind == "assistant" and not entry.text.endswith(COLONS)
    return is_answer and entry.detail != MID_TURN


def said_in(turns: Sequence[Turn]) -> list[Entry]:
    """What was said in the turns, less what only repeats.

    That is a host's summary of earlier messages, and a subagent's report that was overtaken: by
    another, by a plan, or by a full answer.
    """
    said: list[Entry] = []
    report = None
    for entry in (entry for turn in turns for entry in turn.said):
        is_full = closes_turn(entry) and len(entry.text) >= _SHORTEST_ANSWER
        if report and (is_full or entry.kind in ("report", "approved_plan")):
            said.remove(report)
        if is_full or entry.kind != "assistant":
            report = entry if entry.kind == "report" else None
        if entry.kind != "summary" or not said:
            said.append(entry)
    return said


def quote(message: Entry) -> Utterance:
    speaker, text = SPEAKERS[message.kind], quotable(message.text)
    if speaker != USER:
        return Utterance(speaker, exchange.unformatted(text))
    if refused := message.refused.replace("`", "'"):
        return Utterance(f"{USER}, {REFUSING} `{refused}`", text)
    return Utterance(f"{USER}, {message.detail}" if _is_reaction(message) else USER, text)


def quotable(text: str) -> str:
    """A very long text without its middle, since people type before and after what they paste."""
    return both_ends(text, LONGEST_QUOTE // 2, f"\n{GAP}\n")


def entries_of(turns: Iterable[Turn]) -> Iterator[Entry]:
    return (entry for turn in turns for entry in turn.entries)


def last_mentions(entries: Iterable[Entry]) -> dict[str, Entry]:
    """Each step of the agent's todo lists, with its box, and the last list that had the step."""
    found: dict[str, tuple[str, Entry]] = {}
    for plan in (entry for entry in entries if entry.kind == "plan"):
        for step in plan.text.splitlines():
            found.pop(step[4:], None)
            found[step[4:]] = step, plan
    return dict(found.values())


def is_prompt(entry: Entry) -> bool:
    """Whether the user said this of their own accord, and not on being asked."""
    return entry.kind == "user" and not _is_reaction(entry)


def _answer_before(prompt: Entry, turn: Turn) -> Entry | None:
    """The answer that closed the turn, if the prompt begins another."""
    last = next((e for e in reversed(turn.entries) if e.kind not in _ASIDES), None)
    if not (last and closes_turn(last)):
        return None
    latest = takewhile(lambda entry: entry.kind != "user", reversed(turn.entries))
    has_worked = any(
        entry.kind == "edit" or outcome.commits_and_pull_requests(entry) for entry in latest
    )
    is_reply = prompt.kind == "user" and _only_replies(prompt, last.text)
    return last if has_worked or not is_reply else None


def _only_replies(entry: Entry, answer: str) -> bool:
    """Whether the entry means nothing alone: a reaction, a few words, or a short answer."""
    was_asked = any(mark in answer[-_SHORTEST_REPORT:] for mark in QUESTION_MARKS)
    is_few = len(entry.text.encode()) <= _FEW_WORDS and not entry.text.startswith("/")
    return _is_reaction(entry) or is_few or (was_asked and exchange.is_short(entry.text))


def _is_reaction(entry: Entry) -> bool:
    """Whether the user said this on refusing a call, or on answering the agent's question."""
    return entry.detail.startswith((REFUSING, ANSWERING))


def _without_narration(replies: list[Entry]) -> list[Entry]:
    """The last of the agent's messages and, if an earlier one has more to say, that too."""
    if len(replies) < 2:
        return replies
    *earlier, last = replies
    longest = max(earlier, key=lambda reply: len(reply.text))
    least = _SHORTEST_ANSWER if closes_turn(longest) else _SHORTEST_REPORT
    return [longest, last] if len(longest.text) > max(least, len(last.text)) else [last]
