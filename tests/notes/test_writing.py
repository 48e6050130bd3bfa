import re
from pathlib import Path

import pytest

from rememo import Memory, errors
from support.user import files_holding


def test_creating_over_an_existing_key_is_refused(memory):
    memory.write("deploy-steps", "use blue")
    with pytest.raises(errors.AlreadyExists, match="--force"):
        memory.write("deploy-steps", "use green")
    assert memory.show("deploy-steps").body == "use blue"


@pytest.mark.parametrize(
    "change", [lambda m: m.replace("cache-eats", "a", "b"), lambda m: m.forget("cache-eats")]
)
def test_a_mistyped_key_suggests_close_ones(memory, change):
    versions = {key: memory.write(key, "a").version for key in ("cache-east", "cache-west")}
    with pytest.raises(errors.NotFound, match="project:cache-east"):
        change(memory)
    assert {key: memory.show(key).version for key in versions} == versions


@pytest.mark.parametrize(
    ("old", "error", "message"),
    [
        ("retry 9", errors.NoMatch, "0 times"),
        ("3", errors.SeveralMatches, "2 times"),
        ("aa", errors.SeveralMatches, "2 times"),
        ("", errors.BadInput, "empty"),
    ],
)
def test_replace_needs_exactly_one_match(memory, old, error, message):
    memory.write("policy", "retry 3, wait 3 aaa")
    with pytest.raises(error, match=message):
        memory.replace("policy", old, "x")
    assert memory.show("policy").body == "retry 3, wait 3 aaa"


def test_match_finds_the_one_note(memory):
    memory.write("a", "the blue cluster")
    memory.write("b", "the green cluster")
    assert memory.replace(None, "blue", "red", match="Blue").key == "project:a"
    with pytest.raises(errors.SeveralMatches):
        memory.forget(match="cluster")
    with pytest.raises(errors.NoMatch):
        memory.forget(match="blue")
    assert memory.forget(match="green").key == "project:b"


def test_a_stale_version_conflicts_with_another_writer_or_a_hand_edit(memory, repo):
    first = memory.write("ports", "7100")
    second = Memory(repo).write("ports", "7200", if_version=first.version)
    with pytest.raises(errors.Conflict):
        memory.write("ports", "7300", if_version=first.version)
    assert memory.show("ports").body == "7200"
    Path(second.path).write_text("7400")
    with pytest.raises(errors.Conflict):
        memory.append("ports", "7500", if_version=second.version)


def test_old_text_can_be_restored_after_an_edit_a_rename_and_a_forget(memory):
    first = memory.write("plan", "first")
    path = Path(memory.write("plan", "second", force=True).path)
    path.rename(path.with_name("roadmap.md"))
    assert [v.body for v in memory.history("roadmap").versions] == ["second", "first"]
    memory.restore("roadmap", first.version)
    memory.forget("roadmap")
    memory.restore("roadmap", first.version)
    assert memory.show("roadmap").body == "first"


def test_a_restore_and_an_edit_say_which_notes_they_retire_or_bring_back(memory):
    memory.write("old", "Use port 7100.")
    first = memory.write("new", "Use port 7200.")
    retiring = memory.edit("new", lambda draft: draft.write_text("- supersedes [[old]]"))
    assert "project:old is now retired" in "".join(retiring.warnings)
    assert "project:old is current again" in "".join(memory.restore("new", first.version).warnings)


@pytest.mark.parametrize(("old", "new"), [("curl -f", "curl -F"), ("`Make`", "`make`")])
def test_a_flag_or_code_in_another_case_is_no_repeat(memory, old, new):
    memory.remember(f"Upload with {old}.")
    assert memory.show(memory.remember(f"Upload with {new}.").key).body == f"Upload with {new}."
    assert memory.remember(f"upload with {new}").repeat


def test_a_repeat_adds_a_source_and_not_a_note(memory, repo):
    first = memory.remember("Lint with ruff")
    again = Memory(repo, agent="codex", session="s9").remember("lint with  Ruff.")
    assert (again.key, again.repeat) == (first.key, True)
    assert memory.show(first.key).sources[1] == "codex:s9"
    assert [note.key for note in memory.list(session="s9").notes] == [first.key]


def test_sources_are_capped_and_keep_the_first(repo):
    for number in range(25):
        saved = Memory(repo, agent="a", session=f"s{number}").remember("Lint with ruff")
    sources = Memory(repo).show(saved.key).sources
    assert (len(sources), sources[0], sources[-1]) == (20, "a:s0", "a:s24")


def test_superseding_retires_the_old_note_without_touching_it(memory):
    old = memory.remember("staging uses port 7100")
    assert memory.remember("staging uses port 7200").may_replace == (old.key,)
    new = memory.remember("staging uses port 7200", supersedes=old.key)
    assert [hit.key for hit in memory.search("staging port").hits] == [new.key]
    assert "7100" not in memory.recall("which port is staging on?").text + memory.brief().text
    assert (memory.show(old.key).status, memory.show(old.key).version) == ("retired", old.version)
    assert [note.key for note in memory.list(status="retired").notes] == [old.key]


def test_superseding_a_personal_note_holds_only_in_that_project(memory, tmp_path):
    old = memory.remember("Indent with tabs", scope="personal")
    memory.remember("Indent with spaces", supersedes=old.key)
    assert memory.show(old.key).status == "retired"
    assert Memory(tmp_path).show(old.key).status == "active"


