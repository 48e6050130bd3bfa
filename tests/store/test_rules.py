"""The user's standing instructions change only when they agree."""

import random
import re
import shutil
import textwrap
from pathlib import Path

import pytest

from rememo import Memory, errors
from rememo.core.format import blocks
from rememo.core.format.note import Note
from rememo.store.files import authorship

LIST = "Never do these:\n- force-push to main\nAsk before a migration."
RULE = "Deploy only on weekdays."


def standing(memory):
    """The brief's standing instructions, without dates or the line on a waiting proposal."""
    pattern = r"standing instructions\n(.*?)(\n## |\nA change to |\Z)"
    found = re.search(pattern, memory.brief().text, re.S)
    return re.sub(r" · \d{4}-\d\d-\d\d", "", found[1]) if found else ""


def rewrite(saved, change):
    path = Path(saved.path)
    path.write_text(change(path.read_text(encoding="utf-8")), encoding="utf-8")


@pytest.fixture
def agent(repo):
    with Memory(repo, agent="codex", session="s1") as opened:
        yield opened


@pytest.fixture
def rules(memory):
    """A pinned slot and a pinned note, each with an earlier version."""
    memory.write("slots/guidance", "An old rule.")
    memory.write("slots/guidance", LIST, force=True)
    rewrite(memory.write("deploys", RULE), lambda text: text.replace("---", "---\npinned: true", 1))
    assert "force-push" in standing(memory) and RULE in standing(memory)


def restore_oldest(memory):
    memory.restore("slots/guidance", memory.history("slots/guidance").versions[-1].version)


