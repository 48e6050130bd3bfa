"""The hooks that Claude Code would have fired while it wrote a transcript."""

import json
from datetime import datetime
from typing import NamedTuple

from rememo.hosts.transcripts.base import texts_in
from rememo.hosts.transcripts.speech import typed


class Hook(NamedTuple):
    time: float
    session: str
    written: int  # lines of the transcript that existed by then
    branch: str
    name: str
    fields: dict


def hooks(session, lines, with_calls=False):
    """Ends with a compaction, whose brief is the handoff that a successor would get."""
    now, branch, commands = None, "main", {}

    def hook(name, written, **fields):
        return Hook(now, session, written, branch, name, fields)

    for number, row in _rows(lines):
        prompt = _prompt(row)
        if prompt and now:
            yield hook("Stop", number)
        is_first = now is None
        now = max(now or 0, datetime.fromisoformat(row["timestamp"]).timestamp())
        branch = row["gitBranch"] if row.get("gitBranch") not in (None, "", "HEAD") else branch
        if is_first:
            yield hook("SessionStart", 0, source="startup")
        if prompt:
            yield hook("UserPromptSubmit", number, prompt=prompt)
        if row.get("subtype") == "compact_boundary":
            yield hook("PreCompact", number, trigger="auto")
            yield hook("SessionStart", number + 2, source="compact")
        for call, error in _failures(row, commands):
            yield hook("PostToolUseFailure", number, tool_name="Bash", tool_input=call, error=error)
        if with_calls:
            yield from (hook(name, number, **fields) for name, fields in _calls(row))
    yield hook("Stop", len(lines))
    yield hook("SessionStart", len(lines), source="compact")
    yield hook("SessionEnd", len(lines), reason="other")


def _rows(lines):
    for number, line in enumerate(lines):
        try:
            row = json.JSONDecoder().raw_decode(line)[0]
        except ValueError:
            continue
        is_said = row.get("type") in ("user", "assistant", "system") and "timestamp" in row
        if is_said and not row.get("isSidechain"):
            yield number, row


def _prompt(row):
    if row["type"] != "user" or row.get("isMeta") or row.get("isCompactSummary"):
        return ""
    return typed(texts_in(row["message"]["content"]))


def _blocks(row):
    content = row.get("message", {}).get("content")
    return content if isinstance(content, list) else []


def _calls(row):
    """The hooks before a command and after an edit. No hook fires for a refusal's words."""
    for block in _blocks(row):
        call = {"tool_name": block.get("name"), "tool_input": block.get("input")}
        if block.get("name") in ("Bash", "Edit", "Write"):
            yield "PreToolUse" if block["name"] == "Bash" else "PostToolUse", call
        elif block.get("is_error") and "the user said:" in (refusal := texts_in(block["content"])):
            yield "Refusal", {"refusal": refusal}


def _failures(row, commands):
    for block in _blocks(row):
        if block.get("name") == "Bash":
            commands[block["id"]] = block["input"]
        elif block.get("is_error") and block["tool_use_id"] in commands:
            output = texts_in(block["content"])
            if output.startswith("Exit code"):
                yield commands[block["tool_use_id"]], output
