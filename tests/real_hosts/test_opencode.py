"""What only OpenCode does."""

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
