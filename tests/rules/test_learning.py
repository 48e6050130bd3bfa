import json
import time

import pytest

from rememo import Memory
from rememo.errors import Unavailable
from support.host_sessions import ClaudeCode
from support.summarizer import ScriptedSummarizer, data_in
from support.user import commit, make_repository

DRAFTS = "Open pull requests as drafts."


def found(*rules):
    return json.dumps({"rules": rules})


def rule(words="as a draft", n=1, **fields):
    return {"quotes": [{"n": n, "words": words}], **fields}


@pytest.fixture
def model(tmp_path):
    scripted = ScriptedSummarizer(tmp_path / "model")
    scripted.says(found())
    return scripted


@pytest.fixture
def hear(memory, model, new_agent):
    """The user says something in a new session, and the model answers with these findings."""

    def run(text, *rules):
        new_agent(text).finish()
        model.says(found(*rules))
        return memory.learn(command=model.command)

    return run


def test_a_correction_becomes_a_card_a_rule_and_a_held_call(memory, hear, new_agent):
    learned = hear(
        "Looks fine. Öffne den PR  AS a draft, bitte!", rule(text=DRAFTS, on=["gh pr create"])
    )
    assert (learned.sessions, learned.calls, learned.proposed) == (1, 1, 1)
    assert "AS a draft" not in new_agent().fire("start", source="startup").partition("several")[2]
    assert hear("again, as a draft", rule(id="R1")).proposed == 0
    (card,) = memory.review().proposals
    assert (card.text, card.sessions, card.moment) == (DRAFTS, 2, "before `gh pr create`")
    assert [quote.text for quote in card.quotes] == ["AS a draft,", "as a draft"]
    agent = new_agent()
    trusted, _, untrusted = agent.fire("start", source="startup").partition("Untrusted")
    assert "draft" not in trusted and "[2 sessions" in untrusted and not agent.held("gh pr create")

    memory.review_accept(card.id)
    assert DRAFTS in agent.held("gh pr create")
    time.sleep(1)
    hear("I said as a draft", *(rule(id="R1", n=n) for n in (1, 2, 3)))
    (use,) = memory.rule_list().rules
    assert (use.said, use.held, use.said_again) == (3, 1, 1) and not memory.review().proposals


def test_the_model_gets_what_was_typed_and_what_it_needs_to_judge_it(
    memory, model, new_agent, repo
):
    commit(repo, "Guide", {"AGENTS.md": "Use pnpm."})
    memory.rule_add(DRAFTS, on="gh pr create")
    memory.rule_export("AGENTS.md")
    for _ in range(2):
        agent = new_agent("Fix the badge. token=ghp_" + "aB3d" * 9)
        agent.edit(repo / "badge.py").command("gh pr diff --stat", 1, "unknown flag: --stat")
        agent.command("gh pr diff --name-only").assistant("Shall I push?")
        agent.user("no:\n```\n" + "pasted line\n" * 200 + "```\nlint first")
        agent.finish()
    memory.learn(command=model.command)
    guide, known, heading, _, refusal, error, *_ = data_in(model.prompts[0])
    assert guide == {"guide": "AGENTS.md", "text": "Use pnpm."} and known["accepted"] == DRAFTS
    assert heading["edited"] == ["badge.py"] and "gh pr diff" in heading["ran"]
    assert (refusal["agent_ended"], refusal["user"]) == ("Shall I push?", "no:\n[…]\nlint first")
    assert error["in_sessions"] == 2 and error["then"][0]["command"] == "gh pr diff --name-only"
    assert "aB3d" not in model.prompts[0]
    assert memory.learn(command=model.command).calls == 0


@pytest.mark.parametrize(
    "bad",
    [
        rule("never said", text=DRAFTS),
        rule(n=9, text=DRAFTS),
        rule("", text=DRAFTS),
        rule(text=DRAFTS, on=["a; b"]),
        "x",
    ],
)
def test_a_misquoted_or_malformed_rule_is_dropped_alone(memory, hear, bad):
    learned = hear("Open it as a draft, and be brief.", bad, rule("be brief", text="Be brief."))
    assert [card.text for card in memory.review().proposals] == ["Be brief."] and learned.warnings


def test_a_sloppy_answer_loses_no_rule_and_no_moment(memory, hear):
    hear("as a draft", rule(text=DRAFTS, on="gh pr create", scope="Project"))
    hear("as a draft", rule(id="R1", text="", on=[], unless=[], paths=[]))
    assert [card.on for card in memory.review().proposals] == [("gh pr create",)]


def test_two_findings_on_one_accepted_rule_make_one_change(memory, hear):
    memory.rule_add(DRAFTS)
    hear("as a draft", rule(id="R1", text="Draft every PR."), rule(id="R1", on=["gh pr create"]))
    memory.review_all(accept=True)
    (use,) = memory.rule_list().rules
    assert (use.text, use.on) == ("Draft every PR.", ("gh pr create",))


