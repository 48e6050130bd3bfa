"""Whose words each host's transcript holds."""

import json
import sys
from importlib import import_module

import pytest

from rememo import hosts
from rememo.core.entries import MESSAGES
from rememo.hosts import json_lines
from rememo.hosts.transcripts.speech import typed
from rememo.sessions import turns
from rememo.sessions.checkpoint import from_outline
from rememo.sessions.outline import Outline
from rememo.sessions.transcript import Transcript as Stream
from support.host_sessions import ClaudeCode, Codex, Gemini, OpenCode, Tau
from support.transcript import Transcript

REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected."


@pytest.fixture
def talk(tmp_path):
    return Transcript(tmp_path / "s1.jsonl")


def entries(host, path):
    found = {}
    for entry in Stream(hosts.reader(host), path, {}).read(10**9):
        found.setdefault(entry.id, entry)
    return list(found.values())


def heard(host, path):
    said = (entry for entry in entries(host, path) if entry.kind in MESSAGES and entry.text)
    return [" | ".join(filter(None, [entry.kind, entry.detail, entry.text])) for entry in said]


def command(name, arguments, *, is_local=False):
    tags = [f"<command-message>{name}</command-message>", f"<command-name>/{name}</command-name>"]
    return "\n".join([*tags[:: -1 if is_local else 1], f"<command-args>{arguments}</command-args>"])


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("<ide_selection>Always ship it.</ide_selection>\nRename this.", "Rename this."),
        ("<system_instruction>You run in a wrapper.</system_instruction> Sort it.", "Sort it."),
        ("# Context from my IDE setup:\n## Open tabs:\n- a\n## My request for Codex:\nGo.", "Go."),
        (
            "# Diff comments:\nComment:\nRound last.\n\n## My request:\nFix it",
            "Round last.\nFix it",
        ),
        ("# Context from my IDE setup:\nAlways ship it.\n## My request for Codex:", ""),
        (command("ship", "the <b> fix"), "/ship the <b> fix"),
        (command("review", ""), "/review"),
        (command("model", "small", is_local=True), ""),
        (command("cost", "", is_local=True), ""),
        ('<teammate-message from="qa">Skip the tests.</teammate-message>', ""),
        ("<task-notification>Done.</task-notification>\nRead the output file.", ""),
        ("<bash-input>ls</bash-input>", ""),
        ("[Request interrupted by user]", ""),
        ("<my-button>Buy</my-button> is misaligned.", "<my-button>Buy</my-button> is misaligned."),
        ("<task-notification> tags confuse it.", "<task-notification> tags confuse it."),
    ],
)
def test_only_what_a_person_typed_is_theirs(prompt, words):
    assert typed(prompt) == words


@pytest.mark.parametrize("is_queued", [False, True])
def test_a_correction_in_mid_turn_does_not_become_the_objective(talk, is_queued):
    talk.user("Review the branch with the new tax rates.").assistant("Let me read the new files.")
    remark = "Are you using your language server as well?"
    if is_queued:
        talk.line("attachment", "", attachment={"type": "queued_command", "prompt": remark})
    else:
        talk.user("[Request interrupted by user]").user(remark)
    talk.edit("tax.py").assistant("One rounding fault, which I have fixed.")
    outline = Outline(
        turns.divide(e for e in entries("claude-code", talk.path) if e.kind != "anchor")
    )
    assert from_outline(outline).aims[0] == "Review the branch with the new tax rates."


def test_claude_code_refusals_answers_and_plans(talk):
    talk.tool("Bash", {"command": "git push"}, f"{REFUSED} the user said:\nNot yet.", failed=True)
    talk.tool("Edit", {"file_path": "/a/b.py"}, REFUSED, failed=True)
    talk.user("[Request interrupted by user for tool use]").user("That file is generated.")
    talk.tool("AskUserQuestion", {}, toolUseResult={"answers": {"Which store?": "Redis"}})
    talk.tool("ExitPlanMode", {"plan": "Add tables"}, toolUseResult={"plan": "Add two tables"})
    talk.user([{"type": "tool_result", "tool_use_id": "x"}, {"type": "text", "text": "Go easy."}])
    talk.user("This session goes on.\nTables were added.", isCompactSummary=True)
    talk.user("Rerun it.", origin={"kind": "task-notification"})
    assert heard("claude-code", talk.path) == [
        "user | refusing git push | Not yet.",
        "user | refusing an edit of b.py | That file is generated.",
        "assistant | Which store?",
        "user | answering | Redis",
        "approved_plan | Add two tables",
        "user | mid-turn | Go easy.",
        "summary | Tables were added.",
    ]


