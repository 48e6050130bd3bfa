from pathlib import Path

import pytest

from rememo import Memory
from rememo.errors import BadInput, BrokenFile, Proposed, ReadOnly, TooLarge
from rememo.surfaces.tools.builtin import remember
from support.host_sessions import Codex
from support.transcript import Transcript

DRAFTS, LINT = "Open pull requests as drafts.", "Lint before committing."


def standing(text):
    return text.partition("standing instructions")[2].partition("\n#")[0]


def test_a_call_is_sent_back_once_in_each_window_with_all_that_is_due(memory, agent):
    memory.rule_add(DRAFTS, on="gh pr create")
    memory.rule_add(LINT, on=["git commit", "git push"])
    assert not agent.held("gh pr view 1")
    reason = agent.held("git push && gh pr create")
    assert DRAFTS in reason and LINT in reason and "make the call again" in reason
    assert not agent.held("git commit -am x && gh pr create")
    assert DRAFTS in agent.held("gh pr create", agent_id="helper")
    agent.fire("start", source="compact")
    assert LINT not in agent.held("gh pr create") and LINT in agent.held("git push")


def test_a_strict_rule_holds_every_call_but_only_one_finish(memory, agent):
    memory.rule_add("Never force-push.", on=["git push --force", "finish"], strict=True)
    reasons = [agent.held("git push --force") for _ in range(3)]
    assert all("each time" in reason and "go through" not in reason for reason in reasons)
    agent.edit("a.py")
    assert agent.finish()
    agent.edit("a.py")
    assert not agent.finish()
    assert agent.held("git push --force")


def test_a_rewind_that_takes_a_reminder_away_brings_it_back(memory, agent):
    memory.rule_add(DRAFTS, on="gh pr create")
    transcript = agent.assistant("Ready.")
    before = transcript.tip
    agent.fire("turn_end")
    agent.user("Now open the pull request for it.")
    assert agent.held("gh pr create")
    agent.finish()
    transcript.tip = before
    agent.turn("Rename the logger first, then open it.")
    assert agent.held("gh pr create")


def test_a_file_outside_the_project_is_no_edit(memory, agent, repo, tmp_path):
    memory.rule_add(LINT, on=["git commit", "finish"], unless="make lint")
    agent.edit(tmp_path / "plan.md")
    assert not agent.finish()
    agent.edit(repo / "a.py").command("make lint").edit(tmp_path / "message.txt")
    assert not agent.held("git commit -F ../message.txt")


def test_a_running_subagent_is_judged_by_its_own_work(memory, agent, repo):
    memory.rule_add(LINT, on="git commit", path="*.py", unless="make lint", strict=True)
    (folder := agent.path.with_suffix("") / "subagents").mkdir(parents=True)
    own = Transcript(folder / "agent-a1.jsonl").edit(repo / "a.py")
    assert agent.held("git commit", agent_id="a1")
    own.command("make lint")
    assert not agent.held("git commit", agent_id="a1")


def test_a_subagents_task_is_not_recorded_as_the_users_words(memory, repo):
    memory.rule_add(LINT, on="git commit", unless="make lint")
    parent, child = Codex(repo), Codex(repo)
    parent.turn("Fix the badge.")
    child.user("Inspect the zebra module.")
    call = {"tool_name": "Bash", "tool_input": {"command": "git commit"}}
    assert parent.reply("before_tool", agent_id="a1", transcript_path=str(child.path), **call)
    assert memory.search("badge").hits and not memory.search("zebra").hits


@pytest.mark.parametrize("setting", [None, ("conversations.enabled", False), ("mode", "read-only")])
def test_only_a_known_pass_since_the_last_edit_meets_unless(memory, new_agent, setting):
    memory.rule_add(LINT, on="git commit", unless="make lint")
    if setting:
        memory.config_set(*setting)
    agent = new_agent()
    assert not agent.held("make lint && git commit")
    agent.edit("a.py").command("make lint")
    assert not agent.held("git commit")
    agent.edit("a.py").command("make lint", 1).command("make lint | tail")
    assert LINT in agent.held("git commit")


