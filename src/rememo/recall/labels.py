"""What stands before a recalled note: its key, date, source, and any reason for doubt."""

from rememo.core.format.keys import MOUNTED
from rememo.core.period import local_day
from rememo.store.index import commits
from rememo.store.index.catalog import Listed
from rememo.store.index.documents import Doc
from rememo.store.state.messages import branch_at
from rememo.store.workspace import Workspace

_STALE = {"changed": "has changed", "moved": "has moved", "gone": "is no longer there"}
_TRUNKS = ("main", "master")  # What was said there holds on a branch too.
_MOST_CHECKED, _MOST_DOUBTS = 10, 3  # citations of one note, and remarks in its label


def label(workspace: Workspace, note: Listed) -> str:
    mount = note.path.partition("/")[0]
    source = f"{mount[1:]}'s memory" if mount.startswith(MOUNTED) else note.origin or "file"
    status = "" if note.status == "active" else note.status
    parts = [note.key, local_day(note.date), source, status, *_list_doubts(workspace, note)]
    return " · ".join(filter(None, parts))


def of_history(workspace: Workspace, doc: Doc) -> str:
    """The label of a commit, or of a conversation as it stood at that message."""
    branch = branch_at(workspace.state, doc.seq) if doc.kind == "message" else ""
    return " · ".join([doc.key, local_day(doc.time), *_branch_doubts(workspace, branch)])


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
    doubts += _branch_doubts(
        workspace, note.fields.get("branch", ""), note.fields.get("commit", "")
    )
    if note.scope != "personal" and (cites := note.fields.get("cites")):
        from rememo.core.citations import verify

        for citation in cites[:_MOST_CHECKED]:
            seal = str(note.fields.get("seals", {}).get(citation, "")) or None
            verdict = verify(workspace.worktree, citation, seal, search=False)
            if verdict.state in _STALE:
                doubts.append(f"{citation} {_STALE[verdict.state]}")
    return doubts[:_MOST_DOUBTS]


def _branch_doubts(workspace: Workspace, branch: str, commit: str = "") -> list[str]:
    """Names another branch on which something was said, unless HEAD is known to have its work.

    `commit` is where that branch then stood.
    """
    if not (branch and workspace.checkout) or branch == workspace.head().branch:
        return []
    history = commits.CommitIndexer(workspace.index, workspace.worktree, workspace.checkout)
    if commit and history.is_current() and not history.reaches(commits.key_of(commit)):
        return [f"from unmerged branch {branch}"]
    tip = workspace.checkout.commit_at(f"refs/heads/{branch}") or commit
    is_shared = branch in _TRUNKS or (history.is_current() and history.reaches(commits.key_of(tip)))
    return [] if is_shared else [f"on branch {branch}"]
