"""Starts other programs, such as git and the worker, and ends those that run too long."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

from rememo.core.relay import by_caller


@by_caller
def run(
    command: list[str],
    directory: str,
    variables: dict[str, str | None],
    stdin: bytes,
    seconds: float | None,
) -> tuple[int, bytes, bytes] | str | None:
    """The exit status, output and error output; or why it cannot start; None if time ran out.

    `variables` are laid over the process's own, and one that is None is taken out.
    """
    try:
        done = subprocess.run(
            command,
            cwd=directory,
            env={name: v for name, v in (os.environ | variables).items() if v is not None},
            input=stdin,
            capture_output=True,
            check=False,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        return None
    except OSError as error:
        return str(error.strerror)
    return done.returncode, done.stdout, done.stderr


@by_caller
def start_detached(command: list[str], directory: str, variables: dict[str, str]) -> int:
    """Start it so that it outlives this process and holds none of its pipes. Returns its id."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(
        command,
        cwd=directory,
        env=os.environ | variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=flags,
    ).pid


def end_tree(pid: int) -> None:
    """Kills a process, its descendants, which may have left its group, and its group's orphans."""
    import psutil

    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.Error):
                process.kill()
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
