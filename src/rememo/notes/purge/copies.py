"""Clears what masking leaves behind: indexes, vectors, freed pages, logs and backups."""

import mmap
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from rememo.core import disk
from rememo.core.database import Database
from rememo.core.secrets.scan import MARK
from rememo.core.text import decode
from rememo.notes.purge.mask import IN_A_NAME
from rememo.notes.purge.reach import Reach
from rememo.store import meaning, refresh
from rememo.store.aftermath import update_contents
from rememo.store.files import contents_file
from rememo.store.index import messages
from rememo.store.workspace import Workspace

# Rebuilding the state stops every project's hooks, which wait one second at most.
_REBUILT_AT_ONCE = 16 * 1024 * 1024  # bytes
_SEARCHED_AT_ONCE = 8 * 1024 * 1024  # bytes
_SHORTEST_NEEDLE, _LONGEST_NEEDLE, _MOST_NEEDLES = 8, 40, 50


def adopt_added_lines(reach: Reach) -> None:
    """Turn the lines that someone added to a `MEMORY.md` into notes, so that masking finds them."""
    for workspace in _views(reach, _projects(reach)):
        update_contents(workspace)


def clear_indexes(reach: Reach) -> list[str]:
    """Clear the masked text from indexes, and return warnings.

    Each is updated in place, since building one again can take minutes.
    """
    home, updated, warnings = reach.workspace.home, [], []
    projects = _projects(reach)
    is_everywhere = projects.issuperset(reach.workspace.registry.projects)
    for workspace in _views(reach, projects):
        _update(workspace, reach)
        updated.append(workspace.index.db.path.stem)
        if not workspace.index.db.empty_log():
            warnings.append(_still_read(workspace.index.db))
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


def clear_state(reach: Reach) -> list[str]:
    """Clear deleted text from the state's free pages, log and backup. Returns warnings.

    SQLite zeroes what is deleted, but older releases did not ask it to, and it may miss a moved
    row. So a small file is rebuilt, and a large one is searched, and rebuilt only if a trace is
    found.
    """
    state, needles = reach.workspace.state, _needles(reach)
    state.back_up()
    left = "\n".join(reach.tally.left).lower().encode()
    gone = [needle for needle in needles if needle not in left]
    if state.backup.stat().st_size <= _REBUILT_AT_ONCE or _holds(state.backup, gone):
        state.run("VACUUM")
        state.back_up()
    return [] if state.empty_log() else [_still_read(state)]


def clear_damaged_files(reach: Reach) -> None:
    """Delete damaged state files that hold a trace. Their readable rows were salvaged."""
    for path in reach.workspace.state.damaged_files():
        if _holds(path, _needles(reach)):
            reach.tally.add("damaged files", str(path))
            if not reach.dry_run:
                disk.unlink(path)


def _projects(reach: Reach) -> set[str]:
    """The ids of the projects whose index may hold a trace. Each one indexes the personal notes."""
    is_personal = reach.touches_personal or reach.traces.key.startswith("personal:")
    others = reach.workspace.registry.projects if reach.all_projects or is_personal else ()
    return {reach.workspace.project.id, *others}


def _views(reach: Reach, projects: set[str]) -> Iterator[Workspace]:
    """A workspace for each index that these projects have, with and without personal notes.

    Each is closed before the next is opened, as a home may have hundreds.
    """
    for project in sorted(projects):
        for personal in (True, False):
            with closing(reach.workspace.of_project(project, personal=personal)) as view:
                if view.index.db.path.exists():
                    yield view
                elif personal:
                    _drop_stale_contents(view, reach)


def _update(workspace: Workspace, reach: Reach) -> None:
    index, state, project = workspace.index, workspace.state, workspace.project.id
    masked = state.rows(
        """SELECT host, session, seq FROM entries JOIN conversations c ON c.id = conversation
           WHERE project = ?1 AND (instr(text || name, ?2) OR (?3 AND instr(text, ?4)))""",
        [project, IN_A_NAME, bool(reach.traces.secrets), MARK],
    )
    with index.db.transaction():
        for host, session, seq in masked:
            index.remove(messages.key_of(host, session), seq)
            index.set_position(messages.key_of(host, session), "masked")
    messages.catch_up(index, state, project)
    refresh.notes(workspace)
    update_contents(workspace, also=[root.scope for root in workspace.roots])
    _drop_stale_contents(workspace, reach)
    meaning.prune(workspace)
    # Full-text tables keep the stems of deleted text until their parts are merged.
    for table in index.db.column("SELECT name FROM sqlite_master WHERE sql LIKE '%USING fts5(%'"):
        index.db.run(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
    if index.db.path.stat().st_size <= _REBUILT_AT_ONCE or _pages_hold(index.db, _needles(reach)):
        index.db.run("VACUUM")


def _pages_hold(database: Database, needles: list[bytes]) -> bool:
    """Whether any page holds a needle.

    A copy is read, since closing the file itself would drop this process's locks on it.
    """
    copy = database.path.with_suffix(disk.TEMPORARY_SUFFIX)
    try:
        disk.unlink(copy)
        database.copy_to(copy)
        return _holds(copy, needles)
    finally:
        disk.unlink(copy)


def _drop_stale_contents(workspace: Workspace, reach: Reach) -> None:
    """Delete a `MEMORY.md` that holds a trace and cannot be regenerated just now."""
    path = contents_file.path_in(workspace.folder)
    is_stale = workspace.mode != "on" or not workspace.index.db.path.exists()
    if is_stale and path.is_file() and reach.elsewhere.finds(decode(path.read_bytes())):
        disk.unlink(path)


def _needles(reach: Reach) -> list[bytes]:
    """Pieces of the traces as a file would have them, in lower case."""
    traces = reach.traces
    texts = [*traces.literals, *traces.secrets, *traces.sentences, *traces.short_sentences]
    texts += [label for label in traces.labels if len(label) >= _SHORTEST_NEEDLE]
    return [text[:_LONGEST_NEEDLE].encode().lower() for text in texts]


def _holds(path: Path, needles: list[bytes]) -> bool:
    """Whether the file holds a needle. With too many to look for, it is taken to."""
    if not path.stat().st_size:
        return False
    if len(needles) > _MOST_NEEDLES:
        return True
    overlap = max(map(len, needles), default=0)
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        for start in range(0, len(content), _SEARCHED_AT_ONCE):
            part = content[start : start + _SEARCHED_AT_ONCE + overlap].lower()
            if any(needle in part for needle in needles):
                return True
    return False


def _still_read(database: Database) -> str:
    return f"A running process keeps the text in {database.path}-wal. It is cleared after that."
