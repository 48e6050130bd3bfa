"""Git checkouts. What a hook needs is read from `.git` directly, since a process costs more."""

import os
from pathlib import Path
from typing import NamedTuple

# Set when rememo runs inside a git hook; they would point git at the wrong repository.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_QUIET = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}
_VARIABLES: dict[str, str | None] = dict.fromkeys(_REDIRECTS) | _QUIET
# Stops a partial clone from fetching objects. Git before 2.45 ignores the first variable.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


def environment() -> dict[str, str]:
    return {name: v for name, v in (os.environ | _VARIABLES).items() if v is not None}


def git(
    directory: Path,
    *args: str,
    stdin: str | None = None,
    timeout: float | None = None,
    empty_status: int = 0,
) -> str | None:
    """The command's output, or None if it failed, ran out of time, or git is not installed.

    `empty_status` is the exit status by which it says that it found nothing, as `grep` does.
    It never uses the network, so it fails where it needs an object that a partial clone lacks.
    """
    status, output, _ = _run(directory, args, stdin or "", timeout)
    return None if status not in (0, empty_status) else output.rstrip("\n")


def refusal(directory: Path) -> str:
    """Why git cannot read this checkout, with its own advice; empty if it can."""
    status, _, errors = _run(directory, ("rev-parse", "--git-dir"), "")
    return " ".join(errors.removeprefix("fatal: ").split()) if status else ""


def _run(
    directory: Path, args: tuple[str, ...], stdin: str, timeout: float | None = None
) -> tuple[int, str, str]:
    """The exit status, the output and the error output."""
    from rememo.core import programs

    command = ["git", "-c", "core.quotePath=false", "-c", "core.fsmonitor=false", *args]
    done = programs.run(command, str(directory), _VARIABLES | _OFFLINE, stdin.encode(), timeout)
    if done is None:
        return -1, "", "git took too long."
    if isinstance(done, str):
        return -1, "", f"git cannot be run ({done}). Install it, or put it on the PATH."
    status, output, errors = done
    return status, output.decode(errors="replace"), errors.decode(errors="replace")


class Head(NamedTuple):
    branch: str = ""  # empty when detached
    commit: str = ""  # empty before the first commit


class Checkout(NamedTuple):
    worktree: Path
    git_dir: Path
    common_dir: Path

    @property
    def main_worktree(self) -> Path:
        """The one that linked worktrees belong to. A bare repository has none, so it is this."""
        return self.common_dir.parent if self.common_dir.name == ".git" else self.worktree

    def head(self) -> Head:
        target = _first_line(self.git_dir / "HEAD")
        if not target.startswith("ref: "):
            return Head("", target)
        ref = target.removeprefix("ref: ")
        if (self.common_dir / "reftable").is_dir():  # a binary format, which only git reads
            ref = git(self.worktree, "symbolic-ref", "-q", "HEAD") or ""
        return Head(ref.removeprefix("refs/heads/"), self.commit_at(ref or "HEAD"))

    def commit_at(self, ref: str) -> str:
        """The commit of a full ref such as `refs/heads/main`. Empty if there is none."""
        if (self.common_dir / "reftable").is_dir():
            return git(self.worktree, "rev-parse", "-q", "--verify", ref) or ""
        return "" if ".." in ref else _first_line(self.common_dir / ref) or self._packed(ref)

    def sibling_at(self, directory: Path) -> "Checkout | None":
        """The checkout around the directory, if it is this one or another of its repository."""
        found = find_checkout(directory)
        return found if found and found.common_dir == self.common_dir else None

    def _packed(self, ref: str) -> str:
        """The commit of a ref that has no file of its own."""
        try:
            packed = (self.common_dir / "packed-refs").read_bytes()
        except OSError:
            return ""
        end = packed.find(f" {ref}\n".encode())
        return packed[packed.rfind(b"\n", 0, end) + 1 : end].decode() if end > 0 else ""


def find_checkout(directory: Path) -> Checkout | None:
    for folder in (directory, *directory.parents):
        git_dir = folder / ".git"
        if git_dir.is_file():
            git_dir = (folder / _first_line(git_dir).removeprefix("gitdir: ")).resolve()
        if (git_dir / "HEAD").is_file():
            common_dir = (git_dir / _first_line(git_dir / "commondir")).resolve()
            return Checkout(folder, git_dir, common_dir)
    return None


def _first_line(path: Path) -> str:
    try:
        return path.read_bytes().decode(errors="replace").partition("\n")[0].strip()
    except OSError:
        return ""