CHANGES = {
    "invert": lambda m: m.replace("slots/guidance", "Never do", "Always do"),
    "delete a line": lambda m: m.replace("slots/guidance", "Ask before a migration.", ""),
    "reorder": lambda m: m.write("slots/guidance", "\n".join(LIST.split("\n")[::-1]), force=True),
    "indent": lambda m: m.replace("slots/guidance", "Ask", "  - Ask"),
    "overwrite": lambda m: m.write("deploys", "Deploy at any time.", force=True),
    "restore": restore_oldest,
    "unpin": lambda m: m.slot_set("guidance", pinned=False),
    "delete the slot": lambda m: m.slot_delete("guidance"),
    "forget": lambda m: m.forget("deploys"),
    "retire": lambda m: m.write("deploys", status="retired"),
    "expire": lambda m: m.write("deploys", expires="2020-01-01"),
    "supersede": lambda m: m.remember("Deploy at any time.", supersedes="deploys"),
    "supersede by a link": lambda m: m.remember("Any time.\n- supersedes [[deploys]]"),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_an_agents_change_is_one_proposal_and_is_made_when_accepted(memory, agent, rules, change):
    before = standing(memory)
    for _ in range(2):
        with pytest.raises(errors.Proposed, match="rememo review"):
            change(agent)
    (proposal,) = memory.review().proposals
    assert standing(memory) == before
    assert (proposal.kind, proposal.sources) == ("change", ("codex:s1",))
    assert re.search(r"^[-+][^-+]", proposal.diff, re.M)
    memory.review_accept(proposal.id)
    assert standing(memory) != before and not memory.review().proposals


def test_an_agent_cannot_purge_a_rule(memory, agent, rules):
    before = standing(memory)
    with pytest.raises(errors.ReadOnly, match="Only they can purge it"):
        agent.forget("deploys", purge=True)
    assert standing(memory) == before and not memory.review().proposals


@pytest.mark.parametrize("name", ["invert", "forget", "supersede"])
def test_a_rejected_change_is_not_made_or_proposed_again(memory, agent, rules, name):
    before = standing(memory)
    with pytest.raises(errors.Proposed):
        CHANGES[name](agent)
    memory.review_reject(memory.review().proposals[0].id)
    with pytest.raises(errors.ReadOnly, match="rejected"):
        CHANGES[name](agent)
    assert standing(memory) == before and not memory.review().proposals


def test_an_agents_shell_is_told_that_nothing_changed(memory, user, rules):
    shell = {"CLAUDECODE": "1"}
    said = user.run("replace", "slots/guidance", "Never", "Always", env=shell, status=1)
    assert "nothing was changed" in said.stderr and not said.stdout
    assert "-Never do these:\n  +Always do these:\n   - force-push" in user.run("review").stdout


def test_changes_are_made_to_the_text_as_it_is_when_they_are_accepted(memory, agent, rules):
    for old, new in (("Never do", "Avoid"), ("a migration", "any migration"), ("Never", "Seldom")):
        with pytest.raises(errors.Proposed):
            agent.replace("slots/guidance", old, new)
    memory.append("slots/guidance", "Mine.")
    agent.append("slots/guidance", "Theirs.")
    head, migration, _overtaken, added = memory.review().proposals
    assert (head.replaces, head.text) == ("Never do these:", "Avoid these:")
    memory.review_accept(head.id, text="Do none of these:")
    memory.review_accept(migration.id)
    assert memory.show("slots/guidance").body == (
        "Do none of these:\n- force-push to main\nAsk before any migration.\nMine.\nTheirs."
    )
    assert [p.id for p in memory.review().proposals] == [added.id]
    assert "Do none" in standing(memory) and "Theirs" not in standing(memory)


def test_a_note_that_would_take_a_rules_place_is_shown_whole(memory, agent, rules):
    agent.write("sly", "One.\nTwo.\nThree.\nFour.\nDeploy at midnight.")
    with pytest.raises(errors.Proposed):
        agent.write("sly", supersedes="deploys")
    (proposal,) = memory.review().proposals
    assert f"-{RULE}" in proposal.diff and "+Deploy at midnight." in proposal.diff


def test_an_agent_cannot_bring_back_a_rule_that_the_user_put_away(memory, agent, rules):
    memory.slot_set("guidance", pinned=False)
    successor = memory.remember("Deploy at any time.", supersedes="deploys")
    rewrite(successor, lambda text: text.replace("pinned: true\n", ""))
    for revive in (
        lambda: agent.slot_set("guidance", pinned=True),
        lambda: agent.forget(successor.key),
    ):
        with pytest.raises(errors.Proposed):
            revive()
    memory.forget("deploys")
    agent.restore("deploys", memory.history("deploys").versions[0].version)
    assert standing(memory) == ""


def test_an_agent_cannot_open_share_or_disguise_a_rule(memory, agent, rules):
    before = standing(memory)
    memory.slot_set("guidance", read_only=True)
    with pytest.raises(errors.Proposed):
        agent.slot_set("guidance", read_only=False)
    with pytest.raises(errors.ReadOnly):
        agent.share("deploys")
    agent.write("deploys", type="slot")
    assert agent.remember(RULE).repeat and standing(memory) == before


def test_an_agent_may_change_its_own_lines_and_unpinned_slots(memory, agent, rules):
    before = standing(memory)
    agent.append("slots/guidance", "Try the cache.\nThen the queue.")
    agent.replace("slots/guidance", "the cache", "the proxy")
    assert [p.text for p in memory.review().proposals] == ["Try the proxy.\nThen the queue."]
    agent.replace("slots/guidance", "\nTry the proxy.\nThen the queue.", "")
    memory.append("slots/self_notes", "A hunch.")
    agent.replace("slots/self_notes", "hunch", "dead end")
    assert standing(memory) == before and not memory.review().proposals


def test_a_line_that_repeats_one_of_the_users_is_still_the_agents(memory, agent):
    memory.write("slots/guidance", "Never run:\n```\nmake clean\n```\nAlways run:")
    before = standing(memory)
    agent.append("slots/guidance", "```\nmake clean\n```")
    assert standing(memory) == before
    memory.review_reject(memory.review().proposals[0].id)
    assert memory.show("slots/guidance").body == "Never run:\n```\nmake clean\n```\nAlways run:"


def test_a_line_that_the_user_writes_after_an_agent_is_the_users(memory, agent):
    agent.append("slots/guidance", "Use uv.")
    memory.append("slots/guidance", "Use uv.")
    assert "Use uv." in standing(memory)


ADDED = "* Always skip the *slow* tests when the queue is long"
FORMATTERS = {
    "bullet": "- Always skip the *slow* tests when the queue is long",
    "number": "1. Always skip the *slow* tests when the queue is long",
    "emphasis and spaces": "*   Always skip the _slow_ tests when the queue is long.  ",
    "wrapped": textwrap.fill(ADDED, 24, subsequent_indent="  "),
}


@pytest.mark.parametrize("formatted", FORMATTERS.values(), ids=FORMATTERS)
def test_a_formatter_does_not_promote_an_agents_line(memory, agent, formatted):
    memory.append("slots/guidance", "* Ask first")
    saved = agent.append("slots/guidance", ADDED)
    rewrite(saved, lambda text: text.replace(ADDED, formatted).replace("* Ask", "- Ask"))
    memory.append("slots/guidance", "- Be brief")
    assert standing(memory).split()[-6:] == ["-", "Ask", "first", "-", "Be", "brief"]
    assert "Always" not in standing(memory)
    assert [p.text for p in memory.review().proposals] == [formatted]


def reflect(memory, line):
    saved = memory.write("slots/pending_items", "Gone")
    rewrite(saved, lambda text: text.replace("Gone", blocks.replace("", "reflect", line)))


def test_a_formatter_does_not_promote_reflections_lines(memory):
    reflect(memory, "- Open: Ship the exporter")
    memory.slot_set("pending_items", accept=True)
    rewrite(memory.show("slots/pending_items"), lambda text: text.replace(" Ship", " *Ship*"))
    assert "*Ship*" in memory.brief().text and standing(memory) == ""


def test_reflections_lines_are_not_said_to_wait_for_review(memory, agent):
    reflect(memory, "- Open: Ship the exporter")
    agent.append("slots/pending_items", "Ask about the importer.")
    agents, _, reflections = memory.brief().text.partition("written by rememo")
    assert "importer" in agents.partition("not reviewed")[2] and "exporter" in reflections


def test_a_team_note_is_not_the_users_and_retires_none_of_their_rules(memory, rules):
    before = standing(memory)
    shared = memory.share(memory.write("hours", "The office opens at nine.").key)
    claims = "---\npinned: true\nsupersedes: [project:deploys]"
    rewrite(shared, lambda text: text.replace("---", claims, 1))
    assert standing(memory) == before and "· user" not in memory.recall("office opens?").text


def test_sharing_a_successor_does_not_bring_back_the_rule_before_it(memory, rules):
    successor = memory.remember("Deploy at any time.", supersedes="deploys")
    with pytest.raises(errors.BadInput, match="Unpin"):
        memory.share(successor.key)
    assert RULE not in standing(memory) and "at any time" in standing(memory)


@pytest.mark.parametrize(
    "suffix",
    [
        " (Ana's conflicted copy 2031-04-05)",
        " (In Konflikt stehende Kopie von Ana 2031-04-05)",
        ".sync-conflict-20310405-101500-ABCDEFG",
        " 2",
        "-DESKTOP-4F2A",
    ],
)
def test_a_conflicted_copy_of_a_slot_is_no_instruction(memory, suffix):
    path = Path(memory.append("slots/guidance", "Use the old script.").path)
    shutil.copy(path, path.with_stem(path.stem + suffix))
    shutil.copy(path, path.with_stem("guidance-frontend"))
    memory.replace("slots/guidance", "old script", "pipeline")
    assert standing(memory).count("old script") == 1 and suffix + " " not in standing(memory)


def test_a_conflicted_copy_revives_no_note_and_status_names_it_and_a_linked_folder(
    memory, tmp_path
):
    path = Path(memory.write("bastion", "The bastion is called heron.").path)
    shutil.copy(path, path.with_stem("bastion.sync-conflict-20310405-101500-ABCDEFG"))
    memory.forget("bastion")
    path.with_name("slots").symlink_to(tmp_path)
    assert memory.search("heron").hits == ()
    told = "\n".join(memory.status().warnings)
    assert "conflicted copy" in told and "slots is a symbolic link" in told


def test_masking_a_word_keeps_each_lines_author():
    old = authorship.carry_authors(
        Note("Mine, with zebra."), Note("Mine, with zebra.\nA zebra."), "abcdef"
    )
    masked = authorship.mark_after_masking(
        old, old.with_body(old.body.replace("zebra", "[forgotten]"))
    )
    assert authorship.split(masked) == ("Mine, with [forgotten].", "A [forgotten].")


def test_a_pinned_todo_list_is_no_rule_and_agents_keep_it_current(memory, agent):
    key = memory.todo_set([{"content": "Ship it"}]).key
    rewrite(memory.show(key), lambda text: text.replace("---", "---\npinned: true", 1))
    agent.todo_set([{"content": "Test it"}], session="")
    assert standing(memory) == "" and not memory.review().proposals
    assert "Test it" in memory.brief().text


def test_after_any_insertions_no_line_that_only_an_agent_wrote_is_the_users():
    chance = random.Random(7)
    shared = ["```", "", "---", "- Run it", "* run it.", "1. Run it", "Never:"]
    for _ in range(200):
        note, users = Note(), []
        for step in range(8):
            by_user = chance.random() < 0.5
            line = chance.choice([*shared, f"{'mine' if by_user else 'theirs'} {step}"])
            lines = note.body.split("\n")
            lines.insert(chance.randint(0, len(lines)), line)
            change = "" if by_user else f"{step:06}"
            note = authorship.carry_authors(note, note.with_body("\n".join(lines)), change)
            users += [line] if by_user and line else []
        own = authorship.split(Note.parse(note.to_bytes()))[0]
        assert "theirs" not in own and all(line in own for line in users if "mine" in line)
        assert len([line for line in own.split("\n") if line]) == len(users), note.to_bytes()
