"""The main job in each real host, judged by what the model received."""

import sys

import pytest

from rememo import hosts
from rig.hosts import DRIVERS
from rig.hosts.driver import COUNT_COATS
from rig.steps import say
from support.summarizer import answer
from support.transcript import Transcript
from support.user import make_repository

RULE = "Ask before migrating."
FACT = "Invoices round half to even, because the ledger does and the auditors compare the two."
CONSTRAINT = "Never touch the legacy_billing folder."


def checkpoints(store):
    return [store.show(note.key) for note in store.list(type="checkpoint").notes]


def test_a_session_from_its_start_to_after_compaction(host, connect, store, sandbox):
    connect(host)
    store.append("slots/tool_guidelines", RULE)
    store.remember(FACT, name="Money rule", type="decision")
    elsewhere = make_repository(sandbox.project / "vendored")

    first = host.run(
        f"Fix how invoices round. {CONSTRAINT}",
        host.write_file("rounding.py", "print('hi')\n"),
        host.shell("sh -c 'exit 3' # rounding-check"),
        host.shell(f"cd {elsewhere}"),
        host.memory_tool("checkpoint", focus="Look at the tax line next."),
        host.memory_tool("remember", text="Refunds go through Stripe.", name="Refunds"),
        say("One check still fails."),
    )
    assert first.turns[0].memory.count(RULE) == 1
    assert first.turns[0].memory.count(FACT) == 1
    if host.name == "opencode":  # Some model servers refuse a second one.
        assert [message["role"] for message in first.turns[0].messages].count("system") == 1
    assert "Saved project:refunds-" in first.tool_result
    assert "Stripe" in store.search("refunds").hits[0].text
    (checkpoint,) = checkpoints(store)  # The tool and the hooks agree on the session.
    assert "Look at the tax line next." in checkpoint.body
    assert "One check still fails." in checkpoint.body

    resumed = host.resume("How should invoices round?", say("Half to even.")).turns[0]
    assert resumed.memory.count(RULE) == resumed.memory.count(FACT) == 1
    assert CONSTRAINT in resumed.text and CONSTRAINT not in resumed.memory

    # Gemini CLI takes context only with a prompt or a tool's result. Qwen Code does not wait.
    wait = "until rememo log --full | grep -q 'not in its summary'; do sleep 0.2; done; sleep 1"
    command = {"gemini": "sleep 2", "qwen": wait}.get(host.name)
    steps = [host.shell(command)] if command else []
    after = host.compact("Go on.", *steps, say("Ok.")).turns[-1].memory
    assert after.count(RULE) == 1
    assert CONSTRAINT in after
    assert ("- rounding.py" in after) == (host.name != "pi")  # Its summary lists the edited files.
    assert "# rounding-check` fails (exit 3)" in after or "# rounding-check`: exit 3" in after

    (checkpoint,) = checkpoints(store)
    ((session, transcript),) = hosts.reader(host.name).transcripts(sandbox.project).items()
    conversation = store.show(f"conversations/{host.name}/{session}").body
    assert conversation.count(CONSTRAINT) == conversation.count("Go on.") == 1
    assert RULE not in conversation and FACT not in conversation
    assert RULE not in checkpoint.body
    assert store.status().last_error == ""

    assert sandbox.project in hosts.reader(host.name).launch_folders()
    assert hosts.reader(host.name).session_of(transcript) == session
    assert store.checkpoint(host=host.name, transcript=transcript).key == checkpoint.key


def test_finished_work_comes_only_with_a_prompt_that_takes_it_up(host, connect):
    connect(host)
    host.run(f"Add a greeting. {CONSTRAINT}", host.write_file("greeting.py", "1\n"), say("Added."))
    other = host.run("Why does the Android splash screen flicker?", say("No idea.")).turns[0]
    assert CONSTRAINT not in other.memory
    assert host.run("Carry on.", say("Ok.")).turns[0].memory.count(CONSTRAINT) == 1


def test_a_task_is_handed_along_all_eight(host_named, connect, store):
    rules = []
    for name in [name for name in DRIVERS if name != "opencode-2"]:  # It has version 1's command.
        agent, rule = connect(host_named(name)), f"Never rename the {name}_table."
        run = agent.run(
            f"Carry on with the importer. {rule}", agent.write_file(f"{name}.py", "1\n")
        )
        assert [earlier for earlier in rules if earlier not in run.turns[0].memory] == []
        rules.append(rule)
    assert len(rules) == 8
    assert f"- {name}.py" in store.brief().text


