"""What a prompt might be about: notes, commits, and exchanges in past conversations."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from rememo.core import commit_message
from rememo.store import meaning
from rememo.store.index import catalog, messages
from rememo.store.index.documents import Doc, Index
from rememo.store.index.query import Query
from rememo.store.workspace import Workspace

_BY_WORDS = {"note": 16, "commit": 6, "message": 12}  # the best passages of each kind
_BY_MEANING = 6  # notes; a commit or a conversation needs words in common to be sent at all
_MOST_EXCHANGES = 4


class Candidate(NamedTuple):
    """A passage of a note or a commit, or an exchange: a user's turn and its closing answer."""

    docs: tuple[Doc, ...]

    @property
    def key(self) -> str:
        return self.docs[0].key

    @property
    def kind(self) -> str:
        return self.docs[0].kind

    @property
    def ref(self) -> str:
        """The id of an exchange's first message. Empty for a note or a commit."""
        return self.docs[0].ref if self.kind == "message" else ""

    @property
    def recency(self) -> tuple[str, int]:
        return self.docs[-1].time, self.docs[-1].seq

    @property
    def text(self) -> str:
        text = "\n".join(doc.text for doc in self.docs)
        return commit_message.trim(text) if self.kind == "commit" else text

    @property
    def explains(self) -> bool:
        """False for a commit with nothing but a subject, which tells what changed and not why."""
        return self.kind != "commit" or "\n" in self.text


def gather(workspace: Workspace, query: Query, admits: Callable[[Doc], bool]) -> list[Candidate]:
    index = workspace.index
    hidden = catalog.hidden_docs(index, catalog.SHOWN_BY_DEFAULT)
    hits = query.best_of_each_kind(_BY_WORDS, hidden)
    close = meaning.nearest_in(workspace, "notes", query.text, _BY_MEANING, but=hidden)
    return from_hits(index, [*hits, *index.docs(close).values()], admits)


def from_hits(index: Index, hits: Iterable[Doc], admits: Callable[[Doc], bool]) -> list[Candidate]:
    """Each hit as a candidate, and for a message its exchange. A merge repeats its branch."""
    passages: list[Candidate] = []
    talk: list[Candidate] = []
    for doc in filter(admits, dict.fromkeys(hits)):
        if doc.kind != "message":
            is_merge = doc.kind == "commit" and commit_message.is_merge(doc.text)
            passages += [] if is_merge else [Candidate((doc,))]
        elif len(talk) < _MOST_EXCHANGES and not any(doc in known.docs for known in talk):
            for exchange in messages.exchange_at(index, doc, 1):
                talk.append(Candidate(tuple(filter(admits, exchange))))
    return [c for c in [*passages, *dict.fromkeys(talk)] if c.docs and (c.text or c.kind == "note")]