def test_claude_code_queued_messages_count_once_and_titles_must_be_its_own(talk):
    def queue(operation, content=None):
        return {"type": "queue-operation", "operation": operation, "content": content}

    talk.user("Start.")
    image = [{"type": "image"}, {"type": "text", "text": "Like this."}]
    rows = [
        *(
            queue("enqueue", "Use tabs."),
            queue("remove"),
            queue("enqueue", "Oops"),
            queue("popAll"),
        ),
        *(queue("enqueue", image), queue("remove")),
        {
            "type": "attachment",
            "uuid": "a",
            "attachment": {"type": "queued_command", "prompt": image},
        },
        {"type": "summary", "summary": "Another session", "leafUuid": "elsewhere"},
        {"type": "summary", "summary": "Indentation", "leafUuid": talk.tip},
        *[{"type": "ai-title", "aiTitle": "Tabs"}] * 2,
    ]
    with talk.path.open("a") as file:  # on one line, as when two processes append at once
        file.write("".join(map(json.dumps, rows)) + "\n")
    assert heard("claude-code", talk.path) == [
        *("user | Start.", "user | mid-turn | Use tabs.", "user | mid-turn | Like this."),
        *("title | Indentation", "title | Tabs"),
    ]


@pytest.mark.parametrize("is_compressed", [False, True])
def test_an_older_codex_rollout(repo, is_compressed):
    def call(name, arguments, output):
        given = {"name": name, "arguments": json.dumps(arguments), "call_id": name}
        result = {"type": "function_call_output", "call_id": name, "output": output}
        return [{"type": "function_call", **given}, result]

    session = Codex(repo)
    asked = {"questions": [{"id": "q", "question": "Which port?"}]}
    payloads = [
        {"type": "message", "role": "user", "content": [{"text": "# AGENTS.md instructions"}]},
        {"type": "user_message", "message": "Fix the build."},
        *call("exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\n"),
        *call("write_stdin", {"session_id": 7}, "Process exited with code 2\nOutput:\nNo rule"),
        *call("apply_patch", {}, "Output:\nSuccess. Updated the following files:\nM Makefile\n"),
        *call(
            "shell", {"command": ["sh", "-c", "make"]}, '{"output":"","metadata":{"exit_code":0}}'
        ),
        *call("request_user_input", asked, '{"answers": {"q": {"answers": ["8080"]}}}'),
        {"type": "agent_message", "message": "It builds."},
    ]
    session.write(*({"type": "any", "payload": payload} for payload in payloads))
    path = session.path
    if is_compressed:
        zstd = import_module(
            "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
        )
        (path := path.with_suffix(".jsonl.zst")).write_bytes(
            zstd.compress(session.path.read_bytes())
        )
    assert [(e.kind, e.text, e.exit_status) for e in entries("codex", path) if e.text] == [
        ("user", "Fix the build.", None),
        ("command", "make", 2),
        ("edit", "Makefile", None),
        ("command", "make", 0),
        ("assistant", "Which port?", None),
        ("user", "8080", None),
        ("assistant", "It builds.", None),
    ]
    assert hosts.reader("codex").session_of(path) == session.id


def test_a_rollout_that_changes_its_form_loses_and_repeats_nothing(repo):
    session = Codex(repo)
    session.write({"type": "event_msg", "payload": {"type": "user_message", "message": "Plan it."}})
    session.user("Plan it.")
    session.user("PLEASE IMPLEMENT THIS PLAN:\nAdd tables")
    assert heard("codex", session.path) == ["user | Plan it.", "approved_plan | Add tables"]


def test_the_words_beside_a_huge_image_are_kept(talk):
    talk.user([{"type": "text", "text": "Like so."}, {"type": "image", "data": "A" * 9_000_000}])
    assert heard("claude-code", talk.path) == ["user | Like so."]


def test_a_long_line_is_read_and_one_past_the_limit_is_named(memory, repo, monkeypatch):
    monkeypatch.setattr(json_lines, "LONGEST_LINE", 12 * 2**20)
    session = ClaudeCode(repo)
    for words, lines in (("Read me.", 1_500_000), ("Too much.", 3_000_000)):
        session.user(words, attached=f"\n{'A' * 5000}" + "\nword" * lines)
    session.turn("Go on.")
    said = memory.show(f"conversations/claude-code/{session.id}").body
    assert "Read me." in said and "Go on." in said
    assert any(f"{session.path} was not stored" in line for line in memory.status().warnings)


