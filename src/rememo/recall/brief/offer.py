"""Which checkpoint a session is given in full, which come before it, and which get a line.

A session's checkpoint names the one that it was given as `continues`. Such a chain is one line of
work, and its latest checkpoint is its head.
"""

import os
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from rememo.core import clock
from rememo.core.format.checkpoint import checkpoint_key
from rememo.recall.brief import changes
from rememo.recall.brief.saved import SavedCheckpoint
from rememo.store.index import catalog
from rememo.store.state import sessions
from rememo.store.state.conversations import Conversation
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace

_MOST = 400  # checkpoints to choose from
_MOST_ANCESTORS = 5  # that did some work
_LONGEST_CHAIN = 15
_LIVE_DAYS = 1 / 24  # since its last event, for a session that has not said that it ended

_Chain = list[SavedCheckpoint]  # latest first


class Offer(NamedTuple):
    full: SavedCheckpoint | None = None
    is_own: bool = False  # `full` is the receiving session's own
    chain: tuple[SavedCheckpoint, ...] = ()  # the line of work that `full` is part of, latest first
    others: tuple[SavedCheckpoint, ...] = ()  # the heads of other lines of work

    @property
    def continues(self) -> str:
        """The key of the head of the work that is handed over, passing over scripts' side runs."""
        line = (saved for saved in self.chain if saved is self.full or not saved.is_scripted)
        return "" if self.is_own else next((saved.key for saved in line), "")


def offer(workspace: Workspace, session: Session | None, source: str) -> Offer:
    recent = _Recent(workspace)
    heads = [head for head in recent.heads() if not (session and head.session == session.id)]
    here = _here(workspace, heads)
    if own := recent.of(session) if session else None:
        chain = recent.chain(own)
    else:
        chain = [] if source == "clear" else recent.latest_chain(here)
    latest_run = next((head for head in heads if head.is_scripted), None)  # A schedule makes many.
    others = [
        head
        for head in dict.fromkeys([*here, *heads])
        if head not in chain and (head is latest_run or not head.is_scripted)
    ]
    return Offer(own or _main_one(chain), own is not None, tuple(chain), tuple(others))


class _Recent:
    """The project's recent checkpoints, and the lines of work that they form."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        since = clock.days_ago(workspace.settings.number("checkpoint.recent_days"))
        self._by_key = {
            note.key: SavedCheckpoint(workspace, note)
            for note in catalog.checkpoints(workspace.index, since, _MOST)
            if note.scope == "project" and note.is_current
        }
        seen = sessions.recent(workspace.state, workspace.project.id, clock.days_ago(_LIVE_DAYS))
        self._unended = {(other.host, other.id) for other in seen if not other.ended}

    def of(self, session: Session) -> SavedCheckpoint | None:
        """The session's own checkpoint, however old."""
        workspace = self._workspace
        talk = Conversation.find(workspace.state, workspace.project.id, session.host, session.id)
        key = checkpoint_key(session.host, session.id, talk.branch if talk else "")
        note = catalog.find(workspace.index, str(key))
        return self._by_key.get(note.key, SavedCheckpoint(workspace, note)) if note else None

    def heads(self) -> list[SavedCheckpoint]:
        """The checkpoints that no later one has taken over from, newest first."""
        taken_over = {
            key
            for later in self._by_key.values()
            for key in (later.continues, *later.fields.get("siblings", ()))
            if key in self._by_key and self._takes_over(later, self._by_key[key])
        }
        return [saved for key, saved in self._by_key.items() if key not in taken_over]

    def chain(self, head: SavedCheckpoint) -> _Chain:
        chain = [head]
        while (earlier := self._by_key.get(chain[-1].continues)) and earlier not in chain:
            chain.append(earlier)
            worked = sum(saved.is_attended_work for saved in chain)
            if worked > _MOST_ANCESTORS or len(chain) == _LONGEST_CHAIN:
                break
        return chain

    def latest_chain(self, heads: list[SavedCheckpoint]) -> _Chain:
        """The latest line of work. Empty if another went on beside it: neither is then the one."""
        unattended: list[_Chain] = []
        for head in heads:
            chain = self.chain(head)
            if any(saved.is_attended_work for saved in chain):
                return [] if any(self._is_rival(other, head) for other in heads) else chain
            unattended.append(chain)
        scripted = (chain for chain in unattended if any(s.content.has_work for s in chain))
        return unattended[0] if len(unattended) == 1 else next(scripted, [])

    def _takes_over(self, later: SavedCheckpoint, earlier: SavedCheckpoint) -> bool:
        """Whether `later` continues `earlier`, or is a newer branch of the same conversation.

        Not if `earlier` went on working afterwards, or if both are open in one host. A session
        that was left open for another host has been handed over.
        """
        if later.continues != earlier.key:
            return later.date >= earlier.date
        if later.started < earlier.date:
            return False
        return not (later.host == earlier.host and self._is_live(later) and self._is_live(earlier))

    def _is_rival(self, other: SavedCheckpoint, head: SavedCheckpoint) -> bool:
        """Whether `other` is a session that is still open, or that worked after `head` began."""
        if other is head or other.is_scripted:
            return False
        return self._is_live(other) or (other.date >= head.started and other.content.has_work)

    def _is_live(self, saved: SavedCheckpoint) -> bool:
        """Whether its session is open. One that stands in mid-turn may as well have been killed."""
        return (saved.host, saved.session) in self._unended and not saved.content.is_mid_turn


def _here(workspace: Workspace, heads: list[SavedCheckpoint]) -> list[SavedCheckpoint]:
    """The heads of this worktree and branch: from this folder, or else from above or below it.

    The worktree's latest work also follows its commits to another branch.
    """
    branch = workspace.head().branch
    in_worktree = [head for head in heads if not _is_another_worktrees(workspace, head)]
    ours = [
        head
        for head in in_worktree
        if head.fields.get("branch", branch) == branch
        or (head is in_worktree[0] and changes.has_joined_this_branch(workspace, head))
    ]
    folder = PurePosixPath(workspace.directory.relative_to(workspace.worktree).as_posix())
    theirs = [(head, PurePosixPath(head.fields.get("folder", ""))) for head in ours]
    same = [head for head, other in theirs if other == folder and folder.parts]
    near = [h for h, other in theirs if other.is_relative_to(folder) or other in folder.parents]
    return same or near


def _is_another_worktrees(workspace: Workspace, saved: SavedCheckpoint) -> bool:
    """False for a path that this machine no longer has: this checkout, moved or mounted."""
    path = Path(saved.fields.get("worktree", workspace.worktree))
    return (
        saved.fields.get("machine") == workspace.registry.machine
        and os.path.exists(path / ".git" if workspace.checkout else path)
        and not path.samefile(workspace.worktree)
    )


def _main_one(chain: _Chain) -> SavedCheckpoint | None:
    """The checkpoint to give in full: the latest that did work.

    A script's run comes before a person's session only if it went on with the same files, or if it
    came next and left its own edits unfinished.
    """
    worked = [saved for saved in chain if saved.content.has_work]
    attended = next((saved for saved in worked if not saved.is_scripted), None)
    if not attended:
        return next(iter(worked or chain), None)
    runs = worked[: worked.index(attended)]
    for run in runs:
        content = run.content
        is_cut_short = content.files and (content.is_mid_turn or content.unfinished)
        if content.files.keys() & attended.content.files or (is_cut_short and run is runs[-1]):
            return run
    return attended
