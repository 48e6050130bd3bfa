"""What the Copilot CLI writes only in its terminal interface, and what VS Code sends."""

import itertools
import json
import sqlite3
import threading
from contextlib import closing

import pytest

from rememo import hosts
from rememo.hosts.install import written
from support.hooked import fire, read, write_lines

COPILOT = hosts.get("copilot")
RULE = "Ask before migrating."
_ids = itertools.count()


def event(kind, agent=None, **data):
    return {"type": kind, "id": f"e{next(_ids)}", "data": data, "agentId": agent}


def tool(name, arguments, *between, report="", success=True):
    return [
        event("tool.execution_start", toolCallId="c", toolName=name, arguments=arguments),
        *between,
        event(
            "tool.execution_complete", toolCallId="c", success=success, result={"content": report}
        ),
    ]


def response(**fields):
    return event("human_response.recorded", toolCallId="c", response=fields)


@pytest.fixture
def transcript(repo):
    start = event("session.start", sessionId="s1", context={"cwd": str(repo), "branch": "main"})
    return lambda *events: write_lines(
        COPILOT.session_folder("s1") / "events.jsonl", [start, *events]
    )


def test_the_users_words_are_told_from_the_machines(transcript):
    denied = {"kind": "denied-interactively-by-user", "feedback": "Keep the build folder."}
    plan = {"responseKind": "exit_plan_mode", "summary": "Short"}
    path = transcript(
        event("user.message", content="/ship staging", transformedContent="A skill's template"),
        *tool(
            "bash",
            {"command": "rm -r build"},
            event("permission.completed", toolCallId="c", result=denied),
            success=False,
        ),
        *tool(
            "ask_user",
            {"message": "Which store?"},
            response(responseKind="ask_user", message="Which store?", content={"db": "Postgres"}),
            report="User responded: Postgres",
        ),
        *tool("ask_user", {"question": "Which port?"}, report="User selected: 7100"),
        *tool("exit_plan_mode", {}, response(**plan, approved=False, feedback="No Redis.")),
        *tool("exit_plan_mode", {}, response(**plan, approved=True, planContent="Cache in memory")),
        event("user.message", content="Use tabs.", delivery="queued"),
        event("user.message", content="Keep working.", source="autopilot"),
        event("user.message", agent="a1", content="Count the files.", source="agent-s1"),
        event("assistant.message", agent="a1", content="Seven."),
        event("session.compaction_complete", success=False),
        event("session.compaction_complete", success=True, summaryContent="A cache is planned."),
    )
    assert read("copilot", path) == [
        ("user", "/ship staging"),
        ("user", "Keep the build folder.", "refusing rm -r build"),
        ("assistant", "Which store?"),
        ("user", "Postgres", "answering"),
        ("assistant", "Which port?"),
        ("user", "7100", "answering"),
        ("user", "No Redis.", "refusing a plan"),
        ("approved_plan", "Cache in memory"),
        ("user", "Use tabs."),
        ("notice", ""),
        ("report", "Seven."),
        ("summary", "A cache is planned."),
        ("compaction", ""),
    ]


def test_the_tools_of_the_cli_and_of_vs_code_are_read(transcript):
    path = transcript(
        *tool(
            "bash", {"command": "make"}, report="No rule\n<shellId: 0 completed with exit code 2>"
        ),
        *tool("bash", {"command": "make serve"}, report="<command is still running>"),
        *tool("create", {"path": str(COPILOT.session_folder("s1") / "plan.md")}),
        *tool("str_replace_editor", {"command": "view", "path": "seen.py"}),
        *tool("edit", {"path": "failed.py"}, success=False),
        *tool("apply_patch", "*** Begin Patch\n*** Update File: a.py\n*** End Patch"),
        *tool("run_in_terminal", {"command": "npm test"}),
        *tool("replace_string_in_file", {"filePath": "b.ts"}),
        *tool("multi_replace_string_in_file", {"replacements": [{"filePath": "c.ts"}]}),
        *tool("manage_todo_list", {"todoList": [{"title": "Lint", "status": "in-progress"}]}),
    )
    assert read("copilot", path) == [
        ("command", "make", 2, "No rule"),
        ("command", "make serve", "<command is still running>"),
        ("edit", "a.py"),
        ("command", "npm test"),
        ("edit", "b.ts"),
        ("edit", "c.ts"),
        ("plan", "[/] Lint"),
    ]


@pytest.mark.parametrize(("name", "titles"), [("Cache: work", 1), ("Add a cache to...", 0)])
def test_the_todo_list_and_the_title_come_from_beside_the_transcript(transcript, name, titles):
    path = transcript(
        event("user.message", content="Add a cache to the search page."),
        *tool("sql", {"query": "UPDATE todos SET status = 'done' WHERE id = 'a'"}),
        event("assistant.message", content="Half done."),
    )
    path.with_name("workspace.yaml").write_text(f"name: '{name}'\n")
    with closing(sqlite3.connect(path.with_name("session.db"))) as db, db:
        db.execute("CREATE TABLE todos AS SELECT 'Measure' title, 'done' status")
        db.execute("INSERT INTO todos VALUES ('Evict', 'blocked')")
    entries = read("copilot", path)
    assert ("plan", "[x] Measure\n[ ] Evict") in entries
    assert [entry for entry in entries if entry[0] == "title"] == [("title", name)] * titles


