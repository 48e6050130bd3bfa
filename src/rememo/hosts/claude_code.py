"""Claude Code."""

import json
import os
import re
import sys
from functools import cache
from pathlib import Path

from rememo.core import disk
from rememo.core.environment import variables
from rememo.core.events import Event, Moment
from rememo.core.format.json_values import Json, text_in
from rememo.core.git import git
from rememo.hosts.base import Host
from rememo.hosts.json_lines import first_record

_MOMENTS: dict[str, Moment] = {**Host.moments, "PostToolUseFailure": "tool_end"}
_FILE_TOOLS = {
    **dict.fromkeys(("Read", "Edit", "MultiEdit", "Write"), "file_path"),
    "NotebookEdit": "notebook_path",
}
_POLICY_FOLDER = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}.get(sys.platform, "/etc/claude-code")
_LONGEST_FOLDER_NAME = 200


class ClaudeCode(Host):
    name = "claude-code"
    program = "claude"
    resume_command = "claude --resume {}"
    user_settings = "~/.claude"
    settings_variable = "CLAUDE_CONFIG_DIR"
    project_settings = ".claude"
    hooks_path = "settings.json"
    launch_variable = "CLAUDE_PROJECT_DIR"
    mcp_client = "claude-code"
    session_variable = "CLAUDE_CODE_SESSION_ID"
    moments = _MOMENTS
    file_tools = _FILE_TOOLS
    read_tools = ("Read",)
    shell_tools = ("Bash", "PowerShell")
    takes_compaction_instructions = True
    asks_server = True

    def outcome(self, payload: Json) -> tuple[str, bool]:
        if payload.get("hook_event_name") == "PostToolUseFailure":
            return text_in(payload, "error"), True
        streams = (text_in(payload, "tool_response", name) for name in ("stdout", "stderr"))
        return "\n".join(streams), False

    def call_id(self, tool: str, arguments: object, meta: Json) -> str:
        return text_in(meta, "claudecode/toolUseId")

    def call_id_in(self, payload: Json) -> str:
        # A hook that names no tool was installed for our tools alone.
        is_ours = "rememo" in (text_in(payload, "tool_name") or "rememo")
        return text_in(payload, "tool_use_id") if is_ours else ""

    def instruct_compaction(self, event: Event, text: str) -> str:
        """Claude Code gives the summarizer whatever is printed, so no letter is escaped."""
        return json.dumps({"instructions": text}, ensure_ascii=False)

    def memory_folder(self, repository: Path, directory: Path) -> Path:
        """A repository's own files cannot choose it, as they could name any of the user's."""
        users = (*_policy_files(), self.hooks_file(None))
        for file in self.settings_files(directory, repository):
            chosen = os.path.expanduser(text_in(first_record(file), "autoMemoryDirectory"))
            if os.path.isabs(chosen) and (file in users or _is_untracked(file, disk.stamp(file))):
                return Path(chosen)
        return project_folder(repository) / "memory"

    def hooks_file(self, project: Path | None) -> Path:
        # A hook's command is a path on this machine, so it goes in the file that git ignores.
        file = super().hooks_file(project)
        return file.with_name("settings.local.json") if project else file

    def settings_files(self, directory: Path, repository: Path | None = None) -> list[Path]:
        """Policy, local, project and user: the first that has a setting decides it.

        The main checkout's local settings hold in its subfolders and linked worktrees too.
        """
        local = map(self.hooks_file, dict.fromkeys([repository or directory, directory]))
        return [*_policy_files(), *local, super().hooks_file(directory), self.hooks_file(None)]


@cache  # by the file's stamp too
def _is_untracked(settings: Path, stamp: str) -> bool:
    """False outside git too, where the folder may have been downloaded with the file in it."""
    folder = settings.parent
    tracked = git(folder.parent, "ls-files", "--", f":(icase){folder.name}")
    names = {folder.name, f"{folder.name}/{settings.name}"}  # The folder may be a link.
    return tracked is not None and names.isdisjoint(tracked.lower().split("\n"))


def _policy_files() -> list[Path]:
    """The managed settings, after the drop-ins that override them, of which the last name wins."""
    drop_ins = Path(_POLICY_FOLDER, "managed-settings.d")
    found = sorted(drop_ins.glob("[!.]*.json"), reverse=True) if os.path.isdir(drop_ins) else []
    return [*found, drop_ins.with_suffix(".json")]


def project_folder(directory: Path) -> Path:
    """Where Claude Code keeps the transcripts and the memory of sessions launched there."""
    chosen = variables().get("CLAUDE_CODE_PROJECT_DIR_NAME", "")
    is_chosen = variables().get("CLAUDE_CONFIG_DIR") and re.fullmatch(r"[\w-]+", chosen)
    return HOST.folder() / "projects" / (chosen if is_chosen else _folder_name(directory))


def _folder_name(directory: Path) -> str:
    """Claude Code's name for a folder. It is JavaScript, so it counts and hashes UTF-16 units."""
    units = memoryview(str(directory).encode("utf-16", "surrogatepass")).cast("H")[1:]
    name = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= _LONGEST_FOLDER_NAME:
        return name
    number, digits = 0, ""
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number = min(number, 2**32 - number)  # the magnitude of a signed 32-bit integer
    while number:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:_LONGEST_FOLDER_NAME]}-{digits or 0}"


HOST = ClaudeCode()
