"""Recognises what the user forgot, retired, reworded, rejected or superseded, and its echoes.

A tombstone matches only the exact words. Other words are recognised by the note's text, which the
history still has. The prompt hook seldom needs the state, so that is imported late.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from rememo.core.events import MessageSource
from rememo.core.language.compare import MOSTLY, PARTLY, SAME, Statement, is_negated, subject
from rememo.core.language.vocabulary import content_words
from rememo.core.language.words import words
from rememo.core.secrets.phrases import MASK
from rememo.core.text import decode, fingerprint, headline, sentences
from rememo.store.echoes import Claim, Echo, find_echoes
from rememo.store.files import tombstones
from rememo.store.index import catalog, messages, successions
from rememo.store.index.catalog import KNOWLEDGE, Listed
from rememo.store.index.documents import Doc
from rememo.store.state import injections
from rememo.store.workspace import Workspace

_MOST_NOTES = 200  # of the latest forgotten ones, and again of the retired and the superseded
_OPENING = 200  # characters of a superseded or retired note, which stand for what it said
_SPEAKER = r"^- \w+: "  # before a line of a checkpoint's exchange
_FORGOTTEN, _REJECTED = "says what was forgotten", "came from what was rejected in review"


class _SupersededNote(NamedTuple):
    note: Listed
    opening: str
    words: frozenset[str]


class Withdrawn:
    """Reads the tombstones and the notes once, so keep one for many questions."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._echoes: dict[str, dict[int, Echo]] = {}  # by conversation
        self._claims: dict[tuple[str, str], list[Claim]] = {}  # by a note's key and version

    # Withdrawn: what must not be shown

    def objection(self, doc: Doc) -> str:
        """Why a commit, a message or a passage of a checkpoint is withdrawn. Empty if it is not."""
        if tombstones.hides(self._workspace.folder, doc):
            return "forgotten"
        if doc.is_checkpoint:
            return self._objection_to_checkpoint(doc)
        if doc.kind != "message":
            return ""
        if echo := self._echoes_in(doc.key).get(doc.seq):
            return echo.reason
        is_answer = doc.role != "user" and self._general_claims
        turn = messages.turn_before(self._workspace.index, doc) if is_answer else None
        return self.objection_to_text(doc.text, turn.text if turn else "")

    def objection_to_text(self, text: str, asked: str = "", conversation: str = "") -> str:
        """The same for any text, if one of its sentences is withdrawn.

        An answer takes its subject from what was `asked`. `conversation` is the key of the one
        that the text quotes.
        """
        echoes = self._echoes_in(conversation).values() if conversation else ()
        if not (echoes or self._marks or self._general_claims):
            return ""
        said = sentences(text)
        if not self._marks.isdisjoint(map(fingerprint, said)):
            return _FORGOTTEN
        present = words(text)
        suspects = [pair for pair in self._general_claims if not pair[0].words.isdisjoint(present)]
        question = subject(asked if suspects else "")
        for stems in map(subject, said if echoes or suspects else ()):
            found = [echo.reason for echo in echoes if stems in echo.sentences]
            found += [c.reason for c, level in suspects if c.is_repeated(stems, question, level)]
            if found:
                return found[0]
        return ""

    # Forgotten: what must not be learned again

    def was_forgotten(self, line: str, sources: Iterable[str] = ()) -> bool:
        """Whether exactly this line was forgotten, or a message that it came from, or purged."""
        return MASK in line or not self._tombstones.isdisjoint([fingerprint(line), *sources])

    def echoes_forgotten(self, claim: str) -> bool:
        """Whether the claim may be a forgotten sentence in a model's own words."""
        return any(map(Statement(claim).is_echo_of, (claim.text for claim in self._forgotten)))

    def for_a_model(self, text: str) -> str:
        """The text without secrets, or sentences that were forgotten in exactly these words."""
        for sentence in sentences(text) if self._tombstones else ():
            if fingerprint(sentence) in self._tombstones:
                text = text.replace(sentence, MASK)
        return self._workspace.redact(text)

    # Superseded: what is outdated

    def superseded_in(self, text: str, conversation: str = "") -> Iterator[Listed]:
        """The superseded notes whose outdated claim the text makes, newest first."""
        said = set(words(text)) if self._superseded else set()
        for old in self._superseded:
            if len(old.words & said) > 1 and self._says_outdated(text, conversation, old):
                yield old.note

    def _objection_to_checkpoint(self, passage: Doc) -> str:
        """Each of its lines is read as an answer to the one before."""
        note = catalog.find(self._workspace.index, passage.key)
        fields = note.fields if note else {}
        origin = messages.key_of(fields.get("host", ""), fields.get("session", ""))
        lines = [re.sub(_SPEAKER, "", line) for line in passage.text.splitlines()]
        pairs = pairwise(["", *(line for line in lines if line and not line.startswith("#"))])
        found = (self.objection_to_text(line, asked, origin) for asked, line in pairs)
        return next(filter(None, found), "")

    def _echoes_in(self, key: str) -> dict[int, Echo]:
        if key not in self._echoes:
            self._echoes[key] = self._find_echoes(key)
        return self._echoes[key]

    def _find_echoes(self, key: str) -> dict[int, Echo]:
        """The conversation is read only if something that it was sent, or said, is withdrawn."""
        workspace, name = self._workspace, messages.session_of(key)
        source = f"{MessageSource(*name)}#"
        is_source = any(mark.startswith((source, f"{key}#")) for mark in self._message_marks)
        notes_sent = injections.notes_sent(workspace.state, workspace.project.id, *name)
        was_misled = any(self._claims_of(*note) for note in notes_sent)
        if not (is_source or was_misled) or not (conversation := workspace.conversation(*name)):
            return {}
        entries, taken_back = list(conversation.entries()), {}
        for entry in entries:
            if f"{key}#{entry.id}" in self._tombstones:
                taken_back[entry.id] = Claim(entry.text, "stopped with `rememo forget`")
            elif source + entry.id in self._marks:
                taken_back[entry.id] = self._claim_in(entry.text, source + entry.id)
        sent = [
            (one, [claim for item in one.items for claim in self._claims_of(*item[:2])])
            for one in conversation.sent()
        ]
        return find_echoes(entries, sent, taken_back)

    def _claim_in(self, text: str, source: str) -> Claim:
        """The sentences of a message that a rejected proposal or a forgotten note rested on."""
        start, end = self._rejected_spans.get(source) or (0, 0)
        quoted = [
            sentence
            for sentence in sentences(text)
            if start - len(sentence) < text.find(sentence) < end or self.objection_to_text(sentence)
        ]
        return Claim("\n".join(quoted), _REJECTED if source in self._rejected_spans else _FORGOTTEN)

    def _claims_of(self, key: str, version: str) -> list[Claim]:
        if (key, version) not in self._claims:
            self._claims[key, version] = self._find_claims(key, version) if version else []
        return self._claims[key, version]

    def _find_claims(self, key: str, version: str) -> list[Claim]:
        """What that version of a note said, and neither it nor a successor says any longer."""
        workspace, index = self._workspace, self._workspace.index
        note = catalog.find(index, key)
        is_as_sent = note and note.version == version and note.state in ("current", "expired")
        if is_as_sent or (note and note.kind not in KNOWLEDGE):
            return []
        from rememo.core.format.note import Note
        from rememo.store.state.versions import content_of

        old = Note.parse(content_of(workspace.state, workspace.project.id, key, version)).body
        if catalog.with_fingerprint(index, fingerprint(old)):  # Only a field or its key changed.
            return []
        heir = successions.current(index, key)
        now = "\n".join(catalog.passages(index, heir.key)) if heir else ""
        reason = f"came from {key}, which was {'changed' if heir else 'withdrawn'} since"
        claims = (Claim(sentence, reason, now) for sentence in sentences(old))
        return [claim for claim in claims if claim.distinctive]

    def _says_outdated(self, text: str, conversation: str, old: _SupersededNote) -> bool:
        """Whether the text covers the old note, including what its successor no longer says."""
        index, claim, said = self._workspace.index, Statement(old.opening), subject(text)
        sources = map(MessageSource.parse, old.note.fields.get("sources", ()))
        is_its_source = messages.session_of(conversation) in (s.conversation for s in sources)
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
    def _message_marks(self) -> list[str]:
        return [mark for mark in self._marks if "#" in mark]

    @cached_property
    def _rejected_spans(self) -> dict[str, list[int]]:
        """The messages that rejected proposals rested on, with the place of the words if known."""
        from rememo.store.state.proposals import with_status

        rejected = with_status(self._workspace.state, self._workspace.project.id, "rejected")
        return {source: span for edit in rejected for source, span in edit.sources.items()}

    @cached_property
    def _forgotten(self) -> list[Claim]:
        """The sentences of forgotten notes that the history still has, and a tombstone lists."""
        if not self._marks:
            return []
        from rememo.store.state.versions import forgotten_facts

        notes = forgotten_facts(self._workspace.state, self._workspace.project.id, _MOST_NOTES)
        return [
            Claim(sentence, _FORGOTTEN)
            for _, _, content in notes
            for sentence in sentences(decode(content))
            if fingerprint(sentence) in self._marks and len(content_words(sentence)) > 1
        ]

    @cached_property
    def _general_claims(self) -> list[tuple[Claim, float]]:
        """Claims that no conversation may repeat, each with the coverage that counts as a repeat.

        A retired note needs full coverage: talk that differs in one word may hold the new value.
        """
        index = self._workspace.index
        retired = [
            (Claim(sentence, f"says what {note.key} said, which was retired"), 1.0)
            for note in catalog.matching(index, kinds=KNOWLEDGE, states={"retired"})[:_MOST_NOTES]
            if not catalog.with_fingerprint(index, note.fingerprint)
            for sentence in sentences(self._opening_of(note))
            if len(content_words(sentence)) > 1
        ]
        return [(claim, SAME) for claim in self._forgotten] + retired

    def _opening_of(self, note: Listed) -> str:
        return headline("".join(catalog.passages(self._workspace.index, note.key)[:1]), _OPENING)

    @cached_property
    def _superseded(self) -> list[_SupersededNote]:
        notes = catalog.superseded(self._workspace.index, _MOST_NOTES)
        openings = ((note, self._opening_of(note)) for note in notes)
        return [_SupersededNote(n, text, frozenset(content_words(text))) for n, text in openings]


def _is_denied(claim: Statement, text: str) -> bool:
    """Whether, of the two clauses that have most in common, just one is negated."""
    ours, theirs = (re.split(r"[,;.] |\n", side) for side in (claim.text, text))
    theirs_nearest = max(theirs, key=lambda clause: claim.coverage(subject(clause)))
    ours_nearest = max(ours, key=lambda clause: len(subject(clause) & subject(theirs_nearest)))
    return is_negated(ours_nearest) != is_negated(theirs_nearest)
