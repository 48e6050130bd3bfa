"""The turns that real hosts rarely take in a test: plans, rewinds, and files given by hand."""

import json

import pytest

from rememo.errors import BadInput
from support.host_sessions import Codex, Gemini, OpenCode, Tau


def test_a_transcript_given_by_hand_updates_the_hooks_checkpoint(session, memory, checkpoints):
    session.turn("Fix the CSV export.")
    session.user("Never use Redis.")
    memory.checkpoint(host=session.name, transcript=session.path)
    (checkpoint,) = checkpoints()
    assert "Fix the CSV export." in checkpoint and "Never use Redis." in checkpoint


@pytest.mark.parametrize("kind", [Codex, Gemini, Tau, OpenCode])
def test_turns_that_were_taken_back_leave_the_checkpoint(kind, repo):
    session = kind(repo)
    session.turn("Speed up the search page.")
    fork = getattr(session, "tip", None)
    abandoned = session.user("Never use Redis.")
    session.fire("turn_end")
    if kind is Codex:
        session.write({"payload": {"type": "thread_rolled_back", "num_turns": 1}})
    elif kind is Gemini:
        session.write({"$rewindTo": abandoned})
    elif kind is Tau:
        session.tip = fork
    else:
        session.sql("DELETE FROM message WHERE id = ?", abandoned)
    session.turn("Never lock the table.")
    brief = session.start("compact")
    assert "Speed up the search page." in brief and "Never lock the table." in brief
    assert "Redis" not in brief


@pytest.mark.parametrize(
    "call",
    [
        {
            "name": "update_plan",
            "arguments": '{"plan": [{"step": "Tom\'s fix", "status": "pending"}]}',
        },
        {
            "name": "exec",
            "input": "await tools.update_plan({plan:[{status:`pending`,step:'Tom\\'s fix'}]})",
        },
    ],
)
def test_codexs_plan_is_read_from_the_call(repo, checkpoints, call):
    codex = Codex(repo)
    codex.write({"payload": {"type": "function_call", "call_id": "c1", **call}})
    codex.turn("Fix the CSV export.")
    assert "[ ] Tom's fix" in checkpoints()[0]


@pytest.mark.parametrize(
    ("output", "status"),
    [
        ("Output: boom\nExit Code: 3\nProcess Group PGID: 7", "exit 3"),
        ("Output: log\nExit Code: 3\nall good now\nProcess Group PGID: 7", "exit 0"),
        ("Output: \nSignal: 9\nProcess Group PGID: 7", "exit status unknown"),
    ],
)
def test_geminis_exit_status_is_read_from_after_the_output(repo, checkpoints, output, status):
    gemini = Gemini(repo)
    response = {"output": f"<untrusted_context>\n{output}\n</untrusted_context>"}
    call = {"id": "c1", "name": "run_shell_command", "args": {"command": "make"}}
    call |= {"status": "success", "result": [{"functionResponse": {"response": response}}]}
    gemini.message("gemini", [{"text": "Privately…", "thought": True}], toolCalls=[call])
    gemini.user("Fix the CSV export.")
    gemini.fire("turn_end")
    assert f"`make`: {status}" in checkpoints()[0]
    assert "Privately" not in checkpoints()[0]


def test_opencodes_export_is_a_transcript_and_its_database_is_explained(memory, repo, tmp_path):
    info = {"id": "msg_1", "role": "user", "time": {"created": 1798187091591}}
    parts = [{"type": "text", "text": '"Fix the CSV export."'}]
    parts.append({"type": "text", "text": "Continue.", "synthetic": True})
    export = {"info": {"id": "ses_1"}, "messages": [{"info": info, "parts": parts}]}
    (file := tmp_path / "export.json").write_text(json.dumps(export, indent=2), encoding="utf-16")
    memory.checkpoint(host="opencode", transcript=file)
    assert memory.show("conversations/opencode/ses_1").body.endswith(" Fix the CSV export.")
    with pytest.raises(BadInput, match="SESSION_ID"):
        memory.checkpoint(host="opencode", transcript=OpenCode(repo).path.parent)


@pytest.mark.parametrize("text", ['[{"id": "1"}]', '{\n  "id": "1"\n}', '{"id": "1"}\r{"id": "2"}'])
def test_a_transcript_that_was_reformatted_is_refused(memory, tmp_path, text):
    (file := tmp_path / "chat.jsonl").write_bytes(text.encode())
    with pytest.raises(BadInput, match="not JSON Lines"):
        memory.checkpoint(host="gemini", transcript=file)


@pytest.mark.parametrize("as_item", [True, False])
def test_codexs_commentary_is_no_answer(repo, memory, checkpoints, as_item):
    codex = Codex(repo)

    def say(text, phase="commentary"):
        if as_item:
            codex.item("AgentMessage", content=[{"type": "Text", "text": text}], phase=phase)
        else:
            codex.write({"payload": {"type": "agent_message", "message": text, "phase": phase}})

    codex.user("Fix the CSV export.")
    say("I am reading the exporter to see how it quotes each of the fields. " * 3)
    codex.user("Keep the order of the columns as it is today, please.")
    say("I am changing the writer now, and will run the export after that. " * 3)
    say("Fixed.", "final_answer")
    codex.fire("turn_end")
    assert "I am" not in checkpoints()[0] and "still at work" not in checkpoints()[0]
    assert not memory.sessions().sessions[0].mid_turn
    codex.user("Push it.")
    say("The branch is behind, so I will rebase it first.")
    codex.fire("end")
    assert "rebase it first.\n- (The agent was still at work here.)" in checkpoints()[0]
    assert memory.sessions().sessions[0].mid_turn


@pytest.mark.parametrize("as_item", [True, False])
def test_a_pull_request_that_codex_opened_through_mcp_is_listed(repo, checkpoints, as_item):
    codex, url = Codex(repo), "https://h.test/a/b/pull/7"
    opened = {"body": "Follows https://h.test/a/b/pull/3", "url": url}
    call = {"tool": "github.create_pull_request", "arguments": {"title": "Tom's fix"}}
    if as_item:
        result = {"content": [{"type": "text", "text": json.dumps(opened)}]}
        codex.item("McpToolCall", **call, result=result)
        codex.item("McpToolCall", **call, error={"message": "Denied"})
    else:
        event = {"type": "mcp_tool_call_end", "call_id": "c1", "invocation": call}
        codex.write({"payload": event | {"result": {"Ok": {"structuredContent": opened}}}})
    codex.turn("Open a pull request.")
    assert f"requests\n- pull request {url} Tom's fix\n\n## Repository" in checkpoints()[0]
