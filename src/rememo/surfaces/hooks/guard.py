"""Answers one hook so that nothing it meets can stop the agent's work.

A command hook that a server answers needs nothing but this module, so the rest is imported late.
"""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

from rememo.core import relay
from rememo.errors import RememoError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rememo.core.events import Event
    from rememo.core.format.json_values import Json
    from rememo.hosts.base import Host, Reply
    from rememo.surfaces.hooks.workspaces import Workspaces

DEADLINE_SECONDS = 5
_OVERDUE = RememoError(f"The hook gave up after {DEADLINE_SECONDS} s.")


class Hook:
    """One call of the hook that was installed for the host of that `name`.

    With no `workspaces` it runs in a process of its own, and asks a server first.
    """

    def __init__(
        self, name: str, workspaces: "Workspaces | None" = None, deadline: float | None = None
    ) -> None:
        self._name, self._workspaces = name, workspaces
        self._deadline = deadline or time.monotonic() + DEADLINE_SECONDS
        self._is_for_cursor, self._is_probe = name == "cursor", False
        self.host: Host | None = None
        self.event: Event | None = None

    def run(
        self,
        read: "Callable[[], bytes | Json]",
        send: Callable[[str], None],
        when_overdue: Callable[[], object] = lambda: None,
    ) -> None:
        """Calls `send` once: with the answer or, from another thread, at the deadline."""
        sending, is_sent = threading.Lock(), False

        def finish(reply: "Reply | None", *, is_overdue: bool = False) -> None:
            nonlocal is_sent
            with sending:
                if not is_sent:
                    is_sent = True
                    send(self.printed(self._report(_OVERDUE) if is_overdue else reply))
                    if is_overdue:
                        when_overdue()

        watchdog = threading.Timer(DEADLINE_SECONDS, finish, [None], {"is_overdue": True})
        watchdog.daemon = True
        watchdog.start()
        finish(self.answer(read()))
        watchdog.cancel()

    def answer(self, received: "bytes | Json") -> "Reply | None":
        """Never raises: a failure is logged, and the reply is at most a notice for the user."""
        try:
            if not self._workspaces and (printed := self._from_a_server(received)) is not None:
                return printed
            self.read(received)
            return self.handle()
        except BaseException as error:
            return self._report(error)

    def read(self, received: "bytes | Json") -> None:
        """Find the `host` and the `event`, if there is one that rememo has a use for."""
        from rememo.hosts.base import PROBE
        from rememo.surfaces.hooks import sender

        payload = sender.parse(received) if isinstance(received, bytes) else received
        self._is_for_cursor |= sender.is_from_cursor(payload)
        self._is_probe = payload.get("hook_event_name") == PROBE
        if not self._is_probe:
            self.host = sender.identify(self._name, payload)
            self.event = self.host.event(payload) if self.host else None

    def handle(self) -> "Reply | None":
        """The reply to what was read."""
        if self._is_probe:
            from rememo.hosts.base import PROBE

            import_module("rememo.surfaces.hooks.start")
            return {"systemMessage": PROBE, "prefix": sys.prefix}
        if not self.host or not self.event:
            return None
        from rememo.surfaces.hooks.dispatch import handle

        return handle(self.host, self.event, self._workspaces, self._deadline)

    def printed(self, reply: "Reply | None") -> str:
        if not reply:  # Cursor blocks a call on an empty answer; `{}` leaves the decision to it.
            return "{}" if self._is_for_cursor else ""
        if isinstance(reply, str):
            return reply
        import json

        return json.dumps(reply)

    def _from_a_server(self, received: "bytes | Json") -> str | None:
        printed: str | None = relay.ask(
            "hook", dict(os.environ), self._name, received, self._deadline
        )
        return printed

    def _report(self, error: BaseException) -> "Json | None":
        with suppress(Exception):
            from rememo.surfaces.hooks import failure

            return failure.report(error, self._name, self.host, self.event)
        return None
