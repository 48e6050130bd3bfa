"""What only pi does."""

FACT = "Invoices round half to even, because the ledger does and the auditors compare the two."
GO_BACK = """
export default (pi) => pi.registerCommand("back", {
  handler: (_, ctx) => {
    const prompt = ctx.sessionManager.getBranch().findLast((e) => e.message?.role === "user")
    return ctx.navigateTree(prompt.id)
  },
})
"""


def test_a_templates_text_is_not_taken_for_the_users(host_named, connect, sandbox, store):
    pi = connect(host_named("pi"))
    (sandbox.home / ".pi/agent/prompts").mkdir()
    (sandbox.home / ".pi/agent/prompts/ship.md").write_text("Always deploy twice: $@")
    assert "Always deploy twice: to staging" in pi.run("/ship to staging").turns[0].text
    (checkpoint,) = (store.show(note.key).body for note in store.list(type="checkpoint").notes)
    assert "/ship to staging" in checkpoint and "twice" not in checkpoint


def test_a_note_is_recalled_again_after_a_move_in_the_tree(host_named, connect, store, sandbox):
    pi = connect(host_named("pi"))
    (sandbox.home / ".pi/agent/extensions/back.js").write_text(GO_BACK)
    store.remember(FACT, name="Money rule", description="On money")
    prompts = [
        "Hello.",
        "How should invoices round? Use pandas.",
        "/back",
        "How do invoices round?",
    ]
    sandbox.run("pi", "-p", *prompts)
    assert pi.model.turns[-1].memory.count(FACT) == 1 and "pandas" not in pi.model.turns[-1].text
