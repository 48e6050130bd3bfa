"""An agent retires its own notes freely. For one of the user's, it asks."""

from pathlib import Path

import pytest

from rememo import Memory, errors

OLD, NEW = "Queues run on RabbitMQ.", "Queues run on SQS."
RETIRINGS = {
    "by status": lambda agent, key: agent.write(key, status="retired"),
    "by a new note": lambda agent, key: agent.remember(NEW, supersedes=key),
    "by a link": lambda agent, key: agent.write(agent.remember(NEW).key, supersedes=key),
}


@pytest.fixture
def agent(repo):
    with Memory(repo, agent="codex", session="s1") as opened:
        yield opened


@pytest.fixture(params=["saved", "imported", "by hand"])
def users_note(request, memory, tmp_path):
    if request.param == "saved":
        return memory.remember(OLD).key
    folder = tmp_path / "adr" if request.param == "imported" else Path(memory.status().folder)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "queues.md").write_text(OLD)
    if request.param == "imported":
        memory.import_("markdown", folder)
    return memory.search("RabbitMQ").hits[0].key


@pytest.mark.parametrize("retire", RETIRINGS.values(), ids=RETIRINGS)
def test_the_users_note_stays_until_they_accept(memory, agent, users_note, retire):
    with pytest.raises(errors.Proposed, match="retire a note of the user's"):
        retire(agent, users_note)
    assert users_note in memory.recall("what do queues run on?").keys
    (proposal,) = memory.review().proposals
    assert users_note in proposal.diff

    memory.review_accept(proposal.id)

    assert memory.show(users_note).status == "retired"


@pytest.mark.parametrize("retire", RETIRINGS.values(), ids=RETIRINGS)
def test_an_agents_own_note_is_retired_at_once(memory, agent, retire):
    key = agent.remember(OLD).key
    retire(agent, key)
    assert memory.show(key).status == "retired" and not memory.review().proposals


def test_an_agent_cannot_retire_the_users_note_by_a_past_date(memory, agent, users_note):
    with pytest.raises(errors.Proposed, match="retire a note of the user's"):
        agent.write(users_note, expires="2020-01-01")
    assert users_note in memory.recall("what do queues run on?").keys


def test_an_agents_forgetting_of_the_users_note_waits(memory, agent, users_note):
    with pytest.raises(errors.Proposed, match="retire a note of the user's"):
        agent.forget(users_note)
    with pytest.raises(errors.ReadOnly, match="Only they can purge it"):
        agent.forget(users_note, purge=True)
    assert users_note in memory.recall("what do queues run on?").keys

    (proposal,) = memory.review().proposals
    memory.review_accept(proposal.id)

    assert not memory.recall("what do queues run on?").keys


def test_an_agents_writing_over_the_users_note_waits(memory, agent, users_note):
    with pytest.raises(errors.Proposed, match="retire a note of the user's"):
        agent.write(users_note, NEW, if_version=agent.show(users_note).version)
    assert memory.show(users_note).body == OLD

    memory.review_accept(memory.review().proposals[0].id)

    assert memory.show(users_note).body == NEW


def test_an_agent_may_add_to_the_users_note_and_forget_its_own(memory, agent, users_note):
    longer = f"{OLD} They are durable."
    agent.write(users_note, longer, if_version=agent.show(users_note).version)
    agent.forget(agent.remember(NEW).key)
    assert memory.show(users_note).body == longer and not memory.review().proposals


def test_a_neighbour_with_other_occasions_is_not_named(memory):
    old = memory.remember(OLD, when=["add a background job", "messages are stuck"]).key
    neighbour = memory.remember("Queues are named after their team.", when=["create a topic"])
    assert neighbour.may_replace == ()
    assert memory.remember(NEW, when=["add a background job"]).may_replace == (old,)
