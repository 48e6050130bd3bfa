"""Drives Gemini CLI."""

from rig.hosts.driver import DUMMY_KEY, MCP_SERVER, Driver
from rig.steps import call

SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "model": {"name": "gemini-2.5-pro"},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "telemetry": {"enabled": False},
}


class Gemini(Driver):
    name = "gemini"
    program = "gemini"

    def environment(self):
        return {
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_API_KEY": DUMMY_KEY,
            "GEMINI_CLI_NO_RELAUNCH": "true",  # Saves starting Node.js twice.
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_TELEMETRY_ENABLED": "false",
        }

    def write_settings(self):
        self._write_in_home(".gemini/settings.json", SETTINGS)

    def new_session_command(self, prompt):
        return ["gemini", "--yolo", "-p", prompt]

    def resume_command(self, prompt):
        return ["gemini", "--yolo", "--resume", "latest", "-p", prompt]

    def _compact_and_prompt(self, prompt, steps):
        # Headless, `/compress` does nothing, so the turn's first answer reports a full context.
        return self.resume(prompt, self.shell("seq 200").but(tokens=700_000), *steps)

    def shell(self, command):
        return call("run_shell_command", {"command": command})

    def write_file(self, path, content):
        return call("write_file", {"file_path": self._in_project(path), "content": content})

    def edit_file(self, path, old, new):
        change = {"instruction": "Edit", "old_string": old, "new_string": new}
        return [call("replace", {"file_path": self._in_project(path)} | change)]

    def memory_tool(self, tool, /, **arguments):
        return call(f"mcp_{MCP_SERVER}_{tool}", arguments)

    def subagent(self, prompt, *steps, report="Subagent done."):
        task = {"agent_name": "generalist", "prompt": prompt}
        finish = call("complete_task", {"result": {"response": report}})
        return [call("invoke_agent", task), *steps, finish]
