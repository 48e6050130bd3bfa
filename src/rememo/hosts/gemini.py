"""Gemini CLI."""

import os
from pathlib import Path

from rememo.core.environment import variables
from rememo.core.events import Event, Moment
from rememo.core.format.json_values import Json, text_in, value_at
from rememo.hosts.base import Host, News
from rememo.hosts.json_lines import first_record

_MOMENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before_tool",
    "AfterTool": "tool_end",
    "AfterAgent": "turn_end",
    "PreCompress": "compact",
    "SessionEnd": "end",
}


class Gemini(Host):
    name = program = "gemini"
    resume_command = "gemini --resume {}"
    project_settings = ".gemini"
    hooks_path = "settings.json"
    mcp_client = "gemini-cli-mcp-client"
    moments = _MOMENTS
    file_tools = dict.fromkeys(("read_file", "write_file", "replace"), "file_path")
    read_tools = ("read_file",)
    shell_tools = ("run_shell_command",)
    # Not at a start: on resume, Gemini drops a whole message that opens with a hook's context.
    brief_moments = ("prompt", "tool_end")

    def event(self, payload: Json) -> Event | None:
        event = super().event(payload)
        names_another_file = event and event.source == "resume"
        return event._replace(transcript="") if event and names_another_file else event

    def in_context(self, event: Event, memo: Json, news: News) -> Event:
        """Finds compactions, rewinds and subagents in the transcript, as no event tells of them."""
        if event.moment == "prompt" and not memo:  # Its start was missed.
            memo["due"] = "startup"
        if event.moment in ("prompt", "before_tool", "tool_end"):
            for entry in news():
                if entry.kind == "compaction" or entry.follows == "":
                    memo["due"] = "compact"
            is_tools = event.moment != "prompt"
            if is_tools and value_at(memo, "position", "memo", "in_subagent"):
                event = event._replace(agent="subagent")
        return super().in_context(event, memo, news)

    def outcome(self, payload: Json) -> tuple[str, bool]:
        report = text_in(payload, "tool_response", "llmContent")
        output = text_in(payload, "tool_response", "returnDisplay")
        return output or report.partition("Output: ")[2], "\nExit Code: " in report

    def refusal(self, event: Event, reason: str) -> Json:
        return {"decision": "deny", "reason": reason}

    def memory_folder(self, repository: Path, directory: Path) -> Path | None:
        folders = filter(None, map(self.project_folder, dict.fromkeys([directory, repository])))
        return next((f / "memory" for f in folders if (f / "memory").is_dir()), None)

    def folder(self) -> Path:
        return Path(variables().get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"

    def project_folder(self, directory: Path) -> Path | None:
        names = first_record(self.folder() / "projects.json")
        name = text_in(names, "projects", os.path.normcase(directory))
        return self.folder() / "tmp" / name if name else None


HOST = Gemini()
