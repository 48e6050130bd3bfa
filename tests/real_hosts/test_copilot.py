"""What only Copilot does."""

import sys

from rig.hosts.driver import COUNT_COATS, FILLER
from rig.steps import say

RULE = "Ask before migrating."


def test_the_brief_returns_after_a_compaction_in_mid_turn(host_named, connect, store, model):
    copilot = connect(host_named("copilot"))
    store.append("slots/tool_guidelines", RULE)
    fill = copilot.shell("true").but(text=FILLER, tokens=23_500)
    wait = copilot.shell("sleep 1")  # It compacts in the background.
    small = {"COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "24000"}
    last = copilot.run("Fix the export.", fill, wait, wait, say("Ok."), env=small).turns[-1]
    assert model.summary in last.text
    assert last.memory.count(RULE) == 1


def test_claude_codes_hooks_in_a_project_serve_copilot_once(host_named, sandbox, store):
    copilot = host_named("copilot")
    store.append("slots/tool_guidelines", RULE)
    for host in ("claude-code", "copilot"):
        sandbox.run("rememo", "install", host, "--project")
        save = copilot.memory_tool("remember", text=f"Refunds go through {host}.")
        run = copilot.run(f"Fix the {host} export.", save)
        assert run.turns[0].memory.count(RULE) == 1
        assert "Saved project:" in run.tool_result
        assert run.process.stderr == ""
    keys = [note.key for note in store.list(type="checkpoint").notes]
    assert [key.startswith("project:checkpoints/copilot-") for key in keys] == [True, True]
    assert store.status().last_error == ""


def test_claude_codes_hooks_deny_nothing_once_rememo_is_removed(host_named, sandbox):
    copilot = host_named("copilot")
    sandbox.run("rememo", "install", "claude-code", "--project")
    file = sandbox.project / ".claude/settings.local.json"
    file.write_text(file.read_text().replace(sys.executable, "/removed/python"))
    assert "coats: 42" in copilot.run("Count.", copilot.shell(COUNT_COATS)).tool_result
