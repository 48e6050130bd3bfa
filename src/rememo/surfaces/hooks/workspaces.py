"""Opens the workspace that a session belongs to: the agent's `cd` keeps it in its repository."""

import os
import sqlite3
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from rememo.core.config.settings import mode_from_environment
from rememo.core.database import Database, is_damage, is_unwritable
from rememo.core.events import Actor, Event
from rememo.core.git import find_checkout
from rememo.core.home import Home
from rememo.hosts.base import Host
from rememo.store.project.registry import Registry
from rememo.store.project.resolver import resolve
from rememo.store.state import sessions
from rememo.store.state.schema import open_state
from rememo.store.state.sessions import Session, Window
from rememo.store.workspace import Workspace

_PATIENCE = 1.0  # seconds to wait for a lock
_MOST_IDLE = 8


class Workspaces:
    """A `warm` process answers many hooks, and keeps the latest sessions' workspaces open."""

    def __init__(self, *, warm: bool = False) -> None:
        self._is_warm = warm
        self._idle: OrderedDict[tuple[Actor, str], Workspace] = OrderedDict()

    @contextmanager
    def of(self, host: Host, event: Event) -> Iterator[Workspace]:
        """Hooks that run at the same time each get a workspace of their own."""
        actor = Actor(host.name, "agent", event.session)
        key = actor, mode_from_environment()
        workspace = self._idle.pop(key, None)
        if not workspace or not _is_usable(workspace, event):
            home = Home().open()
            state = open_state(home, _PATIENCE)
            workspace = _opened(home, state, actor, event)
            workspace.state = state  # It is connected already, and a second connection costs time.
        try:
            yield workspace
        except BaseException:
            workspace.close()
            raise
        if self._is_warm and event.moment != "end":
            self._idle[key] = workspace
            if len(self._idle) > _MOST_IDLE:
                self._idle.popitem(last=False)[1].close()
        else:
            workspace.close()


def _is_usable(workspace: Workspace, event: Event) -> bool:
    is_there = not workspace.is_outdated() and workspace.directory.is_dir()
    directory = str(workspace.directory)
    return is_there and not _worktree_entered(directory, event) and not _has_left(directory, event)


def _has_left(directory: str, event: Event) -> bool:
    """Whether the host is now in a folder that may be another project's."""
    if event.agent or event.cwd in ("", directory) or not os.path.isdir(event.cwd):
        return False
    own, now = find_checkout(Path(directory)), Path(event.cwd).resolve()
    return not own.sibling_at(now) if own else now != Path(directory)


def _moved(home: Home, state: Database, actor: Actor, event: Event, bound: Session) -> Session:
    """The session, bound to the host's folder if the user has moved it there."""
    from rememo.sessions import moves

    if entry := moves.find_new(state, bound, event.transcript or bound.transcript):
        with closing(Workspace(event.cwd, actor, home=home, patience=_PATIENCE)) as there:
            directory, project = str(there.directory), there.project.id
        with state.transaction():
            moves.add(state, bound, entry, project)
            sessions.rebind(state, bound, directory)
            if project != bound.project:  # The model has yet to get this project's brief.
                window = Window(state, bound)
                window.save_memo(window.memo() | {"due": "clear"})
        return bound._replace(directory=directory)
    return bound


def _worktree_entered(directory: str, event: Event) -> Path | None:
    """Another worktree of the same repository, if the session has moved there.

    A subagent may work in one of its own, which moves nobody.
    """
    if event.agent or event.cwd in ("", directory) or not (own := find_checkout(Path(directory))):
        return None
    now = own.sibling_at(Path(event.cwd).resolve())
    return now.worktree if now and now.worktree != own.worktree else None


def _opened(home: Home, state: Database, actor: Actor, event: Event) -> Workspace:
    bound, current = _bound(state, actor), Path(event.directory)
    if bound and (entered := _worktree_entered(bound.directory, event)):
        sessions.rebind(state, bound, str(entered))
        bound = bound._replace(directory=str(entered))
    elif bound and _has_left(bound.directory, event):
        bound = _moved(home, state, actor, event, bound)
    if not bound or os.path.isdir(bound.directory):
        directory = bound.directory if bound else current
        return Workspace(directory, actor, home=home, patience=_PATIENCE)
    # Its folder was renamed, or was a worktree that has been removed.
    registry, current = Registry(home), current.resolve()
    project = registry.find(bound.project)
    checkout = find_checkout(current) if current.is_dir() else None
    if checkout and resolve(registry, current, checkout, _PATIENCE).id == project.id:
        sessions.rebind(state, bound, str(current))
    else:
        current = Path(bound.directory)
    return Workspace(current, actor, home=home, patience=_PATIENCE, project=project.id)


def _bound(state: Database, actor: Actor) -> Session | None:
    """The session as its first hook recorded it. None if it is new, or the state is unusable."""
    try:
        return sessions.find(state, actor.agent, actor.session)
    except sqlite3.DatabaseError as error:
        if not (is_damage(error) or is_unwritable(error)):
            raise
    state.close()  # The hook meets the same fault, and recovers from it.
    return None
