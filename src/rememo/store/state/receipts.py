"""How far each task has got in a conversation: what it intends to finish, and what it has."""

from typing import NamedTuple

from rememo.core.database import Database
from rememo.store.state.conversations import Conversation


class Receipt(NamedTuple):
    """A point in a conversation up to which a task is done. `digest` is of what it produced."""

    seq: int = 0  # an entry
    characters: int = 0  # into its text
    digest: str = ""


class Progress:
    """One task's receipts. An intended one lets a task that was killed recognise its work."""

    def __init__(self, state: Database, conversation: Conversation, task: str) -> None:
        self._state = state
        self._identity = (conversation.id, task)
        self.name = f"{conversation.id} {task}"

    def confirmed(self) -> Receipt:
        return self._find(confirmed=True) or Receipt()

    def intended(self) -> Receipt | None:
        return self._find(confirmed=False)

    def intend(self, receipt: Receipt) -> None:
        self._put(receipt, confirmed=False)

    def confirm(self, receipt: Receipt) -> None:
        with self._state.transaction():
            self._put(receipt, confirmed=True)
            query = "DELETE FROM receipts WHERE conversation = ? AND task = ? AND NOT confirmed"
            self._state.run(query, self._identity)

    def _find(self, *, confirmed: bool) -> Receipt | None:
        row = self._state.row(
            """SELECT seq, characters, digest FROM receipts
               WHERE conversation = ? AND task = ? AND confirmed = ?""",
            [*self._identity, confirmed],
        )
        return Receipt(*row) if row else None

    def _put(self, receipt: Receipt, *, confirmed: bool) -> None:
        query = "INSERT OR REPLACE INTO receipts VALUES (?, ?, ?, ?, ?, ?)"
        self._state.run(query, [*self._identity, confirmed, *receipt])
