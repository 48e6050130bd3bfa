"""The user's rules, and what `learn` did."""

from dataclasses import dataclass

from rememo.core.text import counted
from rememo.records.review import Proposal


@dataclass(frozen=True)
class RuleAdded:
    key: str
    moment: str  # when it arrives, in plain words
    proposal: str = ""  # the id under which it waits in review, if an agent added it
    repeat: bool = False  # the user has that rule already
    redacted: tuple[str, ...] = ()  # the kinds of secret that were taken out
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class RuleUse:
    """A rule, and how well it works."""

    key: str
    text: str
    on: tuple[str, ...]
    paths: tuple[str, ...]
    unless: tuple[str, ...]
    strict: bool
    moment: str  # when it arrives, in plain words
    said: int  # sessions in which the user said it
    sent: int  # sessions that were given it
    held: int  # calls and finishes that it sent back
    said_again: int  # sessions in which the user had to say it after it became a rule
    version: str = ""

    @property
    def record(self) -> str:
        """The counts, as the command and the page word them."""
        counts = [f"said in {counted(self.said, 'session')}"] if self.said else []
        counts.append(f"sent to {counted(self.sent, 'session')}" if self.sent else "not sent yet")
        counts += [f"stopped the agent {counted(self.held, 'time')}"] if self.held else []
        if self.said_again:
            counts.append(f"said again in {self.said_again}")
        elif self.sent:
            counts.append("not said again since")
        return ", ".join(counts).capitalize()


@dataclass(frozen=True)
class RuleList:
    rules: tuple[RuleUse, ...]
    waiting: int = 0  # rules that are proposed


@dataclass(frozen=True)
class RulesExported:
    path: str
    rules: int


@dataclass(frozen=True)
class FoundRules:
    """The rules that wait in one project after `learn`, the most often said first."""

    project: str  # its name
    directory: str  # where to review them; empty for the current project
    rules: tuple[Proposal, ...]


@dataclass(frozen=True)
class Learned:
    """What `learn` did or, in a `dry_run`, would do."""

    sessions: int = 0
    calls: int = 0
    proposed: int = 0
    destination: str = ""  # where the redacted text goes, in plain words
    dry_run: bool = False
    warnings: tuple[str, ...] = ()
    found: tuple[FoundRules, ...] = ()
    every: int = 0  # sessions after which it will run by itself, if that was switched on now
    has_sessions: bool = True  # false if no conversation is stored, so there was nothing to read


@dataclass(frozen=True)
class OpenWork:
    """An open task, or a todo list or a session with something left."""

    key: str
    date: str
    summary: str
    items: tuple[str, ...] = ()  # its open steps and failing checks


@dataclass(frozen=True)
class Agenda:
    """A project at a glance: its rules, and what needs the user."""

    project: str
    rules: tuple[RuleUse, ...] = ()
    proposals: tuple[Proposal, ...] = ()
    open: tuple[OpenWork, ...] = ()
    warnings: tuple[str, ...] = ()  # anything wrong, with the way out
