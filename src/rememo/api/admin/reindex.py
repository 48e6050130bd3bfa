"""reindex: rebuilds the index and the vectors from the files and the state."""

from rememo.records import Indexed
from rememo.store import meaning, refresh
from rememo.store.index.sweep import Progress
from rememo.store.workspace import Workspace


def rebuild(workspace: Workspace, progress: Progress | None) -> Indexed:
    workspace.index.db.discard()
    refresh.everything(workspace, progress)
    warnings = meaning.rebuild(workspace, progress)
    counts = workspace.index.counts()
    notes, messages, commits = (counts.get(kind, 0) for kind in ("note", "message", "commit"))
    return Indexed(notes, messages, commits, (*warnings, *refresh.gaps(workspace)))
