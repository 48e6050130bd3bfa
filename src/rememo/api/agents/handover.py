"""What an agent starts with and leaves behind. Neither relies on its host's hooks being set up."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rememo import hosts
from rememo.core import error_log, frame
from rememo.errors import RememoError
from rememo.recall.brief.build import Brief
from rememo.sessions.on_request import checkpoint
from rememo.store import refresh
from rememo.store.state import sessions
from rememo.store.state.agents import Agent
from rememo.store.workspace import Workspace

_ROLE = (
    "You are a background agent. Nobody can answer questions; your last message goes back to "
    "whoever started you. Any checkpoint above is theirs, and only context. Your task follows."
)


def opening(workspace: Workspace, agent: Agent) -> str:
    """The project's brief, with the spawner's checkpoint as it stands now."""
    known = sessions.recent(workspace.state, workspace.project.id)
    spawner = next((session for session in known if session.id == agent.reply_to), None)
    brief = ""
    with _optional(workspace, agent):
        if spawner:
            checkpoint(workspace, spawner.host, None, spawner.id, "")
    with _optional(workspace, agent):
        refresh.everything(workspace)
        if workspace.settings.flag("brief.enabled"):
            brief = Brief(workspace).for_session(spawner, "startup").text
    # The text is framed, so that capture records only the task and not this too.
    return f"{brief}\n{frame.wrap([_ROLE])}".strip()


def leave_checkpoint(workspace: Workspace, agent: Agent) -> None:
    with _optional(workspace, agent):
        transcript = hosts.reader(agent.host).transcripts(Path(agent.directory)).get(agent.session)
        if transcript and workspace.settings.flag("checkpoint.turn_end"):
            checkpoint(workspace, agent.host, transcript, agent.session, "")


@contextmanager
def _optional(workspace: Workspace, agent: Agent) -> Iterator[None]:
    """Log a failure and go on, since the agent can do its task without the memory."""
    try:
        yield
    except (RememoError, OSError) as error:
        error_log.record(workspace.home, f"agent {agent.id}", agent.session, str(error))
