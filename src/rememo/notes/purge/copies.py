"""Rebuilds what is derived from the masked text: contents, indexes, freed pages and backups."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from rememo.core import disk
from rememo.core.secrets.scan import MARK
from rememo.core.text import decode
from rememo.notes.purge.mask import IN_A_NAME
from rememo.notes.purge.sweep import PurgeSweep
from rememo.notes.purge.traces import Traces
from rememo.store import contents, meaning, refresh
from rememo.store.contents import update_contents
from rememo.store.index import messages
from rememo.store.state import conversations
from rememo.store.workspace import Workspace

# Rebuilding the state stops every project's hooks, which wait one second at most.
_REBUILT_AT_ONCE = 16 * 1024 * 1024  # bytes
_SEARCHED_AT_ONCE = 8 * 1024 * 1024  # bytes
_LONGEST_NEEDLE, _MOST_NEEDLES = 40, 50


def adopt_added_lines(sweep: PurgeSweep) -> None:
    """Turn the lines that someone added to a `MEMORY.md` into notes, so that masking finds them."""
    for view in _views(sweep, everywhere=sweep.all_projects):
        paths = map(contents.path_in, (view.folder, view.home.personal))
        if view.personal and any(sweep.mask.finds(decode(sweep.read(path))) for path in paths):
            refresh.notes(view)
            update_contents(view)


def clear(sweep: PurgeSweep) -> bool:
    """False if a running process still keeps the text somewhere. The report says where."""
    in_use = [*_clear_indexes(sweep), *_clear_state(sweep)]
    sweep.report.remarks += [
        f"A running process keeps the text in {path}. It is cleared after that." for path in in_use
    ]
    return not in_use


def clear_damaged_files(sweep: PurgeSweep) -> None:
    """Delete damaged state files that hold a trace. Their readable rows were salvaged."""
    for path in sweep.workspace.state.damaged_files():
        if _may_hold(path, sweep.traces):
            sweep.delete(path)


def _clear_indexes(sweep: PurgeSweep) -> Iterator[str]:
    """Yields the files that are in use. Every project indexes the personal notes."""
    cache, updated = sweep.workspace.home.cache, []
    everywhere = sweep.all_projects or sweep.touches_personal
    for view in _views(sweep, everywhere=everywhere):
        if view.index.db.path.exists():
            _update_index(view, sweep.traces)
            updated.append(view.index.db.path.stem)
            yield from [] if view.index.db.empty_log() else [f"{view.index.db.path}-wal"]
    # Another release's files, and those of projects that are gone.
    for path in cache.glob(f"{'' if everywhere else sweep.workspace.project.id}*-v[0-9]*.*"):
        if path.name.partition(".")[0] not in updated:
            try:
                disk.unlink(path)
            except PermissionError:
                yield str(path)


def _clear_state(sweep: PurgeSweep) -> Iterable[str]:
    """Clear deleted text from the state's free pages, log and backup.

    SQLite zeroes what is deleted, but older releases did not ask it to, and it may miss a moved
    row. So a small file is rebuilt, and a large one is if a search finds a trace in it.
    """
    state = sweep.workspace.state
    state.back_up()
    if state.backup.stat().st_size <= _REBUILT_AT_ONCE or _may_hold(state.backup, sweep.traces):
        state.run("VACUUM")
        state.back_up()
    return [] if state.empty_log() else [f"{state.path}-wal"]


def _views(sweep: PurgeSweep, *, everywhere: bool) -> Iterator[Workspace]:
    workspace = sweep.workspace
    others = workspace.registry.projects if everywhere else ()
    for project in sorted({workspace.project.id, *others}):
        for view in refresh.views_of(workspace, project):
            view.settings.override("mode", "on")
            yield view


def _update_index(workspace: Workspace, traces: Traces) -> None:
    """In place, since building one again can take minutes."""
    index, state, project = workspace.index, workspace.state, workspace.project.id
    masked = state.rows(
        """SELECT c.id, host, session, seq FROM entries JOIN conversations c ON c.id = conversation
           WHERE project = ?1 AND (instr(text || name, ?2) OR (?3 AND instr(text, ?4)))""",
        [project, IN_A_NAME, bool(traces.secrets), MARK],
    )
    with index.db.transaction():
        for _, host, session, seq in masked:
            index.remove(messages.key_of(host, session), seq)
    conversations.mark_changed(state, {conversation for conversation, *_ in masked})
    messages.catch_up(index, state, project)
    refresh.notes(workspace)
    update_contents(workspace, also=[root.scope for root in workspace.roots])
    meaning.prune(workspace)
    index.drop_deleted_words()
    index.db.run("VACUUM")


def _may_hold(path: Path, traces: Traces) -> bool:
    """Whether the file has a piece of a trace. With none or too many to look for, it may."""
    needles = [text[:_LONGEST_NEEDLE].encode().lower() for text in (*traces.texts, *traces.secrets)]
    if not 0 < len(needles) <= _MOST_NEEDLES:
        return True
    overlap, part = max(map(len, needles)), b""
    with path.open("rb") as file:
        while more := file.read(_SEARCHED_AT_ONCE):
            part = part[-overlap:] + more.lower()
            if any(needle in part for needle in needles):
                return True
    return False
