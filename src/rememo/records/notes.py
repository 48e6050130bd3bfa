"""The results of writing, reading and removing notes, slots and todo lists."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Saved:
    """A note that was written."""

    key: str
    version: str
    path: str
    repeat: bool = False  # the note already said this, and gained a source
    redacted: tuple[str, ...] = ()  # the kinds of secret that were removed
    may_replace: tuple[str, ...] = ()  # keys of notes on the same subject
    warnings: tuple[str, ...] = ()
    changed: bool = True  # false if the file already was as asked


@dataclass(frozen=True)
class Link:
    """A link between two notes."""

    relation: str
    key: str  # the link's own text, if no note has that key or title
    exists: bool = True


@dataclass(frozen=True)
class Message:
    """One message of a conversation."""

    ref: str
    role: str  # user, assistant, approved_plan, summary, title, or error for a failed command
    time: str
    text: str
    name: str = ""  # the speaker's name, in an imported chat


@dataclass(frozen=True)
class Shown:
    """A whole note, topic, conversation or commit. Fields that do not apply are empty."""

    key: str
    version: str
    path: str
    body: str
    name: str = ""
    description: str = ""
    type: str = ""
    status: str = ""
    origin: str = ""
    created: str = ""
    updated: str = ""
    sources: tuple[str, ...] = ()
    cites: tuple[str, ...] = ()
    links: tuple[Link, ...] = ()
    backlinks: tuple[Link, ...] = ()
    warnings: tuple[str, ...] = ()
    when: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    expires: str = ""
    messages: tuple[Message, ...] = ()  # a conversation's
    earlier: int = 0  # how many messages come before and after those that are shown
    later: int = 0
    author: str = ""  # a commit's
    files: tuple[str, ...] = ()  # the files that a commit changed


@dataclass(frozen=True)
class NoteSummary:
    """A note as `list` shows it."""

    key: str
    type: str
    name: str
    summary: str
    status: str
    updated: str


@dataclass(frozen=True)
class NoteList:
    notes: tuple[NoteSummary, ...]
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Slot:
    """A small note of limited size, which is usually pinned into every brief."""

    key: str
    label: str
    scope: str
    limit: int
    size: int
    pinned: bool
    read_only: bool
    description: str
    unreviewed: int  # lines that the user neither wrote nor accepted


@dataclass(frozen=True)
class SlotList:
    slots: tuple[Slot, ...]


@dataclass(frozen=True)
class TodoItem:
    id: str
    content: str
    status: str  # pending, in_progress, completed or cancelled


@dataclass(frozen=True)
class TodoList:
    key: str
    items: tuple[TodoItem, ...]


@dataclass(frozen=True)
class Masked:
    """How often a purge masked its text in one kind of place."""

    place: str  # such as messages, checkpoints or old versions
    count: int
    examples: tuple[str, ...] = ()  # a few of the masked texts, as they read afterwards


@dataclass(frozen=True)
class Forgotten:
    """A note, conversation or commit that was removed."""

    key: str
    purged: bool = False
    warnings: tuple[str, ...] = ()
    dry_run: bool = False
    masked: tuple[Masked, ...] = ()
    remaining: tuple[str, ...] = ()  # the purged note's rare words that remain in other text
    brings_back: tuple[str, ...] = ()  # in a dry run, the notes that would be current again


@dataclass(frozen=True)
class Purged:
    """Where a text was masked."""

    dry_run: bool = False
    masked: tuple[Masked, ...] = ()
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Version:
    """One version of a note."""

    version: str
    time: str
    agent: str
    action: str  # the change that replaced it, or `current`; `time` and `agent` are that change's
    body: str
    name: str = ""
    description: str = ""
    pinned: bool = False
    author: str = ""  # who wrote this version; empty if an editor did, or the log has expired
    written: str = ""  # when this version was written


@dataclass(frozen=True)
class History:
    """A note's versions, newest first."""

    key: str
    versions: tuple[Version, ...]


@dataclass(frozen=True)
class GivenItem:
    """A note, a message or a commit that an agent was given."""

    key: str
    version: str  # of a note
    ref: str  # of a message, in the conversation that `key` names
    reason: str


@dataclass(frozen=True)
class LogEntry:
    """A change, a refusal, or a text that was given to an agent."""

    time: str
    agent: str
    session: str
    action: str
    key: str
    version: str
    detail: str
    text: str  # what an agent was given, for a brief or a recall
    given: tuple[GivenItem, ...] = ()  # what that text held of this project's memory


@dataclass(frozen=True)
class Log:
    entries: tuple[LogEntry, ...]
