"""Each background agent, and what it was told and said. All text arrives redacted."""

from collections.abc import Sequence
from typing import NamedTuple

from rememo.core import clock
from rememo.core.database import Database


class Agent(NamedTuple):
    id: str
    project: str
    directory: str
    name: str
    title: str
    host: str
    permission: str
    depth: int  # 1 if no background agent spawned it
    parent: str  # the agent that last set it to work
    reply_to: str  # the session that gets its answers
    session: str = ""  # the host's id for its conversation
    status: str = ""  # running, done, failed, stopped or crashed
    pid: int = 0  # of its supervisor
    born: float = 0
    updated: str = ""


class LogLine(NamedTuple):
    time: str
    role: str  # user, assistant, tool or error
    text: str


def add(state: Database, agent: Agent) -> None:
    state.insert("agents", **agent._asdict())


def find(state: Database, agent_id: str) -> Agent | None:
    return next(iter(_select(state, "id = ?", [agent_id])), None)


def of_project(state: Database, project: str) -> list[Agent]:
    return _select(state, "project = ?", [project])


def children(state: Database, parent: str) -> list[Agent]:
    return _select(state, "parent = ?", [parent])


def marked_running(state: Database) -> list[Agent]:
    """The agents of every project that were running when last heard of."""
    return _select(state, "status = 'running'")


def update(state: Database, agent_id: str, **changes: object) -> None:
    columns = ", ".join(f"{name} = ?" for name in ["updated", *changes])
    query = f"UPDATE agents SET {columns} WHERE id = ?"
    state.run(query, [clock.now(), *changes.values(), agent_id])


def remove(state: Database, agent_id: str) -> None:
    state.run("DELETE FROM agents WHERE id = ?", [agent_id])


def write(state: Database, agent_id: str, role: str, text: str) -> None:
    """Add a line to an agent's record. A user's line waits there for `take_waiting`."""
    line = LogLine(clock.now(), role, text)
    state.insert("agent_lines", agent=agent_id, waiting=role == "user", **line._asdict())


def take_waiting(state: Database, agent_id: str) -> list[str]:
    with state.transaction():
        query = "SELECT text FROM agent_lines WHERE agent = ? AND waiting ORDER BY id"
        texts = state.column(query, [agent_id])
        state.run("UPDATE agent_lines SET waiting = 0 WHERE agent = ?", [agent_id])
    return texts


def lines(state: Database, agent_id: str) -> list[LogLine]:
    query = "SELECT time, role, text FROM agent_lines WHERE agent = ? ORDER BY id"
    return [LogLine(*row) for row in state.rows(query, [agent_id])]


def _select(state: Database, where: str, parameters: Sequence[object] = ()) -> list[Agent]:
    """Oldest first."""
    query = f"SELECT {', '.join(Agent._fields)} FROM agents WHERE {where} ORDER BY rowid"
    return [Agent(*row) for row in state.rows(query, parameters)]
