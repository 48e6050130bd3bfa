"""Runs an agent's turns, logs them, and passes on its answers.

Its brief and its checkpoint are made here, since its host may have no hooks of ours.
"""

import json
import shutil
import subprocess
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rememo import hosts
from rememo.agents.headless import HOSTS
from rememo.core import environment, error_log, frame
from rememo.core.text import encodable, headline
from rememo.errors import RememoError
from rememo.recall.brief.build import Brief
from rememo.sessions.on_request import checkpoint
from rememo.store import refresh
from rememo.store.state import agents, sessions
from rememo.store.state.agents import Agent
from rememo.store.workspace import Workspace

_ROLE = (
    "You are a background agent. Nobody can answer questions; your last message goes back to "
    "whoever started you. Any checkpoint above is theirs, and only context. Your task follows."
)


class Supervisor:
    def __init__(self, workspace: Workspace, agent_id: str) -> None:
        self._workspace, self._state, self._id = workspace, workspace.state, agent_id
        self._last: dict[str, str] = {}  # this turn's latest text, by role

    def run(self) -> None:
        status = "done"
        while work := self._next_or_finish(status):
            self._last = {}
            try:
                status = self._turn(*work)
            except OSError as error:
                self._log("error", f"Cannot run {work[0].host}: {error}")
                status = "failed"
            if agent := self._still_running():
                _leave_checkpoint(self._workspace, agent)
                self._report(agent, status)

    def _next_or_finish(self, status: str) -> tuple[Agent, str] | None:
        """Take the waiting messages or finish, in one transaction so that none is missed."""
        with self._state.transaction():
            if not (agent := self._still_running()):
                return None
            if waiting := agents.take_waiting(self._state, self._id):
                return agent, "\n\n".join(waiting)
            agents.update(self._state, self._id, status=status)
        return None

    def _still_running(self) -> Agent | None:
        agent = agents.find(self._state, self._id)
        return agent if agent and agent.status == "running" else None

    def _turn(self, agent: Agent, prompt: str) -> str:
        """Run the host for one turn, and return the status that the agent then has."""
        if not agent.session:
            prompt = f"{_build_opening(self._workspace, agent)}\n\n{prompt}"
        elif prompt.lstrip().startswith("/"):  # The host would run it as one of its commands.
            prompt = f"Message: {prompt}"
        program = hosts.get(agent.host).program
        arguments = HOSTS[agent.host].arguments(agent.permission, agent.session)
        noise: deque[str] = deque(maxlen=10)  # the last lines that were no events
        with subprocess.Popen(
            [shutil.which(program) or program, *arguments],
            cwd=agent.directory,
            env=environment.without_session(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as process:
            assert process.stdin and process.stdout
            with suppress(OSError), process.stdin:  # If it ended early, its output says why.
                process.stdin.write(prompt)
            for line in process.stdout:
                if not self._log_output(agent, line):
                    noise.append(line)
        if process.returncode and "error" not in self._last:
            ending = f"{program} ended with status {process.returncode}."
            self._log("error", f"{ending}\n{''.join(noise)}")
        return (
            "crashed" if process.returncode < 0 else "failed" if "error" in self._last else "done"
        )

    def _log_output(self, agent: Agent, line: str) -> bool:
        """Record a line of the host's output, and return whether it was one of its events."""
        try:
            event = json.loads(line) if line.startswith("{") else None
        except ValueError:
            return False
        for role, text in HOSTS[agent.host].read_event(event) if event else ():
            if role == "session":
                agents.update(self._state, self._id, session=text)
            elif text.strip():
                self._log(role, text)
        return event is not None

    def _log(self, role: str, text: str) -> None:
        clean = self._workspace.redact(encodable(text)).strip()
        self._last[role] = headline(clean, 200) if role == "tool" else clean
        agents.write(self._state, self._id, role, self._last[role])

    def _report(self, agent: Agent, status: str) -> None:
        text = self._last.get("assistant" if status == "done" else "error", "It said nothing.")
        label = f"background agent {agent.name} · {status} · rememo agent log {agent.id}"
        if agent.reply_to:
            sessions.post_mail(self._state, agent.reply_to, label, text)


def _build_opening(workspace: Workspace, agent: Agent) -> str:
    """The project's brief, with the spawner's checkpoint as it stands now."""
    known = sessions.recent(workspace.state, workspace.project.id)
    spawner = next((session for session in known if session.id == agent.reply_to), None)
    brief = ""
    with _logging_failure(workspace, agent):
        if spawner:
            checkpoint(workspace, spawner.host, None, spawner.id, "")
    with _logging_failure(workspace, agent):
        refresh.everything(workspace)
        if workspace.settings.flag("brief.enabled"):
            brief = Brief(workspace, spawner).on_request().text
    # The text is framed, so that capture records only the task and not this too.
    return f"{brief}\n{frame.wrap([_ROLE])}".strip()


def _leave_checkpoint(workspace: Workspace, agent: Agent) -> None:
    with _logging_failure(workspace, agent):
        transcript = hosts.reader(agent.host).transcripts(Path(agent.directory)).get(agent.session)
        if transcript and workspace.settings.flag("checkpoint.turn_end"):
            checkpoint(workspace, agent.host, transcript, agent.session, "")


@contextmanager
def _logging_failure(workspace: Workspace, agent: Agent) -> Iterator[None]:
    """Log a failure and go on, since the agent can do its task without the memory."""
    try:
        yield
    except (RememoError, OSError) as error:
        error_log.record(workspace.home, f"agent {agent.id}", agent.session, str(error))