def test_a_rewind_takes_its_turns_out_of_the_checkpoint(transcript, repo, memory):
    kept = [
        event("user.message", content="Speed up search."),
        event("assistant.message", content="Ok."),
    ]
    for prompt in ("Put Redis in front.", "Never lock the table."):
        transcript(*kept, event("user.message", content=prompt))
        fire("copilot", {"hook_event_name": "Stop", "session_id": "s1", "cwd": str(repo)})
    checkpoint = memory.show(memory.status().last_checkpoint.split()[0]).body
    assert "Speed up search." in checkpoint and "Never lock the table." in checkpoint
    assert "Redis" not in checkpoint


@pytest.mark.parametrize("written", [1, 2, 3])
def test_a_turn_that_the_cli_writes_late_is_waited_for(transcript, written):
    start, end = (event(f"hook.{edge}", hookType="agentStop") for edge in ("start", "end"))
    events = [event("user.message", content="Speed up search."), start, end]
    path = transcript(*events[: min(written, 2)])
    offset = path.stat().st_size
    transcript(*events[:written])
    turn = [event("assistant.message", content="Ok."), start]
    threading.Timer(0.1, transcript, [*events, *turn]).start()
    hosts.reader("copilot").wait_for_turn(path, offset)
    assert ("assistant", "Ok.") in read("copilot", path)


def test_the_model_holds_the_brief_once_whatever_a_resume_keeps(transcript, repo, memory):
    def briefed(name, **fields):
        payload = {"hook_event_name": name, "session_id": "s1", "cwd": str(repo), **fields}
        return RULE in fire("copilot", payload).get("additionalContext", "")

    memory.append("slots/tool_guidelines", RULE)
    assert briefed("SessionStart", source="new")
    transcript(event("user.message", content="Hi.", transformedContent=memory.brief().text))
    assert briefed("SessionStart", source="resume")  # It replaces the first start's.
    assert not briefed("PreCompact")
    assert briefed("UserPromptSubmit", prompt="Go on.")
    assert not briefed("UserPromptSubmit", prompt="And on.")
    assert not briefed("SessionStart", source="resume")  # The prompt that held it is kept.
    assert not briefed("PreCompact")
    assert not briefed("SessionStart", source="resume")
    assert briefed("UserPromptSubmit", prompt="Go on.")


def test_past_sessions_are_imported_by_their_folder(transcript, memory, tmp_path):
    transcript(event("user.message", content="Fix the CSV export."))
    elsewhere = event("session.start", sessionId="s2", context={"cwd": str(tmp_path)})
    write_lines(COPILOT.session_folder("s2") / "events.jsonl", [elsewhere])
    assert list(hosts.reader("copilot").transcripts(tmp_path / "shop")) == ["s1"]
    assert hosts.reader("copilot").launch_folders() == {tmp_path / "shop", tmp_path}


def test_uninstalling_leaves_no_hooks_file_that_copilot_would_reject(memory):
    memory.install("copilot")
    memory.uninstall("copilot")
    assert not COPILOT.hooks_file(None).exists()


def test_a_files_note_comes_with_vs_codes_edit_of_several_files(repo, memory):
    memory.remember("The tax table is generated.", path="tax.py")
    edits = [{"filePath": str(repo / name)} for name in ("till.py", "tax.py")]
    call = {"tool_name": "multi_replace_string_in_file", "tool_input": {"replacements": edits}}
    payload = {"hook_event_name": "PostToolUse", "session_id": "s1", "cwd": str(repo)}
    assert "is generated" in fire("copilot", payload | call)["additionalContext"]


def test_a_projects_servers_without_their_wrapper_are_not_hidden(repo, memory):
    (file := repo / ".github/mcp.json").parent.mkdir()
    file.write_text(theirs := '{"tickets": {"url": "https://example.invalid/mcp"}}')
    memory.install("copilot", project=True)
    assert json.loads(file.read_text()).keys() == {"tickets", "rememo"}
    assert written.read(COPILOT, [file.read_bytes()]).server
    memory.uninstall("copilot", project=True)
    assert file.read_text() == theirs


def test_a_file_of_servers_that_copilot_prefers_to_ours_is_pointed_out(repo, memory):
    def problems():
        return [f.message for f in memory.doctor().findings if f.state == "problem"]

    (repo / ".mcp.json").write_text('{"mcpServers": {"tickets": {"command": "tickets"}}}')
    assert "no memory tools" in " ".join(memory.install("copilot", project=True).warnings)
    assert "no memory tools" in " ".join(problems())
    (repo / ".github/mcp.json").replace(repo / ".mcp.json")
    assert "no memory tools" not in " ".join(memory.install("copilot", project=True).warnings)
    assert problems() == []
