"""What `Memory` returns. `--json` prints the same fields. Later releases may add fields."""

from dataclasses import dataclass

from rememo.config.options import Value


@dataclass(frozen=True)
class Saved:
    key: str
    version: str
    path: str
    repeat: bool = False  # the note already said this, and gained a source
    redacted: tuple[str, ...] = ()  # the kinds of secret that were removed
    may_replace: tuple[str, ...] = ()  # keys of notes on the same subject
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Forgotten:
    key: str
    purged: bool = False
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Link:
    relation: str
    key: str  # as written, if it names no note
    exists: bool = True


@dataclass(frozen=True)
class Shown:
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


@dataclass(frozen=True)
class NoteSummary:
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
class Hit:
    key: str
    kind: str  # note, message or commit
    ref: str  # the note's version, the message's id, or the commit's hash
    text: str
    score: float
    date: str
    name: str = ""
    excerpt: bool = False


@dataclass(frozen=True)
class Hits:
    hits: tuple[Hit, ...]
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Judgement:
    key: str
    score: float
    sent: bool
    reason: str


@dataclass(frozen=True)
class Context:
    text: str
    keys: tuple[str, ...]
    omitted: int
    candidates: tuple[Judgement, ...] = ()


@dataclass(frozen=True)
class CitationState:
    key: str
    state: str  # fresh, moved, changed or gone: the worst of the note's citations
    details: tuple[str, ...] = ()


@dataclass(frozen=True)
class Checked:
    notes: tuple[CitationState, ...]
    problems: tuple[str, ...] = ()


@dataclass(frozen=True)
class Version:
    version: str
    time: str
    agent: str
    action: str  # what replaced it, or `current`
    body: str


@dataclass(frozen=True)
class History:
    key: str
    versions: tuple[Version, ...]


@dataclass(frozen=True)
class LogEntry:
    time: str
    agent: str
    session: str
    action: str
    key: str
    version: str
    detail: str
    text: str  # what was injected


@dataclass(frozen=True)
class Log:
    entries: tuple[LogEntry, ...]


@dataclass(frozen=True)
class Job:
    id: str
    kind: str
    status: str  # pending, complete or failed
    attempts: int
    error: str


@dataclass(frozen=True)
class JobList:
    jobs: tuple[Job, ...]


@dataclass(frozen=True)
class Imported:
    imported: int
    skipped: int  # already there, unchanged
    redacted: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()  # each record that could not be read


@dataclass(frozen=True)
class Indexed:
    notes: int
    messages: int
    commits: int
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Setting:
    name: str
    value: Value
    origin: str  # default, global, project or environment
    help: str


@dataclass(frozen=True)
class SettingList:
    settings: tuple[Setting, ...]


@dataclass(frozen=True)
class ChangedFile:
    path: str
    diff: str


@dataclass(frozen=True)
class Installed:
    host: str
    changes: tuple[ChangedFile, ...]
    dry_run: bool
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Status:
    project: str
    project_id: str
    folder: str
    home: str
    mode: str
    switched_off: tuple[str, ...]
    notes: int
    messages: int
    commits: int
    search: str
    pending_jobs: int
    failed_jobs: int
    summarizer: str
    summarizer_calls_today: int
    last_checkpoint: str
    last_error: str
    warnings: tuple[str, ...] = ()
