"""Moves everything of one project into another. An interrupted merge is finished by repeating it.

Files are moved as they are, since the write path would refuse a broken or overfull one.
"""

import filecmp
import itertools
import os
import shutil
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path

from rememo.api.admin import projects
from rememo.core import disk
from rememo.core.config.options import OPTIONS
from rememo.core.database import Database
from rememo.core.format import links as syntax
from rememo.core.format.keys import SLOTS, Key
from rememo.core.format.note import Note
from rememo.core.text import slug
from rememo.errors import BadInput, RememoError
from rememo.records import Merged
from rememo.store import contents, refresh
from rememo.store.contents import update_contents
from rememo.store.files.remotes import HISTORY
from rememo.store.index import links
from rememo.store.state import audit
from rememo.store.workspace import Workspace
from rememo.sync.jobs import request_commit

_LONGEST_STEM = 165  # characters; with `-from-PROJECT` and a number, a key stays within its limit


def merge(workspace: Workspace, source: str, target: str | None, *, dry_run: bool) -> Merged:
    pair = workspace.registry.find(source), projects.find_or_current(workspace, target)
    if pair[0].id == pair[1].id:
        raise BadInput(f"{source} cannot be merged into itself. Name the project to merge it into.")
    with (
        closing(workspace.of_project(pair[0].id)) as old,
        closing(workspace.of_project(pair[1].id)) as new,
    ):
        for side in (old, new):
            side.check_writable()
            refresh.notes(side)
            update_contents(side, ["project"])  # Lines that someone added there become notes.
        with old.locked():
            plan = _Merge(old, new)
            if dry_run:
                return plan.report()
            warnings = plan.run()
        refresh.notes(new)
        warnings += update_contents(new)
        request_commit(new)
        return plan.report(*warnings)


class _Merge:
    """Plans where each of the source's files goes. `run` carries the plan out."""

    def __init__(self, source: Workspace, target: Workspace) -> None:
        self._source, self._target = source, target
        self._moves: dict[str, str] = {}  # {path in the source: path in the target}
        self._identical: set[str] = set()
        names = _list_files(source.folder)
        # Case is ignored, since the notes may be synced to a system that ignores it.
        held = {path.casefold(): path for path in _list_files(target.folder)}
        taken = {*held, *(name.casefold() for name in names)}
        for name in names:
            twin = held.get(name.casefold())
            if twin == name and _are_equal(source.folder / name, target.folder / name):
                self._identical.add(name)
            elif twin or os.path.lexists(target.folder / name):
                self._moves[name] = self._free_name(name, taken)
            else:
                self._moves[name] = name
        self._renamed = {
            _key(old): _key(new) for old, new in self._moves.items() if old != new and _is_note(old)
        }

    def report(self, *warnings: str) -> Merged:
        source, target = self._source, self._target
        dropped = [
            f"{source.name} set {name} to {source.settings.value(name)!r}, which is not carried "
            f"over: {target.name}'s settings apply."
            for name in OPTIONS
            if source.settings.value(name) != target.settings.value(name)
            and source.settings.origin(name) == "project"
            and name != "project.name"
        ]
        if (target.folder / ".git").exists():
            dropped.append(f"{target.name} is kept in git: the notes will go wherever it syncs.")
        moved, identical = sum(map(_is_note, self._moves)), sum(map(_is_note, self._identical))
        warnings = (*dropped, *warnings)
        return Merged(source.name, target.name, moved, identical, self._renamed, warnings)

    def run(self) -> list[str]:
        """Merge, and return warnings. The registry changes last, so a repeat finds the source."""
        source, target = self._source, self._target
        pointing = [link for link in links.resolved(source.index) if link.key in self._renamed]
        warnings = [warning for link in pointing for warning in self._repoint(link)]
        _transfer_rows(target.state, source.project.id, target.project.id, self._renamed)
        for old, new in self._moves.items():
            disk.make_folder((target.folder / new).parent)
            shutil.move(source.folder / old, target.folder / new)
        for name in self._identical:
            disk.delete(source.folder / name)
        with target.registry.editing():
            target.registry.absorb(source.project, target.project)
        detail = f"{len(self._moves):,} files from {source.name} ({source.project.id})"
        audit.record(target.state, target.project.id, target.actor, "merge", detail=detail)
        return [*warnings, *self._clear_source()]

    def _free_name(self, name: str, taken: set[str]) -> str:
        stem, suffix = os.path.splitext(name)
        tag = f"-from-{slug(self._source.name, 20) or self._source.project.id}"
        tag = tag.replace("-", "_") if name.startswith(SLOTS) else tag
        numbers = itertools.chain([""], map(str, itertools.count(2)))
        candidates = (f"{stem[:_LONGEST_STEM]}{tag}{number}{suffix}" for number in numbers)
        free = next(candidate for candidate in candidates if candidate.casefold() not in taken)
        taken.add(free.casefold())
        return free

    def _repoint(self, link: links.Resolved) -> list[str]:
        """Point a link at its note's new key, since the old key is now the target's note."""
        new = self._renamed[link.key]
        key = Key.parse(link.source)
        is_path = syntax.is_path(link.target)
        target = syntax.path_between(key, Key.parse(new)) if is_path else new
        targets = {syntax.readings(link.target)[-1]: target}

        def edit(old: Note | None) -> Note:
            note = old or self._source.files.require(key).note
            if link.target in (replaced := note.items("supersedes")):
                repointed = [new if item == link.target else item for item in replaced]
                note = note.with_fields({"supersedes": repointed})
            return note.with_body(syntax.retarget(note.body, targets.get))

        if (
            key.scope == "project"
            and not key.is_mounted
            and f"{key.path}.md" not in self._identical
        ):
            try:
                self._source.writer.change(key, edit, "merge")
            except RememoError as error:
                return [f"{key} still links to {link.target}, which is now {new}. {error}"]
        return []

    def _clear_source(self) -> list[str]:
        folder = self._source.folder
        self._source.index.db.discard()
        self._source.state.run("DELETE FROM marks WHERE instr(name, ?)", [self._source.project.id])
        contents.path_in(folder).unlink(missing_ok=True)
        for parent, _, _ in os.walk(folder, topdown=False):
            if not {".git", HISTORY} & {*Path(parent).relative_to(folder).parts}:
                with suppress(OSError):  # Only empty folders go.
                    os.rmdir(parent)
        return [f"{folder} was left in place, with its git history."] if folder.exists() else []


