"""`forget --purge` and `purge`: plans a purge, carries it out, and reports on it.

A plan is written down first, and every step may be repeated. So a killed purge is simply run again.
"""

import json
import os
import time
import unicodedata
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path
from typing import NamedTuple

from rememo.core import disk
from rememo.core.events import Actor
from rememo.core.format.keys import CHECKPOINTS, Key
from rememo.core.format.note import Note
from rememo.core.git import find_checkout
from rememo.core.home import Home
from rememo.core.lock import locked
from rememo.core.secrets.phrases import SHORTEST_EXACT, lower
from rememo.errors import BadInput, Conflict, NotFound, ReadOnly, RememoError, StorageError
from rememo.notes import past, read
from rememo.notes.purge import copies, traces
from rememo.notes.purge.mask import SecretSearch
from rememo.notes.purge.sweep import PurgeSweep
from rememo.notes.purge.traces import Traces
from rememo.records import Forgotten, Purged
from rememo.store import consequences, schedule
from rememo.store.files.remotes import HISTORY
from rememo.store.index import catalog
from rememo.store.index.selection import FORMS
from rememo.store.index.sweep import Progress
from rememo.store.state import audit, injections, purged, queue
from rememo.store.workspace import Workspace

_PLANS = "purges"  # the folder, in `state/`
_RETRY_SECONDS = 600
_MOST_HOLDERS = 20


class Plan(NamedTuple):
    project: str
    actor: Actor
    traces: Traces
    all_projects: bool = False
    note_id: str = ""
    version: str = ""  # of the note that is to be removed; empty if it is gone already


def purge_note(
    workspace: Workspace, key: str | None, match: str | None, *, all_projects: bool, dry_run: bool
) -> Forgotten:
    """Purge a note, conversation or commit, also one that was forgotten earlier."""
    with _one_at_a_time(workspace):
        for purge in [] if dry_run else _finish_plans(workspace):
            if purge.is_for(workspace, key, match):
                return purge.forgotten()
        if key and not match and (result := _purge_past(workspace, key, dry_run)):
            return result
        found = read.key_or_match(workspace, key, match)
        current = workspace.files.load(found)
        note_id, version = (current.note.text("id"), current.version) if current else ("", "")
        old = workspace.journal.old_versions(found, note_id)
        if not (notes := [Note.parse(each.content) for each in [*old, current] if each]):
            raise workspace.files.not_found(found)
        wanted = traces.of_note(found, notes)
        plan = Plan(workspace.project.id, workspace.actor, wanted, all_projects, note_id, version)
        return _Purge(workspace, plan, dry_run).begin().forgotten()


