"""How the page names things: a note, conversation or commit in a list, and a note's source."""

import re
from typing import NamedTuple

from rememo.core import clock
from rememo.core.events import MessageSource
from rememo.core.format.keys import SLOTS
from rememo.core.text import headline, sentences
from rememo.errors import RememoError
from rememo.notes import past
from rememo.store.index import catalog, commits, messages
from rememo.store.index.catalog import Listed
from rememo.store.workspace import Workspace

_LONGEST_HEADING = 90  # characters
_MARKUP = re.compile(r"\[\[(?=\S)|(?<=\S)\]\]|`+|(?<!\S)#+ ")
# Neither `**kwargs` nor `2**3` is bold, and `handlers[name](event)` is no link.
_BOLD = re.compile(r"(?<![\w/])\*\*(?![\s/])([^*]{1,300})(?<!\s)\*\*", re.A)
_LINK = re.compile(r"(?<![\w\]])\[([^\[\]]{1,200})\]\((?:[^\s()]|\([^\s()]*\)){1,500}\)")


class ListedItem(NamedTuple):
    key: str
    type: str  # a note's type, or message, conversation, commit or add-on
    title: str  # empty if it has none
    text: str
    date: str = ""
    status: str = "active"  # a note's status; `forgotten`; or `off`, for an add-on or a project
    pinned: bool = False
    ref: str = ""  # of a message
    author: str = ""  # of a message or a commit
    score: float = 1  # as a search hit
    weak: bool = False

    @property
    def heading(self) -> str:
        """The title, or else the first sentence."""
        opening = "".join(sentences(self.text)[:1])
        return self.title or headline(opening, _LONGEST_HEADING) or self.key


class NoteSource(NamedTuple):
    """Who gave a note or a proposal its text, and where that can be read."""

    who: str  # an agent, a surface or a command
    where: str = ""  # the rest, such as a session's id or an imported file's name
    time: str = ""
    conversation: str = ""  # its key, if it is kept on this machine
    ref: str = ""  # of the message


def of_note(note: Listed) -> ListedItem:
    title = note.name or (note.path.removeprefix(SLOTS) if note.type == "slot" else "")
    text = plain(note.summary)
    return ListedItem(note.key, note.type, title, text, note.date, note.status, bool(note.pinned))


def describe(workspace: Workspace, key: str, ref: str = "") -> ListedItem:
    """The item with this key; a conversation as its message `ref`, or else its first request.

    If nothing has the key, the item's status is `forgotten`.
    """
    if note := catalog.find(workspace.index, key):
        return of_note(note)
    kinds = {messages.PREFIX: "conversation", commits.PREFIX: "commit"}
    kind = next((kind for prefix, kind in kinds.items() if key.startswith(prefix)), "")
    docs = workspace.index.passages(key) if _is_kept(workspace, key) else []
    if not docs:
        return ListedItem(key, kind or "note", "", "", status="forgotten")
    if kind == "commit":
        subject, _, body = docs[0].text.partition("\n")
        return ListedItem(key, kind, subject, body.strip(), docs[0].time, author=docs[0].role)
    if message := next((doc for doc in docs if doc.ref == ref), None):
        return ListedItem(key, "message", "", message.text, message.time, ref=ref)
    first = next((doc for doc in docs if doc.role == "user"), docs[0])
    return ListedItem(key, kind, "", first.text, first.time)


def parse_source(workspace: Workspace, given: str) -> NoteSource:
    """Reads `host:session`, `host:session#message` or `actor TIME`."""
    who, _, when = given.rpartition(" ")
    if who and (time := clock.parse(when)):
        return NoteSource(who, time=time)
    (host, session, ref), rest = MessageSource.parse(given), given.partition(":")[2]
    if session and _is_kept(workspace, key := messages.key_of(host, session)):
        return NoteSource(host, rest, conversation=key, ref=ref)
    return NoteSource(host, rest)


def plain(markdown: str) -> str:
    """The text without Markdown's commonest marks, for a heading or a snippet."""
    return _BOLD.sub(r"\1", _LINK.sub(r"\1", _MARKUP.sub("", markdown)))


def _is_kept(workspace: Workspace, key: str) -> bool:
    """Whether it is the key of a conversation or a commit that has not been forgotten."""
    try:
        return past.find(workspace, key) == key
    except RememoError:
        return False