def test_a_finish_is_sent_back_only_after_an_edit_of_its_paths(memory, agent, repo):
    memory.rule_add("Add a test with every fix.", on="finish", path="src/**")
    assert not agent.finish()
    agent.user("Now fix the readme, please, in full.").edit(repo / "README.md")
    assert not agent.finish()
    agent.user("Now fix the badge, please, in full.").edit(repo / "src/badge.py")
    assert not agent.finish(stop_hook_active=True)
    assert "Add a test" in agent.finish()


def test_a_rule_for_files_comes_with_them_once_and_not_at_the_start(memory, agent, repo):
    memory.rule_add("Migrations must be reversible.", path="db/*.sql")
    assert "reversible" not in standing(agent.fire("start", source="startup"))
    assert not agent.read(repo / "app.py")
    told = agent.read(repo / "db/001.sql")
    assert "reversible" in standing(told) and told.count("reversible") == 1
    assert not agent.read(repo / "db/002.sql")


def test_rules_and_pinned_slots_are_one_list_that_every_subagent_gets(memory, agent):
    memory.append("slots/guidance", "Ask before a migration.")
    memory.rule_add(DRAFTS, on="gh pr create", scope="personal")
    assert [rule.text for rule in memory.rule_list().rules] == ["Ask before a migration.", DRAFTS]
    told = standing(agent.fire("subagent", agent_id="helper"))
    assert "Ask before a migration." in told and DRAFTS in told


def test_a_new_rule_reaches_a_running_session_once_and_keeps_its_moment(memory, agent):
    memory.rule_add(LINT)
    agent.fire("start", source="startup")
    memory.rule_add(DRAFTS, on="gh pr create")
    told, again = (agent.fire("prompt", prompt="Rename the logger.") for _ in range(2))
    assert DRAFTS in standing(told) and LINT not in told and not again
    assert DRAFTS in agent.held("gh pr create")


def test_a_rule_is_a_note(memory, agent):
    key = memory.rule_add(DRAFTS, on="gh pr create").key
    path = Path(memory.show(key).path)
    assert not agent.held("git tag v1")
    path.write_text(path.read_text().replace("gh pr create", "git tag"))
    assert agent.held("git tag v1")
    memory.replace(key, "drafts", "drafts, always")
    memory.forget(key)
    assert not agent.held("git tag v1") and not memory.rule_list().rules


def test_an_agents_rule_waits_and_its_changes_do_too(memory, agent, repo):
    with Memory(repo, agent="claude-code", session=agent.id) as helper:
        for _ in range(2):
            reply = remember(helper, DRAFTS, type="rule", on="gh pr create", unless="--draft")
        assert "review" in reply and not agent.held("gh pr create")
        (card,) = memory.review().proposals
        assert card.moment == "before `gh pr create`, unless `--draft` was used"
        key = memory.review_accept(card.id).key
        for change in (lambda: helper.forget(key), lambda: helper.write(key, type="project")):
            with pytest.raises(Proposed):
                change()
        helper.append(key, "Merge them at once.")
        memory.review_reject(helper.rule_add(LINT).proposal)
        with pytest.raises(ReadOnly, match="rejected"):
            helper.rule_add(LINT, on="git commit")
    reason = agent.held("gh pr create")
    assert DRAFTS in reason and "Merge" not in reason


def test_the_user_is_told_once_that_rules_wait(memory, new_agent, repo):
    with Memory(repo, agent="codex") as helper:
        helper.rule_add(DRAFTS)
    first, second = (new_agent().reply("start", source="startup") for _ in range(2))
    assert "rememo review" in first["systemMessage"] and "review" not in second.get(
        "systemMessage", ""
    )


