"""Recognises what the user forgot, rejected or superseded, also where it is said in other words.

A tombstone matches only the exact words. A rewording is recognised by the forgotten note's text,
which the history still has. The prompt hook seldom needs the state, so that is imported late.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from rememo.core.language.compare import MOSTLY, PARTLY, SAME, Statement, is_negated, subject
from rememo.core.language.vocabulary import content_words, prior
from rememo.core.language.words import words
from rememo.core.text import decode, fingerprint, headline, sentences
from rememo.store.files import forgotten_keys, tombstones
from rememo.store.files.tombstones import MASK
from rememo.store.index import catalog, exchanges, messages, successions
from rememo.store.index.catalog import Listed
from rememo.store.index.documents import Doc
from rememo.store.index.query import Query
from rememo.store.workspace import Workspace

_MOST_NOTES = 200  # of the latest forgotten ones, and again of the latest superseded ones
_OPENING = 200  # characters of a superseded note, which stand for what it said


class _ForgottenSentence(NamedTuple):
    key: str
    text: str
    telling: frozenset[str]  # its words that are not everyday ones


class _SupersededNote(NamedTuple):
    note: Listed
    opening: str
    words: frozenset[str]


class Withdrawn:
    """Reads the tombstones and the notes once, so keep one for many questions."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._statements: dict[str, Statement] = {}  # of forgotten sentences, by their text

    # Forgotten or rejected: what must not be shown

    def hides(self, doc: Doc) -> bool:
        """Whether the document was forgotten, or is a message or checkpoint that `holds` so."""
        if forgotten_keys.hides(self._workspace.folder, doc):
            return True
        if doc.is_checkpoint:
            return self._hides_checkpoint(doc)
        return doc.kind == "message" and self._hides_message(doc)

    def holds(self, text: str, asked: str = "", conversation: str = "") -> bool:
        """Whether any sentence of the text says something forgotten or rejected.

        An answer ("It is falcon") takes its subject from what was `asked`. `conversation` is the
        key of the one that it was said in.
        """
        if self._is_marked("", text):
            return True
        said = set(words(text)) if self._forgotten_sentences else set()
        suspects = [s for s in self._forgotten_sentences if not s.telling.isdisjoint(said)]
        return any(self._restates(text, asked, conversation, suspect) for suspect in suspects)

    # Forgotten: what must not be learned again

    def was_forgotten(self, line: str, sources: Iterable[str] = ()) -> bool:
        """Whether exactly this line was forgotten, or a message that it came from, or purged."""
        return MASK in line or not self._tombstones.isdisjoint([fingerprint(line), *sources])

    def echoes_forgotten(self, claim: str) -> bool:
        """Whether the claim may be a forgotten sentence in a model's own words."""
        return any(map(Statement(claim).is_echo_of, (s.text for s in self._forgotten_sentences)))

    def masked(self, text: str) -> str:
        """The text without the sentences that were forgotten in exactly these words."""
        for sentence in sentences(text) if self._tombstones else ():
            if fingerprint(sentence) in self._tombstones:
                text = text.replace(sentence, MASK)
        return text

    # Superseded: what is outdated

    def superseded_in(self, text: str, conversation: str = "") -> Iterator[Listed]:
        """The superseded notes whose outdated claim the text makes, newest first."""
        said = set(words(text)) if self._superseded else set()
        for old in self._superseded:
            if len(old.words & said) > 1 and self._says_outdated(text, conversation, old):
                yield old.note

    def _hides_message(self, message: Doc) -> bool:
        """An answer is hidden too if it takes up the words of a withdrawn turn."""
        if not self._marks:
            return False
        if messages.source_of(message) in self._marks:
            return True
        is_answer = message.role != "user"
        turn = exchanges.turn_before(self._workspace.index, message) if is_answer else None
        if not turn:
            return self.holds(message.text)
        is_about_it = self._is_marked(messages.source_of(turn), turn.text) and (
            not subject(" ".join(_telling_words(turn.text))).isdisjoint(subject(message.text))
        )
        return is_about_it or self.holds(message.text, turn.text, message.key)

    def _hides_checkpoint(self, passage: Doc) -> bool:
        """Each of its lines is read as an answer to the one before."""
        if not self._marks or not (note := catalog.find(self._workspace.index, passage.key)):
            return False
        origin = messages.key_of(note.fields.get("host", ""), note.fields.get("session", ""))
        lines = [line for line in passage.text.splitlines() if line and not line.startswith("#")]
        return any(self.holds(line, asked, origin) for asked, line in pairwise(["", *lines]))

    def _is_marked(self, source: str, text: str) -> bool:
        """Whether a message was the source of something withdrawn, or has a sentence of it."""
        if not self._marks:
            return False
        return not self._marks.isdisjoint([source, *map(fingerprint, sentences(text))])

    def _restates(self, text: str, asked: str, conversation: str, old: _ForgottenSentence) -> bool:
        """Whether a sentence of the text covers the forgotten one, alone or with its question."""
        if old.text not in self._statements:
            weights = Query(self._workspace.index, old.text).weights
            self._statements[old.text] = Statement(old.text, weights)
        coverage = self._statements[old.text].coverage
        was_sent = conversation and old.key in self._recalled.get(conversation, ())
        level, question = PARTLY if was_sent else SAME, subject(asked)
        telling = subject(" ".join(old.telling)) - question
        return any(
            coverage(said | question) >= level and (coverage(said) >= level or telling & said)
            for said in map(subject, sentences(text))
        )

    def _says_outdated(self, text: str, conversation: str, old: _SupersededNote) -> bool:
        """Whether the text covers the old note, including what its successor no longer says."""
        index, claim, said = self._workspace.index, Statement(old.opening), subject(text)
        sources = (source.partition("#")[0] for source in old.note.fields.get("sources", ()))
        is_its_source = ":".join(messages.session_of(conversation)) in sources
        if claim.coverage(said) < (PARTLY if is_its_source else MOSTLY):
            return False
        if _is_denied(claim, text) or catalog.with_fingerprint(index, old.note.fingerprint):
            return False
        latest = "\n".join(catalog.passages(index, successions.latest(index, old.note.key)))
        outdated = claim.without(subject(latest))
        if not outdated.weights:  # The successor has all of its words, and adds to it or denies it.
            return _is_denied(claim, latest)
        return outdated.coverage(said) >= PARTLY

    @cached_property
    def _tombstones(self) -> set[str]:
        return tombstones.forgotten(self._workspace.roots)

    @cached_property
    def _marks(self) -> set[str]:
        """Fingerprints and source messages of what was forgotten, or rejected in review."""
        from rememo.store.state.proposals import rejected_marks

        return self._tombstones | rejected_marks(self._workspace.state, self._workspace.project.id)

    @cached_property
    def _forgotten_sentences(self) -> list[_ForgottenSentence]:
        """Those of notes that were not purged. Header lines drop out, as no tombstone has them."""
        if not self._marks:
            return []
        from rememo.store.state.versions import forgotten_facts

        notes = forgotten_facts(self._workspace.state, self._workspace.project.id, _MOST_NOTES)
        return [
            _ForgottenSentence(key, sentence, _telling_words(sentence))
            for key, _, content in notes
            for sentence in sentences(decode(content))
            if fingerprint(sentence) in self._marks and len(content_words(sentence)) > 1
        ]

    @cached_property
    def _superseded(self) -> list[_SupersededNote]:
        index, found = self._workspace.index, []
        for note in catalog.superseded(index, _MOST_NOTES):
            opening = headline("".join(catalog.passages(index, note.key)[:1]), _OPENING)
            found.append(_SupersededNote(note, opening, frozenset(content_words(opening))))
        return found

    @cached_property
    def _recalled(self) -> dict[str, set[str]]:
        """The keys that were recalled in each conversation, by the conversation's key."""
        from rememo.store.state.injections import recalled_keys

        found = recalled_keys(self._workspace.state, self._workspace.project.id)
        return {messages.key_of(*session): keys for session, keys in found.items()}


def _telling_words(text: str) -> frozenset[str]:
    return frozenset(word for word in content_words(text) if prior(word) == 1)


def _is_denied(claim: Statement, text: str) -> bool:
    """Whether, of the two clauses that have most in common, just one is negated."""
    ours, theirs = (re.split(r"[,;.] |\n", side) for side in (claim.text, text))
    theirs_nearest = max(theirs, key=lambda clause: claim.coverage(subject(clause)))
    ours_nearest = max(ours, key=lambda clause: len(subject(clause) & subject(theirs_nearest)))
    return is_negated(ours_nearest) != is_negated(theirs_nearest)
