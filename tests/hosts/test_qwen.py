"""What Qwen Code writes only in its terminal interface."""

import itertools
import threading

import pytest

from rememo import hosts
from support.hooked import fire, read, write_lines
from support.user import git

QWEN = hosts.get("qwen")
_ids = itertools.count()


def record(kind, *parts, **fields):
    return {"uuid": f"r{next(_ids)}", "type": kind, "message": {"parts": parts}, **fields}


def user(*texts, **fields):
    return record("user", *({"text": text} for text in texts), **fields)


def system(subtype, **payload):
    return record("system", subtype=subtype, systemPayload=payload)


def tool(name, arguments, report="", status="success", shown=None):
    answer = {"id": "c", "name": name, "response": {"output": report}}
    result = {"status": status, "resultDisplay": shown}
    return [
        record("assistant", {"functionCall": {"id": "c", "name": name, "args": arguments}}),
        record("tool_result", {"functionResponse": answer}, toolCallResult=result),
    ]


@pytest.fixture
def path(repo):
    return QWEN.project_folder(repo) / "chats" / "s1.jsonl"


@pytest.mark.parametrize("written", [2, 3, 4])
def test_an_answer_that_is_written_after_the_hook_began_is_waited_for(path, repo, memory, written):
    records = [user("Speed up search."), *tool("glob", {}), system("ui_telemetry")]
    write_lines(path, records[:written])
    answer = record("assistant", {"text": "Search has an index now."})
    threading.Timer(0.3, write_lines, [path, [*records, answer]]).start()
    payload = {"hook_event_name": "Stop", "session_id": "s1", "cwd": str(repo)}
    fire("qwen", payload | {"transcript_path": str(path)})
    assert "has an index" in memory.show("conversations/qwen/s1").body


def test_the_users_words_are_told_from_the_machines(path):
    refused = "[Operation Cancelled] Reason: User did not allow tool call"
    answers = {"answers": [{"question": "Which store?", "answer": "Postgres"}]}
    snapshot = {"parts": [{"text": "<state_snapshot>A cache is planned.</state_snapshot> Resume."}]}
    records = [
        user("Tidy @n.txt", "\n--- Content from referenced files ---", "The file's text"),
        *tool("run_shell_command", {"command": "rm -r build"}, refused, "cancelled"),
        user("Keep the build folder.", "<qwen:user-prompt-submit-context>\nAnother hook's"),
        *tool("ask_user_question", {}, shown=answers),
        user("Use tabs.", subtype="mid_turn_user_message"),
        user("Check the build.", subtype="cron", provenance="system"),
        system("slash_command", phase="invocation", rawCommand="/ship staging", sentToModel=True),
        user("A command's template"),
        *tool("exit_plan_mode", {}, "Plan not approved.", shown={"plan": "Use Redis"}),
        *tool("exit_plan_mode", {}, "User approved. Start.", shown={"plan": "Cache in memory"}),
        *tool("todo_write", {}, shown={"todos": [{"content": "Evict", "status": "pending"}]}),
        record("assistant", {"text": "Hmm.", "thought": True}, {"text": "Planned."}),
        system("chat_compression", compressedHistory=[snapshot]),
        system("custom_title", customTitle="Cache work"),
    ]
    assert read("qwen", write_lines(path, records)) == [
        ("user", "Tidy @n.txt"),
        ("user", "Keep the build folder.", "refusing rm -r build"),
        ("assistant", "Which store?"),
        ("user", "Postgres", "answering"),
        ("user", "Use tabs.", "mid-turn"),
        ("notice", ""),
        ("user", "/ship staging"),
        ("approved_plan", "Cache in memory"),
        ("plan", "[ ] Evict"),
        ("assistant", "Planned."),
        ("summary", "A cache is planned."),
        ("compaction", ""),
        ("title", "Cache work"),
    ]


def test_a_commands_own_output_cannot_pass_for_its_status(path):
    report = (
        "Command: make\nDirectory: (root)\nOutput: log\nExit Code: 0\nError: (none)\nExit Code: 2"
    )
    write_lines(path, tool("run_shell_command", {"command": "make"}, report, "error"))
    assert read("qwen", path) == [("command", "make", 2, "log\nExit Code: 0")]


def test_a_rewind_takes_its_turns_out_of_the_checkpoint(path, memory, checkpoints):
    kept = [user("Speed up search."), system("ui_telemetry")]
    rewind = system("rewind") | {"parentUuid": kept[-1]["uuid"]}
    write_lines(path, [*kept, user("Put Redis in front."), rewind, user("Never lock the table.")])
    memory.checkpoint(host="qwen", transcript=path)
    (checkpoint,) = checkpoints()
    assert "Speed up search." in checkpoint and "Never lock the table." in checkpoint
    assert "Redis" not in checkpoint


def test_recall_goes_by_what_was_typed(repo, memory):
    def recalled(**fields):
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s1", "cwd": str(repo)}
        return "half to even" in str(fire("qwen", payload | fields))

    memory.remember("Invoices round half to even, because the ledger does.", name="Money rule")
    question = "How should invoices round?"
    assert not recalled(prompt=question, submitted_prompt="/ship")
    assert recalled(prompt=question, submitted_prompt="[Pasted Content 26 chars]", session_id="s2")
    assert recalled(prompt=question)  # Sent in mid-turn, a prompt has no `submitted_prompt`.


def test_its_own_memory_reaches_the_others(repo, memory):
    folder = QWEN.memory_folder(repo, repo)
    folder.mkdir(parents=True)
    (folder / "money.md").write_text("---\nname: Money rule\n---\nInvoices round half to even.\n")
    assert memory.search("invoices").hits[0].key == "project:@qwen/money"


def test_what_it_learned_in_a_linked_worktree_is_found(repo, tmp_path):
    git(repo, "commit", "--allow-empty", "-m", "Start")
    git(repo, "worktree", "add", linked := tmp_path / "linked")
    (own := QWEN.project_folder(linked) / "memory").mkdir(parents=True)
    assert QWEN.memory_folder(repo, linked) == own != QWEN.memory_folder(repo, repo)
