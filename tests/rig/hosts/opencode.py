"""Drives OpenCode 1 and 2."""

import json

from rig.hosts.driver import DUMMY_KEY, MCP_SERVER, Driver
from rig.steps import call, say
from rig.waiting import wait_until

CONTEXT_TOKENS = 200_000
SWITCHED_OFF = ("AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "MODELS_FETCH", "SHARE")


class OpenCode(Driver):
    name = "opencode"
    program = "opencode"

    def environment(self):
        switches = {f"OPENCODE_DISABLE_{feature}": "1" for feature in SWITCHED_OFF}
        # At each start it tries to install its plugin package, and would wait for the network.
        return switches | {"npm_config_offline": "true"}

    def write_settings(self):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": DUMMY_KEY},
            "models": {"scripted": {"limit": {"context": CONTEXT_TOKENS, "output": 4000}}},
        }
        settings = {
            "model": "scripted/scripted",
            "enabled_providers": ["scripted"],
            "provider": {"scripted": provider},
        }
        self._write_in_home(".config/opencode/opencode.json", settings)

    def new_session_command(self, prompt):
        return ["opencode", "run", prompt]

    def resume_command(self, prompt):
        return ["opencode", "run", "--continue", prompt]

    def run_command(self, name, arguments):
        """Type `/name arguments` in a new session."""
        self.sandbox.run("opencode", "run", "--command", name, arguments)

    def _compact_and_prompt(self, prompt, steps):
        # There is no command for it, so the turn's first answer reports a full context.
        return self.resume(prompt, self.shell("true").but(tokens=CONTEXT_TOKENS - 1000), *steps)

    def shell(self, command):
        return call("bash", {"command": command, "description": "Run a command"})

    def write_file(self, path, content):
        return call("write", {"filePath": self._in_project(path), "content": content})

    def edit_file(self, path, old, new):
        file = {"filePath": self._in_project(path)}
        return [call("read", file), call("edit", file | {"oldString": old, "newString": new})]

    def memory_tool(self, tool, /, **arguments):
        return call(f"{MCP_SERVER}_{tool}", arguments)

    def subagent(self, prompt, *steps, report="Subagent done."):
        task = {"description": "Subtask", "prompt": prompt, "subagent_type": "general"}
        return [call("task", task), *steps, say(report)]


class OpenCode2(OpenCode):
    """Its first command starts a background service, which runs every session and plugin."""

    installed_as = "opencode2"

    def _run_to_the_end(self, command, **options):
        if any(step.tool == "execute" for step in self.model.steps_left):
            # The service connects in the background, and a script, unlike a model, calls at once.
            wait_until(lambda: self._is_connected(options), "OpenCode to connect to rememo")
        return super()._run_to_the_end(command, **options)

    def _is_connected(self, options):
        path = f"/api/mcp?location[directory]={options.get('cwd', self.sandbox.project)}"
        servers = json.loads(self.sandbox.run("opencode", "api", "get", path, **options).stdout)
        return any(server["status"]["status"] == "connected" for server in servers["data"])

    def run_command(self, name, arguments):
        def post(path, **body):
            return self.sandbox.run("opencode", "api", "post", path, "-d", json.dumps(body)).stdout

        created = post("/api/session", location={"directory": str(self.sandbox.project)})
        post(f"/api/session/{json.loads(created)['data']['id']}/command", name=name, text=arguments)

    def shell(self, command):
        return call("shell", {"command": command})

    def write_file(self, path, content):
        return call("write", {"path": str(path), "content": content})

    def edit_file(self, path, old, new):
        file = {"path": str(path)}
        return [call("read", file), call("edit", file | {"oldString": old, "newString": new})]

    def memory_tool(self, tool, /, **arguments):
        code = f"return await tools.{MCP_SERVER}.{tool}({json.dumps(arguments)})"
        return call("execute", {"code": code})

    def hooked_name(self, tool):
        return f"{MCP_SERVER}_{tool}"

    def subagent(self, prompt, *steps, report="Subagent done."):
        task = {"description": "Subtask", "prompt": prompt, "agent": "general"}
        return [call("subagent", task), *steps, say(report)]
