"""Chooses the model for a task, and makes one call of it, counted against the day's allowance."""

import sys
import threading
import time
from concurrent.futures import Future
from contextlib import redirect_stdout
from functools import partial
from urllib.parse import urlsplit

from rememo import hosts
from rememo.core import clock
from rememo.errors import BadInput, Unavailable
from rememo.learn import summarizers
from rememo.learn.summarizers.setup import ModelSetup
from rememo.store.state import marks, sessions
from rememo.store.state.queue import Hopeless, Postponed
from rememo.store.workspace import Workspace

_CALLS = "summarizer calls "  # with a project's id, the name of a mark


def setup_for(workspace: Workspace, host: str) -> ModelSetup:
    """The summarizer's settings for a session that ran in `host`."""
    return summarizers.for_host(_configured(workspace), host)


def for_rules(workspace: Workspace, preset: str | None, command: str | None) -> ModelSetup:
    """The model that was asked for, or else the configured one, or else the user's main agent."""
    if preset and command:
        raise BadInput("Give a preset or a command, not both.")
    setup = _configured(workspace)
    if command or (preset := preset or workspace.settings.text("learn.preset")):
        # The summarizer's model and address mean nothing to another provider.
        own = setup if preset == setup.preset else setup._replace(model="", url="", key_variable="")
        setup = own._replace(command=command or "", preset=preset or "")
    if setup.command or setup.preset not in ("", summarizers.OWN_HOST):
        return setup
    for host in [*sessions.hosts_by_use(workspace.state), *hosts.NAMES]:
        if (own := summarizers.for_host(setup._replace(preset=summarizers.OWN_HOST), host)).preset:
            return own
    raise Hopeless("No agent's CLI is on the PATH. Name a model, with --preset or --command.")


def destination(setup: ModelSetup) -> str:
    """Where a prompt goes, in the user's terms."""
    if setup.command:
        return f"the command `{setup.command}`"
    if setup.preset in hosts.NAMES:
        return f"the model of `{hosts.get(setup.preset).program}`, on your own login"
    return urlsplit(setup.url).hostname or setup.preset


def ask(workspace: Workspace, setup: ModelSetup, prompt: str, *, is_limited: bool = True) -> str:
    """The model's answer. A call that the user has just agreed to is not `is_limited`."""
    added = workspace.addons.owners("summarizers")
    summarizer = summarizers.choose(
        setup, {name: partial(_ask_addon, workspace, name) for name in added}
    )
    _count_call(workspace, is_limited=is_limited)
    return summarizer(prompt, setup)


def calls_today(workspace: Workspace) -> int:
    by_day = marks.get(workspace.state, _CALLS + workspace.project.id) or {}
    return int(by_day.get(clock.now()[:10], 0))


def _configured(workspace: Workspace) -> ModelSetup:
    return ModelSetup.of(workspace.settings, workspace.home.state / "summarizer")


def _count_call(workspace: Workspace, *, is_limited: bool) -> None:
    """Counts a call before it is made, since one that fails may be paid for too."""
    made = calls_today(workspace)
    if made >= (allowed := workspace.settings.number("summarizer.daily_calls")) and is_limited:
        raise Postponed(
            f"Today's {allowed} calls are used up (summarizer.daily_calls). It waits for tomorrow.",
            until=(time.time() // clock.DAY + 1) * clock.DAY,
        )
    marks.put(workspace.state, _CALLS + workspace.project.id, {clock.now()[:10]: made + 1})


def _ask_addon(workspace: Workspace, name: str, prompt: str, setup: ModelSetup) -> str:
    """Calls an add-on in a daemon thread, so that one which hangs cannot keep the worker alive."""
    function = workspace.addons.function("summarizers", name)
    answer: Future[object] = Future()

    def call() -> None:
        try:
            answer.set_result(function(prompt))
        except Exception as error:
            answer.set_exception(error)

    try:
        with redirect_stdout(sys.stderr):  # Also undoes the redirection of a call that hangs.
            threading.Thread(target=call, daemon=True).start()
            return str(answer.result(setup.timeout) or "")
    except TimeoutError:
        raise Unavailable(f"The summarizer {name} gave no answer in {setup.timeout} s.") from None
