import json

import pytest

from rememo import Memory, hosts
from rememo.errors import BadInput, Proposed, TooLarge


def test_bare_rememo_shows_the_project_with_a_command_for_each_part(user, memory, repo):
    memory.rule_add("Open pull requests as drafts.")
    memory.todo_set([{"id": "1", "content": "Port the till", "status": "pending"}])
    with Memory(repo, agent="codex") as agent:
        agent.rule_add("Never push to main.")

    done = user.run()

    name, to_fix, waiting, rules, unfinished, _ = done.stdout.split("\n\n")
    assert name == "shop" and "as drafts" in rules and "rememo rule list" in rules
    assert "Never push" in waiting and "rememo review" in waiting and "the till" in unfinished
    assert "rememo install" in to_fix


def test_a_plugin_counts_as_a_connected_agent(memory):
    settings = hosts.get("claude-code").hooks_file(None)
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(json.dumps({"enabledPlugins": {"rememo@rememo": True}}))
    assert memory.agenda().warnings == ()


def test_bare_rememo_says_that_memory_is_off_and_shows_none_of_it(user, memory):
    memory.rule_add("Open pull requests as drafts.")
    memory.config_set("mode", "off")
    done = user.run()
    assert "drafts" not in done.stdout and "config set mode on" in done.stdout


def test_only_the_user_gives_a_rule_another_moment(user, memory, repo):
    key = memory.rule_add("Run the linter.", on="finish", unless="ruff").key
    user.run("rule", "set", key, "--on", "git push")
    with Memory(repo, agent="codex") as agent, pytest.raises(Proposed):
        agent.rule_set(key)
    assert [(use.on, use.unless) for use in memory.rule_list().rules] == [(("git push",), ())]
    with pytest.raises(BadInput, match="no rule of its own"):
        memory.rule_set(memory.remember("Staging is on 7100.").key, on="finish")


def test_pins_may_shrink_or_be_replaced_but_not_outgrow_the_brief(memory, repo):
    key = memory.rule_add("a" * 6000).key
    with Memory(repo, agent="codex") as agent, pytest.raises(TooLarge, match="room for"):
        agent.append("slots/guidance", "b" * 600)
    with pytest.raises(TooLarge):
        memory.append(key, "c" * 600)
    memory.write("later", "d" * 6000, supersedes=key)
    memory.config_set("brief.budget", 3000)
    memory.write("later", "d" * 5000, force=True)
    assert "no room for project:later" in memory.agenda().warnings[-1]


def test_forget_can_keep_the_older_note_retired(user, memory):
    memory.write("old", "Staging is on 7100.")
    memory.write("new", "Staging is on 7200.", supersedes="old")
    assert "project:old would be current" in user.run("forget", "new", "--dry-run").stdout
    user.run("forget", "new", "--keep-retired")
    assert memory.list().notes == ()
