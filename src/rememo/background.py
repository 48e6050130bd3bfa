"""Asks for slow work, and starts the short-lived worker that does it."""

import os
import sys

from rememo.events import Moment
from rememo.home import Home
from rememo.state import queue
from rememo.state.sessions import Session
from rememo.workspace import Workspace


def request(workspace: Workspace, kind: str, **payload: object) -> str:
    """Queue a job and return its id. Nothing runs until `start_worker` or `rememo jobs run`."""
    return queue.add(workspace.state, kind, workspace.project.id, str(workspace.directory), payload)


def after(workspace: Workspace, session: Session, moment: Moment) -> None:
    """Queue what a moment in a session calls for."""


def start_worker(workspace: Workspace) -> None:
    """Only if a job is due. A second worker exits as soon as it finds the first."""
    if queue.next_due(workspace.state):
        start_detached(workspace.home, "rememo.worker")


def start_detached(home: Home, module: str, *args: str) -> int:
    """Run a module so that it outlives its hook and holds none of the host's pipes."""
    import subprocess

    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *args],
        cwd=home.state,
        env={**os.environ, "REMEMO_HOME": str(home.path)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=flags,
    ).pid