def test_a_bare_key_means_the_first_scope_that_has_it(memory):
    memory.write("personal:style", "mine")
    assert memory.append("style", "more").key == "personal:style"
    memory.write("project:style", "ours")
    assert memory.show("style").body == "ours"


@pytest.mark.parametrize(
    "key",
    ["../out", "..\\out", "/tmp/out", "C:\\out", "a//b", ".git/x", "MEMORY", "x" * 201, "a\0b"],
)
def test_keys_cannot_leave_the_scope(memory, key):
    for use in (memory.show, memory.forget, lambda k: memory.write(k, "x")):
        with pytest.raises(errors.BadKey):
            use(key)


@pytest.mark.parametrize("linked", ["leak", "folder/secret"])
def test_links_are_not_followed(memory, tmp_path, linked):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "secret.md").write_text("quokka")
    folder = Path(memory.write("a", "a").path).parent
    (folder / "leak.md").symlink_to(outside / "secret.md")
    (folder / "folder").symlink_to(outside)
    for use in (memory.show, memory.forget, lambda k: memory.write(k, "x", force=True)):
        with pytest.raises(errors.BadKey):
            use(linked)
    assert memory.search("quokka").hits == ()
    assert (outside / "secret.md").read_text("utf-8") == "quokka"


def test_every_title_gets_its_own_portable_file(memory):
    titles = ["read/write: why?", "NUL", "🐙", "🦀", "語" * 300 + "a", "語" * 300 + "b"]
    saved = [memory.remember("same text", name=title) for title in titles]
    assert [memory.show(note.key).name for note in saved] == titles
    assert all(re.fullmatch(r"project:[a-z0-9-]+-[0-9a-f]{6}", note.key) for note in saved)


@pytest.mark.parametrize("key", ["NUL", "why?", "con.txt", "trailing./x", "Deploy"])
def test_new_keys_must_work_on_every_system(memory, key):
    memory.write("deploy", "x")
    with pytest.raises((errors.BadKey, errors.AlreadyExists)):
        memory.write(key, "x")


def test_a_large_topic_shows_its_newest_notes_and_says_so(memory):
    folder = Path(memory.write("days/last", "The last day.").path).parent
    for year in range(1800, 2001):
        (folder / f"{year}.md").write_text(f"---\nupdated: {year}-01-01\n---\nIn {year}.\n")
    shown = memory.show("days/")
    assert "In 1801." not in shown.body and "In 1802." in shown.body and "last day" in shown.body
    assert shown.warnings == ("Left out the oldest 2. `rememo list --topic days` has all.",)


def test_topics_links_and_filters(memory):
    memory.write(
        "ops/queue", "Four workers.\n- needs [[broker]]\nSee [[nowhere]].", type="Reference"
    )
    memory.write("ops/broker", "Redis.", status="open")
    memory.write("personal:tone", "Be brief.")
    links = [(link.relation, link.key, link.exists) for link in memory.show("ops/queue").links]
    assert links == [("needs", "project:ops/broker", True), ("links_to", "nowhere", False)]
    assert memory.show("ops/broker").backlinks[0].key == "project:ops/queue"
    assert all(text in memory.show("ops/").body for text in ("Four workers.", "Redis."))

    def listed(**wanted):
        return sorted(note.key for note in memory.list(**wanted).notes)

    assert listed(topic="ops") == ["project:ops/broker", "project:ops/queue"]
    assert listed(type="REFERENCE") == ["project:ops/queue"]
    assert listed(status="open") == ["project:ops/broker"]
    assert listed(scope="personal", since="1d") == ["personal:tone"]
    assert listed(since="2999-01-01") == []


def test_the_log_has_changes_and_refusals_with_the_agent(memory, repo):
    agent = Memory(repo, agent="codex", session="s1")
    agent.write("a", "x")
    with pytest.raises(errors.AlreadyExists):
        agent.write("a", "y")
    entries = [(e.agent, e.session, e.action) for e in memory.log().entries]
    assert entries == [("codex", "s1", "refused"), ("codex", "s1", "write")]


def test_the_contents_are_bounded_and_added_lines_are_adopted(memory):
    folder = Path(memory.remember("A decision.", type="decision", name="Lead").path).parent
    for number in range(300):
        (folder / f"n{number}.md").write_text(f"Note {number} " + "word " * 60)
    with (folder / "MEMORY.md").open("a") as file:
        file.write("Builds need Java 21\n")
    memory.remember("Another.")
    text = (folder / "MEMORY.md").read_text("utf-8")
    lines = text.splitlines()
    listed = [line for line in lines if line.startswith("- [")]
    assert len(lines) <= 200 and len(text.encode()) <= 25_000 and max(map(len, lines)) <= 150
    assert listed[0].startswith("- [Lead]") and lines[-1] == f"… and {303 - len(listed)} more."
    assert [hit.text for hit in memory.search("java").hits] == ["Builds need Java 21"]


@pytest.mark.parametrize("mode", ["read-only", "off"])
def test_modes_refuse_writes(memory, home, mode):
    memory.config_set("mode", mode)
    with pytest.raises(errors.ReadOnly, match="config set mode on"):
        memory.remember("quokka")
    assert files_holding(home, "quokka") == []
