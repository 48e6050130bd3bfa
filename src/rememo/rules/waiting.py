"""Tells the user, once, that rules are waiting for their review."""

from rememo.core.text import counted
from rememo.store.state import marks, proposals
from rememo.store.workspace import Workspace


def announce_once(workspace: Workspace) -> str:
    """A line for a session's start, if anything waits that no earlier start has told of."""
    state, mark = workspace.state, f"told of proposals {workspace.project.id}"
    waiting = proposals.with_status(state, workspace.project.id, "waiting")
    ids = [edit.id for edit in waiting if edit.kind in ("rule", "change")]
    if not ids or set(ids) <= set(marks.get(state, mark) or ()):
        return ""
    marks.put(state, mark, ids)
    return f"{counted(len(ids), 'rule')} to accept or reject: run `rememo review` in a terminal."