def test_a_rule_that_does_not_fit_the_brief_is_refused_and_keeps_its_card(memory, repo):
    memory.config_set("brief.budget", 700)
    memory.rule_add(DRAFTS)
    with Memory(repo, agent="codex") as helper:
        waiting = helper.rule_add("Be brief. " * 10).proposal
    with pytest.raises(TooLarge, match="room for"):
        memory.review_accept(waiting)
    assert len(memory.review().proposals) == 1 and DRAFTS in memory.brief().text


@pytest.mark.parametrize(
    "bad",
    [
        {"on": "tool:"},
        {"on": "a && b"},
        {"unless": "x"},
        {"on": "git push", "unless": "make lint && make test"},
        {"strict": True},
        {"scope": "team"},
        {"path": "../a"},
    ],
)
def test_a_rule_that_could_never_fire_is_refused(memory, bad):
    with pytest.raises(BadInput):
        memory.rule_add(DRAFTS, **bad)
    assert not memory.list().notes


def test_a_rule_is_not_lost_by_sharing_it_or_by_its_size(memory):
    with pytest.raises(BadInput, match="rule export"):
        memory.share(memory.rule_add(DRAFTS).key)
    with pytest.raises(TooLarge):
        memory.rule_add("Be brief. " * 1500, path="*.md")
    assert [rule.text for rule in memory.rule_list().rules] == [DRAFTS]


def test_a_secret_in_a_moment_is_not_echoed(memory):
    added = memory.rule_add(LINT, on="curl", unless="ghp_" + "aB3d" * 9)
    assert added.redacted and "aB3d" not in added.moment


def test_an_agents_rule_replaces_only_its_twin_and_keeps_that_moment(memory, repo):
    with Memory(repo, agent="codex") as helper:
        helper.rule_add("Tests:\n- use pytest", on="finish")
        helper.rule_add("Tests:\n- no mocks")
        helper.rule_add("Tests:\n- use pytest")
    assert sorted(card.on for card in memory.review().proposals) == [(), ("finish",)]


def test_the_same_rule_is_saved_once(memory):
    first, again = (memory.rule_add(DRAFTS, on="gh pr create") for _ in range(2))
    assert (again.key, again.repeat) == (first.key, True)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_export_rewrites_only_its_own_part(memory, repo, newline):
    guide = repo / "AGENTS.md"
    mine = f"\ufeff# Shop{newline}{newline}Use pnpm.{newline}".encode()
    guide.write_bytes(mine)
    key = memory.rule_add(DRAFTS, on="gh pr create").key
    memory.rule_add("I like short answers.", scope="personal")
    memory.rule_export("AGENTS.md")
    guide.write_bytes(guide.read_bytes() + f"Below.{newline}".encode())
    memory.forget(key)
    memory.rule_add(LINT)
    assert memory.rule_export("AGENTS.md").rules == 1
    written = guide.read_bytes()
    assert written.startswith(mine) and written.endswith(f"Below.{newline}".encode())
    assert LINT.encode() in written and b"drafts" not in written and b"short" not in written


def test_export_keeps_odd_line_ends_and_a_long_rule_in_one_item(memory, repo):
    memory.rule_add("Lint.\nThen test.", on="git push")
    (guide := repo / "AGENTS.md").write_bytes(old := b"a\r\nb\nc\rd\n\n\n")
    memory.rule_export("AGENTS.md")
    assert guide.read_bytes().startswith(old) and b"- Lint.\n  Then" in guide.read_bytes()


@pytest.mark.parametrize(
    ("name", "old", "error"),
    [
        ("AGENTS.md", "Używaj pnpm.".encode("cp1250"), BrokenFile),
        ("AGENTS.md", "Use pnpm.".encode("utf-16-le"), BrokenFile),
        ("package.json", b"{}", BadInput),
    ],
)
def test_export_leaves_a_file_of_another_kind_alone(memory, repo, name, old, error):
    memory.rule_add(DRAFTS)
    (repo / name).write_bytes(old)
    with pytest.raises(error):
        memory.rule_export(name)
    assert (repo / name).read_bytes() == old
