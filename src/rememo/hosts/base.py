"""What rememo needs from a host. The defaults are Claude Code's shapes, which most hosts copy."""

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from rememo.core.environment import variables
from rememo.core.events import Event, Moment, ToolUse
from rememo.core.format.json_values import Json, text_in, value_at
from rememo.core.text import digest, encodable
from rememo.errors import BadInput

if TYPE_CHECKING:
    from rememo.core.entries import Entry

OWN_FILE = "Written by `rememo install"  # marks the programs in `bridges/`
PROBE = "RememoProbe"  # the event with which `doctor` asks a hook whether it runs
HOOK_TOOL = "hook"  # the unlisted tool through which a host sends hooks to `rememo mcp`
# The events that Claude Code and Codex share. Our bridges use their names too.
COMMON_MOMENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "SubagentStart": "subagent",
    "PreToolUse": "before_tool",
    "PostToolUse": "tool_end",
    "Stop": "turn_end",
    "PreCompact": "compact",
    "SessionEnd": "end",
}
# In Gemini CLI and Qwen Code, this ends what was typed, and the files named with `@` follow.
ATTACHED_FILES = "--- Content from referenced files ---"
_MOMENTS_OF_SUBAGENTS = ("subagent", "before_tool", "tool_end")

Reply = Json | str  # A string is printed as it is.
News = Callable[[], Iterable["Entry"]]  # reads what the transcript has gained since the last call


class Host:
    """A host's events and files. Its `Reader` and `Installer` are apart: prompts need neither."""

    name: str
    program: str
    resume_command = ""  # reopens the session whose id stands for `{}`
    user_settings: str  # the usual folder of the user's settings
    settings_variable = ""  # the environment variable that moves that folder
    project_settings: str  # the folder of a project's settings
    hooks_path: str  # in either folder, the file that makes the host call `rememo hook`
    launch_variable = ""  # gives hooks the launch folder, where `cwd` follows the agent's `cd`
    session_variable = ""  # gives an MCP server the id of the session that started it
    mcp_client = ""  # what the host calls itself to an MCP server
    moments: Mapping[str, Moment] = COMMON_MOMENTS  # by event name
    file_tools: Mapping[str, str] = {}  # tools that read or edit a file: the argument that names it
    read_tools: tuple[str, ...] = ()  # those of them that only read
    shell_tools: tuple[str, ...] = ()
    brief_moments: tuple[Moment, ...] = ("start", "prompt", "tool_end")  # when a brief can arrive
    starts_after_compaction = True  # If not, the brief is due once `compact` has fired.
    takes_compaction_instructions = False
    asks_server = False  # whether the host can send its hooks to the MCP server
    server_argument = ""  # with which `program` runs as a server that all terminals share
    announces_checkpoints = False  # whether the user is told of each checkpoint

    def event(self, payload: Json) -> Event | None:
        """The hook's payload as an event; None for one that rememo has no use for."""
        name, agent = text_in(payload, "hook_event_name"), text_in(payload, "agent_id")
        moment = self.moments.get(name)
        # A subagent's events carry its parent's session, beside a transcript of their own.
        if not moment or (agent and moment not in _MOMENTS_OF_SUBAGENTS):
            return None
        if not (session := text_in(payload, "session_id")):
            raise BadInput(f"The {name} payload has no session_id.")
        return Event(
            moment,
            session,
            variables().get(self.launch_variable) or text_in(payload, "cwd") or ".",
            name,
            text_in(payload, "transcript_path"),
            text_in(payload, "source"),
            self.call_id_in(payload) if moment == "before_tool" else _words_in(payload),
            agent or ("subagent" if moment == "subagent" else ""),
            self.tool_use(payload) if moment in ("before_tool", "tool_end") else ToolUse(),
            moment == "turn_end" and payload.get("stop_hook_active") is True,
            text_in(payload, "cwd"),
        )

    def in_context(self, event: Event, memo: Json, news: News) -> Event:
        """The event, adjusted for the session's earlier ones, which are noted in `memo`.

        The result has a `source` only if this event is to be answered with a brief.
        """
        if event.moment == "start":
            memo["due"] = event.source or "startup"
        elif event.moment == "compact" and not self.starts_after_compaction:
            memo["due"] = "compact"
        can_brief = event.moment in self.brief_moments and not event.agent
        return event._replace(source=memo.pop("due", "") if can_brief else "")

    def tool_use(self, payload: Json) -> ToolUse:
        use = ToolUse(name=text_in(payload, "tool_name"), folder=text_in(payload, "cwd"))
        if use.name not in self.shell_tools:
            files = tuple(map(encodable, filter(None, self.files_in(use.name, payload))))
            is_edit = bool(files) and use.name not in self.read_tools
            return use._replace(files=files, is_edit=is_edit)
        has_run = self.moments.get(text_in(payload, "hook_event_name")) == "tool_end"
        output, failed = self.outcome(payload) if has_run else ("", None)
        command = text_in(arguments_in(payload), "command")
        return use._replace(command=encodable(command), output=encodable(output), failed=failed)

    def files_in(self, tool: str, payload: Json) -> tuple[str, ...]:
        """The files that a call of the tool reads or edits."""
        return (text_in(arguments_in(payload), self.file_tools.get(tool, "")),)

    def outcome(self, payload: Json) -> tuple[str, bool | None]:
        """A shell command's output, and whether it failed: None if the host does not say."""
        status = value_at(payload, "exit_code")
        return text_in(payload, "tool_response"), status != 0 if isinstance(status, int) else None

    def call_id(self, tool: str, arguments: object, meta: Json) -> str:
        """How the MCP server identifies a call of our tools, to find the session that made it."""
        return digest(json.dumps([tool, arguments or {}], sort_keys=True))

    def call_id_in(self, payload: Json) -> str:
        """The same id as `call_id`, from the hook before the call. Empty for others' tools."""
        ours = re.fullmatch(r".*rememo[_-]+(.+)", text_in(payload, "tool_name"))
        return self.call_id(ours[1], arguments_in(payload), {}) if ours else ""

    def reply(self, event: Event, context: str) -> Json:
        """The hook's answer that gives the model some context."""
        return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": context}}

    def send_back(self, event: Event, reason: str) -> Json:
        """The hook's answer that stops a `before_tool` or a `turn_end`, and tells the model why.

        Empty for a turn's end that was sent back before, since some hosts set no limit.
        """
        if event.moment == "before_tool":
            return self.refusal(event, reason)
        return {} if event.was_sent_back else self.follow_up(reason)

    def refusal(self, event: Event, reason: str) -> Json:
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": event.name, **decision}}

    def follow_up(self, reason: str) -> Json:
        return {"decision": "block", "reason": reason}

    def instruct_compaction(self, event: Event, text: str) -> Reply:
        """The answer to `compact` that adds to the summarizer's prompt. Empty where none can."""
        return self.reply(event, text) if self.takes_compaction_instructions else {}

    def notice(self, message: str) -> Json:
        """The hook's answer that shows the user a message."""
        return {"systemMessage": message}

    def announcement(self, line: str) -> Json:
        """Joins a `reply`, to tell the user what it holds. Empty if the model would see it too."""
        return self.notice(line)

    def folder(self) -> Path:
        """Where the user's settings are."""
        chosen = variables().get(self.settings_variable) or self.user_settings
        return Path(os.path.expanduser(chosen))

    def hooks_file(self, project: Path | None) -> Path:
        """The project's hooks file, or with None the user's."""
        return (project / self.project_settings if project else self.folder()) / self.hooks_path

    def has_hooks(self, project: Path | None) -> bool:
        with suppress(OSError):
            settings = self.hooks_file(project).read_text("utf-8", errors="replace")
            return OWN_FILE in settings or calls_our_hook(settings)
        return False

    def memory_folder(self, repository: Path, directory: Path) -> Path | None:
        """Where the host tells its model to keep notes of its own."""
        return None


