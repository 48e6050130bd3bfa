"""The main job, in the real Claude Code, judged by what the model received."""

import shutil

import pytest

from rig.steps import call, say
from support.user import commit


@pytest.fixture
def agent(claude, sandbox):
    sandbox.run("rememo", "install", "claude-code")
    return claude


def test_a_saved_fact_comes_back_only_for_a_related_prompt(agent):
    fact = "Invoices round half to even, because the ledger does."
    save = agent.memory_tool("remember", text=fact, name="Money rule", type="decision")
    assert "Saved project:money-rule-" in agent.run("Note our rule.", save, say("Ok.")).tool_result

    def recalled(prompt):
        return agent.run(prompt, say("Ok.")).turns[0].text.count(fact)

    assert recalled("How should we round invoices?") == 1
    assert recalled("Rename the payment logger.") == 0


def test_constraint_edit_and_failure_survive_compaction_and_a_new_session(agent, sandbox):
    agent.run(
        "Add a greeting. Never touch the legacy_billing folder.",
        agent.write_file(sandbox.project / "greeting.py", "print('hi')\n"),
        agent.shell("sh -c 'exit 3' # greeting-check"),
        say("One check still fails."),
    )
    after_compaction = agent.compact("Go on.", say("Ok.")).turns[0].memory
    in_a_new_session = agent.run("Where were we?", say("Ok.")).turns[0].memory
    for brief in (after_compaction, in_a_new_session):
        assert "Never touch the legacy_billing folder." in brief
        assert "- greeting.py" in brief
        assert "# greeting-check`: exit 3" in brief


def test_a_compaction_is_given_the_users_words_and_is_not_retold(agent, sandbox):
    request, answer = "Añade un saludo.", "The greeting rotates among Basque, Welsh and Frisian."
    agent.run(request, agent.write_file(sandbox.project / "a.py", "1\n"), say(answer))
    sandbox.model.summary = answer
    run = agent.compact("Go on.", say("Ok."))
    assert f"- {request}" in run.compactions[0].text.partition("in their own words")[2]
    assert request in run.turns[0].memory and answer not in run.turns[0].memory


def test_the_session_runs_with_an_unreadable_store(agent, sandbox):
    store = sandbox.home / ".rememo"
    shutil.rmtree(store)
    store.write_text("not a folder")
    run = agent.run("Say hello.", agent.shell("echo still-$((6*7))"), say("Hello there."))
    assert "still-42" in run.tool_result
    assert "Hello there." in run.process.stdout


def test_a_move_into_a_worktree_is_followed(claude, connect, store, sandbox):
    commit(sandbox.project, "Start", {"pay.py": "RATE = 1\n"})
    store.remember("The rate is generated.", name="Generated", description="Rates", path="pay.py")
    enter = call("EnterWorktree", {"name": "feat"})
    write = claude.write_file(".claude/worktrees/feat/new.py", "1\n")
    run = connect(claude).run(
        "Add a file.", enter, claude.shell("cat pay.py"), write, say("Added.")
    )
    assert "The rate is generated." in run.turns[-1].memory
    (checkpoint,) = store.list(type="checkpoint").notes
    body = store.show(checkpoint.key).body
    assert "- new.py" in body and "branch worktree-feat" in body
