"""Stores imported chats and transcripts exactly like live conversations."""

import re
from collections.abc import Iterator

from rememo.core.entries import Entry
from rememo.core.text import digest, slug
from rememo.errors import BadInput
from rememo.importers import past_sessions
from rememo.importers.base import Chat, Outcome, Tally, Transcript
from rememo.sessions.recorder import Recorder
from rememo.store.files import forgotten_keys
from rememo.store.index import messages
from rememo.store.state.conversations import Conversation
from rememo.store.workspace import Workspace

HOST = "chat"


class ConversationIntake:
    def __init__(self, workspace: Workspace, tally: Tally, dry_run: bool) -> None:
        self._workspace, self._tally, self._dry_run = workspace, tally, dry_run

    def check_possible(self) -> None:
        if not self._workspace.settings.flag("conversations.enabled"):
            raise BadInput(
                "Conversations are not kept here, so none can be imported. "
                "Run `rememo config set conversations.enabled true`."
            )

    def take(self, item: Chat | Transcript) -> Outcome:
        if isinstance(item, Transcript):
            return past_sessions.take(self._workspace, item, self._tally, self._dry_run)
        return self._chat(item)

    def _chat(self, chat: Chat) -> Outcome:
        """Adds the chat's new messages to its conversation.

        A chat whose id is known is that conversation again, unless one of its message ids stands
        for other words there. Then it is another conversation, and takes the next name.
        """
        workspace = self._workspace
        sealed = [self._with_anchor(message) for message in chat.messages]
        for session in self._names(chat, [seal for _, seal in sealed]):
            if forgotten_keys.holds(workspace.folder, messages.key_of(HOST, session)):
                return "forgotten"
            held = Conversation.find(workspace.state, workspace.project.id, HOST, session)
            new = [pair for pair in sealed if not held or held.seq_at(pair[1].id) is None]
            if not held or all(held.seq_at(message.id) is None for message, _ in new):
                break
        if not new:
            return "unchanged"
        for message, _ in new:
            self._tally.redacted.update(workspace.redaction(message.text).kinds)
        if not self._dry_run:
            Recorder(workspace, HOST, session).record(e for pair in new for e in pair)
        return "updated" if held else "new"

    def _with_anchor(self, message: Entry) -> tuple[Entry, Entry]:
        """The message, and an anchor that holds its digest and so outlasts a purge of its words."""
        message = message._replace(id=self._safe(message.id))
        words = self._workspace.redact(message.text)
        return message, Entry(f"{message.id} {digest(f'{message.kind} {words}', 8)}", "anchor")

    def _names(self, chat: Chat, seals: list[Entry]) -> Iterator[str]:
        """The session ids under which the chat may be stored, in the order in which to try them."""
        if given := self._safe(chat.id):
            yield given
        # By its opening first, so that it is still found once it has grown.
        for part in (seals[:1], seals[:2], seals):
            yield f"{given or HOST}-{digest(' '.join(seal.id for seal in part), 8)}"

    def _safe(self, name: str) -> str:
        """The id as it is, or a slug and a digest if it holds a secret or cannot be in a key."""
        clean = self._workspace.redact(name)
        if clean == name and re.fullmatch(r"[^\x00-\x1f\\]{0,150}", name):
            return name
        return f"{slug(clean)}-{digest(name, 8)}"
