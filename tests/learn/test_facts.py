from pathlib import Path

import pytest

from rememo import Memory
from rememo.core import frame
from rememo.core.language import compare
from support.summarizer import answer, fact
from support.user import files_holding


@pytest.fixture
def hear(summarizer, session, capture):
    """A new session in which the user says a fact, and the model extracts it."""

    def run(text, **fields):
        summarizer.says(answer(facts=[fact(text, **fields)]))
        said = session().user(text)
        capture(said)
        return said

    return run


def test_a_fact_becomes_a_note_with_its_topic_and_message(hear, learned):
    said = hear("Staging uses port 7100", topic="Deploy")
    (note,) = learned()
    assert note.key.startswith("project:deploy/") and note.origin == "extracted"
    assert note.sources == (f"claude-code:s1#{said.tip}",)


@pytest.mark.parametrize("topic", ["slots", "checkpoints", "../..", "CON", "語"])
def test_a_topic_cannot_choose_a_special_place(hear, learned, topic):
    hear("Staging uses port 7100", topic=topic)
    assert learned()[0].key.startswith("project:staging-uses")


def test_duplicates_and_near_duplicates_add_their_sources(memory, hear, learned):
    memory.remember("Staging uses port 7100")
    hear("staging uses port 7100.")
    hear("Port 7100 is used by staging")
    hear("Staging listens on port 7100")
    (note,) = learned()
    assert (note.body, note.origin, len(note.sources)) == ("Staging uses port 7100", "user", 4)
    assert not memory.review().proposals


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ("Staging uses port 7200", "Staging uses port 7100"),
        ("Indent with tabs, not spaces", "Indent with spaces, not tabs"),
        ("Don't deploy the API on Fridays", "Deploy the API on Fridays"),
        ("Migrate before the deploy", "Migrate after the deploy"),
        ("Caching is disabled on staging", "Caching is enabled on staging"),
        ("We stopped using Redis for session caching", "We use Redis for session caching"),
    ],
)
def test_a_changed_claim_is_no_repeat(new, old):
    assert not compare.repeats(new, old)


def test_a_contradiction_waits_and_then_supersedes(memory, hear, learned):
    old = memory.remember("Staging uses port 7100").key
    hear("Staging uses port 7200")
    (proposal,) = memory.review().proposals
    assert (proposal.key, proposal.replaces) == (old, "Staging uses port 7100")
    assert [note.key for note in learned()] == [old]
    memory.review_accept(proposal.id)
    assert [note.body for note in learned()] == ["Staging uses port 7200"]
    assert memory.show(old).status == "retired"


def test_of_two_waiting_contradictions_the_second_supersedes_the_first(memory, hear, learned):
    memory.remember("Staging uses port 7100")
    hear("Staging uses port 7200")
    hear("Staging uses port 7300")
    for proposal in memory.review().proposals:
        memory.review_accept(proposal.id)
    assert [note.body for note in learned()] == ["Staging uses port 7300"]


def test_a_fact_that_cannot_be_saved_waits_and_blocks_no_other(memory, hear, learned, tmp_path):
    (folder := Path(memory.status().folder)).mkdir(parents=True, exist_ok=True)
    (folder / "linked").symlink_to(tmp_path)
    hear("Staging uses port 7100", topic="linked")
    hear("Invoices go out monthly")
    assert [note.body for note in learned()] == ["Invoices go out monthly"]
    assert [proposal.text for proposal in memory.review().proposals] == ["Staging uses port 7100"]


def test_the_model_may_name_the_note_that_a_fact_contradicts(memory, hear, learned):
    old = memory.remember("Orders are stored in MySQL").key
    hear("The database is now Postgres", replaces=old)
    hear("Invoices go out monthly", replaces="project:no-such-note")
    (proposal,) = memory.review().proposals
    assert proposal.key == old
    memory.review_accept(proposal.id, keep_both=True)
    assert len(learned()) == 3


def test_personal_facts_always_wait_and_project_facts_may(memory, hear, learned):
    hear("I am colour-blind", scope="personal")
    hear("I have ten years of Go", type="user")
    memory.config_set("learn.extracted", "review")
    hear("Staging uses port 7100")
    assert [p.scope for p in memory.review().proposals] == ["personal", "personal", "project"]
    assert not learned()


def test_a_proposal_reaches_no_model(memory, summarizer, session, capture, repo):
    summarizer.says(answer(facts=[fact("Prefers terse answers, quokka", scope="personal")]))
    capture(session().user("I prefer terse answers"))
    assert "quokka" in memory.review().proposals[0].text
    capture(session().user("Give terse answers about the export"))
    with Memory(repo, agent="codex") as agent:
        seen = [agent.search("quokka terse"), agent.recall("terse answers, quokka"), agent.brief()]
        seen += [agent.list(), agent.review(), agent.overview(), agent.log(), summarizer.prompts]
    assert "quokka" not in repr(seen)


def test_one_fact_from_an_unknown_message_refuses_the_batch(
    memory, summarizer, session, capture, learned
):
    summarizer.says(answer(facts=[fact("Staging uses port 7100"), fact("It is ls", message=3)]))
    key = capture(session().user("Staging uses port 7100").command("ls"))
    assert "message 3" in memory.jobs().jobs[0].error
    assert not learned() and "A model wrote" not in memory.show(key).body


