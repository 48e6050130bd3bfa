"""Which checkpoints a session is offered, and how one is shortened to fit."""

import re
from pathlib import PurePath
from typing import NamedTuple

from rememo import blocks, clock
from rememo.git import git
from rememo.index import catalog
from rememo.index.catalog import Listed
from rememo.keys import CHECKPOINTS, Key
from rememo.recall.excerpts import choose
from rememo.state import sessions
from rememo.state.conversations import Conversation
from rememo.state.sessions import Session
from rememo.text import digest, slug
from rememo.workspace import Workspace

_ESSENTIAL = ("objective", "constraints", "next action", "unfinished", "latest request", "focus")
_MOST_ANCESTORS = 5
_LIVE_DAYS = 1 / 24  # since its last event, for a session that has not said that it ended


class Offer(NamedTuple):
    full: Listed | None
    is_own: bool
    ancestors: list[Listed]  # what `full` continues, nearest first
    others: list[Listed]


def checkpoint_key(host: str, session: str, branch: str = "") -> Key:
    name = "-".join(filter(None, [slug(host), slug(session, 8), digest(session, 6), branch]))
    return Key("project", CHECKPOINTS + name)


def offer(workspace: Workspace, session: Session | None, source: str) -> Offer:
    since = clock.days_ago(workspace.settings.number("checkpoint.recent_days"))
    where = "type = 'checkpoint' AND date >= ? AND scope = 'project' AND status != 'retired'"
    recent = catalog.select(workspace.index, f"{where} ORDER BY date DESC", [since], limit=100)
    own = _own(workspace, session) if session else None
    seen = sessions.recent(workspace.state, workspace.project.id, clock.days_ago(_LIVE_DAYS))
    live = {(other.host, other.id) for other in seen if not other.ended}
    heads = [
        checkpoint
        for checkpoint in recent
        if not any(_takes_over(later, checkpoint, live) for later in recent)
        and not (session and checkpoint.fields.get("session") == session.id)
    ]
    here = [checkpoint for checkpoint in heads if _is_here(workspace, checkpoint)]
    full = own or (here[0] if len(here) == 1 and source != "clear" else None)
    ancestors = _ancestors(full, recent) if full else []
    others = [
        c for c in [*here, *(c for c in heads if c not in here)] if c not in [full, *ancestors]
    ]
    return Offer(full, own is not None, ancestors, others)


def shortened(body: str, room: int) -> tuple[str, int]:
    """Whole lines, essential sections first and each section's latest first; and how many not."""
    lines = [line for line in blocks.without_markers(body).split("\n") if line.strip()]
    worth: list[float] = []
    for heading, section in _sections(lines):
        rank = 2 if heading.startswith(_ESSENTIAL) else 1
        count = len(section)
        worth += [
            9 if line.startswith("#") else rank + i / count for i, line in enumerate(section, 1)
        ]
    chosen = choose(lines, worth, room)
    return "\n".join(lines[i] for i in chosen), len(lines) - len(chosen)


def section(body: str, heading: str) -> list[str]:
    lines = [line for line in blocks.without_markers(body).split("\n") if line.strip()]
    return next((found[1:] for name, found in _sections(lines) if name.startswith(heading)), [])


def moved_since(workspace: Workspace, checkpoint: Listed) -> str:
    """What has happened in the repository after the checkpoint; empty if nothing."""
    head, commit = workspace.head(), checkpoint.fields.get("commit", "")
    changes = []
    if head.branch != checkpoint.fields.get("branch", ""):
        changes.append(f"The branch is now {head.branch or 'detached'}.")
    if head.commit and head.commit != commit:
        known = re.fullmatch(r"[0-9a-f]{7,64}", commit)
        span = f"{commit}..HEAD" if known else "HEAD"
        log = git(workspace.worktree, "log", "-5", "--format=%h %<(70,trunc)%s", span, "--") or ""
        latest = "; ".join(line.strip() for line in log.split("\n"))
        changes.append(f"HEAD is now {head.commit[:7]}." + (f" New: {latest}" if latest else ""))
    if edited := _edited_since(workspace, checkpoint):
        changes.append(f"Changed on disk: {', '.join(edited[:10])}.")
    return workspace.redact(" ".join(changes))


def whereabouts(workspace: Workspace, checkpoint: Listed) -> str:
    """Its host and branch, and its folder if that is not this one."""
    fields = checkpoint.fields
    folder = fields.get("worktree", "")
    elsewhere = f"in {PurePath(folder).name}" if folder not in ("", str(workspace.worktree)) else ""
    return " · ".join(filter(None, [fields.get("host"), fields.get("branch"), elsewhere]))


def _edited_since(workspace: Workspace, checkpoint: Listed) -> list[str]:
    edited = []
    for path in checkpoint.fields.get("files", []):
        file = workspace.worktree / path
        if not file.exists() or clock.from_epoch(file.stat().st_mtime) > checkpoint.date:
            edited.append(path)
    return edited


def _own(workspace: Workspace, session: Session) -> Listed | None:
    conversation = Conversation.find(
        workspace.state, workspace.project.id, session.host, session.id
    )
    key = checkpoint_key(session.host, session.id, conversation.branch if conversation else "")
    return catalog.find(workspace.index, str(key))


def _takes_over(later: Listed, earlier: Listed, live: set[tuple[str, str]]) -> bool:
    """A session that went on working after it was continued is a line of work again.

    So are two that are open in one host. One left open for another host was handed over.
    """
    if later.fields.get("continues") == earlier.key:
        pair = [(c.fields.get("host", ""), c.fields.get("session", "")) for c in (later, earlier)]
        are_parallel = pair[0][0] == pair[1][0] and live.issuperset(pair)
        return not are_parallel and later.fields.get("started", later.date) >= earlier.date
    return earlier.key in later.fields.get("siblings", ()) and later.date >= earlier.date


def _is_here(workspace: Workspace, checkpoint: Listed) -> bool:
    fields = checkpoint.fields
    from_elsewhere = fields.get("machine") != workspace.registry.machine
    same_worktree = from_elsewhere or fields.get("worktree") == str(workspace.worktree)
    return (
        same_worktree and fields.get("branch", workspace.head().branch) == workspace.head().branch
    )


def _ancestors(checkpoint: Listed, recent: list[Listed]) -> list[Listed]:
    by_key = {other.key: other for other in recent if other.key != checkpoint.key}
    found: list[Listed] = []
    while len(found) < _MOST_ANCESTORS:
        if not (earlier := by_key.pop([checkpoint, *found][-1].fields.get("continues", ""), None)):
            break
        found.append(earlier)
    return found


def _sections(lines: list[str]) -> list[tuple[str, list[str]]]:
    sections: list[tuple[str, list[str]]] = []
    for line in lines:
        if line.startswith("#") or not sections:
            sections.append((line.lstrip("# ").lower(), []))
        sections[-1][1].append(line)
    return sections
