"""Stores imported chats exactly like live conversations."""

import re
from collections.abc import Iterator

from rememo.core.entries import Entry
from rememo.core.text import digest, slug
from rememo.importers.base import Chat, Outcome, Tally
from rememo.sessions.recorder import Recorder
from rememo.store.files import tombstones
from rememo.store.index import messages
from rememo.store.workspace import Workspace

HOST = "chat"


def take(workspace: Workspace, chat: Chat, tally: Tally, dry_run: bool) -> Outcome:
    """Add the chat's new messages to its conversation.

    A chat whose id is known is that conversation again, unless one of its message ids stands
    for other words there. Then it is another conversation, and takes the next name.
    """
    pairs = [_with_anchor(workspace, message) for message in chat.messages]
    for session in _session_ids(_safe_id(workspace, chat.id), [anchor for _, anchor in pairs]):
        if tombstones.holds_key(workspace.folder, messages.key_of(HOST, session)):
            return "forgotten"
        held = workspace.conversation(HOST, session)
        new = [pair for pair in pairs if not held or held.seq_at(pair[1].id) is None]
        if not held or all(held.seq_at(message.id) is None for message, _ in new):
            break
    if not new:
        return "unchanged"
    for message, _ in new:
        tally.redacted.update(workspace.redaction(message.text).kinds)
    if not dry_run:
        Recorder(workspace, HOST, session).record(entry for pair in new for entry in pair)
    return "updated" if held else "new"


def _with_anchor(workspace: Workspace, message: Entry) -> tuple[Entry, Entry]:
    """The message, and an anchor that holds its digest and so outlasts a purge of its words."""
    message = message._replace(id=_safe_id(workspace, message.id))
    words = workspace.redact(message.text)
    return message, Entry(f"{message.id} {digest(f'{message.kind} {words}', 8)}", "anchor")


def _session_ids(given: str, anchors: list[Entry]) -> Iterator[str]:
    """The ids under which a chat may be stored, in the order in which to try them."""
    if given:
        yield given
    # An id made from its first messages still finds the chat once it has grown.
    for part in (anchors[:1], anchors[:2], anchors):
        yield f"{given or HOST}-{digest(' '.join(anchor.id for anchor in part), 8)}"


def _safe_id(workspace: Workspace, name: str) -> str:
    """The id as it is, or a slug and a digest if it holds a secret or cannot be in a key."""
    clean = workspace.redact(name)
    if clean == name and re.fullmatch(r"[^\x00-\x1f\\]{0,150}", name):
        return name
    return f"{slug(clean)}-{digest(name, 8)}"
