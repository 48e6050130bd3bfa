"""What the user forgot, so that learning does not bring it back."""

from rememo.core.language import compare
from rememo.core.text import fingerprint, sentences
from rememo.store.files.tombstones import MASK
from rememo.store.state.proposals import ProposedEdit
from rememo.store.withdrawn import Withdrawn
from rememo.store.workspace import Workspace


class Forgotten:
    def __init__(self, workspace: Workspace) -> None:
        self._withdrawn = Withdrawn(workspace)
        self._marks = self._withdrawn.forgotten

    def covers(self, edit: ProposedEdit) -> bool:
        """Whether the edit comes from a forgotten source, or says what was forgotten."""
        gist = edit.gist
        if edit.sources.keys() & self._marks or self.holds(gist):
            return True
        # Lessons about different commands share most of their words.
        is_fact = edit.kind != "lesson"
        return is_fact and any(compare.echoes(gist, said) for said in self._withdrawn.sentences)

    def holds(self, line: str) -> bool:
        """Whether exactly this line was forgotten, or a part of it was purged."""
        return MASK in line or fingerprint(line) in self._marks

    def removed_from(self, text: str) -> str:
        for sentence in sentences(text) if self._marks else ():
            if fingerprint(sentence) in self._marks:
                text = text.replace(sentence, MASK)
        return text
