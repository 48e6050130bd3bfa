"""What a process that answers a whole session's hooks keeps, and does for other processes."""

import os
import pickle
import threading
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from typing import Any

from rememo.core import environment, relay
from rememo.core.events import Event
from rememo.hosts.base import Host
from rememo.store import meaning, refresh
from rememo.store.index import watcher
from rememo.store.semantic import vectors
from rememo.surfaces.hooks.guard import Hook
from rememo.surfaces.hooks.workspaces import Workspaces

_HANDLERS = ("rememo.recall.prompt.deliver", "rememo.recall.tool.deliver")
_OWN_PYTHON_PATH = environment.variables().get("PYTHONPATH")
_Variables = Mapping[str, str]


class WarmHooks:
    def __init__(self) -> None:
        watcher.enable()
        import_module("rememo.surfaces.hooks.failure")  # Later, an upgrade may have replaced it.
        self._workspaces = Workspaces(warm=True)
        self._wanted: SimpleQueue[tuple[Host, Event, _Variables]] = SimpleQueue()
        threading.Thread(target=self._prepare_forever, daemon=True).start()
        relay.offer({"hook": self._answer_command, "search": _search, "vectors": vectors.serve})

    def hook(self, name: str) -> Hook:
        return Hook(name, self._workspaces)

    def after(self, hook: Hook) -> None:
        """Prepares for the next prompt, while the agent waits for its model."""
        if hook.host and hook.event and hook.event.moment in ("start", "prompt"):
            self.prepare(hook.host, hook.event)

    def prepare(self, host: Host, event: Event) -> None:
        """In the background: load the model, and index and embed what is new."""
        if self._wanted.empty():
            self._wanted.put((host, event, environment.variables()))

    def _answer_command(
        self, variables: _Variables, name: str, received: bytes, deadline: float
    ) -> str | None:
        """What a command hook is to print, or None if only its own process can tell."""
        if not _adopted(variables):
            return None
        hook = Hook(name, self._workspaces, deadline)
        hook.read(received)
        if not hook.host or not hook.event or _needs_own_process(hook.host, hook.event):
            return None
        printed = hook.printed(hook.handle())
        self.after(hook)
        return printed

    def _prepare_forever(self) -> None:
        workspaces = Workspaces(warm=True)
        while True:
            host, event, variables = self._wanted.get()
            environment.adopt(variables)
            # A failure here only costs time: the next hook meets it too, and reports it.
            with suppress(Exception), workspaces.of(host, event) as workspace:
                if workspace.mode != "off" and workspace.settings.flag("recall.enabled"):
                    workspace.index.db.close_if_replaced()
                    workspace.state.close_if_replaced()
                    for handler in _HANDLERS:
                        import_module(handler)
                    refresh.files_briefly(workspace, every_file=True)
                    meaning.warm_up(workspace)


def _adopted(variables: _Variables) -> bool:
    """Take on the caller's variables. False if they would give its Python other add-ons."""
    environment.adopt(variables)
    return variables.get("PYTHONPATH") == _OWN_PYTHON_PATH


def _needs_own_process(host: Host, event: Event) -> bool:
    """Whether the answer depends on the hook's current folder, or on its ancestors."""
    paths = filter(None, [event.directory, event.transcript, event.cwd])
    is_launch = event.moment == "start" and bool(host.server_argument)
    return not all(map(os.path.isabs, paths)) or is_launch


def _search(variables: _Variables, directory: str, request: dict[str, Any]) -> bytes | None:
    from rememo.api.memory import Memory
    from rememo.api.view import View

    if not _adopted(variables):
        return None
    with Memory(directory, view=View(surface="cli")) as memory:
        return pickle.dumps(memory.search(**request))
