"""Runs a program on a prompt, within a time and a size, and leaves nothing of it running."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO

import psutil

from rememo.core import disk, environment
from rememo.core.config.settings import MODE_VARIABLE
from rememo.core.text import decode, one_line
from rememo.errors import Unavailable
from rememo.learn.summarizers.setup import LONGEST_ANSWER, ModelSetup


def run(
    command: str | list[str],
    prompt: str,
    setup: ModelSetup,
    variables: Mapping[str, str] | None = None,
) -> str:
    """Returns what the program printed. A string is a command line for the shell."""
    inherited = environment.without_session()
    disk.make_folder(setup.folder)
    # Files, since a pipe stays open for as long as any of the program's children lives.
    with TemporaryFile() as stdin, TemporaryFile() as stdout, TemporaryFile() as stderr:
        stdin.write(prompt.encode())
        stdin.seek(0)
        process = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=setup.folder,
            env={**inherited, **(variables or {}), MODE_VARIABLE: "off"},
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
        try:
            status = _wait(process, setup.timeout, (stdout, stderr))
        except BaseException:
            end_tree(process.pid)
            process.wait()
            raise
        if status:
            said = _last_lines(stderr) or _last_lines(stdout) or "nothing"
            raise Unavailable(f"The summarizer exited with status {status}, and said: {said}")
        return _text(stdout)


def end_tree(pid: int) -> None:
    """Kills a process, its descendants, which may have left its group, and its group's orphans."""
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.Error):
                process.kill()
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def _wait(process: subprocess.Popen[bytes], seconds: int, outputs: tuple[IO[bytes], ...]) -> int:
    give_up = time.monotonic() + seconds
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.05)
        if any(os.fstat(output.fileno()).st_size > LONGEST_ANSWER for output in outputs):
            raise Unavailable(f"The summarizer printed over {LONGEST_ANSWER:,} bytes.")
        if process.returncode is not None:
            return process.returncode
        if time.monotonic() > give_up:
            raise Unavailable(f"The summarizer gave no answer in {seconds} s (summarizer.timeout).")


def _text(output: IO[bytes]) -> str:
    output.seek(0)
    return decode(output.read())


def _last_lines(output: IO[bytes]) -> str:
    """The output's last lines, uncut, since half a secret may no longer be recognised."""
    return one_line(" ".join(_text(output).strip().split("\n")[-3:]))
