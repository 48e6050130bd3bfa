"""What only OpenCode does."""

import pytest

from rig.steps import say


def test_a_commands_template_is_not_taken_for_the_users_words(opencode, connect, store, sandbox):
    connect(opencode)
    (commands := sandbox.project / ".opencode/commands").mkdir(parents=True)
    (commands / "audit.md").write_text("Never edit any file. Audit $ARGUMENTS.\n")
    opencode.model.script(say("Audited."))
    sandbox.run("opencode", "run", "--command", "audit", "pay.py")
    assert "Never edit any file." in opencode.model.turns[0].text
    (checkpoint,) = store.list(type="checkpoint").notes
    body = store.show(checkpoint.key).body
    assert "/audit pay.py" in body and "Never edit" not in body


@pytest.mark.parametrize("host", ["opencode", "opencode-2"], indirect=True)
def test_a_command_in_its_shell_counts_as_the_agents(host, connect, store):
    connect(host).run("Note this down.", host.shell("rememo remember 'Refunds take a day.'"))
    (entry,) = [entry for entry in store.log().entries if "refunds" in entry.key]
    assert entry.agent == "opencode" and entry.session.startswith("ses_")
