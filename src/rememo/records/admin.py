"""The results of setting rememo up and looking after it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from rememo.core.config.options import Value

if TYPE_CHECKING:
    from rememo.records.rules import Learned


@dataclass(frozen=True)
class ChangedFile:
    path: str
    diff: str


@dataclass(frozen=True)
class Installed:
    """The changes that `install` or `uninstall` made to a host's settings."""

    host: str
    changes: tuple[ChangedFile, ...]
    dry_run: bool
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Offer:
    """An optional step that `install` suggests."""

    name: str  # sessions, model, summarizer or learn
    question: str
    command: str  # the command that does the same later
    default: bool  # the answer that Enter gives
    wait: str = ""  # what the user waits for after a yes


@dataclass(frozen=True)
class OfferList:
    offers: tuple[Offer, ...]
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Answered:
    """What was done about an offer."""

    message: str
    warnings: tuple[str, ...] = ()
    learned: "Learned | None" = None


@dataclass(frozen=True)
class Finding:
    """The result of one check by `doctor`."""

    subject: str  # a host's name, or a part of rememo such as mcp, store, index or queue
    state: str  # ok, note or problem
    message: str
    fix: str = ""


@dataclass(frozen=True)
class Diagnosis:
    ok: bool  # no finding is a problem
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class Status:
    """The state of one project's memory."""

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
    waiting: int = 0  # proposals to review


@dataclass(frozen=True)
class Setting:
    """A setting, with the value in force and where that was set."""

    name: str
    value: Value
    origin: str  # default, global, project or environment
    help: str


@dataclass(frozen=True)
class SettingList:
    settings: tuple[Setting, ...]


@dataclass(frozen=True)
class Addon:
    """An add-on, or a feature of rememo that is switched like one."""

    name: str
    origin: str  # folder, package, bundled, or feature for a part of rememo itself
    location: str
    state: str  # loaded, off or failed
    gives: tuple[str, ...] = ()  # `tool:NAME`, `command:NAME` and so on, and `brief`
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class AddonList:
    addons: tuple[Addon, ...]


@dataclass(frozen=True)
class Job:
    """A piece of slow work in the queue."""

    id: str
    kind: str
    status: str  # pending, complete or failed
    attempts: int
    error: str


@dataclass(frozen=True)
class JobList:
    jobs: tuple[Job, ...]


@dataclass(frozen=True)
class Indexed:
    """What the index holds after a rebuild."""

    notes: int
    messages: int
    commits: int
    warnings: tuple[str, ...] = ()
