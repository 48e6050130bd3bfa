"""A SQLite file that many short-lived processes share."""

import errno
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from rememo.core import disk
from rememo.core.lock import locked
from rememo.errors import BrokenFile, StorageError, Unavailable

Parameters = Sequence[object]
MigrationStep = str | Callable[[sqlite3.Connection], None]  # SQL statements, or a function
Migration = str | tuple[MigrationStep, ...]
IN_LIST = "IN (SELECT value FROM json_each(?))"  # for a parameter that is a JSON list
SIDECARS = ("-wal", "-shm")
_FULL_BELOW = 1024 * 1024  # free bytes below which a disk counts as full
_LOG_PATIENCE_MS = 100  # Emptying the log stops other writers while it waits for readers.
_LOG_ATTEMPTS = 15
_CACHE_KILOBYTES = 16_000  # at most. With the default 2,000, each prompt reads its pages again.
_OLDEST_SQLITE = (3, 35)


def is_damage(error: BaseException) -> bool:
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_unwritable(error: BaseException) -> bool:
    """A full or read-only disk, which SQLite reports under several codes."""
    codes = sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN
    return _code(error) in (*codes, sqlite3.SQLITE_READONLY)


def is_disk_full(folder: Path, error: BaseException | None = None) -> bool:
    """The error counts too, since a used-up quota does not show in the disk's free space."""
    import shutil

    cause = error and (error.__cause__ or error)
    if _code(cause) == sqlite3.SQLITE_FULL:
        return True
    if isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT):
        return True
    return folder.is_dir() and shutil.disk_usage(folder).free < _FULL_BELOW


def explain(error: BaseException, folder: Path) -> str:
    """A failure of a database in `folder`, as its user should read it."""
    if is_disk_full(folder, error):
        return f"The disk that holds {folder} is full. Notes can still be read. Free some space."
    return f"A database failed: {error}. Run `rememo doctor`."


def _check_sqlite() -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise Unavailable(
            f"This Python has SQLite {sqlite3.sqlite_version}, and rememo needs 3.35 or later. "
            "Install rememo with a Python from uv, conda or python.org."
        )


def _code(error: BaseException | None) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def migrate(connection: sqlite3.Connection, migrations: Sequence[Migration]) -> None:
    """Apply the migrations that the database has not had yet."""
    [(applied,)] = connection.execute("PRAGMA user_version")
    for migration in migrations[applied:]:
        for step in [migration] if isinstance(migration, str) else migration:
            if isinstance(step, str):
                for statement in step.split(";"):
                    connection.execute(statement)
            else:
                step(connection)
    connection.execute(f"PRAGMA user_version = {len(migrations)}")


