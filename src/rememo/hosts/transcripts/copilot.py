"""Copilot's transcripts. VS Code writes a subset of the CLI's events."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path

from rememo.core.entries import Entry
from rememo.core.format.checklist import checklist
from rememo.core.format.json_values import Json, objects_in, text_in, value_at
from rememo.hosts.copilot import HOST, VS_CODE_EDIT_TOOLS, files_edited_together, split_exit_status
from rememo.hosts.json_lines import first_record, wait_for_last_record
from rememo.hosts.transcripts.base import Reader, answered, await_result, compacted, refusal, titled

_SHELL_TOOLS = ("bash", "powershell", "run_in_terminal")
_EDIT_TOOLS = ("create", "edit", "str_replace", "str_replace_editor", *VS_CODE_EDIT_TOOLS)
_STATUSES = {"done": "completed", "in-progress": "in_progress"}
_TITLE_LENGTH = 100  # of the first prompt, enough to know a title that only repeats it


class CopilotReader(Reader):
    session_field = ("data", "sessionId")

    def entries(self, record: Json, memo: Json) -> Iterator[Entry]:
        """A rewind cuts the file short, so a prompt follows whatever stands before it."""
        is_subagents = record.get("agentId") or record["data"].get("parentToolCallId")
        read = _subagents_event if is_subagents else _event
        line = Entry(text_in(record, "id"), "anchor", time=text_in(record, "timestamp"))
        for entry in read(record["type"], record["data"], line, memo):
            follows = memo.get("last", "") if record["type"] == "user.message" else None
            yield entry._replace(follows=follows, git_branch=memo.get("branch", ""))
            memo["last"] = entry.id

    def launch_folders(self) -> set[Path]:
        return set(filter(None, map(self.folder_of, self._all())))

    def transcripts(self, directory: Path) -> Mapping[str, Path]:
        paths = (path for path in self._all() if self.folder_of(path) == directory)
        return {self.session_of(path): path for path in paths}

    def folder_of(self, transcript: Path) -> Path | None:
        cwd = text_in(first_record(transcript), "data", "context", "cwd")
        return Path(cwd) if cwd else None

    def wait_for_turn(self, transcript: Path, read: int) -> None:
        """Waits until the last line is this hook's start, and not that of the turn before.

        The CLI writes only once its events pause, so all of a quick turn may still be missing.
        """
        if transcript.name == "events.jsonl":  # not VS Code's
            wait_for_last_record(transcript, read, _starts_the_stop_hook)

    def _all(self) -> list[Path]:
        """Older versions kept `ID.jsonl`, with no folder of its own."""
        state = self.host.folder() / "session-state"
        return sorted([*state.glob("*.jsonl"), *state.glob("*/events.jsonl")])


def _starts_the_stop_hook(record: Json) -> bool:
    return record.get("type") == "hook.start" and text_in(record, "data", "hookType") == "agentStop"


def _event(kind: str, data: Json, line: Entry, memo: Json) -> Iterator[Entry]:
    if kind in ("session.start", "session.resume", "session.context_changed"):
        memo.setdefault("session", text_in(data, "sessionId"))
        memo["branch"] = text_in(data.get("context", data), "branch")
    elif kind == "user.message":
        is_typed = data.get("source") in (None, "user")  # not autopilot, a skill or another agent
        memo.setdefault("opening", text_in(data, "content")[:_TITLE_LENGTH])
        yield line._replace(kind="user", text=text_in(data, "content") if is_typed else "")
    elif kind == "assistant.message":
        if not data.get("toolRequests"):
            yield from _title(memo)
        yield line._replace(kind="assistant", text=text_in(data, "content"))
    elif kind == "session.task_complete":
        yield line._replace(kind="assistant", text=text_in(data, "summary"))
    elif kind == "session.compaction_complete" and data.get("success"):
        yield from compacted(line, text_in(data, "summaryContent"))
    elif kind == "session.shutdown":
        yield from (*_title(memo), line)
    else:
        yield from _tool_event(kind, data, line, memo)


def _subagents_event(kind: str, data: Json, line: Entry, memo: Json) -> Iterator[Entry]:
    if kind == "assistant.message" and not data.get("toolRequests"):
        yield line._replace(kind="report", text=text_in(data, "content"))
    yield from (entry for entry in _tool_event(kind, data, line, memo) if entry.kind != "plan")


def _tool_event(kind: str, data: Json, line: Entry, memo: Json) -> Iterator[Entry]:
    calls, call_id = memo.setdefault("calls", {}), text_in(data, "toolCallId")
    if kind == "tool.execution_start":
        tool = text_in(data, "toolName")
        await_result(memo, call_id, [tool, _subjects(tool, data.get("arguments"))])
    elif kind == "permission.completed" and (words := text_in(data, "result", "feedback")):
        tool, subjects = calls.get(call_id, ("a tool", []))
        yield refusal(line, ", ".join(subjects) or tool, words)
    elif kind == "human_response.recorded":
        yield from _response(data["response"], line)
        if data["response"].get("responseKind") == "ask_user":
            calls.pop(call_id, None)
    elif kind == "tool.execution_complete" and call_id in calls:
        tool, subjects = calls.pop(call_id)
        if data.get("success"):
            yield from _outcome(tool, subjects, data, line, memo)


def _subjects(tool: str, given: object) -> list[str]:
    """What is worth keeping of a call's arguments until its result arrives."""
    if tool in _SHELL_TOOLS:
        return [text_in(given, "command")]
    if tool in _EDIT_TOOLS and text_in(given, "command") != "view":
        return [text_in(given, "path") or text_in(given, "filePath")]
    if tool in ("apply_patch", "multi_replace_string_in_file"):
        return [*files_edited_together(given)]
    if tool == "manage_todo_list" and (todos := objects_in(value_at(given, "todoList"))):
        return [_plan([(text_in(todo, "title"), text_in(todo, "status")) for todo in todos])]
    if tool == "sql" and "todos" in text_in(given, "query"):
        return ["todos"]
    return [text_in(given, "question") or text_in(given, "message")] if tool == "ask_user" else []