def _list_files(folder: Path) -> list[str]:
    """The paths of a project's files, but for `MEMORY.md` and git's own."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in (".git", HISTORY)]
        linked = [name for name in folders if Path(parent, name).is_symlink()]
        found += [Path(parent, name) for name in [*names, *linked] if not name.startswith(".git")]
    return sorted(p.relative_to(folder).as_posix() for p in found if p != contents.path_in(folder))


def _are_equal(one: Path, other: Path) -> bool:
    are_plain = not (one.is_symlink() or other.is_symlink())
    return are_plain and filecmp.cmp(one, other, shallow=False)


def _is_note(name: str) -> bool:
    return name.endswith(".md") and not name.startswith(".")


def _key(name: str) -> str:
    return str(Key("project", name.removesuffix(".md")))


def _transfer_rows(state: Database, source: str, target: str, renamed: Mapping[str, str]) -> None:
    """Move old versions and every table with a project column. `renamed` maps old keys to new."""
    ids = [source, target]
    with state.transaction():
        for table, owner in (("versions", "owner"), ("audit", "project")):
            state.run_each(
                f"UPDATE {table} SET key = ?3 WHERE {owner} = ?1 AND key = ?2",
                [(source, *pair) for pair in renamed.items()],
            )
        state.run_each(
            """UPDATE injected_items SET key = ?3 WHERE key = ?2 AND lender = ''
               AND entry IN (SELECT id FROM audit WHERE project = ?1)""",
            [(source, *pair) for pair in renamed.items()],
        )
        state.run("UPDATE versions SET owner = ?2 WHERE owner = ?1", ids)
        state.run(  # A session that both projects recorded keeps both conversations.
            """UPDATE conversations SET session = session || '-' || ?1 WHERE project = ?1
               AND (host, session) IN
                   (SELECT host, session FROM conversations WHERE project = ?2)""",
            ids,
        )
        for table in state.column(
            """SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c
               WHERE t.type = 'table' AND c.name = 'project'"""
        ):
            state.run(f"UPDATE OR IGNORE {table} SET project = ?2 WHERE project = ?1", ids)
