"""Limits, crashes and stray processes. A small program misbehaves here as no real host will on
request; tests/real_hosts/ has the real ones."""

import os
import subprocess
import sys

import psutil
import pytest

from rememo import Memory
from rememo.agents import control, limits
from rememo.agents.commands import agent_send, agent_spawn
from rememo.agents.limits import OverLimit
from rememo.errors import BadInput, NotFound, ReadOnly, Unavailable
from rememo.store.state import agents as roster
from rememo.store.state import sessions
from rig.waiting import wait_until
from support.user import files_holding, inside

HOST = """
import json, os, subprocess, sys, time

def say(text):
    message = {"content": [{"type": "text", "text": text}]}
    print(json.dumps({"type": "assistant", "message": message}), flush=True)

task = sys.stdin.read().split("\\n")[-1]
if task == "fail":
    sys.exit("Not logged in.")
if task == "die":
    os.kill(os.getpid(), 9)
if task.startswith("rememo "):
    done = subprocess.run([sys.executable, "-m", *task.split()], capture_output=True, text=True)
    task = done.stdout + done.stderr
if task == "linger":  # An orphan in a session of its own, which ignores a polite request.
    sleeper = "import signal, time; signal.signal(15, signal.SIG_IGN); time.sleep(600)"
    command = [sys.executable, "-c", sleeper]
    starter = f"import subprocess; subprocess.Popen({command}, start_new_session=True)"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run([sys.executable, "-c", starter], **quiet)
say(task)
time.sleep(600 if task in ("wait", "linger") else 0)
"""


class Agents:
    def __init__(self, memory):
        self.run = lambda work: inside(memory, work)

    def spawn(self, prompt, permission="safe"):
        return self.run(lambda w: control.spawn(w, prompt, "", "", "claude-code", permission)).id

    def do(self, command, *args):
        return self.run(lambda w: getattr(control, command)(w, *args))

    def said(self, agent_id):
        def answers():
            return [line.text for line in self.do("log", agent_id) if line.role != "user"]

        return wait_until(answers, "an answer")

    def ended(self, agent_id):
        wait_until(lambda: self.do("require", agent_id).status != "running", "its end")
        return self.do("require", agent_id).status


def marked(agent_id):
    found = psutil.process_iter(["environ"])
    return [p for p in found if (p.info["environ"] or {}).get(limits.MARKER) == agent_id]


@pytest.fixture
def agents(memory, tmp_path, monkeypatch):
    (program := tmp_path / "claude").write_text(f"#!{sys.executable}\n{HOST}")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.defpath}")
    agents = Agents(memory)
    yield agents
    for agent in agents.do("listing"):
        agents.do("stop", agent.id)


def test_only_so_many_run_and_stopping_one_ends_all_that_it_started(agents, memory):
    memory.config_set("agents.running", 1, global_=True)
    first = agents.spawn("linger")
    with pytest.raises(OverLimit, match=first):
        agents.spawn("wait")
    assert [agent.id for agent in agents.do("listing")] == [first]
    agents.said(first)
    assert len(marked(first)) == 2
    agents.do("stop", first)
    assert marked(first) == []
    assert agents.ended(agents.spawn("hello")) == "done"


def test_agents_nest_only_so_deep_and_stop_with_their_parent(agents, memory):
    memory.addons_enable("agents")
    parent = agents.spawn("rememo agent spawn wait")
    (child,) = agents.said(parent)
    agents.said(child)
    agents.do("stop", parent)
    assert (agents.ended(child), marked(child)) == ("stopped", [])
    memory.config_set("agents.depth", 1, global_=True)
    assert "agents.depth is 1" in agents.said(agents.spawn("rememo agent spawn wait"))[0]


def test_a_crashed_supervisor_shows_and_a_message_clears_up_and_goes_on(agents):
    agent_id = agents.spawn("wait")
    agents.said(agent_id)
    (orphan,) = marked(agent_id)
    psutil.Process(agents.do("require", agent_id).pid).kill()
    assert agents.ended(agent_id) == "crashed"
    agents.do("send", agent_id, "hello")
    assert orphan not in marked(agent_id)
    assert (agents.ended(agent_id), agents.said(agent_id)) == ("done", ["wait", "hello"])


def test_a_reused_pid_is_never_signalled(agents):
    agents.ended(agent_id := agents.spawn("hello"))
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as stranger:
        agents.run(lambda w: roster.update(w.state, agent_id, status="running", pid=stranger.pid))
        assert agents.do("kill", agent_id).status == "crashed"
        stranger.communicate(b"\n")
    assert stranger.returncode == 0
    with pytest.raises(NotFound):
        agents.do("log", agent_id)


@pytest.mark.parametrize(
    ("task", "status", "cause"), [("fail", "failed", "Not logged in."), ("die", "crashed", "-9")]
)
def test_the_spawner_hears_of_a_host_that_failed(agents, repo, task, status, cause):
    with Memory(repo, agent="claude-code", session="s1") as spawner:
        agent_id = agent_spawn(spawner, task).split()[1]
    assert agents.ended(agent_id) == status
    label, text = agents.run(lambda w: sessions.take_mail(w.state, "s1"))
    assert status in label and cause in text


def test_an_agent_gets_no_full_agent_unless_the_user_allows_it(agents, memory, repo):
    full = agents.spawn("wait", "full")
    with Memory(repo, agent="claude-code") as model:
        with pytest.raises(OverLimit, match="tool_permission"):
            agent_spawn(model, "hello", permission="full")
        with pytest.raises(OverLimit, match="tool_permission"):
            agent_send(model, full, "hello")
        with pytest.raises(ReadOnly, match="Only the user"):
            model.config_set("agents.tool_permission", "full")
        memory.config_set("agents.tool_permission", "full")
        assert "full" in agent_spawn(model, "hello", permission="full")
    memory.addons_enable("agents")
    safe = agents.spawn("rememo agent spawn --permission full hello")
    assert "A safe agent cannot" in agents.said(safe)[0]


def test_prompts_and_logs_are_redacted_and_purged(agents, memory, home):
    token = "ghp_" + "a" * 36
    key = memory.remember("The codename is quokkaberry.").key
    agents.ended(agents.spawn(f"The codename is quokkaberry. Use {token}"))
    assert not files_holding(home, token)
    memory.forget(key, purge=True)
    assert not files_holding(home, "quokkaberry")


def test_what_cannot_be_started_leaves_no_record(agents, memory):
    with pytest.raises(BadInput, match="no text"):
        agents.spawn(" ")
    with pytest.raises(BadInput, match="claude-code, codex"):
        agent_spawn(memory, "hello", host="emacs")
    with pytest.raises(BadInput, match="safe, full"):
        agent_spawn(memory, "hello", permission="root")
    assert agents.do("listing") == []


def test_the_guide_joins_the_brief_only_when_it_can_be_followed(agents, memory, monkeypatch, repo):
    assert "agent_spawn" not in memory.brief().text
    memory.addons_enable("agents")
    assert "agent_spawn" in memory.brief().text
    monkeypatch.setenv("PATH", str(repo))
    assert "agent_spawn" not in memory.brief().text
    with pytest.raises(Unavailable, match="claude or codex"):
        agent_spawn(memory, "hello")
