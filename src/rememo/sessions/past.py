"""Describes past sessions, and parts of them, for `sessions`, `why` and the timeline."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import filterfalse

from rememo.core.entries import RECAPS, Entry
from rememo.core.file_history import is_edit_of
from rememo.core.format import exchange
from rememo.core.format.exchange import AGENT
from rememo.core.period import Period, local_day
from rememo.records import PastSession, SessionPart
from rememo.sessions import checkpoint, turns
from rememo.sessions.resume import resume_command
from rememo.sessions.turns import Turn
from rememo.store.files import tombstones
from rememo.store.index import catalog, messages
from rememo.store.index.catalog import Listed
from rememo.store.state import activity
from rememo.store.state.conversations import Conversation
from rememo.store.workspace import Workspace

Name = tuple[str, str]  # a host, and its id for a session

_REQUEST_ROOM, _ANSWER_ROOM = 400, 500  # characters
_MOST_REQUESTS = 3


class PastSessions:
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
            if (
                (period.holds(note.date) or period.holds(note.fields.get("started", note.date)))
                and branch in (None, note.fields.get("branch"))
                and (not paths or count_edits(note.fields.get("files", ()), paths))
            ):
                latest[name] = note.date
        names = [name for name in reversed(latest) if not self.is_forgotten(name)]
        return sorted(names, key=latest.__getitem__, reverse=True)

    def is_forgotten(self, name: Name) -> bool:
        """Whether the session was forgotten, perhaps on another machine, leaving its text here."""
        return tombstones.holds_key(self._workspace.folder, messages.key_of(*name))

    def turns_of(self, name: Name) -> list[Turn]:
        """A session's own turns. An entry without a branch has that of the one before it."""
        if not (conversation := self._conversation(name)):
            return []
        own = conversation.entries(after=conversation.copied)
        work = [entry for entry in own if entry.kind not in RECAPS]
        branch = next(
            (e.git_branch for e in work if e.git_branch), self._branch_at_checkpoint(name)
        )
        return turns.divide(e._replace(git_branch=(branch := e.git_branch or branch)) for e in work)

    def describe(self, name: Name, whole: list[Turn], parts: list[list[Turn]]) -> PastSession:
        """A session's record. `whole` has all of its turns, and `parts` those to list apart."""
        note, conversation = self._checkpoints.get(name), self._conversation(name)
        if not conversation or not whole:
            return self._from_checkpoint(name, self._checkpoints[name])
        account, overall = checkpoint.of(conversation), _describe_part(whole)
        return PastSession(
            messages.key_of(*name),
            *name,
            overall.started,
            overall.ended,
            account.objective,
            overall.conclusion,
            tuple(dict.fromkeys(e.git_branch for e in turns.entries_of(whole) if e.git_branch)),
            overall.files,
            overall.commits,
            note.key if note else "",
            tuple(map(_describe_part, parts)),
            overall.mid_turn,
            tuple(account.unfinished),
            resume_command(self._workspace, *name),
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
            resume=resume_command(self._workspace, *name),
        )

    def _conversation(self, name: Name) -> Conversation | None:
        return self._workspace.conversation(*name) if name in self._with_conversation else None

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


def by_day_and_branch(whole: list[Turn], period: Period, branch: str | None) -> list[list[Turn]]:
    """The work within the period and on the branch, in a part for each day and branch."""
    parts: dict[tuple[str, str], list[Entry]] = {}
    for entry in turns.entries_of(whole):
        if period.holds(entry.time) and branch in (None, entry.git_branch):
            parts.setdefault((local_day(entry.time), entry.git_branch), []).append(entry)
    return [turns.divide(entries) for entries in parts.values()]


def count_edits(edited: Iterable[str], paths: Sequence[str]) -> int:
    """How many of the edited files are one of the paths, or lie below one."""
    return sum(any(is_edit_of(file, path) for path in paths) for file in edited)


def _describe_part(part: list[Turn]) -> SessionPart:
    entries, said = list(turns.entries_of(part)), turns.said_in(part)
    requests = [entry for entry in said if entry.kind == "user"]
    conclusion = exchange.conclusion([turns.quote(e) for e in said if e.kind == "assistant"])
    return SessionPart(
        local_day(entries[0].time),
        entries[-1].git_branch,
        min(entry.time for entry in entries),
        max(entry.time for entry in entries),
        next((entry.id for entry in requests or said), ""),
        _abridge_requests(requests),
        exchange.abridged(conclusion, _ANSWER_ROOM, AGENT),
        tuple(dict.fromkeys(path for turn in part for path in turn.files)),
        tuple(dict.fromkeys(line for turn in part for line in turn.made)),
        part[-1].is_working,
    )


def _abridge_requests(requests: list[Entry]) -> str:
    """The first few requests, without the short replies between them."""
    said = list(dict.fromkeys(entry.text for entry in requests))
    texts = [*said[:1], *filterfalse(exchange.is_short, said[1:])][:_MOST_REQUESTS]
    return exchange.with_gaps([exchange.abridged(t, _REQUEST_ROOM // len(texts)) for t in texts])
