"""Cursor, as its manual and public samples describe it. It needs a login, so no test runs it."""

import json
import re
from contextlib import suppress
from pathlib import Path

from rememo.core.events import Event, Moment
from rememo.core.format.json_values import Json, text_in, value_at
from rememo.hosts.base import Host, arguments_in

# Cursor takes no context at a subagent's start or after a tool's failure.
_MOMENTS: dict[str, Moment] = {
    "sessionStart": "start",
    "beforeSubmitPrompt": "prompt",
    "beforeMCPExecution": "before_tool",
    "postToolUse": "tool_end",
    "stop": "turn_end",
    "preCompact": "compact",
    "sessionEnd": "end",
}


class Cursor(Host):
    name = program = "cursor"
    user_settings = "~/.cursor"
    project_settings = ".cursor"
    hooks_path = "hooks.json"
    mcp_client = "cursor-vscode"
    moments = _MOMENTS
    file_tools = dict.fromkeys(("Read", "Write"), "file_path")
    read_tools = ("Read",)
    shell_tools = ("Shell",)
    brief_moments = ("start", "tool_end")  # The manual promises no context with a prompt.
    starts_after_compaction = False

    def event(self, payload: Json) -> Event | None:
        if payload.get("mcp_server_name", "rememo") != "rememo":
            return None
        session = text_in(payload, "conversation_id") or text_in(payload, "session_id")
        if not (event := super().event(payload | {"session_id": session})):
            return None
        match payload.get("workspace_roots"):  # The user's hooks run in ~/.cursor.
            case [str(root), *_]:
                directory = re.sub(r"^/(?=[A-Za-z]:)", "", root)  # Windows' come as /c:/…
            case _:
                return None  # A window with no folder belongs to no project.
        transcript = event.transcript or self.transcripts(Path(directory), session).get(session, "")
        return event._replace(directory=directory, transcript=str(transcript))

    def outcome(self, payload: Json) -> tuple[str, bool | None]:
        result = None
        with suppress(ValueError):
            result = json.loads(text_in(payload, "tool_output"))
        output = "\n".join(
            filter(None, (text_in(result, n) for n in ("output", "stdout", "stderr")))
        )
        status = value_at(result, "exitCode")
        return output, status != 0 if isinstance(status, int) else None

    def call_in(self, payload: Json) -> str:
        return self.call_id(text_in(payload, "tool_name"), arguments_in(payload), {})

    def reply(self, event: Event, context: str) -> Json:
        goes_on = {"continue": True} if event.moment == "prompt" else {}
        return {**goes_on, "additional_context": context}

    def notice(self, message: str) -> Json:
        return {}  # Cursor shows a hook's message only when the hook blocks something.

    def transcripts(self, directory: Path, session: str = "*") -> dict[str, Path]:
        """The folder's transcripts by id. Newer versions put each `ID.jsonl` in a folder `ID`."""
        slug = re.sub(r"[^A-Za-z0-9]+", "-", str(directory)).strip("-")
        folder = self.folder() / "projects" / slug / "agent-transcripts"
        name = Path(session).name
        paths = [*folder.glob(f"{name}.jsonl"), *folder.glob(f"{name}/{name}.jsonl")]
        return {path.stem: path for path in paths}


HOST = Cursor()
