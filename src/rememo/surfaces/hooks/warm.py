"""What a process that answers a whole session's hooks keeps, and prepares, between them."""

import threading
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue

from rememo.core.events import Event
from rememo.hosts.base import Host
from rememo.store import meaning, refresh
from rememo.store.index import watcher
from rememo.surfaces.hooks.guard import Hook
from rememo.surfaces.hooks.workspaces import Workspaces

_HANDLERS = ("rememo.recall.prompt.deliver", "rememo.recall.tool.deliver")


class WarmHooks:
    def __init__(self) -> None:
        watcher.enable()
        self._workspaces = Workspaces(warm=True)
        self._wanted: SimpleQueue[tuple[Host, Event]] = SimpleQueue()
        threading.Thread(target=self._prepare_forever, daemon=True).start()

    def hook(self, name: str) -> Hook:
        return Hook(name, self._workspaces)

    def after(self, hook: Hook) -> None:
        """Prepares for the next prompt, while the agent waits for its model."""
        if hook.host and hook.event and hook.event.moment in ("start", "prompt"):
            self.prepare(hook.host, hook.event)

    def prepare(self, host: Host, event: Event) -> None:
        """In the background: load the model, and index and embed what is new."""
        if self._wanted.empty():
            self._wanted.put((host, event))

    def _prepare_forever(self) -> None:
        workspaces = Workspaces(warm=True)
        while True:
            host, event = self._wanted.get()
            # A failure here only costs time: the next hook meets it too, and reports it.
            with suppress(Exception), workspaces.of(host, event) as workspace:
                if workspace.mode != "off" and workspace.settings.flag("recall.enabled"):
                    workspace.index.db.close_if_replaced()
                    workspace.state.close_if_replaced()
                    for handler in _HANDLERS:
                        import_module(handler)
                    refresh.files_briefly(workspace, every_file=True)
                    meaning.warm_up(workspace)