@pytest.mark.parametrize("host", sorted(DRIVERS.keys() - {"tau", "pi"}), indirect=True)
def test_a_subagent_gets_the_rules_and_its_work_is_its_sessions(host, connect, store):
    connect(host)
    store.append("slots/tool_guidelines", RULE)
    work = host.write_file("coats.py", "1\n"), host.shell("sh test.sh"), host.shell(COUNT_COATS)
    subagent = host.subagent("Count the coats.", work, report="The fence has three coats.")
    run = host.run("Paint the fence.", subagent, say("Counted."))
    its_request = next(turn for turn in run.turns if "coats: 42" in turn.text)
    # Gemini CLI has no event for a subagent, and Qwen Code drops what its hook answers.
    # Codex may also copy the parent's context, with its brief.
    expected = {"gemini": [0], "qwen": [0], "codex": [1, 2]}.get(host.name, [1])
    assert its_request.memory.count(RULE) in expected
    (checkpoint,) = checkpoints(store)
    for part in ("Paint the fence.", "- coats.py", "`sh test.sh` fails", "Subagent: The fence has"):
        assert part in checkpoint.body
    assert "Count the coats." not in checkpoint.body


@pytest.mark.parametrize(
    "host", ["gemini", "tau", "opencode", "opencode-2", "copilot", "qwen", "pi"], indirect=True
)
def test_the_session_goes_on_when_rememo_has_been_removed(host, connect, store):
    connect(host)
    file = hosts.get(host.name).hooks_file(None)
    file.write_text(file.read_text().replace(sys.executable, "/removed/python"))
    run = host.run("Say hello.", host.shell(COUNT_COATS), say("Hello there."))
    assert "coats: 42" in run.tool_result and "Hello there." in run.process.stdout
    assert store.list(type="checkpoint").notes == ()


@pytest.mark.parametrize("host", ["copilot", "qwen", "pi"], indirect=True)
def test_as_a_summarizer_it_gets_no_memory_and_no_shell(host, connect, store, sandbox, model):
    connect(host)
    store.append("slots/tool_guidelines", RULE)
    store.config_set("summarizer.preset", host.name)
    model.script_one_shot("Fix the CSV export.", say(answer(next_action="Quote the fields")))
    said = Transcript(sandbox.root / "s1.jsonl").user("Fix the CSV export.")
    sandbox.run("rememo", "checkpoint", "--host", "claude-code", "--transcript", said)
    sandbox.run("rememo", "jobs", "run")
    (checkpoint,) = checkpoints(store)
    assert "Quote the fields" in checkpoint.body
    (request,) = model.one_shots
    tools = {tool["function"]["name"] for tool in request.body.get("tools", ())}
    assert RULE not in request.text
    assert not tools & {"bash", "run_shell_command", "edit", host.memory_tool("search").tool}


def test_off_for_one_session_reaches_the_server_in_codex(codex, connect, store):
    connect(codex)
    store.append("slots/tool_guidelines", RULE)
    save = codex.memory_tool("remember", text="Refunds go through Stripe.")
    run = codex.run("Note this down.", save, env={"REMEMO_MODE": "off"})
    assert "Memory is off" in run.tool_result
    assert RULE not in run.turns[0].text
    assert store.search("refunds note").hits == ()


def test_what_claude_code_keeps_in_its_own_memory_reaches_codex(
    claude, codex, connect, store, sandbox
):
    folder = hosts.get("claude-code").memory_folder(sandbox.project, sandbox.project)
    write = claude.write_file(folder / "money.md", f"---\nname: Money rule\n---\n{FACT}\n")
    connect(claude).run("Keep our rule.", write)
    assert FACT in connect(codex).run("How should invoices round?").turns[0].memory
    assert "@claude-code" not in claude.run("How should invoices round?").turns[0].memory


def test_a_write_from_codexs_sandbox_points_to_the_tool(codex, connect, store, sandbox):
    with (sandbox.home / ".codex/config.toml").open("a") as config:  # This home is under /tmp.
        config.write("[sandbox_workspace_write]\nexclude_slash_tmp = true\n")
    remember = codex.shell(f"{sys.executable} -m rememo remember 'Refunds take a day.'")
    assert "use rememo's MCP tools" in connect(codex).run("Note this down.", remember).tool_result
