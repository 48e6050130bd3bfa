"""Qwen Code."""

import os
import re
from pathlib import Path

from rememo.core.environment import variables
from rememo.core.events import Event, Moment
from rememo.core.format.json_values import Json, text_in
from rememo.core.git import find_checkout
from rememo.hosts.base import ATTACHED_FILES, Host

_MOMENTS: dict[str, Moment] = {
    # What a SubagentStart hook answers does not reach the subagent.
    **{name: moment for name, moment in Host.moments.items() if moment != "subagent"},
    "PostToolUseFailure": "tool_end",
}
_PASTE = "[Pasted Content "  # stands for a large paste in `submitted_prompt`


class Qwen(Host):
    name = program = "qwen"
    resume_command = "qwen --resume {}"
    user_settings = "~/.qwen"
    settings_variable = "QWEN_HOME"
    project_settings = ".qwen"
    hooks_path = "settings.json"
    launch_variable = "QWEN_PROJECT_DIR"
    mcp_client = "qwen-cli-mcp-client-rememo"
    session_variable = "QWEN_CODE_SESSION_ID"
    moments = _MOMENTS
    file_tools = dict.fromkeys(("read_file", "write_file", "edit"), "file_path")
    read_tools = ("read_file",)
    shell_tools = ("run_shell_command",)
    takes_compaction_instructions = True

    def event(self, payload: Json) -> Event | None:
        if not (event := super().event(payload)):
            return None
        typed = text_in(payload, "submitted_prompt")
        if not typed or _PASTE in typed:
            typed = event.text.partition(ATTACHED_FILES)[0]
        if event.moment == "prompt" and not typed:  # It also fires for each tool's result.
            return None
        return event._replace(
            # The brief joins the system prompt, which a resume builds anew.
            source="attach" if event.source == "resume" else event.source,
            text=typed,
        )

    def outcome(self, payload: Json) -> tuple[str, bool]:
        report = text_in(payload, "error") or text_in(payload, "tool_response", "llmContent")
        return shell_result(report)[0], payload.get("hook_event_name") == "PostToolUseFailure"

    def memory_folder(self, repository: Path, directory: Path) -> Path:
        checkout = find_checkout(directory)  # Each linked worktree has a memory of its own.
        own = self.project_folder(checkout.worktree if checkout else directory) / "memory"
        return own if own.is_dir() else self.project_folder(repository) / "memory"

    def projects_folder(self) -> Path:
        return Path(variables().get("QWEN_RUNTIME_DIR") or self.folder()).expanduser() / "projects"

    def project_folder(self, directory: Path) -> Path:
        return self.projects_folder() / re.sub(r"[^A-Za-z0-9]", "-", os.path.normcase(directory))


def shell_result(report: str) -> tuple[str, int | None]:
    """A command's output and exit status, out of the lines that Qwen Code puts around them."""
    before, _, after = report.rpartition("\nExit Code: ")
    status = re.match(r"-?\d+", after) if before else None
    output = before.partition("\nOutput: ")[2].removesuffix("\nError: (none)")
    return output or report, int(status[0]) if status else None


HOST = Qwen()
