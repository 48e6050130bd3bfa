"""`rememo hook HOST`: one event from stdin or, with `--lines`, one on each line until it closes."""

import gc
import os
import sys
from collections.abc import Callable
from contextlib import suppress

from rememo.surfaces.hooks.guard import Hook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn, TextIO

_LINES = "--lines"


def run(args: list[str]) -> "NoReturn":
    name = next((arg for arg in args if arg != _LINES), "")
    stdout, sys.stdout = sys.stdout, sys.stderr  # The host must read only replies.
    if _LINES in args:
        _serve(name, stdout)
    else:
        _answer(Hook(name), _all_of_stdin, stdout, "")
    os._exit(0)  # Everything is committed; tearing down the interpreter would only add time.


def _all_of_stdin() -> bytes:
    with suppress(OSError, AttributeError):  # The host may have closed it.
        return sys.stdin.buffer.read()
    return b""


def _serve(name: str, stdout: "TextIO") -> None:
    from rememo.surfaces.hooks.warm import WarmHooks

    gc.enable()
    hooks = WarmHooks()
    for line in sys.stdin.buffer:
        hook = hooks.hook(name)
        _answer(hook, line.strip, stdout, "{}\n")
        hooks.after(hook)


def _answer(hook: Hook, read: Callable[[], bytes], stdout: "TextIO", silence: str) -> None:
    """Writes the hook's reply, or else `silence`.

    At the deadline the process ends, which frees its locks. A bridge then starts another.
    """

    def write(reply: str) -> None:
        with suppress(OSError, ValueError, AttributeError):
            # As bytes, since the console's own encoding may not be UTF-8.
            stdout.buffer.write((f"{reply}\n" if reply else silence).encode(errors="replace"))
            stdout.flush()

    hook.run(read, write, when_overdue=lambda: os._exit(0))
