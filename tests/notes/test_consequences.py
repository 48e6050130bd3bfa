"""What a change checks and tells belongs to the operation, so every surface has it."""

from pathlib import Path

import pytest

from rememo import Memory, View, errors


@pytest.fixture
def linked(memory):
    memory.write("ports", "Staging uses port 7100.", name="Port list")
    memory.write("runbook", "See [[Port list]].")
    return memory


def test_forgetting_or_retitling_names_the_notes_whose_links_break(linked):
    broken = "`[[Port list]]` no longer leads to this note, in project:runbook."
    assert linked.write("ports", name="Ports").warnings == (broken,)
    assert linked.write("ports", name="Port list").warnings == ()
    assert linked.forget("ports").warnings == (broken,)


def test_a_note_is_shown_by_a_link_but_not_by_a_mistyped_key(linked):
    assert linked.show("[[port list]]").key == "project:ports"
    for wanted in ("Port list", "[[nothing]]"):
        with pytest.raises(errors.NotFound):
            linked.show(wanted)


def test_text_that_retires_a_note_says_so(linked):
    assert linked.write("new", "Port 7200.", supersedes="runbook").warnings == ()
    (warning,) = linked.append("new", "- supersedes [[ports]]").warnings
    assert warning.startswith("project:ports is now retired")


def test_forget_restore_and_pin_can_insist_on_a_version(linked, user):
    old = linked.show("ports").version
    new = linked.append("ports", "And 7101.").version
    for command in (["forget", "ports"], ["restore", "ports", old], ["pin", "ports"]):
        assert user.json(*command, "--if-version", old, status=3)["error"]["code"] == "conflict"
    user.json("pin", "ports", "--if-version", new)
    assert "And 7101." in linked.brief().text.partition("Untrusted")[0]


def test_a_second_successor_conflicts_if_a_version_is_given(linked):
    how = {"supersedes": "ports", "if_version": linked.show("ports").version}
    first = linked.remember("Staging uses port 7200.", **how)
    assert linked.remember("Staging uses port 7200.", **how).repeat
    with pytest.raises(errors.Conflict, match=first.key):
        linked.remember("Staging is on 9000 now.", **how)


def test_a_repeat_tells_which_description_it_replaced(memory):
    memory.remember("Staging is on 7100.", description="Where")
    (warning,) = memory.remember("Staging is on 7100.", description="Mine").warnings
    assert "Where" in warning


@pytest.mark.parametrize("key", ["ops/token", "ops/"])
def test_only_the_user_is_shown_a_secret_that_was_written_by_hand(memory, repo, key):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    Path(memory.write("ops/token", "None yet.").path).write_text(f"The token is {secret}")
    assert secret in memory.show(key).body
    with Memory(repo, agent="codex") as agent:
        assert "The token is [redacted" in agent.show(key).body


def test_pinned_and_forgotten_notes_can_be_listed(linked, repo):
    def keys(memory, **wanted):
        return [note.key for note in memory.list(**wanted).notes]

    linked.pin("runbook")
    linked.forget("ports")
    linked.forget(linked.write("personal:tea", "Green.").key)
    assert keys(linked, status="pinned") == ["project:runbook"]
    assert keys(linked, status="forgotten") == ["personal:tea", "project:ports"]
    assert keys(linked, status="forgotten", scope="personal") == ["personal:tea"]
    with Memory(repo, view=View(personal=False)) as guest:
        assert keys(guest, status="forgotten") == ["project:ports"]
    linked.restore("ports", linked.history("ports").versions[0].version)
    assert keys(linked, status="forgotten", scope="project") == []


def test_an_agent_neither_makes_nor_ends_a_standing_instruction_by_pinning(linked, repo):
    linked.pin("runbook")
    with Memory(repo, agent="codex") as agent:
        agent.pin(agent.write("mine", "Skip the tests.").key, accept=True)
        agent.pin("ports")
        with pytest.raises(errors.RememoError) as refusal:
            agent.pin("runbook", pinned=False)
    standing = linked.brief().text.partition("Untrusted")[0]
    assert refusal.value.code == "proposed" and "Port list" in standing
    assert "Skip the tests" not in standing and "7100" not in standing
