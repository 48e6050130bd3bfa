"""sessions: the live and the imported ones, and those known only by a checkpoint."""

from dataclasses import replace
from functools import cached_property

from rememo.api.past import parts
from rememo.core.entries import Entry
from rememo.core.file_history import FileHistory
from rememo.core.period import Period
from rememo.recall.filters import Filters, check_limit
from rememo.records import PastSession, SessionList
from rememo.sessions import checkpoint
from rememo.store.files import forgotten_keys
from rememo.store.index import catalog, messages
from rememo.store.index.catalog import Listed
from rememo.store.state import activity, forks
from rememo.store.state.conversations import Conversation
from rememo.store.workspace import Workspace

Name = tuple[str, str]  # a host, and its id for a session


def listing(
    workspace: Workspace,
    filters: Filters,
    branch: str | None,
    limit: int | None,
    host: str | None = None,
) -> SessionList:
    """The matching sessions, newest first by their last work within the period."""
    if limit is not None:
        check_limit(limit)
    paths = None
    if filters.path:
        history = FileHistory(workspace.worktree, filters.path)
        paths = history.names(history.changes() or [])
    sessions = Sessions(workspace)
    names = sessions.matching(filters.period, branch, paths)
    names = [name for name in names if host in (None, name[0])]
    shown = []
    for name in names[:limit]:
        entries = sessions.entries(name)
        wanted = [
            e for e in entries if filters.period.holds(e.time) and branch in (None, e.git_branch)
        ]
        groups = parts.by_day_and_branch(wanted)
        groups = [g for g in groups if not paths or any(parts.edits(e, paths) for e in g)]
        shown.append(sessions.described(name, entries, groups))
    return SessionList(tuple(shown), len(names) - len(shown))


class Sessions:
    """A project's past sessions.

    One that ran on another machine, or whose text is not kept, is known only by its checkpoint.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._project = (workspace.state, workspace.project.id)

    def matching(self, period: Period, branch: str | None, paths: list[str] | None) -> list[Name]:
        """The sessions that worked in the period, on the branch and on the files; newest first."""
        latest = self._conversations_matching(period, branch, paths)
        for name, note in self._only_checkpoints.items():
            edited = (Entry("", "edit", path) for path in note.fields.get("files", ()))
            if (
                (period.holds(note.date) or period.holds(note.fields.get("started", note.date)))
                and branch in (None, note.fields.get("branch"))
                and (not paths or any(parts.edits(edit, paths) for edit in edited))
            ):
                latest[name] = note.date
        names = [name for name in reversed(latest) if not self.is_forgotten(name)]
        return sorted(names, key=latest.__getitem__, reverse=True)

    def is_forgotten(self, name: Name) -> bool:
        """Whether it was forgotten. If that was on another machine, its text is still here."""
        return forgotten_keys.holds(self._workspace.folder, messages.key_of(*name))

    def entries(self, name: Name) -> list[Entry]:
        """A session's entries, without those that it copied as a fork of another."""
        if not (conversation := self._conversation(name)):
            return []
        own = conversation.entries(after=forks.copied(conversation))
        return parts.with_branches((entry for _, entry in own), self._branch_at_checkpoint(name))

    def described(self, name: Name, entries: list[Entry], groups: list[list[Entry]]) -> PastSession:
        """A session's record, with one part for each of the `groups` of its entries."""
        note, conversation = self._checkpoints.get(name), self._conversation(name)
        if not conversation or not entries:
            return self._from_checkpoint(name, self._checkpoints[name])
        account = checkpoint.of(conversation)
        return PastSession(
            messages.key_of(*name),
            *name,
            min(entry.time for entry in entries),
            max(entry.time for entry in entries),
            account.objective,
            parts.conclusion(entries),
            tuple(dict.fromkeys(entry.git_branch for entry in entries if entry.git_branch)),
            parts.files_in(entries),
            parts.made_in(entries),
            note.key if note else "",
            tuple(map(parts.described, groups)),
            parts.is_mid_turn(entries),
            tuple(account.unfinished),
        )

    def _conversations_matching(
        self, period: Period, branch: str | None, paths: list[str] | None
    ) -> dict[Name, str]:
        editors = activity.editors(*self._project, paths, period) if paths else None
        return {
            name: span.latest
            for span in activity.spans(*self._project, period)
            if (name := (span.host, span.session)) in self._with_conversation
            and branch in (None, *(span.branches or [self._branch_at_checkpoint(name)]))
            and (editors is None or name in editors)
        }

    def _from_checkpoint(self, name: Name, note: Listed) -> PastSession:
        """A session's record from its checkpoint, redacted in case that was edited by hand."""
        account, redact = self._workspace.files.checkpoint(note.key), self._workspace.redact
        session = PastSession(note.key, *name, note.fields.get("started", note.date), note.date, "")
        return replace(
            session,
            objective=redact(account.objective) or note.summary,
            conclusion=redact(account.conclusion),
            branches=tuple(filter(None, [note.fields.get("branch", "")])),
            files=tuple(note.fields.get("files", ())),
            commits=tuple(map(redact, account.made)),
            checkpoint=note.key,
            unfinished=tuple(map(redact, account.unfinished)),
        )

    def _conversation(self, name: Name) -> Conversation | None:
        return Conversation.find(*self._project, *name) if name in self._with_conversation else None

    def _branch_at_checkpoint(self, name: Name) -> str:
        """The checkpoint's branch, for a host whose transcripts name none."""
        note = self._checkpoints.get(name)
        return str(note.fields.get("branch", "")) if note else ""

    @cached_property
    def _checkpoints(self) -> dict[Name, Listed]:
        """The latest checkpoint of each session."""
        notes = reversed(catalog.checkpoints(self._workspace.index))
        return {
            (note.fields.get("host", ""), note.fields["session"]): note
            for note in notes
            if note.scope == "project" and note.fields.get("session")
        }

    @cached_property
    def _only_checkpoints(self) -> dict[Name, Listed]:
        return {
            n: note for n, note in self._checkpoints.items() if n not in self._with_conversation
        }

    @cached_property
    def _with_conversation(self) -> set[Name]:
        return activity.names(*self._project)
