"""Forgets a note. Its old versions stay, and a tombstone keeps capture from reviving it."""

from rememo.core.format.keys import Key
from rememo.records import Forgotten
from rememo.store.aftermath import after_saving
from rememo.store.files import tombstones
from rememo.store.index import catalog, successions
from rememo.store.similar import messages_saying
from rememo.store.workspace import Workspace


def forget(workspace: Workspace, key: Key, if_version: str | None = None) -> Forgotten:
    """Remove a note. The result's warnings name each note that is current again."""
    with workspace.locked():
        key, note, *_ = workspace.writer.remove(key, "forget", if_version=if_version)
        sources = [*note.items("sources"), *messages_saying(workspace, note.body)]
        # The team's folder holds only notes, so its tombstones stay with the project.
        tombstones.leave(workspace.folder_of(key.scope), note.text("id"), note.body, sources)
    warnings: list[str] = []
    with after_saving(workspace, warnings, "What it superseded was not checked"):
        warnings += [
            f"{older} is current again, since {key} superseded it."
            for older in sorted(successions.predecessors(workspace.index, key, note))
            if not catalog.is_retired(workspace.index, older)
        ]
    return Forgotten(str(key), warnings=tuple(warnings))