class Database:
    """Connects on first use, and applies those of `migrations` that the file has not had."""

    def __init__(
        self,
        path: Path,
        migrations: Sequence[Migration],
        patience: float,
        cache_kilobytes: int = _CACHE_KILOBYTES,
    ) -> None:
        self.path = path
        self._migrations = migrations
        self._patience = patience
        self._cache_kilobytes = cache_kilobytes
        self._connection: sqlite3.Connection | None = None
        self._inode = 0

    def __del__(self) -> None:
        self.close()  # Programs may use a `Memory` and never close it.

    def rows(self, query: str, parameters: Parameters = ()) -> list[Any]:
        return self.run(query, parameters).fetchall()

    def row(self, query: str, parameters: Parameters = ()) -> Any:
        return next(iter(self.rows(query, parameters)), None)

    def value(self, query: str, parameters: Parameters = ()) -> Any:
        row = self.row(query, parameters)
        return row[0] if row else None

    def column(self, query: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.run(query, parameters)]

    def run(self, query: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        return self._connected().execute(query, parameters)

    def run_each(self, query: str, rows: Iterable[Parameters]) -> None:
        self._connected().executemany(query, rows)

    def insert(self, table: str, **values: object) -> int:
        names = ", ".join(f'"{name}"' for name in values)
        query = f"INSERT INTO {table} ({names}) VALUES ({', '.join('?' * len(values))})"
        return self.run(query, [*values.values()]).lastrowid or 0

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Takes the write lock at once: SQLite cannot wait when a reader turns writer."""
        connection = self._connected()
        if connection.in_transaction:
            yield
            return
        connection.execute("BEGIN IMMEDIATE")
        with connection:
            yield

    def close_if_replaced(self) -> None:
        if self._connection and self._inode != self._inode_on_disk():
            self.close()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def discard(self) -> None:
        """Delete the file, or empty it where another process keeps it from being deleted."""
        self.close()
        with self._changing_files():
            try:
                self._unlink("", *SIDECARS)
            except PermissionError as refusal:
                with closing(self._copy_to_memory(None)) as empty:
                    self._overwrite(empty, refusal)

    def is_damaged(self) -> bool:
        self.close()
        try:
            return bool(self.value("PRAGMA integrity_check(1)") != "ok")
        except sqlite3.DatabaseError as error:
            return is_damage(error)

    def copy_to(self, path: Path) -> None:
        """Copy the database as it is at one moment, without blocking writers."""
        with closing(sqlite3.connect(path)) as copy:
            copy.execute("PRAGMA synchronous = OFF")  # A caller that keeps the copy syncs it.
            self._connected().backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # so that the copy is one file

    def empty_log(self) -> bool:
        """Empty the write-ahead log, which holds old pages. False if a reader still needs them."""
        self.run(f"PRAGMA busy_timeout = {_LOG_PATIENCE_MS}")
        try:
            for _ in range(_LOG_ATTEMPTS):
                if not self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
                    return True
                time.sleep(_LOG_PATIENCE_MS / 1000)
            return False
        finally:
            self.run(f"PRAGMA busy_timeout = {int(self._patience * 1000)}")

    @contextmanager
    def in_memory(self) -> Iterator[None]:
        """For a disk that takes no writes: use a copy, and drop what is changed in it."""
        self.close()
        try:
            self._connection = self._copy_to_memory("mode=rw")
        except sqlite3.OperationalError:
            # There is no room for the log's index, so nobody else has the file open either.
            self._connection = self._copy_to_memory("immutable=1" if self.path.exists() else None)
        self._inode = self._inode_on_disk()
        try:
            yield
        finally:
            self.close()

    def _copy_to_memory(self, access: str | None) -> sqlite3.Connection:
        """An in-memory copy of the file, opened with the URI parameter `access`, or else empty."""
        memory = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        try:
            if access:
                with closing(sqlite3.connect(f"{self.path.as_uri()}?{access}", uri=True)) as file:
                    file.backup(memory)
            memory.execute("PRAGMA foreign_keys = ON")
            migrate(memory, self._migrations)
        except BaseException:
            memory.close()
            raise
        return memory

    def _overwrite(self, source: sqlite3.Connection, refusal: PermissionError) -> None:
        """Replace the content in one transaction, which other connections follow."""
        try:
            with closing(sqlite3.connect(self.path, timeout=self._patience)) as target:
                source.backup(target)
        except sqlite3.DatabaseError:
            raise refusal from None

    def _create(self) -> None:
        """Create the file. Sidecars that a deleted one left would spoil it, so they go first."""
        with self._changing_files():
            if self._is_missing():
                self._unlink(*SIDECARS)
                self._start()

    def _start(self) -> None:
        """Write a new file. This never leaves it empty, so an empty one counts as missing."""
        with closing(sqlite3.connect(self.path)) as new:
            new.execute("PRAGMA journal_mode = WAL")

    def _is_missing(self) -> bool:
        try:
            return not os.path.getsize(self.path)
        except FileNotFoundError:
            return True

    @contextmanager
    def _changing_files(self) -> Iterator[None]:
        disk.make_folder(self.path.parent)
        with locked(self.path.with_name("databases.lock"), self._patience):
            try:
                yield
            except PermissionError as error:
                raise StorageError(
                    f"Cannot replace {self.path}: it is in use or protected. Close other agents "
                    "and `rememo ui`, then try again."
                ) from error

    def _unlink(self, *suffixes: str) -> None:
        for suffix in suffixes:
            disk.unlink(Path(f"{self.path}{suffix}"))

    def _inode_on_disk(self) -> int:
        try:
            return self.path.stat().st_ino
        except FileNotFoundError:
            return 0

    def _connected(self) -> sqlite3.Connection:
        if self._connection is None:
            _check_sqlite()
            if self._is_missing():
                self._create()
            self._connection = sqlite3.connect(
                self.path, timeout=self._patience, isolation_level=None, check_same_thread=False
            )
            self._inode = self._inode_on_disk()
            try:
                self._prepare()
            except BaseException:
                self.close()
                raise
        return self._connection

    def _prepare(self) -> None:
        self.run("PRAGMA synchronous = NORMAL")
        self.run(f"PRAGMA cache_size = -{self._cache_kilobytes}")
        self.run("PRAGMA foreign_keys = ON")
        self.run("PRAGMA secure_delete = ON")  # so that deleted text does not stay in free pages
        applied = self.value("PRAGMA user_version")
        if applied > len(self._migrations):
            raise BrokenFile(f"{self.path} was written by a newer rememo. Upgrade rememo.")
        if applied < len(self._migrations):
            with self.transaction():
                migrate(self._connected(), self._migrations)
