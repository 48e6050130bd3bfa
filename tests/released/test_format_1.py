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
    assert {job.status for job in released.jobs_run().jobs} == {"complete"}


def test_a_checkpoint_is_written_again_in_todays_layout(released):
    (old,) = released.list(type="checkpoint").notes
    released.jobs_run()
    (new,) = released.list(type="checkpoint").notes
    body = released.show(new.key).body
    assert new.key == old.key and "Next action" not in body
    assert "User: From now on always use uv." in body and "`pytest` fails (exit 1)" in body


def test_what_was_forgotten_stays_forgotten_and_can_be_restored(released):
    assert released.search("bastion").hits == ()
    released.restore("bastion", released.history("bastion").versions[0].version)
    assert released.show("bastion").body == "The bastion is called heron."


def test_an_agents_pinned_line_stays_unreviewed_through_an_edit_and_a_restore(released):
    before = released.show("slots/guidance").version
    released.append("slots/guidance", "Deploy on Tuesdays.")
    assert "Squash merges." in released.brief().text.partition("Untrusted")[2]
    released.restore("slots/guidance", before)
    assert "Squash merges." in released.brief().text.partition("Untrusted")[2]
