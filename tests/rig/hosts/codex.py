"""Drives Codex CLI."""

import itertools
import json
from contextlib import contextmanager

from rig.hosts.driver import DUMMY_KEY, MCP_SERVER, Driver
from rig.steps import call, flatten, say

# These select the scripted model, and keep Codex off the network.
OFFLINE_SETTINGS = """\
model_provider = "scripted"
check_for_update_on_startup = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"

[analytics]
enabled = false

[feedback]
enabled = false

[features]
apps = false
daemon_updates = false
remote_plugin = false
"""
SETTINGS = f"""\
sandbox_mode = "workspace-write"
mcp_optional_startup_grace_ms = 30000  # A script, unlike a model, calls a tool at once.
{OFFLINE_SETTINGS}\
daemon_auto_start = false
plugins = false
"""


def script_call(tool, argument):
    """The default model reaches tools only through a script that it passes to `exec`."""
    return call("exec", f"text(await tools.{tool}({json.dumps(argument)}))")


def patch(*lines):
    return script_call("apply_patch", "\n".join(["*** Begin Patch", *lines, "*** End Patch"]))


def marked(mark, text):
    return [mark + line for line in text.splitlines()]


class Codex(Driver):
    name = "codex"
    program = "codex"

    def environment(self):
        return {"SCRIPTED_API_KEY": DUMMY_KEY}

    def write_settings(self):
        self._write_in_home(".codex/config.toml", SETTINGS.format(url=self.model.url))

    def trust_hooks(self):
        """Record what a user's review of the hooks would; `codex exec` skips all others."""
        with self._app_server() as ask:
            (listing,) = ask("hooks/list", cwds=[str(self.sandbox.project)])["data"]
            assert listing["hooks"], f"Codex found no hooks: {listing}"
            trust = {
                hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listing["hooks"]
            }
            ask("config/value/write", keyPath="hooks.state", value=trust, mergeStrategy="upsert")

    @contextmanager
    def _app_server(self):
        process = self.sandbox.start("codex", "app-server")
        ids = itertools.count()

        def ask(method, **params):
            request_id = next(ids)
            process.send_json({"id": request_id, "method": method, "params": params})
            reply = process.wait_for_json(id=request_id)
            assert "result" in reply, reply
            return reply["result"]

        ask("initialize", clientInfo={"name": "rig", "version": "0"})
        process.send_json({"method": "initialized"})
        yield ask
        process.finish()

    def new_session_command(self, prompt):
        return ["codex", "exec", prompt]

    def resume_command(self, prompt):
        return ["codex", "exec", "resume", "--last", prompt]

    def _compact_and_prompt(self, prompt, steps):
        # After a report of a full context, the next turn starts by compacting.
        self.resume("Keep going.", say("Going.", tokens=5_000_000))
        return self.resume(prompt, *steps)

    def shell(self, command):
        return script_call("exec_command", {"cmd": command})

    def write_file(self, path, content):
        return patch(f"*** Add File: {path}", *marked("+", content))

    def edit_file(self, path, old, new):
        return [patch(f"*** Update File: {path}", "@@", *marked("-", old), *marked("+", new))]

    def memory_tool(self, tool, /, **arguments):
        return script_call(f"mcp__{MCP_SERVER}__{tool}", arguments)

    def hooked_name(self, tool):
        return f"mcp__{MCP_SERVER}__{tool}"

    def subagent(self, prompt, *steps, report="Subagent done."):
        task = {"task_name": "subtask", "message": prompt}
        return [
            call("spawn_agent", task, namespace="collaboration"),
            call("wait_agent", {"timeout_ms": 30_000}, namespace="collaboration"),
            *(step.but(for_codex_subagent=True) for step in flatten([steps, say(report)])),
        ]
