"""The project's checkpoints, and the pieces of work that they form.

A session goes on from the checkpoint that it took up, which its own names as `continues`, or else
from the last one on its feature branch. Such a chain is one piece of work.
"""

import os
import re
from functools import cached_property
from pathlib import Path, PurePosixPath

from rememo.core import clock
from rememo.core.format.checkpoint import Checkpoint, checkpoint_key
from rememo.core.format.note import Note
from rememo.core.git import git
from rememo.core.period import local_day
from rememo.core.text import one_line
from rememo.recall.brief.outdated import Outdated
from rememo.sessions import turns
from rememo.store.index import catalog, messages
from rememo.store.index.catalog import Listed
from rememo.store.state import sessions
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace

_MOST, _LONGEST_CHAIN = 400, 10  # checkpoints: to choose from, and of one piece of work
_DISCUSSION = 600  # characters of talk that are more than a passing question
_TRUNKS = ("", "main", "master", "trunk", "develop", "development", "dev")


class SavedWork:
    """A checkpoint that the index lists. Its file is read on first use, and only once."""

    def __init__(self, workspace: Workspace, listed: Listed, outdated: Outdated) -> None:
        self._workspace, self._outdated = workspace, outdated
        self.key, self.date, self.fields = listed.key, listed.date, listed.fields
        self.host: str = listed.fields.get("host", "")
        self.session: str = listed.fields.get("session", "")
        self.started: str = listed.fields.get("started", listed.date)
        self.branch: str = listed.fields.get("branch", "")
        self.continues: str = listed.fields.get("continues", "")  # an earlier checkpoint's key
        self.is_scripted = bool(listed.fields.get("one_shot"))  # a headless run of one prompt

    @property
    def label(self) -> str:
        parts = [self.key, local_day(self.date), self.branch, self.fields.get("folder")]
        return " · ".join(filter(None, parts))

    @cached_property
    def content(self) -> Checkpoint:
        return Checkpoint.parse(self._note.body)

    def answers_in(self, text: str) -> list[str]:
        """The tokens of its conversation's answers that the text has whole, which recall skips."""
        talk = self._workspace.conversation(self.host, self.session)
        answers = (e for e in (talk.entries() if talk else ()) if turns.closes_turn(e))
        key = messages.key_of(self.host, self.session)
        return [f"{key} {e.seq}" for e in answers if f"{one_line(turns.quote(e).text)}\n" in text]

    def checked(self, part: Checkpoint) -> Checkpoint:
        """A part of its content, with what has since been withdrawn or superseded marked."""
        return self._outdated.marked(part, messages.key_of(self.host, self.session))

    @property
    def commit(self) -> str:
        """Where HEAD stood. Empty for an imported session, and for a field that holds no hash."""
        commit: str = self.fields.get("commit", "")
        return commit if re.fullmatch(r"[0-9a-f]{7,64}", commit) else ""

    @property
    def is_work(self) -> bool:
        """False for a passing question, and for a script's run unless it left its edits open."""
        content = self.content
        if self.is_scripted:
            return bool(content.files and self.is_open)
        return content.has_work or sum(len(said.text) for said in content.exchange) > _DISCUSSION

    @property
    def is_open(self) -> bool:
        """Whether it left a failing check or open steps, or broke off in mid-turn."""
        content = self.content
        if content.is_mid_turn:
            known = sessions.find(self._workspace.state, self.host, self.session)
            if known and not known.ended:
                return True
        return bool((content._replace(steps=()) if content.steps_lag else content).unfinished)

    @property
    def has_current_handoff(self) -> bool:
        """Whether a summarizer's handoff covers the session up to its last entry."""
        fields = self._note.fields
        return bool(self.content.handoff) and (
            fields.get("handoff_entries", -1) == fields.get("entries")
        )

    @cached_property
    def _note(self) -> Note:
        stored = self._workspace.files.usable(self.key)
        return stored.note if stored else Note()


Work = list[SavedWork]  # the sessions of one piece of work, latest first


def main_session(work: Work) -> SavedWork:
    return next((saved for saved in work if saved.is_work), work[0])


def handoff_token(key: str) -> str:
    """The token that records that a context window has been handed this checkpoint."""
    return f"{key} handoff"


