"""What only OpenCode does."""

import json
from contextlib import closing

import pytest

from rig.steps import say
from rig.terminal import ENTER
from rig.waiting import wait_until

FACT = "Invoices round half to even, because the ledger does and the auditors compare the two."
TEMPLATE = "Never edit any file (on !`echo main`). Audit $ARGUMENTS."
COMMANDS = {
    ".opencode/commands/audit.md": f"---\ndescription: Audit\n---\n{TEMPLATE}\n",
    "opencode.jsonc": "// Ours\n" + json.dumps({"command": {"audit": {"template": TEMPLATE}}}),
}


@pytest.mark.parametrize("file", COMMANDS)
@pytest.mark.parametrize("host", ["opencode", "opencode-2"], indirect=True)
def test_a_commands_template_is_not_taken_for_the_users_words(host, connect, store, sandbox, file):
    connect(host)
    (sandbox.project / file).parent.mkdir(parents=True, exist_ok=True)
    (sandbox.project / file).write_text(COMMANDS[file])
    host.run_command("audit", "pay.py")
    host.model.wait_for("Never edit any file (on main")
    (checkpoint,) = wait_until(lambda: store.list(type="checkpoint").notes, "the turn's end")
    body = store.show(checkpoint.key).body
    assert "/audit pay.py" in body and "Never edit" not in body


@pytest.mark.parametrize("host", ["opencode", "opencode-2"], indirect=True)
def test_a_command_in_its_shell_counts_as_the_agents(host, connect, store):
    connect(host).run("Note this down.", host.shell("rememo remember 'Refunds take a day.'"))
    (entry,) = [entry for entry in store.log().entries if "refunds" in entry.key]
    assert entry.agent == "opencode" and entry.session.startswith("ses_")


@pytest.mark.parametrize("modes", [("", "off"), ("off", "")])
def test_each_session_of_the_service_has_its_own_terminals_mode(modes, host_named, connect, store):
    opencode = connect(host_named("opencode-2"))
    store.append("slots/tool_guidelines", "Ask before migrating.")
    for mode in modes:
        word = "ferret" if mode else "walrus"
        run = opencode.run(f"Feed the {word}.", say("Fed."), env={"REMEMO_MODE": mode})
        assert bool(run.turns[0].memory) == (mode != "off")
    assert [note.summary for note in store.list(type="checkpoint").notes] == ["Feed the walrus."]


def test_a_pause_taken_from_another_terminal_is_shown_and_undone(
    host_named, connect, store, sandbox
):
    def enter(prompt, answer):
        sandbox.model.script(say(answer))
        terminal.paste(prompt)
        terminal.wait_for(prompt)
        terminal.press(ENTER)
        terminal.wait_for(answer)

    connect(host_named("opencode-2"))
    for mode in ("off", ""):
        terminal = sandbox.start_in_terminal("opencode", env={"REMEMO_MODE": mode})
        terminal.wait_for("Ask anything")
    enter("Feed the ferret.", "It is fed.")
    terminal.wait_for("Memory is off")
    enter("rememo on", "So be it.")
    enter("Feed the walrus.", "It has eaten.")
    wait_until(lambda: store.search("walrus").hits, "the turn's end")
    assert not store.search("ferret").hits


def test_a_note_is_recalled_again_after_an_undo(opencode, connect, store, sandbox):
    def post(path, **body):
        with closing(sandbox.http_connection(port)) as link:
            link.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
            return json.load(link.getresponse())

    def ask(text):
        return post(f"/session/{session}/message", parts=[{"type": "text", "text": text}])["info"]

    connect(opencode)
    store.remember(FACT, name="Money rule", description="On money")
    server = sandbox.start("opencode", "serve", "--port", port := sandbox.free_port())
    wait_until(lambda: "listening" in server.stdout, "the server")  # Its port opens too early.
    session = post("/session")["id"]
    ask("Hello.")
    undone = ask("How should invoices round? Use pandas.")
    post(f"/session/{session}/revert", messageID=undone["parentID"])
    ask("How do invoices round?")
    last = opencode.model.turns[-1]
    assert last.memory.count(FACT) == 1 and "pandas" not in last.text
