"""Carries out a purge. Every step may be repeated, so a killed purge is simply run again."""

from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path

from rememo.core import disk
from rememo.core.format.keys import CHECKPOINTS, Key
from rememo.core.git import find_checkout
from rememo.core.lock import locked
from rememo.errors import Conflict, NotFound, RememoError, StorageError
from rememo.notes.purge import copies, files, pending, tables
from rememo.notes.purge.pending import Plan
from rememo.notes.purge.reach import Reach
from rememo.store import consequences, schedule
from rememo.store.files.remotes import HISTORY
from rememo.store.index import catalog
from rememo.store.state import audit, queue
from rememo.store.workspace import Workspace

JOB = "purge"
_MOST_HOLDERS = 20


class Purge:
    def __init__(self, workspace: Workspace, plan: Plan, *, dry_run: bool = False) -> None:
        self._workspace, self._plan = workspace, plan
        self.reach = Reach(workspace, plan.traces, all_projects=plan.all_projects, dry_run=dry_run)
        self._warnings: list[str] = []

    def run(self) -> None:
        """Begin a new purge, or make a dry run. The caller holds `one_at_a_time`."""
        if self.reach.dry_run:
            return self._mask()
        workspace = self._workspace
        job = schedule.request(workspace, JOB)
        self.finish(pending.write_down(workspace.home, self._plan))
        if not pending.any_waiting(workspace.home):
            queue.cancel(workspace.state, job)

    def finish(self, written: Path) -> None:
        """Carry out the plan, and delete its file, `written`, once nothing is left to do."""
        workspace = self._workspace
        try:
            self._remove_note()
        except RememoError as error:
            if not isinstance(error, StorageError):  # A refusal leaves nothing to finish.
                disk.unlink(written)
            raise
        copies.adopt_added_lines(self.reach)
        self._mask()
        audit.record(workspace.state, workspace.project.id, workspace.actor, "purge")
        unfinished = [*copies.clear_indexes(self.reach), *copies.clear_state(self.reach)]
        self._warnings += unfinished
        if not unfinished:
            disk.delete(written)

    def warnings(self) -> list[str]:
        """Sentences on where the text is, or may be, beyond the purge's reach."""
        tally = self.reach.tally
        holders = sorted(self._holders() | tally.holders)
        warnings = [f"The text is left in {holder}." for holder in holders[:_MOST_HOLDERS]]
        if more := holders[_MOST_HOLDERS:]:
            warnings.append(f"The text is left in {len(more):,} more notes, commits or files.")
        if tally.elsewhere:
            warnings.append(
                f"The text is left in other projects' messages ({tally.elsewhere:,}). "
                "--all-projects reaches them."
            )
        warnings += self._warnings
        if self._plan.traces.key or tally.counts:
            warnings += self._git_histories()
            warnings.append(
                "The agent hosts' own transcripts may still hold the text. If it is a secret, "
                "change it."
            )
        return warnings

    def _remove_note(self) -> None:
        if not self._plan.traces.key:
            return
        key = Key.parse(self._plan.traces.key)
        if self._plan.version:
            with suppress(NotFound, Conflict):  # An earlier attempt has removed it.
                removed = consequences.remove(self._workspace, key, self._plan.version)
                self._warnings += removed.warnings
        self._workspace.journal.erase(key, self._plan.note_id)

    def _mask(self) -> None:
        """Mask the state and then the files, as a hook may write a checkpoint from the state."""
        tables.mask_state(self.reach)
        files.mask_notes(self.reach)
        files.mask_working_files(self.reach)
        files.name_stray_copies(self.reach)
        copies.clear_damaged_files(self.reach)

    def _holders(self) -> set[str]:
        """The keys of commits and notes that hold a trace, and that this purge does not change."""
        reach, index, holders = self.reach, self._workspace.index, set()
        own = {note.key for note in catalog.own_notes(index) if not note.key.startswith("team:")}
        query = "SELECT key, title || char(10) || text FROM docs WHERE kind != 'message'"
        for key, text in index.db.run(query):
            is_masked = f":{CHECKPOINTS}" in key or (reach.changes_notes and key in own)
            if not is_masked and key != reach.traces.key:
                reach.tally.see(text)
                holders |= {key} if reach.here.finds(text) else set()
        if key := reach.traces.key:
            holders |= {n.key for n in catalog.naming(index, key) if f":{CHECKPOINTS}" not in n.key}
        return holders - {reach.traces.key}

    def _git_histories(self) -> list[str]:
        workspace, key = self._workspace, self._plan.traces.key
        folders = [folder for folder, _ in self.reach.folders()]
        if key and not key.startswith("personal:"):
            folders.remove(workspace.home.personal)
        warnings = [
            f"The git history in {folder / HISTORY}, its remote and other machines may still hold "
            "the text. docs/sharing.md says how to start that history afresh."
            for folder in folders
            if (folder / HISTORY).is_dir()
        ]
        if checkout := find_checkout(workspace.worktree if key.startswith("team:") else folders[0]):
            warnings.append(
                f"The git history in {checkout.worktree}, and its remotes, may still hold the text."
            )
        return warnings


def one_at_a_time(workspace: Workspace) -> AbstractContextManager[None]:
    return locked(workspace.home.state / "purge.lock", workspace.patience)


def finish_pending(workspace: Workspace) -> list[tuple[Plan, Purge]]:
    """Finish every project's interrupted purges, each as the actor who began it.

    The caller holds `one_at_a_time`.
    """
    home, finished = workspace.home, []
    pending.remove_half_written(home)
    for path, plan in pending.plans(home).items():
        is_here = (plan.project, plan.actor) == (workspace.project.id, workspace.actor)
        with closing(workspace.of_project(plan.project, actor=plan.actor, personal=True)) as own:
            purge = Purge(workspace if is_here else own, plan)
            try:
                purge.finish(path)
            except RememoError:
                if path.exists():
                    raise
            else:
                finished.append((plan, purge))
    return finished
