"""The rig works without rememo, so a failure in another file here is the product's."""

import json

import pytest

from rig.hosts.driver import COUNT_COATS
from rig.steps import say
from rig.waiting import wait_until


def test_driver_acts_resumes_and_compacts(host, sandbox, model):
    first = host.run(
        "Paint the fence.",
        host.write_file("fence.txt", "bare\n"),
        host.edit_file("fence.txt", "bare", "green"),
        host.shell(COUNT_COATS),
        say("The fence is painted."),
    )
    assert "Paint the fence." in first.turns[0].text
    assert "coats: 42" in first.tool_result
    assert "The fence is painted." in first.process.stdout
    assert (sandbox.project / "fence.txt").read_text() == "green\n"

    resumed = host.resume("Now the gate.")
    assert "The fence is painted." in resumed.turns[0].text

    compacted = host.compact("What is left?", say("Only the shed."))
    assert model.summary in compacted.turns[0].text
    assert "coats: 42" not in compacted.turns[0].text


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini", "opencode"], indirect=True)
def test_subagent_takes_its_steps_and_reports(host):
    subagent = host.subagent("Count the coats.", host.shell(COUNT_COATS), report="Lots")
    run = host.run("Paint the fence.", subagent, say("Counted."))
    assert any("coats: 42" in turn.text for turn in run.turns)
    assert "Lots" in run.turns[-1].text
    assert "coats: 42" not in run.turns[-1].text


def test_codex_runs_hooks_only_once_trusted(codex, sandbox):
    hook = {"type": "command", "command": "echo hook says $((6 * 7))"}
    hooks = {"hooks": {"SessionStart": [{"hooks": [hook]}]}}
    (sandbox.home / ".codex/hooks.json").write_text(json.dumps(hooks))
    assert "hook says 42" not in codex.run("Hello.").turns[0].text
    codex.trust_hooks()
    assert "hook says 42" in codex.run("Hello.").turns[0].text


def test_one_shot_call_outlives_its_parent_and_leaves_the_script_alone(claude, sandbox, model):
    model.script(say("Meant for a turn."))
    model.script_one_shot("Sum up", say("All green.", delay=0.5))
    answer = sandbox.project / "answer"
    answer.touch()
    sandbox.run("sh", "-c", "claude -p 'Sum up' --tools '' > answer &")
    wait_until(lambda: "All green." in answer.read_text(), "the answer")
    assert model.one_shots and model.steps_left


def test_commands_and_the_test_share_one_network(sandbox):
    port = sandbox.free_port()
    sandbox.start("python3", "-m", "http.server", "--bind", "127.0.0.1", port)
    sandbox.wait_for_port(port)
    sandbox.run("python3", "-c", f"import socket; socket.create_connection(('127.0.0.1', {port}))")
    connection = sandbox.http_connection(port)
    connection.request("GET", "/")
    with connection.getresponse() as response:
        assert response.status == 200
