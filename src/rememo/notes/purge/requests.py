"""`forget --purge` and `purge`: plans a purge, and carries it out.

A plan is written down first, and every step may be repeated. So a killed purge is simply run again.
"""

import json
import os
import time
from contextlib import AbstractContextManager, closing, suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from rememo.core import disk
from rememo.core.events import Actor
from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.git import find_checkout
from rememo.core.home import Home
from rememo.core.lock import locked
from rememo.errors import BadInput, Conflict, NotFound, ReadOnly, RememoError, StorageError
from rememo.notes import past, read
from rememo.notes.edit import draft_paths
from rememo.notes.purge import copies, rows, traces
from rememo.notes.purge.mask import SecretSearch
from rememo.notes.purge.report import Report
from rememo.notes.purge.sweep import PurgeSweep
from rememo.notes.purge.traces import Traces
from rememo.records import Forgotten, Purged
from rememo.store import consequences, schedule
from rememo.store.files.remotes import HISTORY
from rememo.store.index.sweep import Progress
from rememo.store.state import audit, injections, purged, queue
from rememo.store.workspace import Workspace

_PLANS = "purges"  # the folder, in `state/`
_RETRY_SECONDS = 600


class _Plan(NamedTuple):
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
        for plan, report in [] if dry_run else _finish_plans(workspace):
            if plan.project == workspace.project.id and plan.traces.is_of(key, match):
                return report.forgotten()
        if key and not match and (result := _purge_past(workspace, key, dry_run)):
            return result
        found = read.key_or_match(workspace, key, match)
        current = workspace.files.load(found)
        if current:
            workspace.writer.check_erasable(current)
        note_id, version = (current.note.text("id"), current.version) if current else ("", "")
        old = workspace.journal.old_versions(found, note_id)
        if not (notes := [Note.parse(each.content) for each in [*old, current] if each]):
            raise workspace.files.not_found(found)
        wanted = traces.of_note(found, notes)
        plan = _Plan(workspace.project.id, workspace.actor, wanted, all_projects, note_id, version)
        return _begin(workspace, plan, dry_run).forgotten()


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
    with _one_at_a_time(workspace):
        if not dry_run:
            _finish_plans(workspace)
        if text is None:  # The search is nearly all of the work.
            found = search_secrets(workspace, all_projects=all_projects, progress=progress).found
            wanted, progress = Traces(secrets=sorted(found)), None
        else:
            wanted = traces.of_text(text)
        plan = _Plan(workspace.project.id, workspace.actor, wanted, all_projects)
        report = _begin(workspace, plan, dry_run, progress)
    if others := [other for other in report.remaining() if other not in wanted.literals]:
        report.remarks.append(f"It is left where it is spelled {', '.join(others)}.")
    return Purged(dry_run, report.masked(), report.warnings())


def search_secrets(
    workspace: Workspace,
    *,
    all_projects: bool,
    at_most: float = float("inf"),
    progress: Progress | None = None,
) -> SecretSearch:
    """Look for stored secrets in the notes, then the state, and stop after so many characters."""
    sweep = PurgeSweep(workspace, Traces(), all_projects=all_projects, dry_run=True)
    search = SecretSearch(workspace.secret_patterns, at_most)
    for path in chain((path for _, path in sweep.files()), draft_paths(workspace.home)):
        search.note(sweep.read(path))
    for row in rows.read_all(workspace.state, progress):
        if not search.is_complete:
            break
        if sweep.covers(row.project):
            row.masked(search)
    return search


def finish(workspace: Workspace) -> None:
    """The worker's job: finish interrupted purges."""
    with _one_at_a_time(workspace):
        _finish_plans(workspace)
    if is_unfinished(workspace.home):
        reason = "A running process still reads the purged text."
        raise queue.Postponed(reason, time.time() + _RETRY_SECONDS)


def is_unfinished(home: Home) -> bool:
    return any(home.state.glob(f"{_PLANS}/*.json"))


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
    report = _begin(workspace, _Plan(workspace.project.id, workspace.actor, Traces()), False)
    origin = "Git, or the agent host's own transcript, still holds the text."
    histories = _git_histories(workspace, [workspace.folder], key)
    return Forgotten(key, True, (*warnings, *report.warnings(), *histories, origin))


