"""What a prompt might be about: notes, commits, and stretches of conversation."""

from collections.abc import Callable
from typing import NamedTuple

from rememo.index.documents import Doc, Index
from rememo.recall.query import Query

_RANKED = 40
_MOST_EPISODES = 6
_BEFORE, _AFTER = 6, 20  # messages around a hit
_AFTERMATH = 4  # messages after the last one on the subject; answers rarely repeat it
_ON_SUBJECT = 0.5  # of one telling word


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
    """A long session covers many subjects; keep the stretch that is on this one."""
    masses = [query.mass(matched) for matched in episode.matches]
    on_subject = [i for i, mass in enumerate(masses) if mass >= min(_ON_SUBJECT, max(masses))]
    stretch = slice(max(on_subject[0] - 1, 0), on_subject[-1] + _AFTERMATH + 1)
    return Candidate(episode.docs[stretch], episode.matches[stretch])
