"""Claude Code and Codex through their terminal interfaces, with their default settings."""

import pytest

from rig.hosts.interactive import INTERACTIVE

FACT = "Invoices round half to even, because the ledger does and the auditors compare the two."
RULE = "Ask before you create marker files."
TAKEN_BACK = "How should invoices round? Use pandas."


@pytest.fixture(params=INTERACTIVE)
def agent(request, sandbox, store):
    agent = INTERACTIVE[request.param](sandbox)
    sandbox.run("rememo", "install", agent.name)
    store.remember(FACT, name="Money rule", description="On money")
    sandbox.run("rememo", "rule", "add", RULE, "--on", "touch")
    return agent


def test_a_day_in_the_terminal(agent, store, sandbox):
    def found(word):
        return [hit.text for hit in store.search(word).hits if word in hit.text]

    agent.open()
    touch = agent.shell("touch marker")
    first = agent.ask("Paint the otter fence.", touch, touch, answer="It is painted.")
    assert RULE in first.turns[0].memory
    assert RULE in first.turns[1].tool_results[-1] and RULE not in first.tool_result
    assert (sandbox.project / "marker").exists()

    assert FACT in agent.ask(TAKEN_BACK, answer="With a data frame.").turns[0].memory
    agent.rewind("With a data frame.")
    pause = agent.shell("sleep 1")  # Four prompts in one second would look like missed hooks.
    again = agent.ask("Leave the invoices for later.", pause, answer="They can wait.").turns[0]
    assert "pandas" not in again.text and "data frame" not in again.text
    assert FACT in agent.ask("Now, how should invoices round?", answer="To even.").turns[0].memory

    agent.clear("To even.")
    brief = agent.ask("Carry on with the heron gate.", answer="It is hung.").turns[0].memory
    assert RULE in brief and "otter fence" in brief and "pandas" not in brief
    agent.quit()

    agent.reopen()
    resumed = agent.ask("Oil its walrus hinges.", answer="They are oiled.").turns[0]
    assert "It is hung." in resumed.text and resumed.memory.count(RULE) == 1
    agent.quit()

    # Codex runs this session in the server that its first launch started, without the variable.
    agent.open(env={"REMEMO_MODE": "off"})
    assert agent.ask("The ferret code is private.", answer="It stays here.").turns[0].memory == ""
    agent.quit()

    assert found("walrus") and not found("ferret")
    assert store.status().last_error == ""
    assert [f for f in store.doctor().findings if f.state == "problem"] == []


@pytest.mark.parametrize("agent", ["codex"], indirect=True)
def test_the_pause_of_a_first_launch_does_not_stick_to_its_server(agent, store):
    agent.open(env={"REMEMO_MODE": "off"})
    assert agent.ask("The ferret code is private.", answer="It stays here.").turns[0].memory == ""
    agent.quit()
    agent.open()
    save = agent.memory_tool("remember", text="Refunds take a day.")
    run = agent.ask("How should invoices round?", agent.shell("sleep 2"), save, answer="To even.")
    assert FACT in run.turns[0].memory and "Saved" in run.tool_result
    assert "ferret" not in str(store.search("ferret code").hits)
