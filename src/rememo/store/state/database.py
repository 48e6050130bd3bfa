"""`state.db`, which cannot be rebuilt, and so is backed up, restored and salvaged.

Every step leaves files from which the next process can go on: a replacement is built under a
temporary name, renamed to `state.db.new` once it is whole, and only then put in place.
"""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path

from rememo.core import clock, disk
from rememo.core.database import SIDECARS, Database, Migration, is_damage
from rememo.core.home import Home
from rememo.core.lock import locked


class StateDatabase(Database):
    def __init__(self, home: Home, migrations: Sequence[Migration], patience: float) -> None:
        super().__init__(home.state / "state.db", migrations, patience)
        self._home = home

    @property
    def backup(self) -> Path:
        return self._sibling("backup")

    def backup_time(self) -> float | None:
        with suppress(FileNotFoundError):
            return self.backup.stat().st_mtime
        return None

    def damaged_files(self) -> list[Path]:
        """The damaged files that earlier repairs have set aside."""
        return sorted(self.path.parent.glob(f"{self.path.name}.damaged-*"))

    def back_up(self) -> None:
        """Replace the backup by a checked copy. A damaged state is repaired first."""
        if not self._copy_if_sound():
            self.repair()
            self._copy_if_sound()

    def repair(self) -> bool:
        """If the file is damaged, replace it by what can be read from it and from the backup."""
        from rememo.store.state import salvage

        self.close_if_replaced()
        opened_inode = self._inode
        with self._backup_lock():
            if not self.is_damaged():
                return opened_inode not in (0, self._inode)  # repaired by another process
            self.close()
            with self._temporary("salvage") as built:
                backup = self.backup if self.backup.exists() else None
                report = salvage.rebuild(self.path, backup, built, self._migrations)
                kept = self._sibling(f"damaged-{time.time_ns() // 1_000_000}")
                with self._changing_files():
                    _sync_and_rename(built, self._sibling("new"))
                    self._swap(kept)
        where = f" The damaged file is kept as {kept}." if kept.exists() else ""
        self._notify(f"{self.path} was damaged, and has been repaired. {report}{where}")
        return True

    def _copy_if_sound(self) -> bool:
        self.close_if_replaced()
        with self._backup_lock(), self._temporary("copy") as copy:
            try:
                self.copy_to(copy)
                with closing(sqlite3.connect(copy)) as check:
                    if check.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                        return False
            except sqlite3.DatabaseError as error:
                if is_damage(error):
                    return False
                raise
            _sync_and_rename(copy, self.backup)
        return True

    def _swap(self, kept: Path) -> None:
        """Put `state.db.new` in place, and keep the damaged file as `kept`."""
        new = self._sibling("new")
        try:
            disk.patiently(lambda: self.path.rename(kept))
        except PermissionError as refusal:  # Windows, while another process has the file open
            with suppress(sqlite3.DatabaseError):
                self.copy_to(kept)
            self.close()
            try:
                with closing(sqlite3.connect(new)) as source:
                    self._overwrite(source, refusal)
            finally:
                disk.unlink(new)
        else:
            self._unlink(*SIDECARS)
            os.replace(new, self.path)

    def _start(self) -> None:
        """In a home that has had a state, a missing one is restored, and the user is told."""
        if self._sibling("new").exists() and self.damaged_files():
            os.replace(self._sibling("new"), self.path)
            self._notify(f"{self.path} was damaged, and has been repaired.")
        elif self._restore():
            made = clock.from_epoch(self.backup_time() or 0)
            self._notify(
                f"{self.path} was missing, and has been restored from its backup of {made}."
            )
        else:
            super()._start()
            if self._marker().exists():
                self._notify(
                    f"{self.path} was missing, with no backup. Conversations and old versions "
                    "are gone; `rememo import transcripts` brings back what agents still have."
                )

    def _restore(self) -> bool:
        if not self.backup.exists():
            return False
        from rememo.store.state import salvage

        with self._temporary("restore") as built:
            salvage.rebuild(self.backup, None, built, self._migrations)
            _sync_and_rename(built, self.path)
        return True

    def _prepare(self) -> None:
        super()._prepare()
        if not self._marker().exists():
            with suppress(OSError):
                self._marker().touch(0o600)

    def _marker(self) -> Path:
        """A file that shows that this home has had a state, so that its loss is noticed."""
        return self.path.with_name("has-history")

    def _sibling(self, suffix: str) -> Path:
        return self.path.with_name(f"{self.path.name}.{suffix}")

    def _backup_lock(self) -> AbstractContextManager[None]:
        """Keeps a backup that began before a purge from replacing the one made after it."""
        return locked(self.path.with_name("backup.lock"), self._patience)

    @contextmanager
    def _temporary(self, purpose: str) -> Iterator[Path]:
        """A temporary file with a fixed name, so that it replaces one that a kill left."""
        path = self._sibling(f"{purpose}{disk.TEMPORARY_SUFFIX}")

        def remove() -> None:
            for suffix in ("", "-journal", *SIDECARS):
                disk.unlink(Path(f"{path}{suffix}"))

        remove()
        path.touch(0o600)
        try:
            yield path
        finally:
            remove()

    def _notify(self, message: str) -> None:
        from rememo.core import notices

        notices.add(self._home, f"{message} No note was affected.")


def _sync_and_rename(built: Path, target: Path) -> None:
    with built.open("r+b") as file:
        os.fsync(file.fileno())
    disk.patiently(lambda: os.replace(built, target))
