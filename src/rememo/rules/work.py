"""What a session has done up to this moment, as far as a rule's conditions ask."""

from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING

from rememo.core import shell
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace

if TYPE_CHECKING:
    from rememo.sessions.turns import Turn


class Work:
    """Reads the session's transcript on first use, which most calls never come to."""

    def __init__(self, workspace: Workspace, session: Session) -> None:
        self._workspace, self._session = workspace, session

    @cached_property
    def edited_in_session(self) -> list[str]:
        return [self._relative(path) for turn in self._turns for path in turn.files]

    @cached_property
    def edited_in_turn(self) -> list[str]:
        return [self._relative(path) for turn in self._turns[-1:] for path in turn.files]

    @cached_property
    def passed_since_edit(self) -> list[str]:
        """The command lines that are known to have passed since the last edit."""
        backwards = (entry for turn in self._turns[::-1] for entry in turn.entries[::-1])
        return [
            entry.text
            for entry in takewhile(lambda entry: entry.kind != "edit", backwards)
            if entry.kind == "command" and shell.known_status(entry.text, entry.exit_status) == 0
        ]

    @cached_property
    def _turns(self) -> list["Turn"]:
        from rememo.sessions.session import turns_so_far

        return turns_so_far(self._workspace, self._session)

    def _relative(self, path: str) -> str:
        whole, worktree = self._workspace.worktree / path, self._workspace.worktree
        return whole.relative_to(worktree).as_posix() if whole.is_relative_to(worktree) else path
