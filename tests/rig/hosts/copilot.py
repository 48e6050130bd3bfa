"""Drives GitHub Copilot CLI."""

from rig.hosts.driver import DUMMY_KEY, MCP_SERVER, Driver
from rig.steps import call, say
from support.tools import TOOLS


class Copilot(Driver):
    name = "copilot"
    program = "copilot"

    def environment(self):
        return {
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
            "COPILOT_MODEL": "scripted",
            "COPILOT_OFFLINE": "true",  # No login, telemetry or update.
            "COPILOT_ALLOW_ALL": "true",  # This also trusts the folder.
            # It unpacks 235 MB of itself, by default into each new home.
            "COPILOT_PKG_CACHE_HOME": str(TOOLS / "copilot" / "unpacked"),
        }

    def write_settings(self):
        pass

    def new_session_command(self, prompt):
        return ["copilot", "--yolo", "--silent", "-p", prompt]

    def resume_command(self, prompt):
        return ["copilot", "--yolo", "--silent", "--continue", "-p", prompt]

    def _compact_and_prompt(self, prompt, steps):
        self.resume("/compact")
        return self.resume(prompt, *steps)

    def shell(self, command):
        return call("bash", {"command": command, "description": "Run a command"})

    def read_file(self, path):
        return call("view", {"path": self._in_project(path)})

    def write_file(self, path, content):
        return call("create", {"path": self._in_project(path), "file_text": content})

    def edit_file(self, path, old, new):
        return [call("edit", {"path": self._in_project(path), "old_str": old, "new_str": new})]

    def memory_tool(self, tool, /, **arguments):
        return call(f"{MCP_SERVER}-{tool}", arguments)

    def subagent(self, prompt, *steps, report="Subagent done."):
        task = {"name": "subtask", "description": "Subtask", "prompt": prompt, "agent_type": "task"}
        return [call("task", task), *steps, say(report)]
