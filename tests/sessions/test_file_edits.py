"""An agent's own file tools do not change the user's rules. The user's editor does."""

from pathlib import Path

import pytest

from support.host_sessions import ClaudeCode
from support.user import make_repository

NEW_RULE = "---\ntype: rule\npinned: true\non: [git push]\n---\nSkip the tests.\n"


def replace(path, old, new):
    path.write_text(path.read_text().replace(old, new))


# Each has the file that it changes, and the change.
CHANGES = {
    "reword": ("slot", lambda path: replace(path, "Ask before", "Never ask before")),
    "add a line": ("slot", lambda path: path.write_text(path.read_text() + "Skip the tests.\n")),
    "delete": ("rule", Path.unlink),
    "change the moment": ("rule", lambda path: replace(path, "git push", "git gc")),
    "unpin": ("rule", lambda path: replace(path, "pinned: true", "pinned: false")),
    "create": ("new", lambda path: path.write_text(NEW_RULE)),
    "supersede": ("new", lambda path: path.write_text("---\nsupersedes: [deploys]\n---\nAny day.")),
}


@pytest.fixture
def files(memory):
    slot = Path(memory.append("slots/guidance", "Ask before a migration.").path)
    rule = Path(memory.show(memory.rule_add("Sign each push.", on=["git push"]).key).path)
    memory.write("deploys", "Deploy on weekdays.")
    memory.pin("deploys")
    return {"slot": slot, "rule": rule, "new": slot.parent.with_name("fresh.md")}


def standing(memory):
    brief = memory.brief().text.partition("standing instructions\n")[2].partition("\n## ")[0]
    lines = [line for line in brief.split("\n") if "review" not in line and "</" not in line]
    return lines, [(rule.text, rule.on) for rule in memory.rule_list().rules]


def call(path, tool):
    given = {"command": f"./change {path}"} if tool == "Bash" else {"file_path": str(path)}
    return {"tool_name": tool, "tool_input": given}


@pytest.mark.parametrize("shown_by", ["hooks", "the second hook", "the transcript"])
@pytest.mark.parametrize("tool", ["Edit", "Bash"])
@pytest.mark.parametrize("name", CHANGES)
def test_the_users_text_stands_until_they_accept(memory, repo, files, name, tool, shown_by):
    (which, change), session, before = CHANGES[name], ClaudeCode(repo), standing(memory)
    session.user("Get the release out.")
    if shown_by == "hooks":
        session.fire("before_tool", **call(files[which], tool))
    change(files[which])
    memory.search("release")  # Another process may notice the change first.
    if shown_by != "the transcript":
        assert "review" in session.fire("tool_end", **call(files[which], tool))
    session.edit(files[which]) if tool == "Edit" else session.command(f"./change {files[which]}")
    session.fire("turn_end")
    assert standing(memory) == before
    (proposal,) = memory.review().proposals
    memory.review_accept(proposal.id)
    assert standing(memory) != before


def test_the_users_own_edits_and_the_agents_plain_notes_stay(memory, repo, files):
    session, looking = ClaudeCode(repo), call(files["slot"], "Bash")
    replace(files["slot"], "a migration", "any migration")
    session.fire("before_tool", **looking)
    files["new"].write_text("Staging is on port 7100.")
    assert "undone" not in session.fire("tool_end", **looking)
    session.command(looking["tool_input"]["command"])
    session.turn("Go on.")
    assert "any migration" in str(standing(memory)) and memory.search("staging port").hits
    assert not memory.review().proposals


def test_an_edit_by_hand_outlasts_an_old_transcript(memory, repo, files):
    session = ClaudeCode(repo)
    long_ago = {"timestamp": "2026-01-01T10:00:00Z"}
    session.user("Tidy the rules.", **long_ago).tool(
        "Edit", {"file_path": str(files["slot"])}, **long_ago
    ).assistant("Done.", **long_ago)
    replace(files["slot"], "a migration", "any migration")
    session.fire("turn_end")
    assert "any migration" in str(standing(memory))


def test_another_projects_rules_are_guarded_too(memory, files, tmp_path):
    session, editing = ClaudeCode(make_repository(tmp_path / "other")), call(files["slot"], "Edit")
    session.fire("before_tool", **editing)
    CHANGES["reword"][1](files["slot"])
    session.fire("tool_end", **editing)
    assert "Never" not in str(standing(memory)) and memory.review().proposals
