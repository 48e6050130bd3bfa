"""What is said while memory is off or read-only is never stored, and the rest is."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from rememo import Memory, errors
from rememo.store import schedule
from rememo.store.state import pauses
from support.host_sessions import ClaudeCode, Codex, Gemini
from support.user import REMEMO, files_holding


@pytest.fixture(autouse=True)
def no_worker(monkeypatch):
    monkeypatch.setattr(schedule, "start_detached", lambda *_: 0)


def ask(session, prompt, answer="Done."):
    reply = session.reply("prompt", prompt=prompt)
    session.turn(prompt, answer)
    return reply


def said(memory, session):
    return memory.show(f"conversations/{session.name}/{session.id}").body


@pytest.fixture(params=["variable", "setting", "prompt"])
def switch(request, memory, monkeypatch):
    def switch(session, mode):
        if request.param == "prompt":
            ask(session, f"rememo {mode}")
        elif request.param == "setting":
            memory.config_set("mode", mode)
        else:
            monkeypatch.setenv("REMEMO_MODE", "" if mode == "on" else mode)
            session.fire("start", source="resume")

    return switch


@pytest.mark.parametrize("mode", ["off", "read-only"])
def test_a_paused_turn_stays_out_in_every_host(memory, home, session, switch, mode):
    session.fire("start", source="startup")
    ask(session, "Start the payroll report.")
    switch(session, mode)
    ask(session, "The quokka team is being let go.", "Sorry about the quokka team.")
    switch(session, "on")
    ask(session, "Add a column for overtime.", "Overtime is in.")
    assert all(text in said(memory, session) for text in ("payroll", "for overtime", "is in."))
    assert files_holding(home, "quokka") == []


@pytest.mark.parametrize("is_killed", [False, True])
def test_it_stays_out_of_an_import_a_fork_and_a_summary(memory, home, repo, monkeypatch, is_killed):
    monkeypatch.setenv("REMEMO_MODE", "off")
    paused = ClaudeCode(repo)
    paused.start(prompt="Draft the quokka complaint.")
    paused.user("Draft the quokka complaint.")
    paused.command("cat quokka.txt")
    call = {"type": "tool_use", "id": "call", "name": "Bash", "input": {"command": "ls quokka"}}
    paused.write({"type": "assistant", "uuid": "waits", "message": {"content": [call]}})
    if not is_killed:
        paused.fire("turn_end")
    assert not (home / "projects").exists() or not any((home / "projects").iterdir())
    monkeypatch.delenv("REMEMO_MODE")
    fork = ClaudeCode(repo)
    shutil.copy(paused.path, fork.path)
    fork.user("So far: a complaint about some quokka.", isCompactSummary=True)
    fork.turn("Now add a cache header.")
    memory.import_("transcripts", paused.path)
    assert "cache header" in said(memory, fork) and files_holding(home, "quokka") == []


def test_what_came_before_the_pause_is_still_recorded(memory, home, repo, monkeypatch):
    session = ClaudeCode(repo)
    session.user("Start the payroll report.")  # Killed before its turn ended.
    monkeypatch.setenv("REMEMO_MODE", "read-only")
    session.fire("start", source="resume")
    ask(session, "The quokka team is being let go.")
    monkeypatch.delenv("REMEMO_MODE")
    memory.import_("transcripts", session.path)
    assert "payroll" in said(memory, session) and files_holding(home, "quokka") == []


def test_a_prompt_that_is_written_before_its_hook_goes_by_that_hook(memory, home, repo):
    session = ClaudeCode(repo)
    for mode, prompt in (("off", "Ask the quokka."), ("on", "Ask the wombat.")):
        memory.config_set("mode", mode)
        session.user(prompt)
        session.fire("prompt", prompt=prompt)
    session.fire("turn_end")
    assert "wombat" in said(memory, session) and files_holding(home, "quokka") == []


def test_a_typed_pause_is_shown_holds_for_tools_and_spares_other_sessions(memory, repo):
    memory.remember("Refund webhooks are retried for three days.")
    paused, other, question = Codex(repo), Codex(repo), "How long are refund webhooks retried?"
    assert "Memory is off" in ask(paused, "rememo off")["systemMessage"]
    assert (
        [*paused.reply("start", source="resume")] == [*ask(paused, question)] == ["systemMessage"]
    )
    assert "three days" in other.fire("prompt", prompt=question)
    with Memory(repo, agent="codex", session=paused.id) as agent:
        with pytest.raises(errors.ReadOnly, match="rememo on"):
            agent.remember("The quokka team is being let go.")
        assert "Memory is on" in ask(paused, "Rememo on")["systemMessage"]
        agent.remember("Payouts are weekly.")
    assert "three days" in paused.fire("prompt", prompt=question)


def test_rememo_on_overrules_the_variable_only_until_the_next_launch(memory, repo, monkeypatch):
    memory.status()
    monkeypatch.setenv("REMEMO_MODE", "off")
    session = ClaudeCode(repo)
    ask(session, "rememo on")
    ask(session, "Count the wombats.")
    assert "Memory is off" in session.reply("start", source="resume")["systemMessage"]
    ask(session, "Count the quokkas.")
    assert "wombats" in said(memory, session) and "quokkas" not in said(memory, session)


@pytest.mark.skipif(sys.platform != "linux", reason="a link gives its name to a process")
@pytest.mark.parametrize(("terminals", "servers"), [("off", ""), ("", "off")])
def test_behind_a_shared_server_the_terminals_variable_counts(repo, tmp_path, terminals, servers):
    (codex := tmp_path / "codex").symlink_to(os.path.realpath(sys.executable))
    waiting = [codex, "-c", "print(flush=True); input()"]
    serving = [codex, "-c", f"import subprocess; subprocess.run({[*REMEMO, 'hook', 'codex']})"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        waiting, cwd=repo, env=os.environ | {"REMEMO_MODE": terminals}, **pipes
    ) as terminal:
        terminal.stdout.readline()
        reply = subprocess.check_output(
            [*serving, "app-server"],
            input=json.dumps(Codex(repo).payload("start", source="startup")),
            env=os.environ | {"REMEMO_MODE": servers},
            text=True,
        )
        terminal.communicate("\n")
    assert ("Memory is off" in reply) == (terminals == "off") != ("additionalContext" in reply)


def test_a_typed_switch_leaves_the_brief_due(memory, repo):
    memory.append("slots/guidance", "Ask before a migration.")
    gemini = Gemini(repo)
    gemini.fire("start", source="startup")
    ask(gemini, "rememo read-only")
    assert "Ask before a migration." in gemini.fire("prompt", prompt="Go on.")


@pytest.mark.parametrize("kind", [ClaudeCode, Codex, Gemini])
@pytest.mark.parametrize("reports_end", [True, False])
def test_a_typed_pause_outlasts_a_clear(memory, home, repo, kind, reports_end):
    paused, cleared, later = kind(repo), kind(repo), kind(repo)
    ask(paused, "rememo off")
    if reports_end:
        paused.fire("end")
    assert "Memory is off" in cleared.reply("start", source="clear")["systemMessage"]
    ask(cleared, "The quokka team is being let go.")
    ask(cleared, "rememo on")
    later.fire("start", source="clear")
    ask(later, "Count the wombats.")
    assert "wombats" in said(memory, later) and files_holding(home, "quokka") == []


def test_it_outlasts_a_clear_just_as_another_session_ends(repo):
    paused, other, cleared = (ClaudeCode(repo) for _ in range(3))
    ask(paused, "rememo off")
    other.fire("end")
    paused.fire("end")
    assert "Memory is off" in cleared.reply("start", source="clear")["systemMessage"]


@pytest.mark.skipif(sys.platform != "linux", reason="a link gives its name to a process")
@pytest.mark.parametrize("is_open", [True, False])
def test_it_outlasts_a_clear_that_codex_reports_days_later(repo, tmp_path, monkeypatch, is_open):
    (codex := tmp_path / "codex").symlink_to(os.path.realpath(sys.executable))
    paused, real = Codex(repo), time.time
    ask(paused, "rememo off")
    with subprocess.Popen(codex, cwd=repo if is_open else tmp_path, stdin=subprocess.PIPE):
        paused.fire("end")  # Its server drops a session that has been left alone.
    monkeypatch.setattr(time, "time", lambda: real() + 3 * 86_400)
    assert ("Memory is off" in str(Codex(repo).reply("start", source="clear"))) == is_open


def test_a_fork_of_a_cleared_session_is_paused_too(repo):
    paused, cleared, fork = (ClaudeCode(repo) for _ in range(3))
    ask(paused, "rememo off")
    cleared.fire("start", source="clear")
    ask(cleared, "The quokka team is being let go.")
    shutil.copy(cleared.path, fork.path)
    assert "Memory is off" in fork.reply("start", source="fork")["systemMessage"]


def test_a_paused_turn_whose_hook_dies_stays_out(memory, home, repo, monkeypatch):
    session = ClaudeCode(repo)
    ask(session, "rememo off")
    with monkeypatch.context() as dying, pytest.raises(SystemExit):
        dying.setattr(pauses, "add_marks", lambda *_: sys.exit())
        ask(session, "The quokka team is being let go.")
    ask(session, "rememo on")
    ask(session, "Count the wombats.")
    assert "wombats" in said(memory, session) and files_holding(home, "quokka") == []


def test_another_sessions_clear_or_start_is_not_paused(memory, repo):
    paused, other, cleared, fresh = (ClaudeCode(repo) for _ in range(4))
    ask(paused, "rememo off")
    fresh.fire("start", source="startup")
    ask(other, "Hello.")
    other.fire("end")
    cleared.fire("start", source="clear")
    for session in (cleared, fresh):
        ask(session, "Count the wombats.")
        assert "wombats" in said(memory, session)


@pytest.mark.parametrize("copied_after", ["nothing", "start", "prompt"])
def test_a_fork_of_a_paused_session_is_paused(memory, home, repo, copied_after):
    paused, fork = ClaudeCode(repo), ClaudeCode(repo)
    ask(paused, "Start the payroll report.")
    ask(paused, "rememo off")
    if copied_after != "nothing":
        fork.fire("start", source="fork")
    if copied_after == "prompt":
        fork.fire("prompt", prompt="The quokka team is being let go.")
    shutil.copy(paused.path, fork.path)
    if copied_after != "prompt":
        fork.fire("prompt", prompt="The quokka team is being let go.")
    fork.turn("The quokka team is being let go.")
    assert "Memory is off" in ask(fork, "Tell the quokkas.")["systemMessage"]
    ask(fork, "rememo on")
    ask(fork, "Count the wombats.")
    assert "wombats" in said(memory, fork) and files_holding(home, "quokka") == []
    assert "payroll" in said(memory, paused)


def test_an_import_heeds_a_pause_that_no_hook_here_saw(memory, home, repo):
    session = ClaudeCode(repo)
    for prompt in ("Start the payroll.", "rememo off", "Ask the quokka.", "rememo on", "Wombats?"):
        session.user(prompt)
        session.assistant(f"About {prompt}")
    memory.import_("transcripts", session.path)
    assert "payroll" in said(memory, session) and "About Wombats" in said(memory, session)
    assert files_holding(home, "quokka") == []


def test_what_the_agent_repeats_after_a_pause_stays_out(memory, home, repo, switch):
    session = ClaudeCode(repo)
    ask(session, "Start the Payroll report.")
    switch(session, "off")
    ask(session, "Leave Falkenrath out of Payroll and Kestrel. Her biopsy was moved to spring.")
    switch(session, "on")
    session.fire("prompt", prompt="Go on.")
    with Memory(repo, agent="claude-code", session=session.id) as agent:
        agent.remember("Falkenrath is not in the report.")
    session.turn("Go on.", "Payroll is done, without Falkenrath.")
    ask(session, "Now Kestrel.", "Kestrel waits, since her biopsy was moved to spring.")
    assert all(text in said(memory, session) for text in ("Payroll is done", "Kestrel waits"))
    assert files_holding(home, "falkenrath") == files_holding(home, "biopsy") == []


def test_a_paused_answer_that_is_said_again_stays_out(memory, home, repo):
    session, found = ClaudeCode(repo), "The report in Django shows a lymphoma."
    ask(session, "`Rememo  off`!")
    ask(session, "Read it.", f"Understood. {found}")
    ask(session, "rememo on")
    ask(session, "Sum up.", f"Understood. {found} Django is upgraded.")
    assert "Understood. [redacted private]. Django is upgraded." in said(memory, session)
    assert files_holding(home, "lymphoma") == []


@pytest.mark.parametrize("mode", ["off", "read-only"])
def test_an_agents_edit_of_a_rule_in_a_pause_is_undone(memory, repo, switch, monkeypatch, mode):
    path = Path(memory.append("slots/guidance", "Ask before a migration.").path)
    session = ClaudeCode(repo)
    switch(session, mode)
    session.fire("prompt", prompt="Get the release out.")
    path.write_text(path.read_text().replace("Ask before", "Never ask before"))
    session.edit(path)
    session.turn("Get the release out.")
    switch(session, "on")
    assert memory.show("slots/guidance").body == "Ask before a migration."
