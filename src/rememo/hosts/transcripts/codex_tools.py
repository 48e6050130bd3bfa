"""Codex's raw calls: plans and questions, and before 0.147 commands and edits."""

import json
import re
from collections.abc import Iterable, Iterator

from rememo.core.entries import Entry
from rememo.core.format.checklist import checklist
from rememo.core.format.json_values import Json, text_in, value_at
from rememo.core.shell import OPENS_PULL_REQUEST
from rememo.core.text import digest
from rememo.hosts.transcripts.base import (
    answered,
    await_result,
    opened_pull_request,
    texts_in,
    todo_list,
)

_SHELLS = ("exec_command", "shell_command", "shell", "container.exec")
_LITERAL = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`)"""
_PATCHED = "Success. Updated the following files:"


def entries(payload: Json, line: Entry, memo: Json) -> Iterator[Entry]:
    kind, entry = text_in(payload, "type"), line._replace(id=text_in(payload, "call_id"))
    calls = memo.setdefault("calls", {})
    if kind.endswith("_output"):
        if pending := calls.pop(entry.id, None):
            yield from _outcome(pending, texts_in(payload["output"]), entry, memo)
    elif plan := _plan(payload):
        yield entry._replace(kind="plan", text=plan)
    elif pending := _pending(payload, calls, has_items=memo.get("form") == "items"):
        await_result(memo, entry.id, pending)


def command_line(command: str | list[str]) -> str:
    if isinstance(command, str):
        return command
    through_shell = len(command) > 2 and command[-2].lower() in ("-c", "-lc", "-command")
    return command[-1] if through_shell else " ".join(command)


def edits(call: Entry, paths: Iterable[str]) -> Iterator[Entry]:
    return (call._replace(id=f"{call.id} {digest(path)}", kind="edit", text=path) for path in paths)


def pull_request(entry: Entry, call: Json, result: object) -> Iterator[Entry]:
    """The pull request that an MCP call opened, if any."""
    if text_in(call, "tool").endswith(OPENS_PULL_REQUEST):
        yield from opened_pull_request(
            entry, text_in(call, "arguments", "title"), json.dumps(result)
        )


def _pending(call: Json, calls: Json, *, has_items: bool) -> Json:
    """What the call's entry will need once its output arrives."""
    tool, given = call.get("name"), json.loads(call.get("arguments") or "{}")
    if tool == "request_user_input":
        return {"questions": {asked["id"]: asked["question"] for asked in given["questions"]}}
    if has_items:
        return {}
    if tool == "write_stdin":  # It polls a command that outlasted its own call.
        return dict(calls.pop(f"process {given['session_id']}", {}))
    if tool == "apply_patch":
        return {"command": "apply_patch"}
    if tool in _SHELLS or call["type"] == "local_shell_call":
        command = given.get("cmd") or given.get("command") or call["action"]["command"]
        return {"command": command_line(command)}
    return {}


def _outcome(pending: Json, output: str, entry: Entry, memo: Json) -> Iterator[Entry]:
    if questions := pending.get("questions"):
        chosen = json.loads(output)["answers"].items()
        yield from answered(entry, ((questions[q], "\n".join(a["answers"])) for q, a in chosen))
        return
    if output.startswith("{"):  # The first releases wrapped the output in JSON.
        result = json.loads(output)
        status = value_at(result, "metadata", "exit_code")
        output = f"Exit code: {status}\nOutput:\n{result['output']}"
    heading, _, printed = output.partition("Output:\n")
    if process := re.search(r"running with session ID (\d+)", heading):
        await_result(memo, f"process {process[1]}", pending)
    elif pending["command"].startswith("apply_patch"):
        yield from edits(entry, re.findall(r"^[AMD] (.+)", output.partition(_PATCHED)[2], re.M))
    elif code := re.search(r"(?:exited with code|Exit code:) (-?\d+)", heading):
        ran = entry._replace(kind="command", text=pending["command"])
        yield ran._replace(exit_status=int(code[1]), detail=printed)


def _plan(call: Json) -> str:
    """The plan that a call sets, as JSON or in the JavaScript that makes it. No item records it."""
    if call.get("name") == "update_plan":
        return todo_list(json.loads(call["arguments"])["plan"], "step")
    _, found, script = text_in(call, "input").rpartition("tools.update_plan(")
    if not found or call.get("name") != "exec":
        return ""
    texts, statuses = (
        re.findall(rf"""\b{name}["']?\s*:\s*({_LITERAL})""", script) for name in ("step", "status")
    )
    return checklist(zip(map(_unquoted, texts), map(_unquoted, statuses), strict=False))


def _unquoted(literal: str) -> str:
    return str(json.loads(literal)) if literal[0] == '"' else re.sub(r"\\(.)", r"\1", literal[1:-1])
