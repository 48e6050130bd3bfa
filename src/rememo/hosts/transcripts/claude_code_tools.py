"""What Claude Code's tool calls did. A call counts only once a later line has its result."""

import re
from collections.abc import Iterator

from rememo.core.entries import AN_EDIT, Entry
from rememo.core.format.checklist import checklist
from rememo.core.format.json_values import Json, text_in, value_at
from rememo.core.shell import OPENS_PULL_REQUEST
from rememo.hosts.transcripts.base import (
    answered,
    await_result,
    opened_pull_request,
    refusal,
    texts_in,
    todo_list,
)

_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_REFUSED = r"(?:Error: )?(?:The user doesn't want to|Permission for this tool use was denied)"
_REASON = r"the user said:\s*|reason for the rejection:\s*"
_QUESTIONS = r"(?m)^\s*Questions asked.*:$"
_ANSWERED = r'(?ms)^- "([^\n]*)"\n +Answer: (.*?)\s*(?=^- "|\Z)'
_HINT_TO_MODEL = "\n\nNote: The user's next message"


def note_calls(blocks: list[Json], memo: Json) -> bool:
    """Returns whether there were any."""
    calls = [block for block in blocks if block.get("type") == "tool_use"]
    for call in calls:
        await_result(memo, text_in(call, "id"), _pending(text_in(call, "name"), call["input"]))
    return bool(calls)


def _pending(tool: str, given: Json) -> list[str]:
    """The kind of call, and what its entry will need."""
    if tool in ("Bash", "PowerShell"):
        kind = "background" if given.get("run_in_background") else "command"
        return [kind, text_in(given, "command")]
    if tool in _EDITORS:
        return ["edit", text_in(given, "file_path") or text_in(given, "notebook_path")]
    if tool == "TodoWrite":
        return ["plan", todo_list(given.get("todos"))]
    if tool in ("TaskCreate", "TaskUpdate"):
        return ["task", *(text_in(given, name) for name in ("subject", "taskId", "status"))]
    if tool == "ExitPlanMode":
        return ["approved_plan", text_in(given, "plan")]
    if tool.endswith(OPENS_PULL_REQUEST):
        return ["pull_request", tool, text_in(given, "title")]
    return ["question" if tool == "AskUserQuestion" else "other", tool]


def outcome(result: Json, record: Json, line: Entry, memo: Json) -> Iterator[Entry]:
    call_id, output = text_in(result, "tool_use_id"), texts_in(result.get("content"))
    kind, text, *rest = memo.get("calls", {}).pop(call_id, ("other", "a tool call"))
    entry, details = line._replace(id=call_id, text=text), record.get("toolUseResult")
    if result.get("is_error"):
        yield from _failure(kind, entry, output, memo)
    elif kind in ("command", "background"):
        is_cut_short = value_at(details, "interrupted") or value_at(details, "backgroundTaskId")
        status = 0 if kind == "command" and not is_cut_short else None
        yield entry._replace(kind="command", exit_status=status, detail=output)
    elif kind in ("edit", "plan"):
        yield entry._replace(kind=kind)
    elif kind == "approved_plan":  # The user may have edited it.
        yield entry._replace(kind=kind, text=text_in(details, "plan") or text)
    elif kind == "pull_request":
        yield from opened_pull_request(entry, rest[0], output)
    elif kind == "question":
        yield from answered(entry, _answers(details, output))
    elif kind == "task":
        tasks = memo.setdefault("tasks", {})
        task_id = rest[0] or text_in(details, "task", "id")
        subject, state = tasks.get(task_id, ("", "pending"))
        tasks[task_id] = [text or subject, rest[1] or state]
        steps = ((step, state) for step, state in tasks.values() if step and state != "deleted")
        yield entry._replace(kind="plan", text=checklist(steps))


def _failure(kind: str, entry: Entry, output: str, memo: Json) -> Iterator[Entry]:
    if re.match(_REFUSED, output):
        name = re.split(r"[/\\]", entry.text)[-1]
        subjects = {"edit": f"{AN_EDIT} {name}", "approved_plan": "a plan", "plan": "a todo list"}
        subject = subjects.get(kind, entry.text)
        words = "".join(re.split(_REASON, output, maxsplit=1)[1:])
        if kind == "question" and re.search(_QUESTIONS, words):  # The host's words, not the user's.
            yield from answered(entry, re.findall(_ANSWERED, words))
        elif words:
            yield refusal(entry, subject, words.partition(_HINT_TO_MODEL)[0])
        else:
            memo["refused"] = subject
    # With no exit code, the command never ran.
    elif kind == "command" and (code := re.match(r"(?:Error: )?Exit code (\d+)", output)):
        yield entry._replace(kind="command", exit_status=int(code[1]), detail=output)


def _answers(details: object, output: str) -> Iterator[tuple[str, str]]:
    answers = value_at(details, "answers") or dict(re.findall(r'"([^"]+)"="([^"]*)"', output))
    for question, answer in answers.items():
        chosen, remark = str(answer), text_in(details, "annotations", question, "notes")
        yield question, chosen if remark.strip() in chosen else f"{chosen}\n{remark}".strip()
