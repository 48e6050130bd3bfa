"""The stdio server's two streams, on which hooks are answered ahead of the MCP SDK.

The SDK takes several times as long to pass a call on as a silent hook takes to run, and hooks
follow every tool call. Nor should one ever queue behind the SDK's other work.
"""

import json
import os
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue

from rememo.core.format.json_values import Json, text_in, value_at
from rememo.hosts.base import HOOK_TOOL
from rememo.surfaces.hooks.guard import DEADLINE_SECONDS
from rememo.surfaces.hooks.warm import WarmHooks


class Wire:
    """Stdin and stdout as one text file for the SDK, with the calls of hooks taken out."""

    def __init__(self, hooks: WarmHooks) -> None:
        self._hooks = hooks
        self._for_sdk: SimpleQueue[str] = SimpleQueue()
        self._writing = threading.Lock()
        # Under other descriptors, so that an add-on or a child process cannot disturb them.
        self._incoming, self._outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        _move_standard_handles()
        threading.Thread(target=self._route, daemon=True).start()

    def readline(self) -> str:
        return self._for_sdk.get()

    def write(self, line: str) -> None:
        with self._writing, suppress(OSError):  # The host has gone, and stdin is about to end.
            self._outgoing.write(line.encode())
            self._outgoing.flush()

    def flush(self) -> None:
        """Nothing to do, since `write` flushes."""

    def _route(self) -> None:
        running: list[threading.Thread] = []
        with suppress(OSError):
            for line in (raw.decode(errors="replace") for raw in self._incoming):
                if call := _hook_call(line):
                    running = [thread for thread in running if thread.is_alive()]
                    running.append(threading.Thread(target=self._answer, args=[call], daemon=True))
                    running[-1].start()
                else:
                    self._for_sdk.put(line)
        for thread in running:
            thread.join(DEADLINE_SECONDS)
        self._for_sdk.put("")

    def _answer(self, call: Json) -> None:
        def send(reply: str) -> None:
            content = [{"type": "text", "text": reply}]
            result = {"content": content, "isError": False, "resultType": "complete"}
            self.write(json.dumps({"jsonrpc": "2.0", "id": call["id"], "result": result}) + "\n")

        payload = call["params"]["arguments"]
        hook = self._hooks.hook(text_in(payload, "host"))
        hook.run(lambda: payload, send)
        self._hooks.after(hook)


def _move_standard_handles() -> None:
    """On Windows a child process inherits these handles, which `dup2` does not always move."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        for descriptor, slot in ((0, -10), (1, -11)):  # STD_INPUT_HANDLE and STD_OUTPUT_HANDLE
            handle = ctypes.c_void_p(msvcrt.get_osfhandle(descriptor))
            ctypes.windll.kernel32.SetStdHandle(slot, handle)


def _hook_call(line: str) -> Json | None:
    with suppress(ValueError, RecursionError):
        message: Json = json.loads(line)
        called = text_in(message, "method"), text_in(message, "params", "name")
        has_payload = isinstance(value_at(message, "params", "arguments"), dict)
        if called == ("tools/call", HOOK_TOOL) and has_payload and "id" in message:
            return message
    return None
