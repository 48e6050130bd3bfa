"""What stands before a recalled note: its key, date, source, and any reason for doubt."""

from rememo.core.format.keys import MOUNTED
from rememo.core.period import local_day
from rememo.store.index import commits
from rememo.store.index.catalog import Listed
from rememo.store.workspace import Workspace

_STALE = {"changed": "has changed", "moved": "has moved", "gone": "is no longer there"}
_MOST_CHECKED, _MOST_DOUBTS = 10, 3  # citations of one note, and remarks in its label


def label(workspace: Workspace, note: Listed) -> str:
    mount = note.path.partition("/")[0]
    source = f"{mount[1:]}'s memory" if mount.startswith(MOUNTED) else note.origin or "file"
    status = "" if note.status == "active" else note.status
    parts = [note.key, local_day(note.date), source, status, *_list_doubts(workspace, note)]
    return " · ".join(filter(None, parts))


def of_addon(name: str) -> str:
    return f"add-on {name}"


def of_borrowed(project: str, note: Listed) -> str:
    """The label of a note from another project."""
    return f"project {project} · {note.path} · {local_day(note.date)} · {note.status} {note.type}"


def titled(note: Listed, text: str) -> str:
    """The text, after the note's title unless it says that already."""
    return text if note.name.lower() in text.lower() else f"{note.name}: {text}"


def _list_doubts(workspace: Workspace, note: Listed) -> list[str]:
    doubts = ["set aside by a sync, not current"] if note.kind == "clash" else []
    if (branch := note.fields.get("branch")) and _is_unmerged(workspace, note):
        doubts.append(f"from unmerged branch {branch}")
    if note.scope != "personal" and (cites := note.fields.get("cites")):
        from rememo.core.citations import verify

        for citation in cites[:_MOST_CHECKED]:
            seal = str(note.fields.get("seals", {}).get(citation, "")) or None
            verdict = verify(workspace.worktree, citation, seal, search=False)
            if verdict.state in _STALE:
                doubts.append(f"{citation} {_STALE[verdict.state]}")
    return doubts[:_MOST_DOUBTS]


def _is_unmerged(workspace: Workspace, note: Listed) -> bool:
    """Whether the note was saved on another branch, at a commit that HEAD does not reach."""
    commit = note.fields.get("commit")
    if not commit or note.fields["branch"] == workspace.head().branch:
        return False
    history = commits.History(workspace.index, workspace.worktree, workspace.checkout)
    return history.is_current() and not history.reaches(commits.key_of(commit))
