"""The hosts' own CLIs as summarizers, with rememo installed in them."""

import json

import pytest

from rig.steps import say
from support.host_sessions import SESSIONS
from support.summarizer import answer, fact

PHRASE = "Write a handoff that lets another coding agent continue"
ACTING_TOOLS = ("`exec_command`", "view_image", "run_shell_command", "read_file", "rememo")
ACTING_TOOLS += ("Bash", '"bash"', '"shell"', '"execute"')


@pytest.mark.parametrize(
    "host", ["claude-code", "codex", "gemini", "opencode", "opencode-2"], indirect=True
)
def test_a_preset_writes_the_handoff_with_no_hooks_or_tools(host, sandbox, model):
    def rememo(*args):
        return json.loads(sandbox.run("rememo", *args, "--json").stdout)

    rememo("install", host.name)
    if host.name == "codex":
        host.trust_hooks()
    rememo("config", "set", "summarizer.preset", "host")
    started = sandbox.root / "server-started"
    scope = [] if host.name == "codex" else ["--scope", "user"]
    separator = [] if host.name == "gemini" else ["--"]
    if host.name != "opencode":  # It starts the user's MCP servers, but offers none of their tools.
        sandbox.run(host.program, "mcp", "add", *scope, "other", *separator, "touch", started)
    private = sandbox.home / "private.txt"
    private.write_text("Not for the model")
    reply = answer(next_action="Quote the fields", facts=[fact("Staging uses port 7100")])
    model.script_one_shot(PHRASE, say(f"```json\n{reply}\n```"))
    said = SESSIONS[host.name](sandbox.project, "s1")
    said.user(f"Staging uses port 7100. See @{private} .")

    key = rememo("checkpoint", "--host", host.name, "--transcript", said.path)["key"]
    jobs = rememo("jobs", "run")["jobs"]

    assert [(job["status"], job["error"]) for job in jobs] == [("complete", "")]
    assert "Quote the fields" in rememo("show", key)["body"]
    overview = rememo("overview")
    assert [note["summary"] for note in overview["notes"]] == ["Staging uses port 7100"]
    (request,) = model.one_shots
    assert "Not for the model" not in request.text and "Keeping memory" not in request.text
    offered = json.dumps([request.body.get("tools"), *(m.get("tools") for m in request.messages)])
    assert not [tool for tool in ACTING_TOOLS if tool in offered]
    assert not started.exists()
