"""The results of search, recall and questions about past work."""

from dataclasses import dataclass

from rememo.records.notes import NoteSummary


@dataclass(frozen=True)
class Hit:
    """A note, message or commit that a search found."""

    key: str
    kind: str  # note, message or commit
    ref: str  # the note's version, the message's id, or the commit's hash
    text: str
    score: float  # relative to the best hit's, which is 1
    date: str
    name: str = ""
    excerpt: bool = False
    weak: bool = False  # it matches little of the query
    project: str = ""  # the name of the project that it is from, if that is another one
    author: str = ""  # a commit's
    files: tuple[str, ...] = ()  # the files that a commit changed, unless they are very many
    resume: str = ""  # for a message, as in `PastSession`


@dataclass(frozen=True)
class Hits:
    hits: tuple[Hit, ...]
    method: str  # `words`, `words and meaning`, or `words only:` and why
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Judgement:
    """Why recall sent a candidate, or left it out."""

    key: str
    score: float
    sent: bool
    reason: str
    ref: str = ""  # in a conversation, the message from which it is recalled


@dataclass(frozen=True)
class Context:
    """The text that a brief or a recall gives to an agent, and the keys in it."""

    text: str
    keys: tuple[str, ...]
    omitted: int  # how many items did not fit
    candidates: tuple[Judgement, ...] = ()  # only with `explain`


@dataclass(frozen=True)
class SessionPart:
    """A session's work on one day and branch. In `why`, a turn that changed the file."""

    day: str  # in this machine's time zone
    branch: str
    started: str
    ended: str
    ref: str  # the request's message id, for `show(around=)`
    request: str
    conclusion: str
    files: tuple[str, ...] = ()
    commits: tuple[str, ...] = ()  # each a hash and subject, or a pull request's URL
    mid_turn: bool = False  # as in `PastSession`


@dataclass(frozen=True)
class PastSession:
    """What one session was asked, concluded and changed."""

    key: str  # its conversation's key, or its checkpoint's if this machine has only that
    host: str
    id: str
    started: str
    ended: str  # the time of its latest activity
    objective: str
    conclusion: str = ""
    branches: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    commits: tuple[str, ...] = ()
    checkpoint: str = ""
    parts: tuple[SessionPart, ...] = ()  # oldest first; only those that match the filters
    mid_turn: bool = False  # it went on working after its last answer, so that is no conclusion
    unfinished: tuple[str, ...] = ()  # its open todo items, and checks that still failed
    resume: str = ""  # the command that reopens it, while its host still has it


@dataclass(frozen=True)
class SessionList:
    sessions: tuple[PastSession, ...]
    omitted: int = 0  # how many more match, beyond the limit


@dataclass(frozen=True)
class Commit:
    key: str
    hash: str
    date: str
    author: str
    message: str


@dataclass(frozen=True)
class Why:
    """The notes, commits and sessions behind a file or a line."""

    path: str
    line: int  # 0 for the whole file
    notes: tuple[NoteSummary, ...]
    commits: tuple[Commit, ...]  # newest first
    sessions: tuple[PastSession, ...]
    omitted_commits: int = 0
    omitted_sessions: int = 0
    warnings: tuple[str, ...] = ()
