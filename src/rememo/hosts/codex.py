"""Codex CLI."""

from pathlib import Path

from rememo.core.events import Event
from rememo.core.format.json_values import Json, text_in
from rememo.hosts.base import Host, News, arguments_in, patched_files

_ID_LENGTH = 36


class Codex(Host):
    name = program = "codex"
    resume_command = "codex resume {}"
    user_settings = "~/.codex"
    settings_variable = "CODEX_HOME"
    project_settings = ".codex"
    hooks_path = "hooks.json"
    mcp_client = "codex-mcp-client"
    shell_tools = ("Bash",)
    asks_server = True
    server_argument = "app-server"

    def event(self, payload: Json) -> Event | None:
        # A hook that goes to our MCP server (its payload has `host`) cannot ask for `agent_id`:
        # Codex fails a hook that names a missing field. But a subagent's transcript has its id.
        rollout = Path(text_in(payload, "transcript_path")).stem
        is_sessions_own = text_in(payload, "session_id") in rollout
        if "host" in payload and rollout.startswith("rollout-") and not is_sessions_own:
            payload = {**payload, "agent_id": rollout[-_ID_LENGTH:]}
        return super().event(payload)

    def in_context(self, event: Event, memo: Json, news: News) -> Event:
        """Sends one brief where Codex reports two starts at once.

        It reports a start only with the next turn. So when a resumed session is compacted at once,
        `resume` and `compact` arrive together.
        """
        event = super().in_context(event, memo, news)
        if event.moment == "compact":
            memo["is_compacted"] = True
        elif event.moment in ("start", "turn_end"):
            is_answered = memo.pop("is_answered", False)
            is_compacted = event.moment == "start" and memo.pop("is_compacted", False)
            if event.source == "resume" and is_compacted:
                memo["is_answered"] = True
                return event._replace(source="compact")
            if event.source == "compact" and is_answered:
                return event._replace(source="")
        return event

    def files_in(self, tool: str, payload: Json) -> tuple[str, ...]:
        patch = text_in(arguments_in(payload), "command") if tool == "apply_patch" else ""
        return patched_files(patch)

    def call_id_in(self, payload: Json) -> str:
        return ""  # Codex tells the server the session of each call.


HOST = Codex()
