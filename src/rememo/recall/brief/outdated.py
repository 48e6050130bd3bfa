"""Keeps a checkpoint from stating, unmarked, what has since been withdrawn or superseded."""

import re
from functools import partial

from rememo.core.format.checkpoint import ANSWERED, BEGAN, DELIVERED, FOLLOWED, Checkpoint
from rememo.core.secrets.phrases import MASK
from rememo.core.text import sentences
from rememo.store.withdrawn import Withdrawn
from rememo.store.workspace import Workspace

_LABEL = rf"^(?:- |\[.\] |{BEGAN}|{DELIVERED}|{FOLLOWED}|{ANSWERED})*"


class Outdated:
    def __init__(self, workspace: Workspace) -> None:
        self._withdrawn = Withdrawn(workspace)

    def marked(self, checkpoint: Checkpoint, conversation: str) -> Checkpoint:
        """A copy with withdrawn sentences masked, and superseded ones marked as such.

        `conversation` is the key of the one that the checkpoint was made from.
        """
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
            if sentence.startswith("#"):
                continue
            clauses = re.sub(r"[,;] ", "\n", sentence)
            if self._withdrawn.objection_to_text(f"{sentence}\n{clauses}", asked, conversation):
                text = text.replace(sentence, MASK)
            elif old := next(self._withdrawn.superseded_in(sentence), None):
                text = text.replace(sentence, f"[Outdated? {old.key} was superseded] {sentence}")
        return text
