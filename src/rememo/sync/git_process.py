"""Runs git on one of rememo's own repositories: with no prompt, no hook, and a time limit."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from rememo.core import git
from rememo.errors import RememoError, Unavailable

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
                _kill_if_running(process)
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


def _kill_if_running(process: "subprocess.Popen[bytes]") -> None:
    if process.poll() is not None:
        return
    with suppress(ProcessLookupError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
