"""Drives Claude Code."""

from rig.hosts.driver import DUMMY_KEY, MCP_SERVER, Driver
from rig.steps import call, say


class ClaudeCode(Driver):
    name = "claude-code"
    program = "claude"

    def environment(self):
        return {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_TMPDIR": self.sandbox.env["TMPDIR"],
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_TELEMETRY": "1",
        }

    def write_settings(self):
        allowed = ["Bash", "Edit", "Write", "mcp__plugin_rememo_rememo"]  # As its user would.
        permissions = {"defaultMode": "acceptEdits", "allow": allowed}
        self._write_in_home(".claude/settings.json", {"permissions": permissions})

    def new_session_command(self, prompt):
        return ["claude", "-p", prompt]

    def resume_command(self, prompt):
        return ["claude", "-p", "--continue", prompt]

    def _compact_and_prompt(self, prompt, steps):
        self.resume("/compact")
        return self.resume(prompt, *steps)

    def shell(self, command):
        return call("Bash", {"command": command})

    def write_file(self, path, content):
        return call("Write", {"file_path": self._in_project(path), "content": content})

    def edit_file(self, path, old, new):
        file = {"file_path": self._in_project(path)}
        # An edit of a file that the agent has not read is refused.
        return [call("Read", file), call("Edit", file | {"old_string": old, "new_string": new})]

    def memory_tool(self, tool, /, **arguments):
        return call(f"mcp__{MCP_SERVER}__{tool}", arguments)

    def subagent(self, prompt, *steps, report="Subagent done."):
        task = {
            "description": "Subtask",
            "prompt": prompt,
            "subagent_type": "general-purpose",
            "run_in_background": False,
        }
        return [call("Agent", task), *steps, say(report)]