def _one_at_a_time(workspace: Workspace) -> AbstractContextManager[None]:
    if workspace.guest:
        raise ReadOnly("A purge can be run only on the server itself.")
    return locked(workspace.home.state / "purge.lock", workspace.patience)


def _begin(
    workspace: Workspace, plan: _Plan, dry_run: bool, progress: Progress | None = None
) -> Report:
    sweep = PurgeSweep(workspace, plan.traces, all_projects=plan.all_projects, dry_run=dry_run)
    if dry_run:
        sweep.run(progress)
        copies.clear_damaged_files(sweep)
        return _concluded(sweep)
    job = schedule.request(workspace, "purge")
    written = workspace.home.state / _PLANS / f"{os.urandom(6).hex()}.json"
    parts = {"actor": plan.actor._asdict(), "traces": plan.traces._asdict()}
    disk.save(written, json.dumps(plan._asdict() | parts).encode())
    _carry_out(plan, written, sweep, progress)
    if not is_unfinished(workspace.home):
        queue.cancel(workspace.state, job)
    return _concluded(sweep)


def _finish_plans(workspace: Workspace) -> list[tuple[_Plan, Report]]:
    """Finish every project's interrupted purges, each as the actor who began it."""
    finished = []
    for path in workspace.home.state.glob(f"{_PLANS}/*{disk.TEMPORARY_SUFFIX}"):
        disk.unlink(path)
    for path in sorted(workspace.home.state.glob(f"{_PLANS}/*.json")):
        stored = json.loads(path.read_bytes())
        wanted = Traces(*(stored["traces"][name] for name in Traces._fields))
        plan = _Plan(**stored | {"actor": Actor(**stored["actor"]), "traces": wanted})
        with closing(workspace.of_project(plan.project, actor=plan.actor, personal=True)) as own:
            sweep = PurgeSweep(own, plan.traces, all_projects=plan.all_projects, dry_run=False)
            sweep.touches_personal = True  # The killed purge may have masked a personal note.
            try:
                _carry_out(plan, path, sweep)
                finished.append((plan, _concluded(sweep)))
            except RememoError:
                if path.exists():
                    raise
    return finished


def _carry_out(
    plan: _Plan, written: Path, sweep: PurgeSweep, progress: Progress | None = None
) -> None:
    """Deletes the plan's file, `written`, once nothing is left to do."""
    workspace = sweep.workspace
    try:
        sweep.report.remarks += _remove_note(workspace, plan) if plan.traces.key else ()
    except RememoError as error:
        if not isinstance(error, StorageError):  # A refusal leaves nothing to finish.
            disk.unlink(written)
        raise
    # The gate learns of it before the sweep, so that nothing comes in behind that.
    reach = purged.EVERYWHERE if plan.all_projects else plan.project
    purged.add(workspace.state, reach, plan.traces.phrases())
    copies.adopt_added_lines(sweep)
    sweep.run(progress)
    copies.clear_damaged_files(sweep)
    audit.record(workspace.state, plan.project, workspace.actor, "purge")
    if copies.clear(sweep):
        disk.delete(written)


def _remove_note(workspace: Workspace, plan: _Plan) -> tuple[str, ...]:
    """Returns warnings."""
    key, warnings = Key.parse(plan.traces.key), tuple[str, ...]()
    if plan.version:
        with suppress(NotFound, Conflict):  # An earlier attempt has removed it.
            warnings = tuple(consequences.remove(workspace, key, plan.version).warnings)
    workspace.journal.erase(key, plan.note_id)
    injections.erase_texts(workspace.state, workspace.project.id, str(key))
    return warnings


def _concluded(sweep: PurgeSweep) -> Report:
    """The sweep's report, with the places that no purge reaches."""
    report, key = sweep.report, sweep.traces.key
    sweep.name_other_holders()
    if key or report.masked():
        personal = sweep.workspace.home.personal
        folders = [f for f in sweep.folders() if f != personal or sweep.touches_personal]
        report.remarks += _git_histories(sweep.workspace, folders, key)
        report.remarks.append(
            "The agent hosts' own transcripts may still hold the text. If it is a secret, "
            "change it."
        )
    return report


def _git_histories(workspace: Workspace, folders: list[Path], key: str) -> list[str]:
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
