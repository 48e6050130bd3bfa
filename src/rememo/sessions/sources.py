"""Finds the stored message that a note's or a proposal's source names."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rememo.core.database import Database
from rememo.core.entries import Entry
from rememo.core.events import MessageSource
from rememo.core.language.vocabulary import content_words
from rememo.core.text import headline, sentences
from rememo.store.state.conversations import Conversation
from rememo.store.state.proposals import ProposedEdit

_LONGEST_QUOTE = 400  # characters


class Saying(NamedTuple):
    """A message that a proposal came from, and its words that matter."""

    source: MessageSource
    message: Entry
    words: str


def sayings(state: Database, edit: ProposedEdit) -> Iterator[Saying]:
    """The messages that a proposal came from, latest first, as far as they are still stored."""
    for source, span in reversed(edit.sources.items()):
        if message := message_at(state, edit.project, source, edit.time):
            text = message.error or message.text
            words = text[slice(*span)] if span else _excerpt(text, edit.note.body)
            yield Saying(MessageSource.parse(source), message, headline(words, _LONGEST_QUOTE))


def message_at(state: Database, project: str, source: str, time: str = "") -> Entry | None:
    """The message. If the source names only a session, the user's last one in it by that time."""
    host, session, message = MessageSource.parse(source)
    if not (conversation := Conversation.find(state, project, host, session)):
        return None
    if message:
        found = [*conversation.entries_at([conversation.seq_at(message) or 0]).values()]
    else:
        found = [e for e in conversation.entries() if e.kind == "user" and e.time <= time]
    return next((entry for entry in reversed(found) if entry.text), None)


def sessions_among(sources: Iterable[str]) -> int:
    """The number of sessions that the sources' messages were said in."""
    return len({s.conversation for s in map(MessageSource.parse, sources) if s.message})


def _excerpt(message: str, about: str) -> str:
    """Of a long message, the sentence that has the most in common with `about`."""
    if len(message) <= _LONGEST_QUOTE:
        return message
    wanted = set(content_words(about))
    best = max(sentences(message), key=lambda one: len(wanted.intersection(content_words(one))))
    return best if message.startswith(best) else f"… {best}"
