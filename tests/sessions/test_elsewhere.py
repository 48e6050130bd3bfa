"""Work that a session did through a subagent or in another worktree, and work that it took back."""

import json

import pytest

from rememo import Memory
from rememo.core import clock
from support.host_sessions import ClaudeCode, Codex
from support.transcript import Transcript
from support.user import git

REPORT = "Rounding is still off by a cent."


@pytest.fixture
def talk(tmp_path):
    return Transcript(tmp_path / "s1.jsonl")


def saved(memory, path, host="claude-code"):
    return memory.show(memory.checkpoint(host=host, transcript=path).key)


def delegated(folder):
    """The rows of a subagent that edits a file and sees a test fail."""
    folder.mkdir(parents=True)
    sub = Transcript(folder / "agent-a1.jsonl").user("Always add VAT.").edit("rates.py")
    sub.command("pytest", 1).assistant(REPORT)
    rows = [json.loads(line) | {"isSidechain": True} for line in sub.path.read_text().splitlines()]
    sub.path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return rows


@pytest.mark.parametrize("route", ["result", "notice", "progress"])
def test_a_subagents_edits_checks_and_report_belong_to_its_session(memory, talk, tmp_path, route):
    rows = delegated(tmp_path / ("elsewhere" if route == "progress" else "s1/subagents"))
    talk.user("Have a subagent see to the tax.")
    for row in rows if route == "progress" else ():
        talk.line("progress", "", data={"type": "agent_progress", "message": row})
    if route == "notice":
        told = f"<task-id>a1</task-id><result>{REPORT}</result>"
        talk.user(f"<task-notification>{told}</task-notification>")
    else:
        content = [{"type": "text", "text": REPORT}]
        talk.tool("Agent", {}, toolUseResult={"agentId": "a1", "content": content})

    body = saved(memory, talk.assistant("It has reported.").path).body

    assert "- rates.py\n" in body and "`pytest` fails" in body and f"Subagent: {REPORT}" in body
    assert "Always add VAT" not in body
    retold = saved(memory, talk.assistant("The sum is rounded twice. " * 30).path).body
    assert REPORT not in retold and memory.search("rounding cent").hits[0].text == REPORT


def rollout(repo, name, **header):
    session = Codex(repo, header.pop("id", "t1"))
    session.path = session.path.with_name(f"rollout-{name}.jsonl")
    session.write({"type": "session_meta", "payload": {"id": session.id, **header}})
    return session


def test_so_do_those_of_a_subagent_in_codex(memory, repo):
    main, sub = rollout(repo, "1-t1"), rollout(repo, "2-t2", id="t2", parent_thread_id="t1")
    stranger = rollout(repo, "3-t3", id="t3")
    for session, path in ((sub, "rates.py"), (stranger, "other.py")):
        session.item("FileChange", status="completed", changes={path: {}})
        session.assistant(REPORT)
    main.user("Have a subagent see to the tax.")
    main.write(
        {"type": "response_item", "payload": {"type": "function_call", "name": "spawn_agent"}}
    )
    main.assistant("It has reported.")

    body = saved(memory, main.path, "codex").body

    assert "rates.py" in body and f"Subagent: {REPORT}" in body and "other.py" not in body


@pytest.mark.parametrize("was_live", [True, False])
def test_codexs_rewind_into_a_new_file_keeps_only_what_came_before_it(memory, repo, was_live):
    first = rollout(repo, "1-t1")
    first.user("Speed up the export.")
    first.assistant("Which way?")
    base = {"thread_id": "t1", "end_byte_offset": first.path.stat().st_size}
    first.user("Use quokka threads.")
    first.assistant("Ok.")
    if was_live:
        saved(memory, first.path, "codex")
    second = rollout(repo, "2-t1_2", history_base=base)
    second.user("Use batches.")

    body = saved(memory, second.path, "codex").body

    assert "Which way?\n- User: Use batches." in body and not memory.search("quokka").hits


def test_codexs_rewind_to_the_first_prompt_keeps_nothing(memory, repo):
    for name, prompt in (("1-t1", "Use quokka threads."), ("2-t1_2", "Use batches.")):
        session = rollout(repo, name)
        session.user(prompt)
        session.assistant("Ok.")
        body = saved(memory, session.path, "codex").body
    assert "Use batches." in body and "quokka" not in body


@pytest.mark.parametrize(
    ("again", "stays"),
    [("No, raise the limit for free delivery to 60 euros.", False), ("Fix the footer.", True)],
)
def test_a_prompt_that_was_stopped_and_sent_again_counts_once(memory, talk, again, stays):
    talk.user("Look at shipping.").assistant("Seen.").user("Raise the free shipping limit to 40.")
    key = saved(memory, talk.path).key
    talk.user("[Request interrupted by user]").user(again).assistant("Done.")

    checkpoint = saved(memory, talk.path)

    assert checkpoint.key == key and again in checkpoint.body
    assert ("to 40" in checkpoint.body) == stays


def test_a_rewound_turns_rule_is_withdrawn_and_its_recall_may_come_again(memory, user, talk):
    key = memory.remember("The heron queue is drained by cron.").key
    kept = talk.user("Look at the workers.").edit("a.py").assistant("Seen.").tip
    asked = "How is the heron queue drained by cron? From now on always use cron."
    assert key in user.hook("UserPromptSubmit", "s1", prompt=asked)
    user.hook("Stop", "s1", transcript_path=talk.user(asked).assistant("Nightly."))
    memory.jobs_run()
    assert memory.review().proposals and key not in user.hook(
        "UserPromptSubmit", "s1", prompt=asked
    )

    talk.tip = kept
    user.hook("Stop", "s1", transcript_path=talk.user("Rename the worker.").assistant("Done."))

    assert not memory.review().proposals
    assert key in user.hook("UserPromptSubmit", "s1", prompt=asked)


def test_a_scripts_prompt_is_not_proposed_as_a_rule(memory, user, talk):
    talk.user("From now on always answer in JSON.", entrypoint="sdk-cli").assistant("Ok.")
    user.hook("Stop", "s1", transcript_path=talk.user("Never push to main.").assistant("Ok."))
    memory.jobs_run()
    assert [proposal.text for proposal in memory.review().proposals] == ["Never push to main."]


def test_a_session_follows_its_cwd_into_a_worktree_but_not_a_subagents(repo, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo))
    git(repo, "commit", "-q", "--allow-empty", "-m", "Start")
    for name in ("vat", "aside"):
        git(repo, "worktree", "add", "-q", "-b", name, f".trees/{name}")
    session = ClaudeCode(repo)
    session.start()
    session.user("Add VAT.").edit(repo / "plan.md").edit(repo / ".trees/vat/rates.py")
    session.folder = repo / ".trees/vat"
    session.fire("turn_end")
    session.shell("ls", cwd=str(repo / ".trees/aside"), agent_id="a1")
    session.fire("end", cwd="")

    with Memory(repo) as memory:
        (note,) = memory.list(type="checkpoint").notes
        body = memory.show(note.key).body
    assert "branch vat" in body and "- plan.md\n- rates.py\n" in body


def test_a_checkpoint_of_an_old_transcript_has_its_date(memory, talk):
    talk.user("Fix the export.", timestamp=(then := clock.days_ago(30)))
    assert saved(memory, talk.path).updated == then
