"""A scope's bare git repository. Git stores and moves the bytes; it never touches a note file.

It runs with no prompt, no hook, and a time limit.
"""

import hashlib
import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from rememo.core import disk, git
from rememo.core.lock import locked
from rememo.core.programs import end_tree
from rememo.errors import RememoError, Unavailable
from rememo.store.files import remotes
from rememo.store.files.remotes import HISTORY
from rememo.sync.scope import Scope

_TIMEOUT = 300  # seconds

# The user's own settings stay in force for credentials and proxies, but not for these.
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsync=committed",
    "gc.autoDetach=false",
    "maintenance.autoDetach=false",
    "pack.compression=1",  # Most of a commit is a tree of hashes, which do not shrink.
    "protocol.ext.allow=never",
    "push.gpgSign=false",
    "transfer.credentialsInUrl=allow",
)
_ENVIRONMENT = {
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_DEFAULT_REF_FORMAT": "files",  # An older git on the same machine can read these.
    "LANGUAGE": "en",  # A remote's hash algorithm is known only from git's error message.
}
_OTHER_STORES = ("GIT_OBJECT_DIRECTORY", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE", "GIT_DEFAULT_HASH")

MAIN = "refs/heads/main"
THEIRS = "refs/remotes/origin/main"  # the remote's branch, when it was last seen
_BATCH = 200  # files in memory at once
_GIT_LOCKS = ("*.lock", "refs/**/*.lock", "reftable/*.lock")
# A replacement is built in _DRAFT and renamed to _NEXT when whole. The replaced one goes to _OLD.
_DRAFT, _NEXT, _OLD = ".history-draft", ".history-next", ".history-old"


class GitFailed(RememoError):
    code = "git"


class Git:
    def __init__(self, git_dir: Path) -> None:
        self.path = git_dir

    def run(self, *args: str, stdin: bytes = b"", ok_status: int = 0) -> bytes:
        """The command's output. `ok_status` is an exit status that is no failure."""
        settings = [*_SETTINGS, *(() if args[0] == "config" else self._hooks_off)]
        with self._start([*(part for s in settings for part in ("-c", s)), *args]) as process:
            try:
                output, errors = process.communicate(stdin, _TIMEOUT)
            except subprocess.TimeoutExpired:
                raise GitFailed(f"git {args[0]} did not finish in {_TIMEOUT} s.") from None
            finally:
                if process.poll() is None:
                    end_tree(process.pid)
        if process.returncode not in (0, ok_status):
            said = " ".join((errors + output[:500]).decode(errors="replace").split())
            raise GitFailed(f"git {args[0]} said: {said}")
        return output

    @cached_property
    def _hooks_off(self) -> list[str]:
        """Settings that turn off the hooks defined in git's config, which ignore `hooksPath`."""
        names = self.run(
            "config", "-z", "--name-only", "--get-regexp", r"^hook\..*\.event$", ok_status=1
        )
        hooks = {name.removesuffix(".event") for name in os.fsdecode(names).split("\0") if name}
        return [f"{hook}.enabled=false" for hook in hooks]

    def _start(self, args: list[str]) -> "subprocess.Popen[bytes]":
        inherited = {k: v for k, v in git.environment().items() if k not in _OTHER_STORES}
        try:
            return subprocess.Popen(
                ["git", f"--git-dir={self.path}", *args],
                cwd=self.path,
                env=inherited | _ENVIRONMENT,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,  # With no terminal, ssh cannot ask for a password.
            )
        except FileNotFoundError:
            raise Unavailable("Versioning and sync need git, which is not on PATH.") from None


class FileChange(NamedTuple):
    path: str
    old: str  # blob ids; empty where there is no file
    new: str
    is_plain: bool  # not a link or a submodule


class Repository(Git):
    @cached_property
    def algorithm(self) -> str:
        """`sha1` or `sha256`. It must be the remote's."""
        return (
            "sha256" if b"objectformat = sha256" in (self.path / "config").read_bytes() else "sha1"
        )

    def object_id(self, content: bytes, kind: bytes = b"blob") -> str:
        stored = b"%s %d\0%s" % (kind, len(content), content)
        return hashlib.new(self.algorithm, stored, usedforsecurity=False).hexdigest()

    def refs(self) -> dict[str, str]:
        lines = self.run("for-each-ref", "--format=%(refname) %(objectname)", MAIN, THEIRS)
        return dict(line.split() for line in lines.decode().splitlines())

    def files(self, commit: str) -> dict[str, str]:
        """Each path's blob id."""
        listing = _text(self.run("ls-tree", "-r", "-z", commit)) if commit else ""
        entries = (entry.partition("\t") for entry in listing.split("\0"))
        return {path: about.split()[2] for about, _, path in entries if " blob " in about}

    def changes(self, old: str, new: str) -> list[FileChange]:
        old = old or self.object_id(b"", b"tree")
        fields = _text(self.run("diff-tree", "-r", "-z", "--no-renames", old, new)).split("\0")[:-1]
        found = []
        for summary, path in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old_id, new_id, status = summary[1:].split()
            old_id = old_id if old_mode.startswith("100") else ""
            is_plain = status == "D" or new_mode.startswith("100")
            found.append(FileChange(path, old_id, "" if status == "D" else new_id, is_plain))
        return found

    def merge_base(self, ours: str, theirs: str) -> str:
        """The latest commit that both have. Empty for histories that began apart."""
        if not (ours and theirs):
            return ""
        return self.run("merge-base", ours, theirs, ok_status=1).decode().strip()

    def has(self, commit: str) -> bool:
        return b"missing" not in self.run("cat-file", "--batch-check", stdin=_lines([commit]))

    def sizes(self, blobs: Iterable[str]) -> dict[str, int]:
        wanted = list(blobs)
        lines = self.run("cat-file", "--batch-check=%(objectsize)", stdin=_lines(wanted))
        return dict(zip(wanted, map(int, lines.split()), strict=True))

    def contents(
        self, changes: list[FileChange]
    ) -> Iterator[tuple[FileChange, bytes | None, bytes | None]]:
        """Each change with the file's bytes before and after it."""
        for start in range(0, len(changes), _BATCH):
            batch = changes[start : start + _BATCH]
            blobs = self._read([blob for c in batch for blob in (c.old, c.new) if blob])
            yield from ((c, blobs.get(c.old), blobs.get(c.new)) for c in batch)

    def switch_algorithm(self) -> "Repository":
        """Replace the repository by one with the same history under git's other hash algorithm."""
        history = self.run("fast-export", MAIN) if MAIN in self.refs() else b""
        _replace(self.path, "sha256" if self.algorithm == "sha1" else "sha1", history)
        return Repository(self.path)

    def _read(self, blobs: list[str]) -> dict[str, bytes]:
        stream = self.run("cat-file", "--batch=%(objectsize)", stdin=_lines(blobs))
        contents, position = {}, 0
        for blob in blobs:
            start = stream.index(b"\n", position) + 1
            end = start + int(stream[position:start])
            contents[blob], position = stream[start:end], end + 1
        return contents


@contextmanager
def open_repository(scope: Scope) -> Iterator[Repository]:
    """Lock the repository, and make it if need be. The lock does not stop notes being written."""
    path, workspace = scope.folder / HISTORY, scope.workspace
    with locked(workspace.home.state / f"history-{scope.folder.name}.lock", workspace.patience):
        _finish_replacement(path)
        if not path.is_dir():
            _replace(path, "sha1", b"")
        for stale_lock in [lock for pattern in _GIT_LOCKS for lock in path.glob(pattern)]:
            stale_lock.unlink()
        yield Repository(path)


def _replace(path: Path, algorithm: str, history: bytes) -> None:
    """Replace the repository, whole or not at all. `history` is a `fast-export` stream."""
    draft = Git(path.with_name(_DRAFT))
    disk.make_folder(draft.path)
    options = ("--bare", "--template=", f"--object-format={algorithm}", "--initial-branch=main")
    draft.run("init", "-q", *options)
    if history:
        draft.run("fast-import", "--quiet", stdin=history)
    if (remote := path / remotes.FILE).exists():
        disk.save(draft.path / remote.name, remote.read_bytes())
    os.rename(draft.path, path.with_name(_NEXT))
    _finish_replacement(path)


def _finish_replacement(path: Path) -> None:
    if path.with_name(_NEXT).is_dir():
        if path.is_dir():
            os.rename(path, path.with_name(_OLD))
        os.rename(path.with_name(_NEXT), path)
    for leftover in map(path.with_name, (_DRAFT, _OLD)):
        for file in leftover.glob("objects/**/*"):
            file.chmod(0o700)  # Git makes objects read-only, and Windows cannot delete those.
        shutil.rmtree(leftover, ignore_errors=True)


def _text(output: bytes) -> str:
    return output.decode(errors="surrogateescape")


def _lines(items: list[str]) -> bytes:
    return "".join(f"{item}\n" for item in items).encode()