class BridgedHost(Host):
    """A host with no hooks of its own: a program in `install/bridges/` sends its events."""

    def event(self, payload: Json) -> Event | None:
        # A bridge that does not set this flag cannot send a turn's end back.
        return super().event({"stop_hook_active": True} | payload)

    def refusal(self, event: Event, reason: str) -> Json:
        return {"reason": reason}

    def announcement(self, line: str) -> Json:
        return {"recalled": line}  # A bridge shows a `systemMessage` as a warning.


def arguments_in(payload: Json) -> Json:
    """A tool's arguments, which some hosts send as JSON inside a string."""
    arguments = payload.get("tool_input")
    if isinstance(arguments, str):
        with suppress(ValueError):
            arguments = json.loads(arguments)
    return arguments if isinstance(arguments, dict) else {}


def patched_files(patch: str) -> tuple[str, ...]:
    """The files in a patch for `apply_patch`, the tool that hosts offer to OpenAI's models."""
    return tuple(re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)", patch))


def calls_our_hook(text: str) -> bool:
    """Whether the text runs `rememo hook`, as a command line or as JSON with `args`."""
    program = r"(?<![\w-])rememo(?:\.exe)?"
    between = r"""['"\\]*(?: |,\s*(?:"args":\s*\[\s*)?")"""
    keys_sorted = rf'"args":\s*\[\s*"hook",[^\]]*\],\s*"command":\s*"[^"]*{program}"'
    return re.search(rf'{program}{between}hook[ "]|{keys_sorted}', text, re.I) is not None


def _words_in(payload: Json) -> str:
    return text_in(payload, "prompt") or text_in(payload, "custom_instructions")
