"""What deserves a second look: proposals, stale or untidy notes, and where notes came from."""

from dataclasses import dataclass

from rememo.core.text import counted
from rememo.records.admin import Job
from rememo.records.notes import LogEntry


@dataclass(frozen=True)
class Quote:
    """A message that a proposal came from."""

    key: str  # the conversation's key
    ref: str  # the message's id
    time: str
    role: str
    text: str  # an excerpt, if the message is long
    refused: str = ""  # the call that the user refused with these words


@dataclass(frozen=True)
class Proposal:
    """A change to memory that waits for the user's approval."""

    id: str
    # a new fact, lesson or rule; pinned: lines that someone else added to a pinned note;
    # change: an edit to the user's own lines
    kind: str
    text: str
    scope: str
    time: str
    topic: str = ""
    sources: tuple[str, ...] = ()
    key: str = ""  # the note that it would supersede, or that holds the pinned line
    replaces: str = ""  # the text of the note that it would supersede
    diff: str = ""  # a unified diff of the pinned text
    quotes: tuple[Quote, ...] = ()
    sessions: int = 0  # in how many the user said it
    on: tuple[str, ...] = ()  # a rule's moments
    moment: str = ""  # when a rule would arrive, in plain words

    @property
    def about(self) -> str:
        """A rule's moment, and how often the user has said it, as the card words them."""
        is_users = all(quote.role == "user" for quote in self.quotes)
        where = f"in {counted(self.sessions, 'session')}."
        said = f"You said this {where}" if is_users else f"This came up {where}"
        parts = [f"Arrives {self.moment}.", said if self.sessions else ""]
        return " ".join(parts).strip() if self.moment else ""


@dataclass(frozen=True)
class Inbox:
    proposals: tuple[Proposal, ...]
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reviewed:
    """The ids of the proposals that were accepted, or rejected, all at once."""

    settled: tuple[str, ...]
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reflected:
    """What `reflect` changed."""

    changed: tuple[str, ...]  # keys of slots, and of lessons that were retired
    left_out: tuple[str, ...] = ()  # lines that found no room
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class CitationState:
    """Whether the code that one note cites is still as it was."""

    key: str
    state: str  # fresh, moved, changed or gone: the worst of the note's citations
    details: tuple[str, ...] = ()


@dataclass(frozen=True)
class Checked:
    """What `check` found."""

    notes: tuple[CitationState, ...]
    problems: tuple[str, ...] = ()


@dataclass(frozen=True)
class Untidy:
    """A note that `tidy` finds worth a second look."""

    kind: str  # duplicate, similar, stale, dead-link or unused
    key: str
    version: str
    summary: str
    reason: str
    can_retire: bool


@dataclass(frozen=True)
class Tidied:
    """What `tidy` found, and what it retired."""

    findings: tuple[Untidy, ...]
    retired: tuple[Untidy, ...] = ()  # `version` is the one that `restore` brings back
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Provenance:
    """A note, and where it came from."""

    key: str
    type: str
    summary: str
    origin: str  # `file` if the note does not say
    updated: str
    sources: tuple[str, ...]


@dataclass(frozen=True)
class SessionSummary:
    """A session as `overview` shows it."""

    host: str
    id: str
    seen: str
    checkpoint: str
    objective: str
    files: tuple[str, ...]  # the files that it edited


@dataclass(frozen=True)
class Overview:
    """What memory holds, and where it came from."""

    total: int
    notes: tuple[Provenance, ...]  # newest first; without a session or scope, only the latest
    sessions: tuple[SessionSummary, ...]
    edits: tuple[LogEntry, ...]  # one session's changes to memory
    jobs: tuple[Job, ...]
    waiting: int  # proposals to review
