"""What a test can do with any host."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass

from rig.process import Process
from rig.request import Request

DUMMY_KEY = "dummy"
MCP_SERVER = "rememo"
FILLER = "filler " * 14_000  # For a host that compacts only what it measures as long.
# Prints "coats: 42". Qwen Code stops reading when a command exits, and so on a busy machine loses
# what was printed just before.
COUNT_COATS = "echo coats: $((6 * 7)); sleep 1"


@dataclass
class Run:
    """What happened between starting a host and its exit."""

    process: Process
    requests: list[Request]

    @property
    def turns(self):
        return [request for request in self.requests if request.kind == "turn"]

    @property
    def compactions(self):
        return [request for request in self.requests if request.kind == "compaction"]

    @property
    def tool_result(self):
        """The last tool result that the model saw."""
        return self.turns[-1].tool_results[-1]


class Driver(ABC):
    """Making a driver puts its host on the sandbox's PATH and points it at the model."""

    name: str
    program: str
    installed_as = ""  # where two versions of a host have the same command

    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.model = sandbox.model
        sandbox.add_host_program(self.program, self.installed_as)
        # The variables go to every command, as any of them may start this host.
        sandbox.env |= self.environment()
        self.write_settings()

    def run(self, prompt, *steps, **options):
        """Send a prompt in a new session; the model answers with the steps."""
        return self._play(self.new_session_command(prompt), steps, **options)

    def resume(self, prompt, *steps, **options):
        """Send a prompt in the host's last session."""
        return self._play(self.resume_command(prompt), steps, **options)

    def start(self, prompt, *steps, **options):
        """Like `run`, but return the running process, so that a test can kill it."""
        self.model.script(*steps)
        process = self.sandbox.start(*self.new_session_command(prompt), **options)
        process.close_stdin()
        return process

    def compact(self, prompt="Carry on.", *steps):
        """Compact the last session and send it a prompt.

        The result's `turns` are those after the compaction. A host with no headless command
        for it gets the prompt first, and an answer that reports a full context.
        """
        first = len(self.model.requests)
        process = self._compact_and_prompt(prompt, steps).process
        requests = self.model.requests[first:]
        kinds = [request.kind for request in requests]
        assert "compaction" in kinds, f"No compaction among {requests}: {process}"
        return Run(process, requests[kinds.index("compaction") :])

    def _play(self, command, steps, **options):
        first = len(self.model.requests)
        self.model.script(*steps)
        process = self._run_to_the_end(command, **options)
        if options.get("check", True):
            assert not self.model.steps_left, f"Unused steps {self.model.steps_left}: {process}"
        return Run(process, self.model.requests[first:])

    def _run_to_the_end(self, command, **options):
        return self.sandbox.run(*command, **options)

    def _write_in_home(self, path, content):
        file = self.sandbox.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))

    def _in_project(self, path):
        return str(self.sandbox.project / path)

    @abstractmethod
    def environment(self):
        """Variables that select the scripted model and switch telemetry and updates off."""

    @abstractmethod
    def write_settings(self):
        """Write the model provider and permissions. Hooks and MCP are the product's job."""

    @abstractmethod
    def new_session_command(self, prompt): ...

    @abstractmethod
    def resume_command(self, prompt): ...

    @abstractmethod
    def _compact_and_prompt(self, prompt, steps): ...

    @abstractmethod
    def shell(self, command):
        """A step that runs a shell command."""

    @abstractmethod
    def write_file(self, path, content):
        """A step that creates a file in the project."""

    @abstractmethod
    def edit_file(self, path, old, new):
        """Steps that replace whole lines of a file in the project."""

    @abstractmethod
    def memory_tool(self, tool, /, **arguments):
        """A step that calls a tool of the MCP server, or in Tau of the extension."""

    def hooked_name(self, tool):
        """What the host's hooks call a tool of the MCP server."""
        return self.memory_tool(tool).tool

    def subagent(self, prompt, *steps, report="Subagent done."):
        """Steps that start a subagent, which takes the given steps and then reports."""
        raise NotImplementedError(f"{self.name} has no subagents")
