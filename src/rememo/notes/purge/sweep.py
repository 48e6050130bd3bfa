"""One pass over the rows and files that a purge reaches.

The purge of a text masks it in every note. That of a note leaves other notes, and names them.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rememo.core import disk
from rememo.core.format.keys import INDEX_NAME, Key, is_key
from rememo.core.format.note import MAX_BYTES, Note
from rememo.core.text import decode, is_unicode
from rememo.notes.edit import draft_paths
from rememo.notes.purge import rows
from rememo.notes.purge.mask import Mask
from rememo.notes.purge.report import Report, example
from rememo.notes.purge.traces import Traces
from rememo.store.files import slots, tombstones
from rememo.store.files.remotes import HISTORY
from rememo.store.index import catalog
from rememo.store.index.sweep import Progress
from rememo.store.workspace import Workspace

_LARGEST_READ = 16 * MAX_BYTES
_WITHOUT_TEXT = (HISTORY, ".git", tombstones.FOLDER)  # folders of compressed objects, and digests


class PurgeSweep:
    def __init__(
        self, workspace: Workspace, traces: Traces, *, all_projects: bool, dry_run: bool
    ) -> None:
        self.workspace, self.traces, self.all_projects = workspace, traces, all_projects
        self.report = Report(traces, dry_run=dry_run)
        self.mask = Mask(traces, workspace.secret_patterns)
        self._mask_elsewhere = Mask(traces.in_other_projects(), workspace.secret_patterns)
        self._dry_run = dry_run
        self._own = (workspace.project.id, "personal", None)  # as rows name their project
        self.touches_personal = traces.key.startswith("personal:")

    def run(self, progress: Progress | None = None) -> None:
        """Mask the state and then the files, as a hook may write a checkpoint from the state."""
        state, home = self.workspace.state, self.workspace.home
        due = [row for row in rows.read_all(state, progress) if self._is_due(row)]
        rows.rewrite(state, [] if self._dry_run else due, self._mask_for)
        for folder, path in self.files():
            self._sweep_file(folder, path)
        of_note = draft_paths(home, Key.parse(self.traces.key)) if self.traces.key else []
        for path in draft_paths(home):
            if path in of_note:
                self.delete(path)
            else:
                self._rewrite(path, "drafts", self.mask)
        for path in home.state.iterdir():
            is_own = path.name.startswith(("state.db", "projects.json")) or path.suffix == ".lock"
            if path.is_file() and not is_own and self.mask.finds(decode(self.read(path))):
                self.delete(path)

    def name_other_holders(self) -> None:
        """Report the commits, team notes and hosts' notes with a trace, and links to the note."""
        index, key, holders = self.workspace.index, self.traces.key, set()
        own = {note.key for note in catalog.own_notes(index) if not note.key.startswith("team:")}
        query = "SELECT key, title || char(10) || text FROM docs WHERE kind != 'message'"
        for other, text in index.db.run(query):
            if other not in own and not Key.stored(other).is_checkpoint:
                self.report.count_rare_words(text)
                holders |= {other} if self.mask.finds(text) else set()
        holders |= {note.key for note in catalog.naming(index, key)} if key else set()
        self.report.holders |= {k for k in holders - {key} if not Key.stored(k).is_checkpoint}

    def covers(self, project: str | None) -> bool:
        return self.all_projects or project in self._own

    def folders(self) -> list[Path]:
        others = sorted(self.workspace.home.projects.glob("*")) if self.all_projects else []
        return list(dict.fromkeys([self.workspace.folder, self.workspace.home.personal, *others]))

    def files(self) -> Iterator[tuple[Path, Path]]:
        """(scope's folder, path) of each note, and of whatever else was left among the notes."""
        for folder in self.folders():
            for parent, folders, names in os.walk(folder, onerror=self._report_unread):
                folders[:] = [name for name in folders if name not in _WITHOUT_TEXT]
                for path in (Path(parent, name) for name in names):
                    is_file = not path.is_symlink() and os.path.isfile(path)
                    if is_file and path != folder / f"{INDEX_NAME}.md" and self._has_text(path):
                        yield folder, path

    def read(self, path: Path) -> bytes:
        """Empty for a file that cannot be read, which the report then names."""
        try:
            if path.stat().st_size <= _LARGEST_READ:
                return path.read_bytes()
            self.report.unread.add(f"{path}, which is too large to read")
        except OSError as error:
            self._report_unread(error)
        return b""

    def delete(self, path: Path) -> None:
        self.report.add("working files")
        if not self._dry_run:
            disk.unlink(path)

    def _has_text(self, path: Path) -> bool:
        """False for an image or another binary file."""
        if ".md" in path.name.lower() or _is_temporary(path):
            return True
        return b"\0" not in (data := self.read(path)) or is_unicode(data)

    def _mask_for(self, project: str | None) -> Mask:
        return self.mask if project in self._own else self._mask_elsewhere

    def _is_due(self, row: rows.Row) -> bool:
        """Enters the row in the report, and returns whether it is to be masked."""
        masked, key, report = row.masked(self._mask_for(row.project)), self.traces.key, self.report
        is_message = row.table == "entries"
        if is_message and self.covers(row.project):
            report.count_rare_words(masked.text)
        if masked == row:
            return False
        # A personal note is in the log of every project where it was sent.
        if not (self.covers(row.project) or (row.place == rows.LOG and "personal:" in row.text)):
            report.elsewhere += is_message
            return False
        if row.table == "versions":
            note = row.texts["key"]
            if key and note != key and not Key.stored(note).is_checkpoint:
                report.holders |= set() if row.is_disposable else {f"the history of {note}"}
                return False
            self.touches_personal |= row.project == "personal"
            if row.is_disposable or note == key:  # It is reported as a note.
                return True
        # The purge itself adds rows that hold only the note's key.
        changed = {column for column, text in row.texts.items() if text != masked.texts[column]}
        if changed - {"key", "item", "reason"}:
            is_prose = row.table in ("entries", "proposals")
            report.add(row.place, example(row.text, masked.text) if is_prose else "")
        return True

    def _sweep_file(self, folder: Path, path: Path) -> None:
        is_personal, name = folder == self.workspace.home.personal, path.relative_to(folder)
        is_own = is_personal or folder == self.workspace.folder
        mask = self.mask if is_own else self._mask_elsewhere
        key = Key("personal" if is_personal else "project", name.as_posix().removesuffix(".md"))
        is_note = path.suffix == ".md" and not any(part[0] == "." for part in name.parts)
        if _is_temporary(path):
            if mask.finds(decode(self.read(path))):
                self.delete(path)
        elif is_note and key.is_checkpoint:
            self._rewrite(path, "checkpoints", mask)
        elif is_note and not self.traces.key:
            self._mask_note(folder, key, mask)
        elif not (is_own and is_note and str(key) == self.traces.key):
            self.report.count_rare_words(decode(data := self._read_unicode(path)))
            if mask.note(data) != data:
                self.report.holders.add(str(key if is_own and is_note and is_key(key) else path))

    def _mask_note(self, folder: Path, key: Key, mask: Mask) -> None:
        """Mask a note's text, and its file name if that holds a trace."""
        path, renamed = (folder / f"{name}.md" for name in (key.path, mask.path(key.path)))
        if mask.note(data := self._read_unicode(path)) == data and renamed == path:
            return
        if self.workspace.actor.origin != "user" and slots.is_pinned(key, Note.parse(data)):
            self.report.holders.add(f"{key}, which only the user can change")
            return
        self.touches_personal |= key.scope == "personal"
        self._rewrite(path, "notes", mask, mask.key(str(key)))
        if renamed != path:
            self.report.add("file names", mask.key(str(key)))
            if not self._dry_run:
                with self.workspace.locked():
                    _rename(path, renamed, folder)

    def _rewrite(self, path: Path, place: str, mask: Mask, label: str = "") -> None:
        """Edit one file under the lock, without the writer, which would keep the old version."""
        old, is_checkpoint = self._read_unicode(path), place == "checkpoints"
        if (new := mask.note(old, is_checkpoint=is_checkpoint)) != old:
            shown = example(Note.parse(old).body, Note.parse(new).body)
            self.report.add(place, f"{label}  {shown}".strip())
            if not self._dry_run:
                with self.workspace.locked(), suppress(FileNotFoundError):
                    disk.save(path, mask.note(path.read_bytes(), is_checkpoint=is_checkpoint))

    def _read_unicode(self, path: Path) -> bytes:
        """Like `read`. A guessed encoding may hide the text, and such a file is never rewritten."""
        if is_unicode(data := self.read(path)):
            return data
        self.report.unread.add(f"{path}, which is not in UTF-8. Save it as that, and repeat")
        return b""

    def _report_unread(self, error: OSError) -> None:
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            self.report.unread.add(f"{error.filename}, which cannot be read")


def _is_temporary(path: Path) -> bool:
    return path.name.endswith(disk.TEMPORARY_SUFFIX)


def _rename(path: Path, renamed: Path, folder: Path) -> None:
    if renamed.exists():
        renamed = renamed.with_stem(f"{renamed.stem}-{os.urandom(3).hex()}")
    disk.make_folder(renamed.parent)
    disk.patiently(lambda: path.rename(renamed))
    for parent in path.relative_to(folder).parents[:-1]:
        with suppress(OSError):  # Only empty folders go.
            (folder / parent).rmdir()
