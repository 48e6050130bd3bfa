"""OpenCode, through the plugin in `install/bridges/`."""

import os
from pathlib import Path

from rememo.core.events import Event, ToolUse
from rememo.core.format.json_values import Json, text_in
from rememo.hosts.base import BridgedHost, arguments_in, patched_files


class OpenCode(BridgedHost):
    name = program = mcp_client = "opencode"
    project_settings = ".opencode"
    hooks_path = "plugins/rememo.js"
    file_tools = dict.fromkeys(("read", "edit", "multiedit", "write"), "filePath")
    shell_tools = ("bash",)

    def event(self, payload: Json) -> Event | None:
        event = super().event(payload)
        if event and not event.transcript:
            return event._replace(transcript=str(database() / event.session))
        return event

    def tool_use(self, payload: Json) -> ToolUse:
        use, patch = super().tool_use(payload), text_in(arguments_in(payload), "patchText")
        return use._replace(files=use.files + patched_files(patch))

    def folder(self) -> Path:
        return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"


def database() -> Path:
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    return data / "opencode" / (os.environ.get("OPENCODE_DB") or "opencode.db")


HOST = OpenCode()
