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
    "preToolUse": "before_tool",
    "postToolUse": "tool_end",
    "stop": "turn_end",
    "preCompact": "compact",
    "sessionEnd": "end",
}
_MCP_PREFIX = "MCP:"  # of a tool's name, which does not say whose it is


class Cursor(Host):
    name = program = "cursor"
    resume_command = "agent --resume {}"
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
        if payload.get("hook_event_name") == "beforeMCPExecution":  # from an older installation
            tool = _MCP_PREFIX + text_in(payload, "tool_name")
            payload = payload | {"hook_event_name": "preToolUse", "tool_name": tool}
        session = text_in(payload, "conversation_id") or text_in(payload, "session_id")
        # A turn that was interrupted, or failed, must not be started again either.
        is_final = bool(payload.get("loop_count")) or payload.get("status") in ("aborted", "error")
        payload = payload | {"session_id": session, "stop_hook_active": is_final}
        if not (event := super().event(payload)):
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

    def call_id_in(self, payload: Json) -> str:
        tool = text_in(payload, "tool_name").partition(_MCP_PREFIX)[2]
        return tool and self.call_id(tool, arguments_in(payload), {})

    def reply(self, event: Event, context: str) -> Json:
        goes_on = {"continue": True} if event.moment == "prompt" else {}
        return {**goes_on, "additional_context": context}

    def refusal(self, event: Event, reason: str) -> Json:
        # Reports differ on which of the two messages reaches the model.
        return {"permission": "deny", "user_message": reason, "agent_message": reason}

    def follow_up(self, reason: str) -> Json:
        return {"followup_message": reason}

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
