"""The exchange between a user and an agent, and how it is shortened: by whole sentences.

Each message has a weight, and its sentences an order. A sentence's price is the length of its
message up to it, over the weight, and the cheapest are taken until the room is full. So messages of
equal weight get equal shares, and what a short one does not need goes to the others.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rememo.core.language.lines import LIST_ITEM, looks_pasted
from rememo.core.text import COLONS, QUESTION_MARKS, both_ends, one_line, sentences, unwrapped

USER, AGENT, PLAN, SUMMARY = "User", "Agent", "Approved plan", "Host's summary"
SUBAGENT = "Subagent"
GAP = "[…]"

_USERS_WEIGHT = 3.5  # of what the user said or approved; anything else has 1
_REACTION = 6  # times the weight, for what the user said on refusing a call or answering a question
_LATEST = 2  # times the weight, for each speaker's last message
_PASTED = 5  # times its length, for a line of code, a log or a table
_SHORT_REPLY = 40  # bytes, so that scripts without spaces are measured alike
_LONGEST_SENTENCE = 700  # characters; a longer one is taken by clauses, or by words
_READ = 40_000  # characters from each end of a message
_LONGEST_LEAD = 80  # characters in a lead-in
# Wording that gives a sentence an earlier claim in a message that must be cut. It labels nothing.
_EMPHATIC = (
    r"(?i)\b(?:never|always|must|do not|don't|instead|rather than|because|root cause"
    r"|the (?:problem|issue|bug|fix|cause))\b"
)


class Utterance(NamedTuple):
    speaker: str  # one of those above; the user's may go on, as in `User, refusing a plan`
    text: str

    @property
    def role(self) -> str:
        return self.speaker.partition(",")[0]


class _Span(NamedTuple):
    start: int
    end: int
    is_pasted: bool


def fitted(messages: Sequence[Utterance], room: int) -> list[Utterance]:
    """The messages that get any room, in order, with `GAP` where sentences were left out."""
    if sum(len(one_line(m.text)) + _overhead(m) for m in messages) <= room:
        return list(messages)
    offers = []
    for at, (message, weight) in enumerate(zip(messages, _weights(messages), strict=True)):
        reply = messages[at + 1].text if _is_reply(messages, at + 1) else None
        is_last = at == len(messages) - 1
        offers += [
            (price / weight, at, sentence)
            for price, sentence in _priced(message, "" if is_last else reply)
        ]
    taken: dict[int, list[_Span]] = {}
    full = set()
    for _, at, sentence in sorted(offers):
        overhead = 1 if at in taken else _overhead(messages[at]) + len(GAP)
        cost = sentence.end - sentence.start + overhead + 2
        if cost > room or at in full:
            full.add(at)
        else:
            room -= cost
            taken.setdefault(at, []).append(sentence)
    return [
        messages[at]._replace(text=_joined(messages[at].text, taken[at])) for at in sorted(taken)
    ]


def abridged(text: str, room: int, speaker: str = USER) -> str:
    """One message in about that many characters; a little more if its first sentence needs it."""
    if len(text) <= room:
        return text
    text = both_ends(text, _READ, f"\n{GAP}\n")  # People type around what they paste.
    found = [sentence for _, sentence in _priced(Utterance(speaker, text), None)]
    # Out of its exchange, a message needs its opening to say what it is about. A request often
    # comes last, after what was pasted.
    typed = sorted(sentence for sentence in found if not sentence.is_pasted)
    ends = typed[:1] + (typed[-1:] if speaker == USER else [])
    chosen: list[_Span] = []
    for sentence in dict.fromkeys([*ends, *found]):
        room -= sentence.end - sentence.start + len(GAP)
        if chosen and room < 0:
            break
        chosen.append(sentence)
    return _joined(text, chosen)


def conclusion(messages: Sequence[Utterance]) -> str:
    """The agent's last answer that is more than "Pushed." or the lead-in to a tool call."""
    answers = [message.text for message in messages if message.role == AGENT]
    telling = (a for a in reversed(answers) if not (a.endswith(COLONS) or is_short(a)))
    return next(telling, "".join(answers[-1:]))


def with_gaps(excerpts: Sequence[str]) -> str:
    """The excerpts as one text, with a single `GAP` between two."""
    return re.sub(r"(\[…\])(?:\s+\[…\])+", r"\1", f" {GAP} ".join(excerpts)).strip()


def unformatted(markdown: str) -> str:
    """An agent's answer without the marks that only style it."""
    text = re.sub(r"(?m)^[ \t]*(?:[-*_=─]{3,}|\|[-:| ]+\|)[ \t]*$", "", markdown)
    text = re.sub(r"\*\*([^*\n]+)\*\*", r"\1", text)
    text = re.sub(r"(?m)^#{1,6} +(.*)", lambda heading: heading[1].rstrip(": ") + ":", text)
    text = re.sub(r"\[([^\][\n]{1,200})\]\(/[^)\s]{1,300}\)", r"\1", text)  # links to local files
    return re.sub(r"\n\s*\n", "\n", text).strip()


def is_short(text: str) -> bool:
    return len(text.encode(errors="replace")) <= _SHORT_REPLY


def _overhead(message: Utterance) -> int:
    return len(f"\n  - {message.speaker}: ")


