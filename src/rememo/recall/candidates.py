"""What a prompt might be about: notes, commits, and stretches of conversation."""

import re
from collections.abc import Callable
from typing import NamedTuple

from rememo.index.documents import Doc, Index
from rememo.index.vocabulary import EVERYDAY_WORDS, STOP_WORDS
from rememo.recall.query import Query

_RANKED = 40
_MOST_EPISODES = 6
_BEFORE, _AFTER = 6, 20  # messages around a hit
_AFTERMATH = 4  # messages after the last one on the subject; answers rarely repeat it
_ON_SUBJECT = 0.5  # of one telling word
_COMMON = STOP_WORDS | EVERYDAY_WORDS
_REACTION = (
    r"\W*(?:no|nope|not|yes|right|exactly|correct|wrong|close|almost|careful|wait|actually|but"
    r"|except|instead|that|it|too|don't|make (?:it|that)|let's (?:use|go|say)|use|go with)\b"
)


class Candidate(NamedTuple):
    docs: list[Doc]  # one, or a conversation's messages in order
    matches: list[set[str]]  # for each of them, the query's words that it holds

    @property
    def key(self) -> str:
        return self.docs[0].key

    @property
    def kind(self) -> str:
        return self.docs[0].kind

    @property
    def recency(self) -> tuple[str, int]:
        return self.docs[-1].time, self.docs[-1].seq

    def against(self, query: Query) -> "Candidate":
        return Candidate(self.docs, query.matches([_text_of(doc) for doc in self.docs]))


def gather(
    index: Index, query: Query, admits: Callable[[Doc], bool], after: Candidate | None = None
) -> list[Candidate]:
    """With `after`, only what is newer than that and from another source."""
    groups: list[list[Doc]] = []
    taken: set[int | str] = set()
    episodes = 0
    for doc, _ in query.ranked(_RANKED):
        if after and (doc.key == after.key or (doc.time, doc.seq) <= after.recency):
            continue
        if doc.kind != "message" and doc.key not in taken:
            groups.append([doc])
            taken.add(doc.key)
        elif doc.kind == "message" and doc.id not in taken and episodes < _MOST_EPISODES:
            window = index.around(doc, _BEFORE, _AFTER) if admits(doc) else []
            groups.append(
                [member for member in window if member.id not in taken and admits(member)]
            )
            taken.update(member.id for member in window)
            episodes += bool(window)
    matches = iter(query.matches([_text_of(doc) for group in groups for doc in group]))
    found = [Candidate(group, [next(matches) for _ in group]) for group in groups if group]
    return [_trimmed(c, query) if c.kind == "message" else c for c in found]


def _text_of(doc: Doc) -> str:
    """A message's extra is its date, which a prompt matches only by accident."""
    return doc.text if doc.kind == "message" else f"{doc.title}\n{doc.text}\n{doc.extra}"


def _trimmed(episode: Candidate, query: Query) -> Candidate:
    """A long session covers many subjects; keep the stretches that are on this one."""
    masses = [query.mass(matched) for matched in episode.matches]
    starts = [0, *(i for i in range(1, len(masses)) if _changes_subject(episode.docs, i))]
    enough = min(_ON_SUBJECT, max(masses))
    kept: list[int] = []
    for start, stop in zip(starts, [*starts[1:], len(masses)], strict=True):
        if on_subject := [i for i in range(start, stop) if masses[i] >= enough]:
            kept += range(max(on_subject[0] - 1, start), min(on_subject[-1] + _AFTERMATH + 1, stop))
    return Candidate([episode.docs[i] for i in kept], [episode.matches[i] for i in kept])


def _changes_subject(docs: list[Doc], turn: int) -> bool:
    """A user's turn that answers nothing, reacts to nothing, and picks up no word."""
    said, before = docs[turn], docs[max(turn - _BEFORE, 0) : turn]
    if said.role != "user" or "?" in before[-1].text[-200:] or re.match(_REACTION, said.text, re.I):
        return False
    return (words := _roots(said.text)) != set() and words.isdisjoint(
        _roots(" ".join(d.text for d in before))
    )


def _roots(text: str) -> set[str]:
    return {word[:4] for word in re.findall(r"\w+", text.lower()) if word not in _COMMON}
