"""What a conversation holds that has not been learned from yet. Cheap enough for a hook."""

import json

from rememo.core.database import Database
from rememo.core.text import digest
from rememo.store.state.conversations import Conversation
from rememo.store.state.receipts import Progress, Receipt

_FINDINGS = ("instructions", "recoveries")  # the parts of the evidence that become notes


class Backlog:
    def __init__(self, state: Database, conversation: Conversation) -> None:
        self._state = state
        self._conversation = conversation
        # Each branch has a checkpoint of its own, so its handoff starts from the beginning.
        self.summarized = Progress(state, conversation, f"summarized {conversation.branch}")
        self.learned = Progress(state, conversation, "learned")
        self._wanted = Progress(state, conversation, "wanted")

    def findings(self) -> Receipt:
        """What `learned` will be once the findings so far are in the inbox."""
        found = [self._conversation.evidence.get(name) for name in _FINDINGS]
        return Receipt(self._conversation.tip, 0, digest(json.dumps(found)) if any(found) else "")

    def has_findings(self) -> bool:
        return self.findings().digest not in ("", self.learned.confirmed().digest)

    def want_summary(self) -> None:
        """Ask for a summary of everything up to now, even if that is less than a batch."""
        self._wanted.confirm(Receipt(self._conversation.tip))

    def needs_summary(self, batch: int) -> bool:
        """Whether a summary was asked for, or `batch` characters are waiting for one."""
        done = self.summarized.confirmed()
        first_message, size = self._state.row(
            """SELECT min(seq) FILTER (WHERE kind IN ('user', 'assistant')), total(length(text))
               FROM entries WHERE conversation = ? AND active AND seq >= ? AND text != ''""",
            [self._conversation.id, done.seq],
        )
        is_wanted = first_message is not None and first_message <= self._wanted.confirmed().seq
        return bool(is_wanted or size - done.characters >= batch)
