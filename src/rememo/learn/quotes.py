"""The messages that a proposal came from, for the user to judge it by."""

from collections.abc import Iterator

from rememo.core.language.vocabulary import content_words
from rememo.core.text import headline, unwrapped
from rememo.records import Quote
from rememo.store.index import messages
from rememo.store.state.conversations import Conversation
from rememo.store.state.proposals import ProposedEdit
from rememo.store.workspace import Workspace

_MOST = 3  # for one proposal
_LONGEST = 400  # characters


def of(workspace: Workspace, edit: ProposedEdit) -> tuple[Quote, ...]:
    """The latest messages; none where the conversation was not recorded, or was forgotten."""
    latest = list(edit.sources)[-_MOST:]
    return tuple(quote for source in latest for quote in _at(workspace, edit, source))


def _at(workspace: Workspace, edit: ProposedEdit, source: str) -> Iterator[Quote]:
    """The message that a source names. If it names only a session, the user's last words in it."""
    host, _, rest = source.partition(":")
    session, _, ref = rest.partition("#")
    conversation = Conversation.find(workspace.state, edit.project, host, session)
    found = None
    for entry in conversation.entries() if conversation else ():
        is_last_request = entry.kind == "user" and entry.time <= edit.time
        if entry.text and (entry.id == ref if ref else is_last_request):
            found = entry
    if found:
        span = edit.sources[source]
        text = found.text[slice(*span)] if span else _excerpt(found.text, edit.note.body)
        yield Quote(messages.key_of(host, session), found.id, found.time, found.kind, text)


def _excerpt(message: str, about: str) -> str:
    """Of a long message, the line that has the most in common with `about`."""
    if len(message) <= _LONGEST:
        return message
    wanted, message = set(content_words(about)), unwrapped(message)
    lines = [line for line in message.split("\n") if line.strip()]
    best = max(lines, key=lambda line: len(wanted.intersection(content_words(line))), default="")
    if len(best) > _LONGEST and (start := best.find(about)) > 0:
        best = best[start:]
    return ("" if message.startswith(best) else "… ") + headline(best, _LONGEST)
