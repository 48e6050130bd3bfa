"""What a search is narrowed to. Filters pick documents first, so the limit never hides a match."""

from typing import NamedTuple

from rememo.core.entries import SAID_BY
from rememo.core.file_history import FileHistory, is_at, path_in
from rememo.core.format.keys import SEARCHED_KINDS
from rememo.core.format.note import one_of
from rememo.core.period import ALWAYS, Period
from rememo.errors import BadInput
from rememo.store.index import catalog, commits, messages, selection
from rememo.store.index.catalog import Listed
from rememo.store.state import activity
from rememo.store.workspace import Workspace


class Filters(NamedTuple):
    kind: str | None = None
    period: Period = ALWAYS
    path: str | None = None  # of a file or folder, from the worktree's root
    keys: frozenset[str] | None = None  # of the only notes, conversations and commits that pass
    speaker: str | None = None  # only their messages pass

    @classmethod
    def parse(
        cls,
        workspace: Workspace,
        kind: str | None,
        since: str | None,
        until: str | None,
        file: str | None,
        speaker: str | None = None,
    ) -> "Filters":
        path = path_in(workspace.worktree, workspace.directory, file) if file else None
        kind = one_of("kind", kind, SEARCHED_KINDS) or None
        speaker = one_of("speaker", speaker, tuple(SAID_BY)) or None
        if speaker and kind not in (None, "message"):
            raise BadInput(f"Only a message has a speaker. Leave out the kind {kind}.")
        return cls(kind, Period.parse(since, until), path, speaker=speaker)

    def documents(self, workspace: Workspace) -> list[int] | None:
        """The ids of the documents that pass, newest first. None if there is no filter."""
        if self == NO_FILTERS:
            return None
        keys = _about_file(workspace, self.path) if self.path else None
        if self.keys is not None:
            keys = set(self.keys) if keys is None else keys & self.keys
        roles = SAID_BY[self.speaker] if self.speaker else None
        return selection.ids(workspace.index, self.kind, self.period, keys, roles)


NO_FILTERS = Filters()


def check_limit(limit: int) -> None:
    if limit < 1:
        raise BadInput(f"The limit must be at least 1, not {limit}.")


def notes_about(workspace: Workspace, paths: list[str]) -> list[Listed]:
    """The current notes that cite or govern one of the files, or something in such a folder."""
    keys = {key for path in paths for key in catalog.keys_on_file(workspace.index, path)}
    for note in catalog.with_field(workspace.index, "cites", "paths"):
        named = [*note.fields.get("cites", ()), *note.fields.get("paths", ())]
        if any(is_at(inner, path) for inner in named for path in paths):
            keys.add(note.key)
    return catalog.find_all(workspace.index, keys, catalog.SHOWN_BY_DEFAULT, catalog.CURRENT)


def _about_file(workspace: Workspace, path: str) -> set[str]:
    """The keys of its notes, the commits that changed it and the sessions that edited it."""
    history = FileHistory(workspace.worktree, path)
    changes = history.changes() or []
    names = history.names(changes)
    editors = activity.editors(workspace.state, workspace.project.id, names)
    return {
        *(note.key for note in notes_about(workspace, names)),
        *(commits.key_of(change.hash) for change in changes),
        *(messages.key_of(*editor) for editor in editors),
    }
