"""Finds secrets that are stored already: older releases let more through, and people edit files."""

from collections.abc import Mapping

from rememo.core.secrets.redaction import secrets_in
from rememo.notes.purge import files, tables
from rememo.notes.purge.mask import Mask
from rememo.notes.purge.reach import Reach
from rememo.notes.purge.traces import Traces
from rememo.store.workspace import Workspace


class Search(Mask):
    """A mask that only collects secrets, so that a search reads just what a purge would."""

    def __init__(self, patterns: Mapping[str, str], at_most: float) -> None:
        super().__init__(Traces(), patterns)
        self.found: dict[str, str] = {}  # the kind of each secret
        self._room = at_most

    @property
    def is_complete(self) -> bool:
        return self._room >= 0

    def may_find(self, text: str) -> bool:
        return self.is_complete

    def text(self, text: str) -> str:
        if text and self.is_complete:
            self._room -= len(text)
            self.found |= secrets_in(text, self._patterns)
        return text


def search(workspace: Workspace, *, all_projects: bool, at_most: float = float("inf")) -> Search:
    """Look for secrets in the notes, then the state, and stop after `at_most` characters."""
    reach = Reach(workspace, Traces(), all_projects=all_projects, dry_run=True)
    reach.here = found = Search(workspace.secret_patterns, at_most)
    reach.elsewhere = found if all_projects else reach.elsewhere
    files.mask_notes(reach)
    tables.mask_state(reach)
    return found