class Checkpoints:
    """The project's checkpoints, as one session sees them."""

    def __init__(self, workspace: Workspace, session: Session | None) -> None:
        self._workspace, self._session = workspace, session
        self.since = clock.days_ago(workspace.settings.number("checkpoint.recent_days"))

    @cached_property
    def outdated(self) -> Outdated:
        return Outdated(self._workspace)

    @cached_property
    def by_key(self) -> dict[str, SavedWork]:
        """Those of other sessions, newest first. Of a rewound session's, the one it went on in."""
        found: dict[tuple[str, str], SavedWork] = {}
        for note in catalog.checkpoints(self._workspace.index, limit=_MOST):
            saved = SavedWork(self._workspace, note, self.outdated)
            name = (saved.host, saved.session or saved.key)
            is_wanted = note.scope == "project" and note.is_current
            if is_wanted and (name not in found or note.key == self._live_key(*name)):
                found[name] = saved
        own = self._session and self._session[:2]
        return {saved.key: saved for name, saved in found.items() if name != own}

    @property
    def recent(self) -> list[SavedWork]:
        return [saved for saved in self.by_key.values() if saved.date >= self.since]

    def own(self) -> Work:
        """The session's own work. Empty if it has no checkpoint yet."""
        workspace, session = self._workspace, self._session
        if not session:
            return []
        key = self._live_key(*session[:2]) or str(checkpoint_key(*session[:2]))
        note = catalog.find(workspace.index, key)
        return self.up_to(SavedWork(workspace, note, self.outdated)) if note else []

    def up_to(self, last: SavedWork) -> Work:
        work = [last]
        while len(work) < _LONGEST_CHAIN and (earlier := self._before(work[-1])):
            if earlier in work:
                break
            work.append(earlier)
        return work

    def recent_work(self) -> list[Work]:
        """Each piece that was worked on lately: those here, then the others, newest first."""
        continued = set(map(self._before, self.recent))
        last = (saved for saved in self.recent if saved not in continued)
        return [self.up_to(saved) for saved in sorted(last, key=lambda s: s not in self.here)]

    def latest_here(self) -> Work:
        """The work that "carry on" means."""
        here = [saved for saved in self.here if saved.date >= self.since] or self.here[
            :_LONGEST_CHAIN
        ]
        continued = set(map(self._before, here))
        here = sorted(here, key=continued.__contains__)  # Dates are only to the second.
        worked = (saved for saved in here if saved.is_work or self._goes_on(saved))
        last = next(worked, None) or max(here, key=lambda s: s.content.has_work, default=None)
        return self.up_to(last) if last else []

    def open_here(self) -> Work:
        """The latest work, if it is recent and plainly unfinished."""
        work = self.latest_here()
        is_recent = bool(work) and work[0].date >= self.since
        return work if is_recent and (work[0].is_open or main_session(work).is_open) else []

    def is_feature_branch(self, branch: str) -> bool:
        return branch not in _TRUNKS and branch != self._default_branch

    @cached_property
    def here(self) -> list[SavedWork]:
        """Those of this branch and worktree: from this folder, or else from above or below it.

        The worktree's latest work also follows its commits to a new branch, or to the trunk.
        """
        workspace, branch = self._workspace, self._workspace.head().branch
        is_feature = self.is_feature_branch(branch)
        near = [
            saved
            for saved in self.by_key.values()
            if (is_feature and saved.branch == branch) or not self._is_another_worktrees(saved)
        ]
        ours = [saved for saved in near if saved.fields.get("branch", branch) == branch]
        may_join = near and near[0] not in ours and not (is_feature and ours)
        if may_join and self._has_joined_this_branch(near[0]):
            ours.insert(0, near[0])
        folder = PurePosixPath(workspace.directory.relative_to(workspace.worktree).as_posix())
        theirs = [(saved, PurePosixPath(saved.fields.get("folder", ""))) for saved in ours]
        same = [saved for saved, other in theirs if other == folder and folder.parts]
        return same or [
            s for s, other in theirs if other.is_relative_to(folder) or other in folder.parents
        ]

    def _live_key(self, host: str, session: str) -> str:
        """The key of the checkpoint that the session writes now. Empty if it is not stored here."""
        talk = self._workspace.conversation(host, session)
        return str(checkpoint_key(host, session, talk.branch)) if talk else ""

    def _goes_on(self, saved: SavedWork) -> bool:
        """Whether it took up earlier work, and was a person's session or at least edited files."""
        if not saved.continues or (saved.is_scripted and not saved.content.files):
            return False
        return main_session(self.up_to(saved)).is_work or not saved.is_scripted

    def _before(self, saved: SavedWork) -> SavedWork | None:
        if (taken_up := self.by_key.get(saved.continues)) and taken_up.date <= saved.date:
            return taken_up
        if not self.is_feature_branch(saved.branch):
            return None
        alike = (other for other in self.by_key.values() if other.branch == saved.branch)
        return next((o for o in alike if o.date < saved.started and o.is_work), None)

    @cached_property
    def _default_branch(self) -> str:
        ref = git(self._workspace.worktree, "symbolic-ref", "-q", "refs/remotes/origin/HEAD") or ""
        return ref.removeprefix("refs/remotes/origin/")

    def _is_another_worktrees(self, saved: SavedWork) -> bool:
        """False for a path that this machine no longer has: this checkout, moved or mounted."""
        workspace = self._workspace
        path = saved.fields.get("worktree", str(workspace.worktree))
        return (
            path != str(workspace.worktree)
            and saved.fields.get("machine") == workspace.registry.machine
            and os.path.exists(Path(path, ".git") if workspace.checkout else path)
            and not workspace.worktree.samefile(path)
        )

    def _has_joined_this_branch(self, saved: SavedWork) -> bool:
        """Whether this branch has just been started from the checkpoint's commit, or has merged it.

        Once HEAD is more than one commit past it, the branch is taken to be about something else.
        """
        worktree, branch = self._workspace.worktree, self._workspace.head().branch
        head_and_parents = branch and saved.commit and git(worktree, "rev-parse", "HEAD", "HEAD^@")
        if not head_and_parents or saved.commit not in head_and_parents:
            return False
        reflog = ("rev-list", "--walk-reflogs", "-1", f"--until={saved.date}")
        if not (tip_then := git(worktree, *reflog, f"refs/heads/{branch}")):
            return True
        return git(worktree, "merge-base", "--is-ancestor", saved.commit, tip_then) is None
