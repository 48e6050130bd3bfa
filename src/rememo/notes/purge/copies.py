"""Rebuilds what is derived from the masked text: indexes, vectors, freed pages and backups."""

import mmap
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from rememo.core import disk
from rememo.core.database import Database
from rememo.core.secrets.scan import MARK
from rememo.core.text import decode
from rememo.notes.purge.mask import IN_A_NAME
from rememo.notes.purge.sweep import PurgeSweep
from rememo.store import contents, meaning, refresh
from rememo.store.contents import update_contents
from rememo.store.index import messages
from rememo.store.workspace import Workspace

# Rebuilding the state stops every project's hooks, which wait one second at most.
_REBUILT_AT_ONCE = 16 * 1024 * 1024  # bytes
_SEARCHED_AT_ONCE = 8 * 1024 * 1024  # bytes
_LONGEST_NEEDLE, _MOST_NEEDLES = 40, 50


def adopt_added_lines(sweep: PurgeSweep) -> None:
    """Turn the lines that someone added to a `MEMORY.md` into notes, so that masking finds them."""
    for workspace in _open_workspaces(sweep, _projects(sweep)):
        update_contents(workspace)


def clear_indexes(sweep: PurgeSweep) -> list[str]:
    """Clear the masked text from indexes, and return warnings.

    Each is updated in place, since building one again can take minutes.
    """
    home, updated, warnings = sweep.workspace.home, [], []
    projects = _projects(sweep)
    is_everywhere = projects.issuperset(sweep.workspace.registry.projects)
    for workspace in _open_workspaces(sweep, projects):
        _update_index(workspace, sweep)
        updated.append(workspace.index.db.path.stem)
        if not workspace.index.db.empty_log():
            warnings.append(_warn_of_reader(workspace.index.db))
    # A killed purge's copies, another release's files, and those of projects that are gone.
    for path in home.cache.glob(f"*-v[0-9]*{disk.TEMPORARY_SUFFIX}"):
        disk.unlink(path)
    for path in home.cache.glob("*-v[0-9]*.*"):
        is_reached = is_everywhere or path.name.startswith(tuple(projects))
        if is_reached and path.name.partition(".")[0] not in updated:
            try:
                disk.unlink(path)
            except PermissionError:
                warnings.append(f"{path} is in use. Close other agents, then delete it.")
    return warnings


def clear_state(sweep: PurgeSweep) -> list[str]:
    """Clear deleted text from the state's free pages, log and backup. Returns warnings.

    SQLite zeroes what is deleted, but older releases did not ask it to, and it may miss a moved
    row. So a small file is rebuilt, and a large one is searched, and rebuilt only if a trace is
    found.
    """
    state, needles = sweep.workspace.state, _needles(sweep)
    state.back_up()
    left = "\n".join(sweep.tally.left).lower().encode()
    gone = [needle for needle in needles if needle not in left]
    is_small = state.backup.stat().st_size <= _REBUILT_AT_ONCE
    if is_small or ((gone or not needles) and _file_holds(state.backup, gone)):
        state.run("VACUUM")
        state.back_up()
    return [] if state.empty_log() else [_warn_of_reader(state)]


def clear_damaged_files(sweep: PurgeSweep, *, dry_run: bool) -> None:
    """Delete damaged state files that hold a trace. Their readable rows were salvaged."""
    for path in sweep.workspace.state.damaged_files():
        if _file_holds(path, _needles(sweep)):
            sweep.tally.add("damaged files", str(path))
            if not dry_run:
                disk.unlink(path)


def _projects(sweep: PurgeSweep) -> set[str]:
    """The ids of the projects whose index may hold a trace. Each one indexes the personal notes."""
    is_everywhere = sweep.all_projects or sweep.touches_personal
    others = sweep.workspace.registry.projects if is_everywhere else ()
    return {sweep.workspace.project.id, *others}


def _open_workspaces(sweep: PurgeSweep, projects: set[str]) -> Iterator[Workspace]:
    """A workspace for each index that these projects have, with and without personal notes.

    Each is closed before the next is opened, as a home may have hundreds.
    """
    for project in sorted(projects):
        for personal in (True, False):
            with closing(sweep.workspace.of_project(project, personal=personal)) as view:
                if view.index.db.path.exists():
                    yield view
                elif personal:
                    _drop_stale_contents(view, sweep)


def _update_index(workspace: Workspace, sweep: PurgeSweep) -> None:
    index, state, project = workspace.index, workspace.state, workspace.project.id
    masked = state.rows(
        """SELECT host, session, seq FROM entries JOIN conversations c ON c.id = conversation
           WHERE project = ?1 AND (instr(text || name, ?2) OR (?3 AND instr(text, ?4)))""",
        [project, IN_A_NAME, bool(sweep.traces.secrets), MARK],
    )
    with index.db.transaction():
        for host, session, seq in masked:
            index.remove(messages.key_of(host, session), seq)
            index.set_position(messages.key_of(host, session), "masked")
    messages.catch_up(index, state, project)
    refresh.notes(workspace)
    update_contents(workspace, also=[root.scope for root in workspace.roots])
    _drop_stale_contents(workspace, sweep)
    meaning.prune(workspace)
    # Full-text tables keep the stems of deleted text until their parts are merged.
    for table in index.db.column("SELECT name FROM sqlite_master WHERE sql LIKE '%USING fts5(%'"):
        index.db.run(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
    if index.db.path.stat().st_size <= _REBUILT_AT_ONCE or _pages_hold(index.db, _needles(sweep)):
        index.db.run("VACUUM")


def _pages_hold(database: Database, needles: list[bytes]) -> bool:
    """Whether any page holds a needle.

    A copy is read, since closing the file itself would drop this process's locks on it.
    """
    copy = database.path.with_suffix(disk.TEMPORARY_SUFFIX)
    try:
        disk.unlink(copy)
        database.copy_to(copy)
        return _file_holds(copy, needles)
    finally:
        disk.unlink(copy)


def _drop_stale_contents(workspace: Workspace, sweep: PurgeSweep) -> None:
    """Delete a `MEMORY.md` that holds a trace and cannot be regenerated just now."""
    path = contents.path_in(workspace.folder)
    is_stale = workspace.mode != "on" or not workspace.index.db.path.exists()
    if is_stale and path.is_file() and sweep.mask_elsewhere.finds(decode(path.read_bytes())):
        disk.unlink(path)


def _needles(sweep: PurgeSweep) -> list[bytes]:
    """Pieces of the traces as a file would have them, in lower case."""
    traces = sweep.traces
    texts = [*traces.literals, *traces.secrets, *traces.sentences, *traces.short_sentences]
    return [text[:_LONGEST_NEEDLE].encode().lower() for text in texts]


def _file_holds(path: Path, needles: list[bytes]) -> bool:
    """Whether the file holds a needle. With none or too many to look for, it is taken to."""
    if not path.stat().st_size:
        return False
    if not 0 < len(needles) <= _MOST_NEEDLES:
        return True
    overlap = max(map(len, needles))
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        for start in range(0, len(content), _SEARCHED_AT_ONCE):
            part = content[start : start + _SEARCHED_AT_ONCE + overlap].lower()
            if any(needle in part for needle in needles):
                return True
    return False


def _warn_of_reader(database: Database) -> str:
    return f"A running process keeps the text in {database.path}-wal. It is cleared after that."
