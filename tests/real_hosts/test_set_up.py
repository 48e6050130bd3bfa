"""Permissions, the review of hooks, and the plugin, in the real hosts."""

import json
import shutil
from pathlib import Path

import pytest

from rememo import hosts
from rig.steps import say
from rig.waiting import wait_until

REPOSITORY = Path(__file__).parents[2]


def test_codex_is_left_to_ask_for_the_review_and_doctor_tells(codex, sandbox):
    def doctor():
        report = json.loads(sandbox.run("rememo", "doctor", "--json", check=False).stdout)
        return {finding["subject"]: finding for finding in report["findings"]}

    assert "until you review them" in sandbox.run("rememo", "install", "codex").stderr
    assert "trusted_hash" not in (sandbox.home / ".codex/config.toml").read_text()
    assert "skips 8 of 8 hooks" in doctor()["codex"]["message"]
    codex.trust_hooks()
    assert "/hooks" not in sandbox.run("rememo", "install", "codex").stderr
    findings = doctor()
    assert findings["codex"]["state"] == findings["mcp"]["state"] == "ok"


def test_gemini_may_call_the_tools_without_yolo(gemini, connect, sandbox, model, store):
    connect(gemini)
    model.script(gemini.memory_tool("remember", text="Refunds go through Stripe."), say("Ok."))
    sandbox.run("gemini", "-p", "Note this down.")
    assert "Saved project:" in model.turns[-1].tool_results[-1]


def test_the_checkpoint_tool_follows_claude_code_across_a_clear(claude, connect, sandbox, store):
    connect(claude)
    streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    process = sandbox.start("claude", "-p", *streams)

    def prompt(text, *steps):
        claude.model.script(*steps)
        results = process.stdout.count('"type":"result"')
        process.send_json({"type": "user", "message": {"role": "user", "content": text}})
        wait_until(lambda: process.stdout.count('"type":"result"') > results, "the turn's end")

    store.append("slots/tool_guidelines", "Ask before migrating.")
    prompt("Fix the CSV export.")
    prompt("/clear")
    prompt("Tune the search page.", claude.memory_tool("checkpoint", focus="Indexes next."))
    process.finish()
    assert claude.model.turns[-1].memory.count("Ask before migrating.") == 1
    bodies = [store.show(note.key).body for note in store.list(type="checkpoint").notes]
    told = sorted(("search page" in body, "Indexes next." in body) for body in bodies)
    assert told == [(False, False), (True, True)]


@pytest.mark.parametrize("host", ["claude-code", "codex"], indirect=True)
def test_the_repository_is_a_plugin_marketplace(host, sandbox, store):
    marketplace = sandbox.root / "marketplace"
    for folder in (".claude-plugin", "plugin"):
        shutil.copytree(REPOSITORY / folder, marketplace / folder)
    save = host.memory_tool("remember", text="Refunds go through Stripe.")
    if host.name == "codex":
        config = sandbox.home / ".codex/config.toml"
        config.write_text(config.read_text().replace("\nplugins = false", ""))
    sandbox.run(host.program, "plugin", "marketplace", "add", marketplace)
    if host.name == "codex":
        sandbox.run("codex", "plugin", "add", "rememo@rememo")
        host.trust_hooks()
    else:
        sandbox.run("claude", "plugin", "install", "rememo@rememo")
        save = save.but(tool="mcp__plugin_rememo_rememo__remember")
    store.append("slots/tool_guidelines", "Ask before migrating.")
    store.remember("Invoices round half to even.", name="Money", description="On money")
    (sandbox.project / "tax.py").write_text("RATE = 1\n")
    store.remember("The table is generated.", name="Tax", description="On tax", path="tax.py")

    run = host.run("How should invoices round?", host.shell("cat tax.py"), save)
    assert run.turns[0].memory.count("half to even") == 1
    assert run.turns[1].memory.count("The table is generated.") == 1
    assert run.turns[0].memory.count("Ask before migrating.") == 1
    assert "Saved project:" in run.tool_result
    assert "Stripe" in store.search("Stripe").hits[0].text
    (checkpoint,) = store.list(type="checkpoint").notes
    assert checkpoint.key.startswith(f"project:checkpoints/{host.name}-")
    assert hosts.installer(host.name).has_plugin()


@pytest.mark.parametrize(("name", "flags"), [("copilot", []), ("claude-code", ["--project"])])
def test_a_host_reads_its_servers_after_an_uninstall(host_named, sandbox, name, flags):
    host_named(name)
    for action in ("install", "uninstall"):
        sandbox.run("rememo", action, name, *flags)
    listed = sandbox.run(hosts.get(name).program, "mcp", "list")
    assert "mcpServers" not in listed.stdout + listed.stderr
