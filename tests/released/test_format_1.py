"""A home as release 0.1 wrote it opens whole."""

import pytest

from support.released_homes import open_released


@pytest.fixture
def released(home, tmp_path):
    with open_released("format-1", home, tmp_path) as memory:
        yield memory


def test_notes_slots_and_settings(released):
    assert released.show("ports/staging").status == "retired"
    current = released.show("ports/current")
    assert (current.body, current.type) == ("Staging uses port 7200.", "decision")
    assert current.links[0].key == "project:ports/staging"
    assert released.show("personal:tone").body == "Keep answers short: Łódź ✓ 東京."
    instructions, _, reference = released.brief().text.partition("Untrusted")
    assert "Ask before migrating." in instructions and "Squash merges." in reference
    assert [(i.id, i.status) for i in released.todo().items] == [("a", "in_progress")]
    assert {s.name: s.value for s in released.config().settings}["recall.items"] == 4


def test_history_audit_conversations_and_the_inbox(released):
    assert [v.body for v in released.history("plan").versions] == ["second", "first"]
    assert ("codex", "append") in [(e.agent, e.action) for e in released.log().entries]
    hits = released.search("semicolons").hits
    assert ("message", "m2") in [(hit.kind, hit.ref) for hit in hits]
    (checkpoint,) = released.list(type="checkpoint").notes
    assert "`pytest`: exit 1" in released.show(checkpoint.key).body
    assert "From now on always use uv." in [
        proposal.text for proposal in released.review().proposals
    ]
    assert {job.status for job in released.jobs().jobs} == {"complete"}


def test_what_was_forgotten_stays_forgotten_and_can_be_restored(released):
    assert released.search("bastion").hits == ()
    released.restore("bastion", released.history("bastion").versions[0].version)
    assert released.show("bastion").body == "The bastion is called heron."
