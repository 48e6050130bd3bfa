"""Why something that is relevant must still not be sent."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from rememo.core.format.keys import MOUNTED
from rememo.store.index import catalog, commits, messages
from rememo.store.index.catalog import Listed
from rememo.store.index.documents import Doc
from rememo.store.state import sessions
from rememo.store.state.conversations import Conversation
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace

if TYPE_CHECKING:
    from rememo.store.withdrawn import Withdrawn

_DOUBTFUL = r"0?\.[0-4]"  # a lesson's confidence, as 0.2 wrote it, when it is under a half
ALREADY_SENT = "already in this context window"


class Screen:
    """Checks items against what was withdrawn or retired, and what a session already has."""

    def __init__(
        self, workspace: Workspace, session: Session | None = None, handoff: str = ""
    ) -> None:
        """`handoff` is one that reaches the session together with these items."""
        self._workspace = workspace
        self._session = session
        self._handoff = handoff
        self._history = commits.CommitIndexer(
            workspace.index, workspace.worktree, workspace.checkout
        )
        self._sent = sessions.already_sent(workspace.state, session) if session else set()
        self._admitted: dict[Doc, bool] = {}
        self.barred: dict[Doc, str] = {}  # what was asked about and is withdrawn, and why

    def was_sent(self, tokens: Iterable[str]) -> bool:
        """Whether the session's context window holds any of these."""
        return not self._sent.isdisjoint(tokens)

    def said_before(self, prompt: str) -> list[str]:
        """The talk that the session's context window holds. Some hosts store a prompt at once."""
        said = [self._handoff]
        if self._session and self._own:
            key = messages.key_of(*self._session[:2])
            said += messages.texts_from(self._workspace.index, key, self._own.compacted_at)
        return [text for text in said if text not in prompt]

    def objection(self, note: Listed | None) -> str:
        """Why the note must not be sent unasked. Empty if it may be."""
        if not note or not note.is_current:
            return "retired or superseded"
        if self.was_sent([catalog.token(note)]):
            return ALREADY_SENT
        if note.kind == "checkpoint":
            return "a checkpoint, which only the brief carries"
        if note.kind == "clash":
            return "set aside by a sync, for the user to settle"
        if note.origin == "extracted" and re.match(_DOUBTFUL, note.fields.get("confidence", "")):
            return "a doubtful lesson"
        if note.origin == "extracted" and re.match("`.*` passed after ", note.name):
            return "a lesson that says only that a command failed, and later passed"
        if note.origin == "extracted" and note.kind == "slot":
            return "a summary of recent work, which only the brief carries"
        is_hosts_own = self._session and note.path.startswith(f"{MOUNTED}{self._session.host}/")
        return "this host's own memory" if is_hosts_own else ""

    def admits(self, doc: Doc) -> bool:
        """False for what was withdrawn, another branch's commit, and the session's own words."""
        if doc not in self._admitted:
            self._admitted[doc] = self._admits(doc)
        return self._admitted[doc]

    @cached_property
    def withdrawn(self) -> "Withdrawn":
        from rememo.store.withdrawn import Withdrawn

        return Withdrawn(self._workspace)

    def _admits(self, doc: Doc) -> bool:
        if doc.kind == "note" and not doc.is_checkpoint:
            return True
        if doc.kind == "commit" and not self._history.reaches(doc.key):
            return False
        is_own = self._session and doc.key == messages.key_of(*self._session[:2])
        if is_own and doc.seq > (self._own.compacted_at if self._own else 0):
            return False
        if objection := self.withdrawn.objection(doc):
            self.barred[doc] = objection
        return not objection

    @cached_property
    def _own(self) -> Conversation | None:
        """The session's conversation. What came before its last compaction has left the window."""
        session = self._session
        return self._workspace.conversation(session.host, session.id) if session else None
