"""The rig works without rememo, so a failure in another file here is the product's."""

from rig.steps import say


def test_driver_acts_resumes_and_compacts(host, sandbox, model):
    first = host.run(
        "Paint the fence.",
        host.write_file("fence.txt", "bare\n"),
        host.edit_file("fence.txt", "bare", "green"),
        host.shell("echo coats: $((6 * 7))"),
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
