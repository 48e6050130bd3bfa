"""What a session has done up to this moment, as far as a rule's conditions ask."""

from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from rememo import hosts
from rememo.core import shell
from rememo.core.events import Event, ToolUse
from rememo.recall.tool.files import touched
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace

if TYPE_CHECKING:
    from rememo.core.entries import Entry
    from rememo.sessions.turns import Turn


class Work:
    """Reads the session's transcript on first use, which most calls never come to."""

    def __init__(self, workspace: Workspace, session: Session, event: Event) -> None:
        self._workspace, self._session, self._event = workspace, session, event

    @cached_property
    def edited_in_session(self) -> list[str]:
        return self._edited_by(self._entries)

    @cached_property
    def edited_in_turn(self) -> list[str]:
        return self._edited_by(entry for turn in self._turns[-1:] for entry in turn.entries)

    @cached_property
    def passed_since_edit(self) -> list[str]:
        """The command lines that are known to have passed since the last edit."""
        return [
            entry.text
            for entry in takewhile(lambda e: not self._edited_by([e]), reversed(self._entries))
            if entry.kind == "command" and shell.known_status(entry.text, entry.exit_status) == 0
        ]

    @cached_property
    def _entries(self) -> list["Entry"]:
        """The session's entries, which have a subagent's work only once it has ended."""
        entries, event = [entry for turn in self._turns for entry in turn.entries], self._event
        if not (event.agent and event.transcript):
            return entries
        reader = hosts.reader(self._session.host)
        files = reader.subagent_files(Path(event.transcript), event.agent)
        return [*entries, *(entry for file in files for entry in reader.work_of_subagent(file, {}))]

    @cached_property
    def _turns(self) -> list["Turn"]:
        from rememo.sessions.session import turns_so_far

        # A subagent's event may name a transcript of its own, which is not the session's.
        path = self._session.transcript if self._event.agent else self._event.transcript
        return turns_so_far(self._workspace, self._session._replace(transcript=path))

    def _edited_by(self, entries: Iterable["Entry"]) -> list[str]:
        """The project's files. A plan or a commit message that lies outside it is no work."""
        paths = dict.fromkeys(entry.text for entry in entries if entry.kind == "edit")
        worktree = self._workspace.worktree
        return [file for path in paths for file in touched(ToolUse((path,)), worktree)]