def _is_reply(messages: Sequence[Utterance], at: int) -> bool:
    """Whether the message cannot be understood without the agent's before it."""
    return (
        at < len(messages)
        and (messages[at - 1].role, messages[at].role) == (AGENT, USER)
        and (is_short(messages[at].text) or messages[at].speaker.endswith("answering"))
    )


def _weights(messages: Sequence[Utterance]) -> list[float]:
    last = {message.role: place for place, message in enumerate(messages)}
    return [
        (1 if message.role in (AGENT, SUMMARY, SUBAGENT) else _USERS_WEIGHT)
        * (_REACTION if message.speaker != message.role else 1)
        * (_LATEST if last[message.role] == place else 1)
        for place, message in enumerate(messages)
    ]


def _priced(message: Utterance, reply: str | None) -> Iterator[tuple[float, _Span]]:
    """The message's sentences with their prices, the most needed first.

    `reply` is the user's short reply to it, "" if one is still awaited, and otherwise None.
    """
    text, found = message.text, list(_sentences(message))
    asked = (
        _question_and_options(text, found, reply)
        if message.role == AGENT and reply is not None
        else []
    )
    typed = [sentence for sentence in found if not sentence.is_pasted]
    first = typed[:1]
    if message.role == USER:  # A request often comes last, and each item of a list is one.
        first += [s for s in typed if s == typed[-1] or re.match(LIST_ITEM, text[s.start : s.end])]

    leading = set(first)

    def place(sentence: _Span) -> tuple[bool, bool, bool, int]:
        is_emphatic = re.search(_EMPHATIC, text[sentence.start : sentence.end]) is not None
        return sentence.is_pasted, sentence not in leading, not is_emphatic, sentence.start

    price = 0.0
    for sentence in dict.fromkeys([*asked, *sorted(found, key=place)]):
        length = sentence.end - sentence.start
        # A question is worth as much as the user's reply, which means nothing without it.
        rate = 1 / _USERS_WEIGHT if sentence in asked else _PASTED if sentence.is_pasted else 1
        price += length * rate
        yield price, sentence


def _question_and_options(text: str, found: list[_Span], reply: str) -> list[_Span]:
    """The question that ends a message, and the options that the reply picks from it."""
    said = {sentence: text[sentence.start : sentence.end] for sentence in found}
    question = [s for s in found[-6:] if said[s].rstrip("*_) ").endswith(QUESTION_MARKS)][-2:]
    picked = []
    for label in re.findall(r"(?a)(?<![\w'])(?:\d\d?|[A-Ea-e])(?![\w'])", reply)[:3]:
        option = rf"(?im)^[-*#\s]*(?:\w+ )?\(?{label}[.):]"
        picked += [s for s in found if re.search(option, said[s])][-1:]
    return [*question, *picked]


def _sentences(message: Utterance) -> Iterator[_Span]:
    """A message's sentences. A lead-in (`Steps:`, `2.`, an agent's `Done.`) joins the next."""
    text, lead = unwrapped(message.text), None  # The positions hold for the message's own text.
    for line, is_pasted in _lines(text):
        position = line.start()
        for part in _parts(line[0], is_pasted):
            start = text.index(part, position)
            position = start + len(part)
            if lead and (is_pasted or part == GAP):
                yield lead._replace(is_pasted=is_pasted and message.role == AGENT)
            elif lead:
                start = lead.start
            said, lead = text[start:position], None
            is_lead = (said.endswith(COLONS) and len(said) < _LONGEST_LEAD) or (
                re.fullmatch(r"\W*\d+[.)]", part) or (message.role == AGENT and is_short(said))
            )
            if is_lead and not is_pasted and not said.endswith(QUESTION_MARKS) and part != GAP:
                lead = _Span(start, position, is_pasted)
            elif part != GAP and not re.fullmatch(r"```\w*", part):
                yield _Span(start, position, is_pasted)
    if lead:
        yield lead


def _lines(text: str) -> Iterator[tuple[re.Match[str], bool]]:
    """Each line, with whether it is fenced or looks pasted."""
    lines, in_fence = list(re.finditer(r".+", text)), False
    for line in lines:
        is_fence = line[0].lstrip().startswith("```")
        yield line, is_fence or in_fence or (len(lines) > 3 and looks_pasted(line[0]))
        in_fence ^= is_fence and line[0].count("```") == 1


def _parts(line: str, is_pasted: bool) -> Iterator[str]:
    for sentence in [line.strip()] if is_pasted else sentences(line):
        if len(sentence) <= _LONGEST_SENTENCE:
            yield from filter(None, [sentence])
        else:
            clauses = re.findall(r".{100,300}?[,;、，] *|.{1,300}(?: +|$)|.{1,300}", sentence)
            yield from filter(None, map(str.strip, clauses))


def _joined(text: str, chosen: list[_Span]) -> str:
    pieces, position = [], 0
    for start, end, _ in sorted(chosen):
        between = text[position:start]
        separator = "\n" if "\n" in between else " "
        pieces += [f" {GAP}{separator}" if between.strip() else between, text[start:end]]
        position = end
    return with_gaps(["".join(pieces), ""] if text[position:].strip() else ["".join(pieces)])
