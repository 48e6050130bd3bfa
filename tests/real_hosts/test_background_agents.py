"""Background agents in the real hosts."""

import json
import re

import psutil
import pytest

from rig.steps import say
from rig.waiting import wait_until

both_hosts = pytest.mark.parametrize("host", ["claude-code", "codex"], indirect=True)


class Agents:
    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.rememo("addons", "enable", "agents")

    def rememo(self, *args):
        return json.loads(self.sandbox.run("rememo", *args, "--json").stdout)

    def spawn(self, *args):
        return self.sandbox.run("rememo", "agent", "spawn", *args).stdout.strip()

    def all(self):
        return self.rememo("agent", "list")["agents"]

    def log(self, agent_id):
        lines = self.rememo("agent", "log", agent_id)["lines"]
        return [(line["role"], line["text"]) for line in lines]

    def wait_until_done(self, agent_id):
        wait_until(lambda: not self.processes(agent_id), "its processes to end", 90)
        assert {a["id"]: a["status"] for a in self.all()}[agent_id] == "done", self.log(agent_id)

    def processes(self, agent_id):
        found = psutil.process_iter(["cmdline", "environ"])
        return [
            process
            for process in found
            if (process.info["cmdline"] or [])[-2:] == ["rememo.agents", agent_id]
            or (process.info["environ"] or {}).get("REMEMO_AGENT") == agent_id
        ]


@pytest.fixture
def agents(sandbox):
    return Agents(sandbox)


@both_hosts
def test_an_agent_is_spawned_messaged_stopped_and_killed(host, agents, model, sandbox):
    """rememo is not installed in the host, and the agent has its memory all the same."""
    agents.rememo("remember", "Invoices round half to even.")
    model.script(host.write_file("audit.txt", "ok\n"), say("The audit is clean."))
    agent_id = agents.spawn("--name", "audit", "--title", "Audit", "Audit the ledger.")
    agents.wait_until_done(agent_id)
    assert "Invoices round half to even." in model.turns[0].text
    assert (sandbox.project / "audit.txt").read_text() == "ok\n"
    assert [role for role, _ in agents.log(agent_id)] == ["user", "tool", "assistant"]
    (checkpoint,) = agents.rememo("list", "--type", "checkpoint")["notes"]
    assert "## Objective\n- Audit the ledger.\n" in agents.rememo("show", checkpoint["key"])["body"]

    model.script(say("Never said.", delay=600))
    agents.rememo("agent", "send", "audit", "/clear up the totals")
    assert "The audit is clean." in model.wait_for("/clear up the totals", 90).text
    assert len(agents.processes(agent_id)) >= 2
    assert agents.rememo("agent", "stop", agent_id)["status"] == "stopped"
    assert agents.processes(agent_id) == []
    assert ("assistant", "The audit is clean.") in agents.log(agent_id)

    model.script(say("Never said.", delay=600))
    agents.rememo("agent", "send", agent_id, "Go on with the totals.")
    model.wait_for("Go on with the totals.", 90)
    agents.rememo("agent", "kill", agent_id)
    assert (agents.processes(agent_id), agents.all()) == ([], [])


def test_a_safe_claude_cannot_write_outside_its_folder(claude, agents, model, sandbox):
    # The rig's settings allow every edit, as a user's defaults do not.
    (sandbox.home / ".claude/settings.json").write_text("{}")
    model.script(claude.write_file(sandbox.home / "outside.txt", "x"), say("Refused."))
    agents.wait_until_done(agents.spawn("Write it."))
    assert "permission" in model.turns[-1].tool_results[-1].lower()
    assert not (sandbox.home / "outside.txt").exists()


@pytest.mark.parametrize(
    ("permission", "mode"), [("safe", "workspace-write"), ("full", "danger-full-access")]
)
def test_the_permission_decides_codexs_sandbox_in_every_turn(
    codex, agents, model, permission, mode
):
    settings = codex.sandbox.home / ".codex/config.toml"
    settings.write_text(settings.read_text().replace("workspace-write", "read-only"))
    agent_id = agents.spawn("--permission", permission, "Look around.")
    agents.rememo("agent", "send", agent_id, "Look again.")
    agents.wait_until_done(agent_id)
    assert "Look again." in model.turns[-1].text
    assert set(re.findall(r"`sandbox_mode` is `([\w-]+)`", model.turns[-1].text)) == {mode}


@both_hosts
def test_a_session_spawns_by_tool_and_gets_the_answer_with_its_next_prompt(
    host, connect, agents, model, store
):
    connect(host)
    if host.name == "codex":
        # Pass the login on, as the manual says, and wait for the server before the first request.
        settings = host.sandbox.home / ".codex/config.toml"
        more = 'required = true\nenv_vars = ["SCRIPTED_API_KEY", '
        settings.write_text(settings.read_text().replace("env_vars = [", more))
    model.script_one_shot("You are a background agent", say("Twelve are overdue."))
    spawn = host.memory_tool("agent_spawn", prompt="Count late invoices.", name="count")
    run = host.run("Tidy billing. Never touch legacy_billing.", spawn, say("Started it."))
    assert "keep work that this turn needs here" in run.turns[0].memory
    started = re.search(rf"Started (\w+) \({host.name}, safe\)", run.tool_result)
    assert started, run.tool_result
    agents.wait_until_done(started[1])
    opening = model.one_shots[0].memory
    assert "Never touch legacy_billing." in opening
    assert opening.count("## Keeping memory") == 1
    # The agent's session is now the host's latest, so the spawner is resumed by its id.
    (spawner,) = {entry.session for entry in store.log().entries if entry.action == "brief"}
    resume = {"claude-code": ["claude", "-p", "--resume"], "codex": ["codex", "exec", "resume"]}
    host.sandbox.run(*resume[host.name], spawner, "Any news?")
    assert f"done · rememo agent log {started[1]}] Twelve are overdue." in model.turns[-1].memory
