"""Recognises text that the user forgot, rejected or reworded, and echoes of it in conversations.

A tombstone matches only the exact words. A rewording is recognised by the forgotten note's text,
which the history still has.
"""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from rememo.core.language.compare import subject
from rememo.core.language.vocabulary import content_words, prior
from rememo.core.language.words import words
from rememo.core.text import decode, fingerprint, sentences
from rememo.store.files import tombstones
from rememo.store.index import catalog, exchanges, messages
from rememo.store.index.documents import Doc
from rememo.store.index.query import Query
from rememo.store.state import injections, proposals, versions
from rememo.store.workspace import Workspace

# The share of a forgotten sentence's weight that an echo holds. Less will do in a session that
# was sent the note, since that is most likely where the words came from.
_ECHO, _ECHO_OF_A_RECALL = 0.75, 0.45
_MOST_NOTES = 200  # of the latest forgotten ones, whose echoes are looked for


class _Statement(NamedTuple):
    key: str
    text: str
    telling: frozenset[str]  # its words that are not everyday ones


class Withdrawn:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._queries: dict[str, Query] = {}

    @cached_property
    def forgotten(self) -> set[str]:
        """Fingerprints of forgotten notes and their sentences, and the messages that said them."""
        return tombstones.forgotten(self._workspace.roots)

    @cached_property
    def marks(self) -> set[str]:
        """`forgotten`, and the same marks for what was rejected or reworded in review."""
        state, project = self._workspace.state, self._workspace.project.id
        return self.forgotten | proposals.rejected_marks(state, project)

    @property
    def sentences(self) -> list[str]:
        """The sentences of the notes that were forgotten and not purged."""
        return [statement.text for statement in self._statements]

    def holds(self, text: str, asked: str = "", conversation: str = "") -> bool:
        """Whether any sentence of the text says something withdrawn, in its own words or not.

        An answer ("It is falcon") takes its subject from what was `asked`. `conversation` is the
        key of the one that it was said in.
        """
        if tombstones.covers(self.marks, "", text):
            return True
        said = set(words(text)) if self._statements else set()
        suspects = [s for s in self._statements if not s.telling.isdisjoint(said)]
        return any(self._echoes(text, asked, conversation, suspect) for suspect in suspects)

    def holds_message(self, message: Doc) -> bool:
        """Whether a message says something withdrawn, or takes up a withdrawn turn's words."""
        if not self.marks:
            return False
        if messages.source_of(message) in self.marks:
            return True
        is_answer = message.role != "user"
        turn = exchanges.turn_before(self._workspace.index, message) if is_answer else None
        if not turn:
            return self.holds(message.text)
        is_about_it = tombstones.covers(self.marks, messages.source_of(turn), turn.text) and (
            not subject(" ".join(_telling(turn.text))).isdisjoint(subject(message.text))
        )
        return is_about_it or self.holds(message.text, turn.text, message.key)

    def holds_checkpoint(self, passage: Doc) -> bool:
        """Whether a line of it says something withdrawn, read as an answer to the one before."""
        if not self.marks or not (note := catalog.find(self._workspace.index, passage.key)):
            return False
        origin = messages.key_of(note.fields.get("host", ""), note.fields.get("session", ""))
        lines = [line for line in passage.text.splitlines() if line and not line.startswith("#")]
        return any(self.holds(line, asked, origin) for asked, line in pairwise(["", *lines]))

    def _echoes(self, text: str, asked: str, conversation: str, statement: _Statement) -> bool:
        """Whether a sentence of the text, with its question, has enough of the statement."""
        if statement.text not in self._queries:
            self._queries[statement.text] = Query(self._workspace.index, statement.text)
        query = self._queries[statement.text]
        was_sent = conversation and statement.key in self._recalled.get(conversation, ())
        enough = (_ECHO_OF_A_RECALL if was_sent else _ECHO) * query.mass()
        in_question, *by_sentence = query.matches([asked, *sentences(text)])
        return any(
            query.mass(held | in_question) >= enough
            and (query.mass(held) >= enough or statement.telling & (held - in_question))
            for held in by_sentence
        )

    @cached_property
    def _statements(self) -> list[_Statement]:
        """The forgotten notes' sentences. Header lines drop out, as no tombstone has them."""
        state, project = self._workspace.state, self._workspace.project.id
        notes = versions.forgotten_facts(state, project, _MOST_NOTES) if self.marks else []
        return [
            _Statement(key, sentence, _telling(sentence))
            for key, _, content in notes
            for sentence in sentences(decode(content))
            if fingerprint(sentence) in self.marks and len(content_words(sentence)) > 1
        ]

    @cached_property
    def _recalled(self) -> dict[str, set[str]]:
        """The keys that were recalled in each conversation, by the conversation's key."""
        found = injections.recalled_keys(self._workspace.state, self._workspace.project.id)
        return {messages.key_of(*session): keys for session, keys in found.items()}


def _telling(text: str) -> frozenset[str]:
    return frozenset(word for word in content_words(text) if prior(word) == 1)
