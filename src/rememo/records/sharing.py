"""The results of moving memory: between tools, projects, machines and people."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Imported:
    """The counts of one import."""

    imported: int  # notes and conversations that are new or were updated
    skipped: int  # already there, or forgotten
    updated: int = 0  # how many of `imported`
    forgotten: int = 0  # how many of `skipped`
    failed: int = 0
    dry_run: bool = False
    redacted: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()  # includes one for each record that failed
    projects: dict[str, int] = field(default_factory=dict)  # `imported`, by project's name
    left_out: int = 0  # sessions that no project takes; the warnings say why


@dataclass(frozen=True)
class ImportSource:
    """Something on this machine that can be imported."""

    kind: str
    path: str
    records: int


@dataclass(frozen=True)
class ImportSources:
    sources: tuple[ImportSource, ...]
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Exported:
    exported: int
    path: str
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Synced:
    """What one sync exchanged."""

    scope: str
    remote: str  # without credentials; empty if the scope no longer syncs
    branch: str = ""
    sent: int = 0  # notes added, changed or removed
    received: int = 0
    clashes: tuple[str, ...] = ()  # keys of the notes that wait for review
    warnings: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()  # keys that other machines removed since the last `sync`


@dataclass(frozen=True)
class Trust:
    """Whether a repository's team notes are in use."""

    folder: str
    trusted: bool


@dataclass(frozen=True)
class Grant:
    """What the holder of a token for `rememo serve` may do."""

    name: str
    project: str  # the project's id
    directory: str
    write: bool
    personal: bool
    created: str


@dataclass(frozen=True)
class Granted(Grant):
    """A new grant, with its token."""

    token: str  # shown only this once


@dataclass(frozen=True)
class GrantList:
    tokens: tuple[Grant, ...]


@dataclass(frozen=True)
class ProjectSummary:
    """A project on this machine."""

    id: str
    name: str
    folder: str
    notes: int
    directories: tuple[str, ...]  # where its code is on this machine
    current: bool
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class ProjectList:
    projects: tuple[ProjectSummary, ...]


@dataclass(frozen=True)
class Merged:
    """What a merge of two projects moved."""

    source: str
    target: str
    moved: int  # how many notes
    identical: int  # notes that the target already had, byte for byte
    renamed: dict[str, str]  # {key that both projects used: the source note's new key}
    warnings: tuple[str, ...] = ()
