"""Durable writes, and stamps that tell when a file has changed."""

import errno
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from operator import attrgetter
from pathlib import Path

from rememo.errors import StorageError

TEMPORARY_SUFFIX = ".rememo-tmp"
_PAUSES = (0.01, 0.03, 0.1, 0.2)  # seconds between tries at a file that is in use
_IN_USE = (5, 32)  # Windows: ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION
# How network, FUSE and shared folders of virtual machines say that they cannot sync a folder.
_FOLDERS_ARE_NOT_SYNCED = (
    *(errno.EINVAL, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS),
    *(errno.EBADF, errno.EACCES, errno.EPERM, errno.EISDIR),
)

StampParts = tuple[int, int, int]  # A sweep compares these, since formatting each would be slow.
stamp_parts = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size")


def make_folder(folder: Path, mode: int = 0o700) -> None:
    """Like `mkdir -p`, but parents get the mode too."""
    if not folder.is_dir():
        make_folder(folder.parent, mode)
        folder.mkdir(mode, exist_ok=True)


def save(path: Path, data: bytes, *, private: bool = True, durable: bool = True) -> None:
    """Replace a file whole or not at all. An existing file keeps its permissions."""
    temporary = path.with_name(f".{os.urandom(6).hex()}{TEMPORARY_SUFFIX}")
    mode = 0o600 if private else 0o666
    try:
        make_folder(path.parent, 0o700 if private else 0o777)
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            if durable:
                _flush(file.fileno())
        with suppress(FileNotFoundError):
            os.chmod(temporary, path.stat().st_mode & 0o777)
        _replace(temporary, path)
    except OSError as error:
        with suppress(OSError):
            temporary.unlink()
        raise _failure("write", path, error) from error
    if durable:
        _sync_folder(path)


def rename(path: Path, target: Path) -> None:
    try:
        make_folder(target.parent)
        patiently(lambda: os.rename(path, target))
    except OSError as error:
        raise _failure("rename", path, error) from error
    _sync_folder(target)


def delete(path: Path) -> None:
    try:
        patiently(path.unlink)
    except OSError as error:
        raise _failure("delete", path, error) from error
    _sync_folder(path)


def unlink(path: Path) -> None:
    """Delete a disposable file, which may be gone already. The folder is not synced."""
    patiently(lambda: path.unlink(missing_ok=True))


def patiently(change: Callable[[], object]) -> None:
    """Retry a change: Windows refuses one while a reader or a virus scanner has the file open."""
    for pause in _PAUSES:
        try:
            change()
        except PermissionError:
            time.sleep(pause)
        else:
            return
    change()


def stamp(path: Path | str) -> str:
    """A value that changes whenever the file does; empty if no file can be seen."""
    try:
        return stamp_of(os.stat(path))
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return ""


def stamp_of(status: os.stat_result) -> str:
    return stamp_from(stamp_parts(status))


def stamp_from(parts: StampParts) -> str:
    return " ".join(map(str, parts))


def _replace(temporary: Path, path: Path) -> None:
    try:
        patiently(lambda: os.replace(temporary, path))
    except PermissionError as error:
        if getattr(error, "winerror", None) not in _IN_USE:
            raise
        _overwrite(path, temporary)


def _overwrite(path: Path, temporary: Path) -> None:
    """Write into the file, which Windows allows even while a reader keeps it from being replaced.

    This is not one step, so the whole text stays in `temporary` until the disk has confirmed it.
    """
    data = temporary.read_bytes()
    with open(path, "r+b", buffering=0) as file:
        try:
            while data:
                data = data[file.write(data) :]
            file.truncate()
            _flush(file.fileno())
        except OSError as error:
            raise StorageError(
                f"Could not finish writing {path}: {error.strerror or error}. It may be damaged; "
                f"the whole new text is in {temporary}."
            ) from error
    with suppress(OSError):
        temporary.unlink()


def _failure(verb: str, path: Path, error: OSError) -> StorageError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        advice = "The disk is full: free some space"
    elif isinstance(error, PermissionError) and sys.platform == "win32":
        advice = "Close the program that has it open, or check its permissions"
    elif isinstance(error, PermissionError) or error.errno == errno.EROFS:
        advice = "Check its permissions and its folder's"
    else:
        advice = "Check the disk"
    cause = error.strerror or error
    return StorageError(
        f"Could not {verb} {path}: {cause}. The file is unchanged. {advice}, then try again."
    )


def _flush(descriptor: int) -> None:
    """Flush to the drive itself. On macOS, fsync alone leaves the data in the drive's cache."""
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # Network and some external disks offer only fsync.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def _sync_folder(changed: Path) -> None:
    if os.name == "nt":  # Windows cannot open a folder; NTFS journals the rename.
        return
    try:
        descriptor = os.open(changed.parent, os.O_RDONLY)
        try:
            _flush(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno not in _FOLDERS_ARE_NOT_SYNCED:
            raise StorageError(
                f"{changed} was changed, but the disk did not confirm it "
                f"({error.strerror or error}), so a power cut could undo it. Check the disk; "
                "do not repeat the change."
            ) from error
