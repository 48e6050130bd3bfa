"""One call of the project's summarizer, counted against the day's allowance."""

import sys
import threading
import time
from concurrent.futures import Future
from contextlib import redirect_stdout
from functools import partial

from rememo.core import clock
from rememo.errors import Unavailable
from rememo.learn import summarizers
from rememo.learn.summarizers.setup import Setup
from rememo.store.state import marks
from rememo.store.state.queue import Postponed
from rememo.store.workspace import Workspace


def setup_for(workspace: Workspace, host: str) -> Setup:
    """The summarizer's settings for a session that ran in `host`."""
    setup = Setup.of(workspace.settings, workspace.home.state / "summarizer")
    return summarizers.for_host(setup, host)


def ask(workspace: Workspace, host: str, prompt: str) -> str:
    setup = setup_for(workspace, host)
    added = workspace.addons.owners("summarizers")
    summarizer = summarizers.choose(
        setup, {name: partial(_ask_addon, workspace, name) for name in added}
    )
    _count_call(workspace)
    return summarizer(prompt, setup)


def _count_call(workspace: Workspace) -> None:
    """Counts a call before it is made, since one that fails may be paid for too."""
    name, today = f"summarizer calls {workspace.project.id}", clock.now()[:10]
    made = (marks.get(workspace.state, name) or {}).get(today, 0)
    if made >= (allowed := workspace.settings.number("summarizer.daily_calls")):
        raise Postponed(
            f"Today's {allowed} calls are used up (summarizer.daily_calls). It waits for tomorrow.",
            until=(time.time() // clock.DAY + 1) * clock.DAY,
        )
    marks.put(workspace.state, name, {today: made + 1})


def _ask_addon(workspace: Workspace, name: str, prompt: str, setup: Setup) -> str:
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