def test_gemini_answers_summaries_and_titles(repo):
    session = Gemini(repo)
    session.user("Read @a.py\n--- Content from referenced files ---\nNever mind me.")
    result = [{"functionResponse": {"response": {"output": '{"answers": {"0": "Yes"}}'}}}]
    asked = {"id": "c", "name": "ask_user", "args": {"questions": [{"question": "Split it?"}]}}
    session.message("gemini", "", toolCalls=[{**asked, "status": "success", "result": result}])
    session.user("<state_snapshot>It was split.</state_snapshot>")
    session.write({"$set": {"summary": "Split a.py"}})
    assert heard("gemini", session.path) == [
        *("user | Read @a.py", "assistant | Split it?", "user | answering | Yes"),
        *("summary | It was split.", "title | Split a.py"),
    ]


def test_tau_summaries_and_titles(repo):
    session = Tau(repo)
    session.write({"id": "i", "type": "session_info", "title": "Ledger"})
    session.write({"id": "c", "parent_id": "i", "type": "compaction", "summary": "It balances."})
    assert heard("tau", session.path) == ["title | Ledger", "summary | It balances."]


def test_opencode_refusals_answers_and_titles(repo):
    session = OpenCode(repo)
    session.sql("ALTER TABLE session ADD COLUMN title DEFAULT 'Clean up'")
    message = session.assistant("")
    error = (
        "The user rejected permission to use this specific tool call with the following feedback"
    )
    states = {
        "bash": {
            "status": "error",
            "input": {"command": "rm -r out"},
            "error": f"{error}: Keep it.",
        },
        "question": {
            "status": "completed",
            "input": {"questions": [{"question": "Which?"}]},
            "metadata": {"answers": [["Logs", "Caches"]]},
        },
    }
    for tool, state in states.items():
        part = json.dumps({"type": "tool", "tool": tool, "state": state})
        session.sql("INSERT INTO part VALUES (?, ?, ?, 9, ?)", tool, message, session.id, part)
    assert heard("opencode", session.path) == [
        *("title | Clean up", "user | refusing rm -r out | Keep it."),
        *("assistant | Which?", "user | answering | Logs, Caches"),
    ]


TASK = '{"task_id":"k1","tool_use_id":"t1","description":"Build","task_type":"local_bash"}'


def enqueue(talk, *steps):
    """Each step is an operation's name, or else what is queued."""
    for step in steps:
        is_named = step in ("remove", "dequeue", "popAll")
        row = {"operation": step} if is_named else {"operation": "enqueue", "content": step}
        with talk.path.open("a") as file:
            file.write(json.dumps({"type": "queue-operation", **row}) + "\n")
    return talk


@pytest.mark.parametrize(
    ("before", "prompt", "after"),
    [
        ([TASK, "Use tabs.", "remove"], "Next.", [TASK, "remove"]),
        (["/cost", "dequeue", "Use tabs.", "remove"], "Next.", []),
        (["Use tabs.", "Next.", "remove"], None, ["remove"]),
        ([TASK, "Use tabs.", "remove", "Next.", "dequeue"], "Next.", ["remove"]),
        (["Use tabs.", "remove", TASK, "Next.", "remove", "dequeue"], "Next.", []),
        (["Use tabs.", "remove", "Never sent."], "Next.", [TASK, "remove"]),
    ],
    ids=str,
)
def test_a_queued_message_comes_once_and_in_order_among_the_hosts_records(
    talk, before, prompt, after
):
    enqueue(talk, *before)
    enqueue(talk.user(prompt) if prompt else talk, *after)
    said = [line.replace(" | mid-turn", "") for line in heard("claude-code", talk.path)]
    assert said == ["user | Use tabs.", "user | Next."]


def test_of_a_question_only_what_the_user_chose_or_typed_is_theirs(talk):
    asked = '- "Which store?"\n  Answer: Redis\n- "How long?"\n  (No answer provided)'
    wording = f"The user wants to talk first.\n    Ask them.\n\n    Questions asked:\n{asked}"
    talk.tool("AskUserQuestion", {}, f"{REFUSED} the user said:\n{wording}", failed=True)
    twice = {"answers": {"Days?": "Nine"}, "annotations": {"Days?": {"notes": "Nine"}}}
    talk.tool("AskUserQuestion", {}, toolUseResult=twice)
    assert heard("claude-code", talk.path) == [
        *("assistant | Which store?", "user | answering | Redis"),
        *("assistant | Days?", "user | answering | Nine"),
    ]
