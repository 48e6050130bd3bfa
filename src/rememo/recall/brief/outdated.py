"""Keeps a checkpoint from stating, unmarked, what has since been forgotten or superseded."""

import re
from functools import cached_property, partial

from rememo.core.format.checkpoint import ANSWERED, DELIVERED, FOLLOWED, Checkpoint
from rememo.core.language.compare import is_negated, subject
from rememo.core.text import sentences
from rememo.store.files.tombstones import MASK
from rememo.store.index import catalog
from rememo.store.withdrawn import Withdrawn
from rememo.store.workspace import Workspace

_MOST_SUPERSEDED = 30
_LABEL = rf"^(?:- |\[.\] |{DELIVERED}|{FOLLOWED}|{ANSWERED})*"


class Outdated:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._withdrawn = Withdrawn(workspace)

    def marked(self, checkpoint: Checkpoint, conversation: str) -> Checkpoint:
        """A copy with forgotten sentences masked, and superseded ones marked as such.

        `conversation` is the key of the one that the checkpoint was made from.
        """
        if not (self._withdrawn.marks or self._superseded):
            return checkpoint
        mark = partial(self._text, conversation)
        asked = ["", *(message.text for message in checkpoint.exchange)]
        said = zip(checkpoint.exchange, asked, strict=False)
        return checkpoint._replace(
            aims=tuple(mark(aim, "".join(asked[1:2])) for aim in checkpoint.aims),
            exchange=tuple(m._replace(text=mark(m.text, before)) for m, before in said),
            steps=tuple(map(mark, checkpoint.steps)),
            focus=mark(checkpoint.focus),
            handoff=mark(checkpoint.handoff),
            remarks=mark(checkpoint.remarks),
        )

    def _text(self, conversation: str, text: str, asked: str = "") -> str:
        for sentence in dict.fromkeys(sentences(re.sub(_LABEL, "", text, flags=re.M))):
            if sentence.startswith("#") or not self._withdrawn.marks:
                is_withdrawn = False
            else:
                clauses = re.sub(r"[,;] ", "\n", sentence)
                is_withdrawn = self._withdrawn.holds(f"{sentence}\n{clauses}", asked, conversation)
            if is_withdrawn:
                text = text.replace(sentence, MASK)
            elif key := self._superseded_by_words(sentence):
                text = text.replace(sentence, f"[Outdated? {key} was superseded] {sentence}")
        return text

    def _superseded_by_words(self, sentence: str) -> str:
        """The key of a superseded note that the sentence repeats. Empty if there is none."""
        words = subject(sentence) if self._superseded else frozenset()
        for note, said in self._superseded:
            if said <= words and is_negated(note.summary) == is_negated(sentence):
                return note.key
        return ""

    @cached_property
    def _superseded(self) -> list[tuple[catalog.Listed, frozenset[str]]]:
        """The latest superseded notes with their words, unless a current note says the same."""
        index = self._workspace.index
        notes = catalog.find_all(index, catalog.superseded(index))[:_MOST_SUPERSEDED]
        return [
            (note, words)
            for note in notes
            if len(words := subject(note.summary)) > 1
            and not catalog.with_fingerprint(index, note.fingerprint)
        ]
