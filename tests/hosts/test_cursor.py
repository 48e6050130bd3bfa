"""Cursor needs a login, so these payloads and transcripts follow its manual and public samples."""

import json
import re
from pathlib import Path

import pytest

from rememo import hosts
from support.hooked import fire, read, write_lines

CURSOR = hosts.get("cursor")
RULE = "Ask before migrating."


def typed(text, time="Tuesday, Oct 27, 2026, 2:50 PM (UTC-4)"):
    preamble = f"<attached_files>\nopen.py\n</attached_files>\n<timestamp>{time}</timestamp>"
    said = f"{preamble}\n<user_query>\n{text}\n</user_query>"
    return {"role": "user", "message": {"content": [{"type": "text", "text": said}]}}


def assistant(text, **calls):
    uses = [{"type": "tool_use", "name": name, "input": given} for name, given in calls.items()]
    return {"role": "assistant", "message": {"content": [{"type": "text", "text": text}, *uses]}}


@pytest.fixture
def path(repo):
    slug = "-".join(re.findall(r"[A-Za-z0-9]+", str(repo)))
    return Path.home() / ".cursor/projects" / slug / "agent-transcripts/c1/c1.jsonl"


@pytest.fixture
def hook(repo):
    common = {"conversation_id": "c1", "workspace_roots": [str(repo)], "transcript_path": None}
    return lambda name, **fields: fire("cursor", {"hook_event_name": name, **common, **fields})


def test_a_session_from_its_start_to_after_compaction(hook, path, memory, checkpoints):
    memory.append("slots/tool_guidelines", RULE)
    assert RULE in hook("sessionStart")["additional_context"]
    memory.remember("Invoices round half to even, because the ledger does.", name="Money rule")
    reply = hook("beforeSubmitPrompt", prompt="How should invoices round?")
    assert set(reply) == {"continue", "additional_context"} and reply["continue"] is True
    assert "half to even" in reply["additional_context"]

    write_lines(path, [typed("Fix the rounding."), assistant("Fixed.", Write={"path": "a.py"})])
    assert hook("stop") == hook("preCompact") == {}
    assert "Fix the rounding." in checkpoints()[0] and "a.py" in checkpoints()[0]
    brief = hook("postToolUse", tool_name="Read", tool_input={"file_path": "a.py"})
    assert RULE in brief["additional_context"] and "Fixed." in brief["additional_context"]
    assert memory.status().last_error == ""


def test_the_transcript_gives_words_and_what_was_asked_of_tools(path):
    todos = [{"id": "1", "content": "Evict", "status": "pending"}]
    done = {"merge": True, "todos": [{"id": "1", "status": "completed"}]}
    records = [
        typed("Add a cache."),
        assistant("[REDACTED]", Shell={"command": "make"}, TodoWrite={"todos": todos}),
        assistant("Added.\n\n[REDACTED]", StrReplace={"path": "a.py"}, TodoWrite=done),
        {"type": "turn_ended", "status": "success"},
        {"role": "user", "message": {"content": "<system_notification>Done</system_notification>"}},
    ]
    assert read("cursor", write_lines(path, records)) == [
        ("user", "Add a cache."),
        ("command", "make"),  # With no status: the transcript has no results.
        ("plan", "[ ] Evict"),
        ("assistant", "Added."),
        ("edit", "a.py"),
        ("plan", "[x] Evict"),
        ("notice", ""),
    ]


@pytest.mark.parametrize(
    ("zone", "utc"), [("UTC-4", "18:50"), ("UTC+5:30", "09:20"), ("UTC", "14:50")]
)
def test_an_imported_session_keeps_its_date(path, memory, zone, utc):
    write_lines(path, [typed("Add a cache.", f"Tuesday, Oct 27, 2026, 2:50 PM ({zone})")])
    memory.import_("transcripts")
    assert memory.show("conversations/cursor/c1").messages[0].time == f"2026-10-27T{utc}:00Z"


def test_a_rewritten_transcript_repeats_nothing_and_drops_what_was_undone(hook, path, memory):
    kept = [typed("Speed up search."), assistant("Indexed.")]
    for prompt in ("Put Redis in front.", "Never lock the table."):
        write_lines(path, [*kept, typed(prompt), assistant("Ok."), {"type": "turn_ended"}])
        hook("stop")
    body = memory.show("conversations/cursor/c1").body
    assert body.count("Speed up search.") == body.count("Never lock the table.") == 1
    assert "Redis" not in body


def test_payloads_name_the_folder_the_failure_and_our_calls():
    def event(name, roots=("/c:/work/shop",), **fields):
        payload = {"hook_event_name": name, "conversation_id": "c1", "workspace_roots": list(roots)}
        return CURSOR.event(payload | fields)

    assert event("stop").directory == "c:/work/shop"
    assert event("stop", roots=()) is None
    ran = {"tool_name": "Shell", "tool_input": {"command": "make"}}
    use = event("postToolUse", **ran, tool_output='{"exitCode": 2, "output": "No rule"}').tool
    assert (use.command, use.output, use.failed) == ("make", "No rule", True)
    call = {"tool_name": "search", "tool_input": '{"query": "tax"}'}
    ours = event("beforeMCPExecution", **call, mcp_server_name="rememo")
    assert ours.text == CURSOR.call_id("search", {"query": "tax"}, {})
    assert event("preToolUse", **call | {"tool_name": "MCP:search"}).text == ours.text
    assert event("preToolUse", **ran).text == ""


@pytest.mark.parametrize("mode", ["on", "off"])
@pytest.mark.parametrize("installed_for", ["cursor", "claude-code"])
@pytest.mark.parametrize("name", ["preToolUse", "beforeMCPExecution"])
def test_a_call_gets_json_that_decides_nothing(user, repo, name, installed_for, mode):
    payload = {"hook_event_name": name, "conversation_id": "c1", "workspace_roots": [str(repo)]}
    stdin = json.dumps(payload | {"tool_name": "create_issue", "mcp_server_name": "tracker"})
    assert user.run("hook", installed_for, stdin=stdin, env={"REMEMO_MODE": mode}).stdout == "{}\n"


def test_other_hooks_keep_their_bytes(memory):
    file = CURSOR.hooks_file(None)
    file.parent.mkdir()
    theirs = '{\n\t"version": 1,\n\t"hooks": {"stop": [{"command": "./notify"}]}\n}\n'
    file.write_text(theirs)
    memory.install("cursor")
    assert len(json.loads(file.read_text())["hooks"]["stop"]) == 2
    assert memory.install("cursor").changes == ()
    memory.uninstall("cursor")
    assert file.read_text() == theirs
