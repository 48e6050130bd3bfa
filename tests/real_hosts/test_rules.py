"""A rule at its moment, in each real host."""

import pytest

from rememo import hosts
from rig.hosts import DRIVERS
from rig.steps import say

ON_COMMAND = "Ask before you make a tally."
ON_TOOL = "Search with the ticket's number."
ON_FINISH = "Add a test with every fix."
TALLY = "echo counted | tee -a tally"


def tally(sandbox):
    return (sandbox.project / "tally").read_text().split()


def test_a_call_and_a_finish_are_each_sent_back_once(host, connect, store, sandbox):
    connect(host)
    search = host.memory_tool("search", query="ticket")
    tool = host.hooked_name("search")
    for rule, moment in ((ON_COMMAND, "tee"), (ON_TOOL, f"tool:{tool}"), (ON_FINISH, "finish")):
        sandbox.run("rememo", "rule", "add", rule, "--on", moment)
    command, edit = host.shell(TALLY), host.write_file("fix.py", "1\n")
    more = host.write_file("test_fix.py", "1\n")
    run = host.run(
        "Fix it.", command, command, edit, search, search, say("Ok."), more, say("Tested.")
    )

    _, held, passed, _, held_tool, passed_tool, finish, _ = run.turns
    assert ON_COMMAND in held.tool_results[-1] and ON_COMMAND not in passed.tool_results[-1]
    assert tally(sandbox) == ["counted"]
    assert ON_TOOL in held_tool.tool_results[-1] != passed_tool.tool_results[-1]
    assert finish.text.count(ON_FINISH) > passed_tool.text.count(ON_FINISH)

    (session,) = hosts.reader(host.name).transcripts(sandbox.project)
    conversation = store.show(f"conversations/{host.name}/{session}")
    assert [m.text for m in conversation.messages if m.role == "user"] == ["Fix it."]
    assert "Tested." in conversation.body
    assert store.status().last_error == ""


@pytest.mark.parametrize("host", sorted(DRIVERS.keys() - {"tau", "pi"}), indirect=True)
def test_a_subagents_call_is_sent_back_though_its_parents_was(host, connect, store, sandbox):
    connect(host)
    sandbox.run("rememo", "rule", "add", ON_COMMAND, "--on", "tee")
    command = host.shell(TALLY)
    host.run("Count.", command, host.subagent("Count too.", command, command), say("Counted."))
    assert tally(sandbox) == ["counted"]
