"""OpenCode, through the plugin in `install/bridges/`."""

from pathlib import Path

from rememo.core.environment import variables
from rememo.core.events import Event
from rememo.core.format.json_values import Json, text_in
from rememo.hosts.base import BridgedHost, arguments_in, patched_files


class OpenCode(BridgedHost):
    name = program = mcp_client = "opencode"
    resume_command = "opencode --session {}"
    project_settings = ".opencode"
    server_argument = "serve"
    hooks_path = "plugins/rememo.js"
    file_tools = dict.fromkeys(("read", "edit", "multiedit", "write"), "filePath")
    read_tools = ("read",)
    shell_tools = ("bash", "shell")  # in versions 1 and 2
    takes_compaction_instructions = True

    def event(self, payload: Json) -> Event | None:
        event = super().event(payload)
        if event and not event.transcript:
            return event._replace(transcript=str(database() / event.session))
        return event

    def files_in(self, tool: str, payload: Json) -> tuple[str, ...]:
        return self.files_named(tool, arguments_in(payload))

    def files_named(self, tool: str, arguments: Json) -> tuple[str, ...]:
        if tool in self.file_tools:  # Version 2 says `path`.
            return (text_in(arguments, "filePath") or text_in(arguments, "path"),)
        return patched_files(text_in(arguments, "patchText"))

    def folder(self) -> Path:
        return Path(variables().get("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"


def database() -> Path:
    data = Path(variables().get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    return data / "opencode" / (variables().get("OPENCODE_DB") or "opencode.db")


HOST = OpenCode()
