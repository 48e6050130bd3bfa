"""A folder of notes that can be versioned and synced: a project's, or the personal one."""

from pathlib import Path
from typing import NamedTuple

from rememo.core.format.keys import Key
from rememo.store.state import audit
from rememo.store.state.audit import NoteChange
from rememo.store.workspace import Workspace

COMMITTED = "committed"  # the mark that holds the id of the last audit entry in git


class Scope(NamedTuple):
    workspace: Workspace
    name: str  # project or personal

    @property
    def folder(self) -> Path:
        return self.workspace.folder_of(self.name)

    @property
    def is_versioned(self) -> bool:
        setting = "sync.versioned_personal" if self.name == "personal" else "sync.versioned"
        return self.workspace.settings.flag(setting)

    @property
    def command(self) -> str:
        return "rememo sync --personal" if self.name == "personal" else "rememo sync"

    def key(self, path: str) -> Key:
        return Key(self.name, path.removesuffix(".md"))

    def changes_after(self, audit_id: int) -> list[NoteChange]:
        workspace = self.workspace
        return audit.changes_after(workspace.state, audit_id, self.name, workspace.project.id)

    def mark(self, subject: str) -> str:
        """The name of this scope's row on that subject in the state's `marks` table."""
        return f"{subject} {self.workspace.journal.owner(self.key(''))}"


def scopes(workspace: Workspace) -> list[Scope]:
    return [Scope(workspace, "project"), Scope(workspace, "personal")]