def test_a_doubtful_fact_waits_and_an_unsupported_one_is_logged(
    memory, summarizer, session, capture, learned
):
    summarizer.says(answer(facts=[fact("Staging uses port 9999"), fact("Deploys need approval")]))
    capture(session().user("Staging uses port 7100"))
    assert not learned()
    assert [proposal.text for proposal in memory.review().proposals] == ["Staging uses port 9999"]
    (drop,) = (entry for entry in memory.log(session="s1").entries if entry.action == "dropped")
    assert drop.detail.endswith("the conversation does not say it: Deploys need approval")


def test_a_fact_may_rest_on_any_part_of_its_chunk(summarizer, session, capture, learned):
    text = "Refund totals are rounded per line, never per invoice"
    summarizer.says(answer(facts=[fact(text, message=4)]))
    said = session().user("Refund totals are rounded per line").assistant("Not per invoice?")
    capture(said.user("Never.").assistant("Fixed it."))
    assert [note.body for note in learned()] == [text]


def test_an_instruction_reaches_review_beside_a_summarizer(memory, hear, learned):
    rule = "From now on, run the linter before each commit."
    hear(rule)
    assert [(p.kind, p.text) for p in memory.review().proposals] == [("rule", rule)]
    assert not learned()


def test_new_and_older_notes_get_when_lines(memory, summarizer, session, capture):
    bare = memory.remember("Invoices are rounded half to even").key
    kept = memory.remember("Exports run nightly", when="the export is late").key
    personal = memory.remember("I keep a diary", scope="personal").key
    notes = [{"note": key, "when": ["totals are a cent off"]} for key in (bare, kept, personal)]
    facts = [fact("Staging uses port 7100", when=["connection refused on staging"])]
    summarizer.says(answer(facts=facts, notes=notes))
    capture(session().user("Staging uses port 7100"))
    new = memory.search("Staging uses port 7100").hits
    keys = (bare, kept, personal, next(hit.key for hit in new if "staging" in hit.key))
    assert [list(memory.show(key).when) for key in keys] == [
        ["totals are a cent off"],
        ["the export is late"],
        [],
        ["connection refused on staging"],
    ]


def test_what_the_agent_repeats_from_memory_is_not_learned_again(
    memory, summarizer, session, capture, learned, user, no_worker
):
    memory.remember("Invoices are rounded with banker's rounding")
    with no_worker():
        assert "banker" in user.hook("UserPromptSubmit", prompt="How are invoices rounded?")
    summarizer.says(answer(facts=[fact("Invoices are rounded with banker's rounding", message=2)]))
    capture(session().user("Fix it").assistant("Invoices are rounded with banker's rounding."))
    assert len(learned()[0].sources) == 1


@pytest.mark.parametrize("purge", [False, True])
def test_a_forgotten_fact_stays_gone(memory, summarizer, session, capture, hear, learned, purge):
    text = "Staging uses port 7100"
    said = hear(text)
    memory.forget(learned()[0].key, purge=purge)
    capture(said)
    capture(said, session="the-same-again")
    capture(session().user(f"{frame.wrap([text])} Which port?").assistant(f"{text}."))
    assert text not in summarizer.prompts[-1]
    hear(text)
    assert not learned() and not memory.review().proposals
    assert not memory.remember(text).repeat


def test_a_forgotten_fact_stays_gone_in_other_words_but_a_new_one_arrives(memory, hear, learned):
    memory.forget(memory.remember("Staging uses port 7100").key)
    hear("Staging listens on port 7100")
    hear("Staging uses port 7200")
    assert [note.body for note in learned()] == ["Staging uses port 7200"]


def test_purge_reaches_the_inbox_and_the_handoff(memory, summarizer, session, capture, home):
    text = "Never mention the Zanzibar acquisition"
    summarizer.says(answer(decisions=[text], facts=[fact(text, scope="personal")]))
    capture(session().user(f"{text}."))
    memory.forget(memory.remember(text).key, purge=True)
    assert not memory.review().proposals
    assert not files_holding(home, "zanzibar")


def test_replaying_twenty_sessions_adds_no_note(memory, summarizer, session, capture, learned):
    services = "billing search mailer gateway ledger importer".split()  # noqa: SIM905
    sessions = []
    for number in range(20):
        service = services[number % 6]
        text = f"The {service} queue retries {number % 6 + 10 * (number // 18)} times"
        said = session().user(text).edit(f"{service}/{number}.c")
        sessions.append((said, answer(facts=[fact(text)])))

    def replay(suffix):
        for said, reply in sessions:
            summarizer.says(reply)
            capture(said, session=said.path.stem + suffix)
        return [(n.key, n.body) for n in learned()], [p.id for p in memory.review().proposals]

    notes, proposals = first = replay("")
    assert (len(notes), len(proposals)) == (6, 2)
    calls = len(summarizer.prompts)
    assert replay("") == first and len(summarizer.prompts) == calls
    assert replay("-copy") == first