def purge_text(
    workspace: Workspace,
    text: str | None,
    *,
    secrets: bool = False,
    all_projects: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> Purged:
    """Purge a text, or all secrets. No error quotes the text, since refusals are logged."""
    if (text is not None) == secrets:
        raise BadInput("Give either the text to purge, or --secrets.")
    if text is not None and len(unicodedata.normalize("NFC", text.strip())) < SHORTEST_EXACT:
        raise BadInput(f"Give {SHORTEST_EXACT} characters or more: less is part of too much else.")
    with _one_at_a_time(workspace):
        if not dry_run:
            _finish_plans(workspace)
        if text is None:  # The search is nearly all of the work.
            found = search_secrets(workspace, all_projects=all_projects, progress=progress).found
            wanted, progress = Traces(secrets=sorted(found)), None
        else:
            forms = sorted({text.strip(), *(unicodedata.normalize(f, text.strip()) for f in FORMS)})
            wanted = Traces(literals=forms, rare_words=[*map(lower, forms)])
        plan = Plan(workspace.project.id, workspace.actor, wanted, all_projects)
        purge = _Purge(workspace, plan, dry_run, progress).begin()
        warnings, tally = purge.warnings(), purge.sweep.tally
        if others := [other for other in tally.remaining() if other not in wanted.literals]:
            warnings.append(f"It is left where it is spelled {', '.join(others)}.")
        return Purged(dry_run, tally.masked(), tuple(warnings))


def search_secrets(
    workspace: Workspace,
    *,
    all_projects: bool,
    at_most: float = float("inf"),
    progress: Progress | None = None,
) -> SecretSearch:
    """Look for stored secrets in the notes, then the state, and stop after so many characters."""
    sweep = PurgeSweep(workspace, Traces(), all_projects=all_projects, dry_run=True)
    sweep.mask = search = SecretSearch(workspace.secret_patterns, at_most)
    sweep.mask_elsewhere = search if all_projects else sweep.mask_elsewhere
    sweep.mask_files()
    sweep.mask_rows(progress)
    return search


def finish(workspace: Workspace) -> str:
    """The worker's job: finish interrupted purges."""
    with _one_at_a_time(workspace):
        finished = _finish_plans(workspace)
    if is_unfinished(workspace.home):
        reason = "A running process still reads the purged text."
        raise queue.Postponed(reason, time.time() + _RETRY_SECONDS)
    return f"{len(finished)} purges finished"


def is_unfinished(home: Home) -> bool:
    return any(home.state.glob(f"{_PLANS}/*.json"))


class _Purge:
    def __init__(
        self, workspace: Workspace, plan: Plan, dry_run: bool, progress: Progress | None = None
    ) -> None:
        self._workspace, self._plan, self._key = workspace, plan, plan.traces.key
        self._dry_run, self._progress = dry_run, progress
        self.sweep = PurgeSweep(
            workspace, plan.traces, all_projects=plan.all_projects, dry_run=dry_run
        )
        self._warnings: list[str] = []

    def begin(self) -> "_Purge":
        workspace, plan = self._workspace, self._plan
        if self._dry_run:
            self._mask()
            return self
        job = schedule.request(workspace, "purge")
        written = workspace.home.state / _PLANS / f"{os.urandom(6).hex()}.json"
        parts = {"actor": plan.actor._asdict(), "traces": plan.traces._asdict()}
        disk.save(written, json.dumps(plan._asdict() | parts).encode())
        self.finish(written)
        if not is_unfinished(workspace.home):
            queue.cancel(workspace.state, job)
        return self

    def finish(self, written: Path) -> None:
        """Carry out the plan, and delete its file, `written`, once nothing is left to do."""
        workspace, plan = self._workspace, self._plan
        try:
            self._remove_note()
        except RememoError as error:
            if not isinstance(error, StorageError):  # A refusal leaves nothing to finish.
                disk.unlink(written)
            raise
        # Before the sweep, so that nothing comes in behind it.
        reach = purged.EVERYWHERE if plan.all_projects else plan.project
        purged.add(workspace.state, reach, plan.traces.phrases())
        copies.adopt_added_lines(self.sweep)
        self._mask()
        audit.record(workspace.state, plan.project, workspace.actor, "purge")
        unfinished = [*copies.clear_indexes(self.sweep), *copies.clear_state(self.sweep)]
        self._warnings += unfinished
        if not unfinished:
            disk.delete(written)

    def is_for(self, workspace: Workspace, key: str | None, match: str | None) -> bool:
        """Whether a request is for the note that this purge has removed."""
        if not self._key or self._plan.project != workspace.project.id:
            return False
        said = "\n".join(map("\n".join, self._plan.traces[:5])).lower()
        is_named = key in (self._key, Key.parse(self._key).path)
        return is_named or bool(match and match.lower() in said)

    def forgotten(self) -> Forgotten:
        warnings, tally = tuple(self.warnings()), self.sweep.tally
        return Forgotten(
            self._key, True, warnings, self._dry_run, tally.masked(), tally.remaining()
        )

    def warnings(self) -> list[str]:
        """Sentences on where the text is, or may be, beyond the purge's reach."""
        tally = self.sweep.tally
        holders = sorted(self._holders() | tally.holders)
        warnings = [f"The text is left in {holder}." for holder in holders[:_MOST_HOLDERS]]
        if more := holders[_MOST_HOLDERS:]:
            warnings.append(f"The text is left in {len(more):,} more notes, commits or files.")
        warnings += [f"The text may be left in {file}." for file in sorted(tally.unread)]
        if tally.elsewhere:
            warnings.append(
                f"The text is left in other projects' messages ({tally.elsewhere:,}). "
                "--all-projects reaches them."
            )
        warnings += self._warnings
        if self._key or tally.counts:
            warnings += self.git_histories()
            warnings.append(
                "The agent hosts' own transcripts may still hold the text. If it is a secret, "
                "change it."
            )
        return warnings

    def git_histories(self) -> list[str]:
        workspace, folders = self._workspace, self.sweep.folders()
        if self._key and not self._key.startswith("personal:"):
            folders.remove(workspace.home.personal)
        warnings = [
            f"The git history in {folder / HISTORY}, its remote and other machines may still hold "
            "the text. docs/sharing.md says how to start that history afresh."
            for folder in folders
            if (folder / HISTORY).is_dir()
        ]
        is_teams = self._key.startswith("team:")
        if checkout := find_checkout(workspace.worktree if is_teams else folders[0]):
            warnings.append(
                f"The git history in {checkout.worktree}, and its remotes, may still hold the text."
            )
        return warnings

    def _remove_note(self) -> None:
        if not self._key:
            return
        workspace, key = self._workspace, Key.parse(self._key)
        if self._plan.version:
            with suppress(NotFound, Conflict):  # An earlier attempt has removed it.
                self._warnings += consequences.remove(workspace, key, self._plan.version).warnings
        workspace.journal.erase(key, self._plan.note_id)
        injections.erase_texts(workspace.state, workspace.project.id, self._key)

    def _mask(self) -> None:
        """Mask the state and then the files, as a hook may write a checkpoint from the state."""
        self.sweep.mask_rows(self._progress)
        self.sweep.mask_files()
        copies.clear_damaged_files(self.sweep, dry_run=self._dry_run)

    def _holders(self) -> set[str]:
        """The commits, team notes and hosts' notes with a trace, and notes that name the key."""
        index, holders = self._workspace.index, set()
        own = {note.key for note in catalog.own_notes(index) if not note.key.startswith("team:")}
        query = "SELECT key, title || char(10) || text FROM docs WHERE kind != 'message'"
        for key, text in index.db.run(query):
            if key not in own and f":{CHECKPOINTS}" not in key:
                self.sweep.tally.count_rare_words(text)
                holders |= {key} if self.sweep.mask.finds(text) else set()
        naming = catalog.naming(index, self._key) if self._key else ()
        return (holders | {n.key for n in naming if f":{CHECKPOINTS}" not in n.key}) - {self._key}


def _one_at_a_time(workspace: Workspace) -> AbstractContextManager[None]:
    if workspace.guest:
        raise ReadOnly("A purge can be run only on the server itself.")
    return locked(workspace.home.state / "purge.lock", workspace.patience)


def _finish_plans(workspace: Workspace) -> list[_Purge]:
    """Finish every project's interrupted purges, each as the actor who began it."""
    finished = []
    for path in workspace.home.state.glob(f"{_PLANS}/*{disk.TEMPORARY_SUFFIX}"):
        disk.unlink(path)
    for path in sorted(workspace.home.state.glob(f"{_PLANS}/*.json")):
        plan = _read_plan(path)
        is_here = (plan.project, plan.actor) == (workspace.project.id, workspace.actor)
        with closing(workspace.of_project(plan.project, actor=plan.actor, personal=True)) as own:
            purge = _Purge(workspace if is_here else own, plan, dry_run=False)
            try:
                purge.finish(path)
                finished.append(purge)
            except RememoError:
                if path.exists():
                    raise
    return finished


def _read_plan(path: Path) -> Plan:
    stored = json.loads(path.read_bytes())
    wanted = Traces(*(stored["traces"][name] for name in Traces._fields))
    return Plan(**stored | {"actor": Actor(**stored["actor"]), "traces": wanted})


def _purge_past(workspace: Workspace, wanted: str, dry_run: bool) -> Forgotten | None:
    """Forget a conversation or a commit, and clear its copies. None if the key is a note's."""
    try:
        key, is_held = past.find(workspace, wanted, to_forget=True), True
    except NotFound:  # It was forgotten earlier, and the backup may still have it.
        key, is_held = f"project:{wanted.strip().removeprefix('project:')}", False
    if not key or dry_run:
        return Forgotten(key, True, dry_run=True) if key else None
    warnings = past.forget(workspace, key).warnings if is_held else ()
    past.erase_from_log(workspace, key)
    purge = _Purge(workspace, Plan(workspace.project.id, workspace.actor, Traces()), False).begin()
    origin = "Git, or the agent host's own transcript, still holds the text."
    return Forgotten(key, True, (*warnings, *purge.warnings(), *purge.git_histories(), origin))
