"""GitHub Copilot: the CLI, and the agent in VS Code, which reads the same hooks file."""

import re
from pathlib import Path

from rememo.core.events import Event
from rememo.core.format.json_values import Json, objects_in, text_in, value_at
from rememo.core.text import encodable
from rememo.hosts.base import Host, News, arguments_in, patched_files

VS_CODE_EDIT_TOOLS = ("create_file", "replace_string_in_file", "insert_edit_into_file")
_FILE_TOOLS = {
    **dict.fromkeys(("Read", "Write", "Edit"), "path"),
    **dict.fromkeys(("read_file", *VS_CODE_EDIT_TOOLS), "filePath"),
}


class Copilot(Host):
    name = program = "copilot"
    resume_command = "copilot --resume={}"
    user_settings = "~/.copilot"
    settings_variable = "COPILOT_HOME"
    project_settings = ".github"
    hooks_path = "hooks/rememo.json"
    launch_variable = "COPILOT_PROJECT_DIR"
    mcp_client = "copilot-cli"
    session_variable = "COPILOT_AGENT_SESSION_ID"
    file_tools = _FILE_TOOLS
    read_tools = ("Read", "read_file")
    shell_tools = ("Bash", "run_in_terminal")
    starts_after_compaction = False

    def event(self, payload: Json) -> Event | None:
        # The CLI's SubagentStart is in camel case and unnamed. The subagent's later events
        # have its own id as their session. VS Code's manual gives camel case for every event.
        unnamed = "SubagentStart" if "agentName" in payload else ""
        name = text_in(payload, "hook_event_name") or text_in(payload, "hookEventName") or unnamed
        keys = ("parent_agent_id", "session_id", "sessionId")
        session = next(filter(None, (text_in(payload, key) for key in keys)), "")
        event = super().event(payload | {"hook_event_name": name, "session_id": session})
        return event and event._replace(
            transcript=event.transcript or str(self.session_folder(session) / "events.jsonl"),
            # Its first prompt's hook may run first, and `startup` would forget what that sent.
            source="new" if event.source == "startup" else event.source,
            first_prompt=text_in(payload, "initial_prompt"),
        )

    def in_context(self, event: Event, memo: Json, news: News) -> Event:
        """Decides whether a resume needs the brief again.

        Copilot's history keeps the context that came with prompts and tools, but not with a start.
        """
        if event.source == "resume" and memo.get("due"):
            return event._replace(source="")  # The prompt's hook runs beside this one, and briefs.
        if event.source == "resume" and not memo.get("brief_is_in_history"):
            event = event._replace(source="attach")
        event = super().in_context(event, memo, news)
        if event.moment == "compact" or (event.source and event.moment != "start"):
            memo["brief_is_in_history"] = event.moment != "compact"
        return event

    def files_in(self, tool: str, payload: Json) -> tuple[str, ...]:
        given = arguments_in(payload) or text_in(payload, "tool_input")
        return super().files_in(tool, payload) + files_edited_together(given)

    def outcome(self, payload: Json) -> tuple[str, bool | None]:
        report = text_in(payload, "tool_result", "text_result_for_llm")
        output, status = split_exit_status(report or text_in(payload, "tool_response"))
        return output, None if status is None else status != 0

    def reply(self, event: Event, context: str) -> Json:
        """The CLI reads the top level, and VS Code the nested form."""
        return super().reply(event, context) | {"additionalContext": context}

    def refusal(self, event: Event, reason: str) -> Json:
        nested = super().refusal(event, reason)
        return nested | {"permissionDecision": "deny", "permissionDecisionReason": reason}

    def follow_up(self, reason: str) -> Json:
        decision = super().follow_up(reason)
        return decision | {"hookSpecificOutput": {"hookEventName": "Stop", **decision}}

    def session_folder(self, session: str) -> Path:
        return self.folder() / "session-state" / Path(session).name


def files_edited_together(given: object) -> tuple[str, ...]:
    """The files in the arguments of `apply_patch`, or of VS Code's list of replacements."""
    replaced = (text_in(edit, "filePath") for edit in objects_in(value_at(given, "replacements")))
    patch = given if isinstance(given, str) else text_in(given, "input")
    return (*map(encodable, replaced), *patched_files(patch))


def split_exit_status(report: str) -> tuple[str, int | None]:
    """A command's output, and the status that the CLI writes on a last line of its own."""
    output, _, last_line = report.rstrip().rpartition("\n")
    found = re.fullmatch(r"<[^<>]* with exit code (-?\d+)>", last_line)
    return (output, int(found[1])) if found else (report, None)


HOST = Copilot()