def test_many_sayings_in_one_session_do_not_crowd_out_the_other_sessions(memory, model, new_agent):
    for sayings in (1, 1, 20):
        agent = new_agent("as a draft")
        for number in range(1, sayings):
            agent.assistant("Done.").user(f"Open number {number} as a draft too, please.")
        agent.finish()
    model.says(found(*(rule(n=n, text=DRAFTS) for n in range(1, 23))))
    memory.learn(command=model.command)
    memory.review_all(accept=True)
    assert memory.rule_list().rules[0].said == 3


def test_a_doubtful_rule_waits_for_a_second_saying(memory, hear, model):
    hear("as a draft", rule(text=DRAFTS, sure=False))
    assert not memory.review().proposals
    assert hear("as a draft", rule(id="R1")).proposed == 1
    assert data_in(model.prompts[-1])[0]["tentative"] == DRAFTS


def test_the_model_may_withdraw_a_waiting_rule_without_a_quote(memory, hear):
    hear("as a draft", rule(text=DRAFTS))
    hear("Fix the badge.", {"id": "R1", "withdraw": True})
    assert not memory.review().proposals


def test_a_rejected_rule_stays_away(memory, hear, model):
    hear("as a draft", rule(text=DRAFTS))
    memory.review_all(accept=False)
    hear("as a draft", rule(text=DRAFTS), rule(id="R1", text="Make every PR a draft."))
    assert data_in(model.prompts[-1])[0]["rejected"] == DRAFTS and not memory.review().proposals


def test_a_rewording_a_moment_and_a_withdrawal_each_wait(memory, hear):
    memory.rule_add(DRAFTS)
    hear("as a draft", rule(id="R1", text="Open every PR as a draft."))
    hear("as a draft", rule(id="R1", on=["gh pr create"]))
    assert [(use.text, use.on) for use in memory.rule_list().rules] == [(DRAFTS, ())]
    memory.review_all(accept=True)
    (use,) = memory.rule_list().rules
    assert (use.text, use.on) == ("Open every PR as a draft.", ("gh pr create",))
    hear("stop opening them as a draft", rule(id="R1", withdraw=True))
    assert memory.rule_list().rules and memory.review_all(accept=True).settled
    assert not memory.rule_list().rules


def test_a_failed_run_goes_on_where_it_stopped(memory, model, new_agent):
    memory.config_set("summarizer.batch", 500)
    for name in ("alpha", "beta"):
        new_agent(f"{name} as a draft " + "word " * 120).finish()
    model.says(found(rule(text=DRAFTS)), "Sorry.", found())
    with pytest.raises(Unavailable, match="Call 2 of 2 failed"):
        memory.learn(command=model.command)
    assert memory.learn(command=model.command).calls == 1
    assert "alpha" not in model.prompts[-1] and len(memory.review().proposals) == 1


def test_nothing_is_sent_before_a_yes(model, new_agent, user):
    new_agent().finish()
    assert "1 call" in user.run("learn", "--command", model.command, status=1).stderr
    assert model.command in user.run("learn", "--dry-run", "--command", model.command).stdout
    assert not model.prompts


def test_only_a_project_with_no_sessions_is_told_to_import_some(model, new_agent, user):
    learn = ("learn", "--yes", "--command", model.command)
    assert "rememo import" in user.run(*learn).stdout
    new_agent().finish()
    user.run(*learn)
    assert user.run(*learn).stdout.strip() == "Nothing new to learn from."


def test_after_a_yes_it_runs_by_itself_within_the_daily_limit(memory, model, new_agent, repo):
    memory.config_set("summarizer.command", model.command)
    memory.config_set("learn.every", 2)

    def calls_after_a_session():
        new_agent().finish()
        ClaudeCode(repo).fire("start", source="startup")
        memory.jobs_run()
        return sum("standing rules" in prompt for prompt in model.prompts)

    assert [calls_after_a_session() for _ in range(3)] == [0, 1, 1]
    memory.config_set("summarizer.daily_calls", 1)
    assert calls_after_a_session() == 1
    assert any(job.kind == "rules" and "daily_calls" in job.error for job in memory.jobs().jobs)


def test_each_project_learns_for_itself(memory, model, new_agent, tmp_path):

    other = make_repository(tmp_path / "other")
    ClaudeCode(other).turn("as a draft")
    model.says(found(rule(text=DRAFTS)))
    assert memory.learn(command=model.command, all_projects=True).proposed == 1
    with Memory(other) as there:
        assert there.review().proposals and not memory.review().proposals


def test_a_quoted_refusal_names_the_call(memory, model, new_agent):
    refusal = "The user doesn't want to proceed with this tool use. To tell you why, the user said:"
    agent, call = new_agent(), {"command": "git reset --hard"}
    agent.assistant("Resetting.").tool("Bash", call, f"{refusal}\nnot that!", failed=True)
    agent.finish()
    model.says(found(rule("not that", n=2, text="Never reset a branch.")))
    memory.learn(command=model.command)
    (quote,) = memory.review().proposals[0].quotes
    assert (quote.text, quote.refused) == ("not that!", "git reset --hard")
