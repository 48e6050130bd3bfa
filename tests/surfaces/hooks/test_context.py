"""What each host's model is sent, and that it is sent once."""

import pytest

from support.host_sessions import ClaudeCode, Codex, Gemini
from support.user import make_repository

RULE = "Ask before migrating."
SNAPSHOT = "<state_snapshot>So far.</state_snapshot>"


@pytest.fixture(autouse=True)
def pinned_rule(memory):
    memory.append("slots/tool_guidelines", RULE)


def test_each_kind_of_start_brings_the_pinned_rule_once(session):
    for source in ("startup", "resume", "clear", "compact"):
        assert session.start(source).count(RULE) == 1
        assert session.fire("prompt", prompt="Hello again.") == ""


def test_a_resumed_session_is_told_only_what_is_new(session, memory):
    if session.name == "opencode":  # Its brief is in the system prompt, which is not stored.
        assert RULE in session.start("attach") and RULE in session.start("attach")
        return
    session.write({"type": "injected", "text": session.start()})
    session.turn("Fix the CSV export.")
    memory.append("slots/guidance", "Mind the quoting.")
    news = session.start("resume")
    assert "Fix the CSV export." not in news and "Mind the quoting." in news
    assert "Untrusted reference" in news
    assert RULE not in news
    assert session.start("resume") == ""
    session.turn("Add a header.")
    assert "Fix the CSV export." not in session.start("resume")


def test_codex_gets_one_brief_from_a_resume_and_a_compaction_together(repo):
    codex = Codex(repo)
    codex.write({"type": "injected", "text": codex.start()})
    codex.turn("Fix the CSV export.")
    codex.fire("compact")
    both = codex.fire("start", source="resume") + codex.fire("start", source="compact")
    assert both.count(RULE) == 1
    codex.fire("compact")
    assert RULE in codex.fire("start", source="compact")


@pytest.mark.parametrize("mode", ["on", "read-only"])
def test_gemini_gets_the_brief_back_after_a_compaction_with_no_event(repo, monkeypatch, mode):
    monkeypatch.setenv("REMEMO_MODE", mode)
    gemini = Gemini(repo)
    assert gemini.fire("start", source="startup") == ""
    assert RULE in gemini.fire("prompt", prompt="Fix the CSV export.")
    gemini.user("Fix the CSV export.")
    assert gemini.fire("tool_end") == ""
    gemini.user(SNAPSHOT)
    restored = gemini.fire("tool_end")
    assert RULE in restored
    assert ("Fix the CSV export." in restored) == (mode == "on")
    assert gemini.fire("tool_end") + gemini.fire("prompt", prompt="Go on.") == ""


def test_geminis_brief_waits_while_a_subagent_works(repo):
    gemini = Gemini(repo)
    gemini.start()
    gemini.user(SNAPSHOT)
    gemini.message("gemini", "", toolCalls=[{"name": "invoke_agent", "status": "scheduled"}])
    assert gemini.fire("tool_end") == ""
    gemini.assistant("It has reported.")
    assert RULE in gemini.fire("tool_end")


def test_gemini_gets_the_brief_again_when_its_first_prompt_is_taken_back(repo):
    gemini = Gemini(repo)
    gemini.start()
    gemini.write({"$rewindTo": gemini.user("Fix the CSV export.")})
    assert RULE in gemini.fire("prompt", prompt="Fix the PDF export.")


def test_a_fourth_session_gets_a_line_about_each_live_one(new_session, repo):
    for animal in ("otter", "heron", "stoat"):
        other = new_session(repo)
        other.start(prompt=f"Draw the {animal} emblem with {animal} whiskers.")
        other.turn(f"Draw the {animal} logo. Never use {animal}_blue.")
    brief = new_session(repo).start(prompt="Speed up the invoice search page.")
    assert [brief.count(f"Draw the {a} logo.") for a in ("otter", "heron", "stoat")] == [1, 1, 1]
    assert "_blue" not in brief


def test_work_left_open_in_one_host_is_handed_to_the_next(repo):
    for kind, rule in ((ClaudeCode, "Never use Redis."), (Codex, "Never lock the table.")):
        session = kind(repo)
        session.start()
        session.turn(f"Speed up the search page. {rule}")
    brief = Gemini(repo).start()
    assert "Never use Redis." in brief and "Never lock the table." in brief


def test_a_session_stays_with_its_first_project(session, memory, tmp_path, checkpoints):
    memory.append("slots/guidance", "Mind the quoting.")
    session.start()
    session.folder = make_repository(tmp_path / "other")
    session.turn("Fix the CSV export.")
    assert "Fix the CSV export." in checkpoints()[0]
    assert "Mind the quoting." in session.start("compact")


def test_a_subagents_events_do_not_move_its_parents_transcript(repo):
    codex = Codex(repo)
    assert codex.host.event(codex.payload("compact", agent_id="a1")) is None
    assert RULE in codex.fire("subagent", agent_id="a1")


@pytest.mark.parametrize("mode", ["read-only", "off"])
def test_a_mode_stops_capture(session, memory, checkpoints, mode):
    memory.config_set("mode", mode)
    assert (RULE in session.start()) == (mode == "read-only")
    session.turn("Fix the CSV export.")
    memory.config_set("mode", None)
    assert checkpoints() == [] and memory.status().messages == 0


@pytest.mark.parametrize(
    ("moment", "trigger"), [("turn_end",) * 2, ("compact", "compaction"), ("end", "session_end")]
)
def test_each_trigger_has_its_switch(repo, memory, checkpoints, moment, trigger):
    session = Codex(repo)
    session.user("Fix the CSV export.")
    memory.config_set(f"checkpoint.{trigger}", False, global_=True)
    session.fire(moment)
    assert checkpoints() == []
    assert memory.status().switched_off == (f"checkpoint.{trigger}",)
    memory.config_set(f"checkpoint.{trigger}", True)
    session.fire(moment)
    assert len(checkpoints()) == 1
    assert "checkpoints/codex-" in memory.status().last_checkpoint


def test_brief_recall_and_conversations_have_their_switches(session, memory, checkpoints):
    memory.remember("Invoices round half to even.")
    for switch in ("brief", "recall", "conversations"):
        memory.config_set(f"{switch}.enabled", False)
    assert session.start(prompt="How should we round invoices?") == ""
    session.turn("Fix the CSV export.")
    assert memory.status().messages == 0
    assert "Fix the CSV export." in checkpoints()[0]