def _outcome(
    tool: str, subjects: list[str], data: Json, line: Entry, memo: Json
) -> Iterator[Entry]:
    # Only the detailed form is free of what hooks added.
    report = text_in(data, "result", "detailedContent") or text_in(data, "result", "content")
    session = memo.get("session", "")
    for number, subject in enumerate(subjects):
        entry = line._replace(id=f"{line.id} {number}", text=subject)
        if tool in _SHELL_TOOLS:
            output, status = split_exit_status(report)
            yield entry._replace(kind="command", exit_status=status, detail=output)
        elif tool == "ask_user":  # Versions that do not record the response itself.
            opening, _, answer = text_in(data, "result", "content").partition(": ")
            if opening in ("User responded", "User selected"):
                yield from answered(entry, [(subject, answer)])
        elif tool == "manage_todo_list":
            yield entry._replace(kind="plan")
        elif tool == "sql":
            if todos := _todos(HOST.session_folder(session) / "session.db"):
                yield entry._replace(kind="plan", text=_plan(todos))
        elif session not in Path(subject).parts:  # It drafts its plan in the session's folder.
            yield entry._replace(kind="edit")


def _response(response: Json, line: Entry) -> Iterator[Entry]:
    if response.get("responseKind") == "ask_user":
        fields = response.get("content") or {}
        # A form of several fields needs their names; "true" says nothing without one.
        pairs = [f"{name}: {value}" for name, value in fields.items()]
        answer = "".join(map(str, fields.values())) if len(fields) == 1 else "\n".join(pairs)
        yield from answered(line, [(text_in(response, "message"), answer)] if answer else [])
    elif response.get("approved") and response.get("responseKind") == "exit_plan_mode":
        plan = text_in(response, "planContent") or text_in(response, "summary")
        yield line._replace(kind="approved_plan", text=plan)
    elif words := text_in(response, "feedback"):
        yield refusal(line, "a plan", words)


def _plan(steps: list[tuple[str, str]]) -> str:
    return checklist((title, _STATUSES.get(status, status)) for title, status in steps)


def _todos(database: Path) -> list[tuple[str, str]]:
    """The CLI's todo list, from a database beside the transcript, which has only the SQL."""
    uri = f"{database.absolute().as_uri()}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(uri, timeout=1, uri=True)) as db:
        return db.execute("SELECT title, status FROM todos ORDER BY rowid").fetchall()
    return []


def _title(memo: Json) -> Iterator[Entry]:
    """The session's name, from a file beside the transcript, unless it repeats the first prompt."""
    import yaml

    with suppress(OSError, ValueError, yaml.YAMLError):
        file = HOST.session_folder(memo.get("session", "")) / "workspace.yaml"
        name = text_in(yaml.safe_load(file.read_bytes()), "name")
        start = " ".join(name.rstrip(".…").split())[: _TITLE_LENGTH // 2]
        if not " ".join(memo.get("opening", "").split()).startswith(start):
            yield titled(name)


READER = CopilotReader(HOST)
