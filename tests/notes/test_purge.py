"""`forget --purge` and `purge`: the text goes, and nothing else does."""

import json
import shutil
import sqlite3
import unicodedata
from contextlib import closing
from pathlib import Path

import pytest

from rememo import Memory, errors
from rememo.core.secrets import redaction
from rememo.notes.purge import copies
from rememo.store import schedule
from support.kills import killed_at_each_step
from support.transcript import Transcript
from support.user import User, commit, files_holding, make_repository

CODE = "lynxmoss5820"


@pytest.fixture(autouse=True)
def no_worker(monkeypatch):
    """Its temporary files would come and go while a test reads the home."""
    monkeypatch.setattr(schedule, "start_detached", lambda *_: 0)


@pytest.fixture
def other(tmp_path):
    with Memory(make_repository(tmp_path / "other")) as opened:
        yield opened


@pytest.fixture
def say(tmp_path):
    def say(memory, session, text):
        talk = Transcript(tmp_path / f"{session}.jsonl").user(text)
        memory.checkpoint(host="claude-code", session=session, transcript=talk.path)
        return lambda: memory.show(f"conversations/claude-code/{session}").body.removeprefix(
            "user: "
        )

    return say


def run_sql(home, script):
    with closing(sqlite3.connect(home / "state/state.db")) as state:
        state.executescript(script)


@pytest.mark.parametrize("is_large", [False, True])
def test_purge_leaves_no_byte_anywhere_in_the_home(
    memory, user, home, tmp_path, monkeypatch, is_large
):
    if is_large:
        monkeypatch.setattr(copies, "_REBUILT_AT_ONCE", 0)
    key = memory.remember("The release codeword is quokkaberry.", when=["Quokkaberries"]).key
    memory.append(key, "Quokkaberries are mentioned nowhere else.")
    other = memory.remember("The release train leaves on Fridays.").key
    talk = Transcript(tmp_path / "t.jsonl").user("the release codeword is **Quokkaberry**! Fix CI.")
    assert "quokkaberry" in user.hook("UserPromptSubmit", prompt="what is the release codeword?")
    user.hook("PreCompact", transcript_path=talk.assistant("Noted."))
    memory.checkpoint(session="s1", focus="The release codeword is quokkaberry")
    memory.jobs_run()
    assert home / "state/state.db.backup" in files_holding(home, "quokkaberr")

    warnings = memory.forget(key, purge=True).warnings
    assert files_holding(home, "quokkaberr") == []
    assert any("transcript" in warning for warning in warnings)
    assert memory.show(other).body == "The release train leaves on Fridays."
    assert any("Fix CI." in hit.text for hit in memory.search("fix CI", kind="checkpoint").hits)
    with pytest.raises(errors.NotFound):
        memory.forget(key, purge=True)


def test_a_note_forgotten_earlier_can_still_be_purged(memory, home):
    memory.write("personal:code", "quokkaberry")
    memory.forget("code")
    assert files_holding(home, "quokkaberr")
    memory.forget("code", purge=True)
    assert files_holding(home, "quokkaberr") == []


def test_only_its_sentences_and_secret_like_tokens_go_and_its_rare_words_are_named(memory, say):
    unrelated = "Move the zanzibar ledger to python3.12, and never use yarn there. See 4f9d2c1e."
    first, second = say(memory, "a", unrelated), say(memory, "b", f"Try {CODE}. Use yarn. Bye")
    text = f"The zanzibar ledger opens with {CODE} since 4f9d2c1e on python3.12. Use yarn."
    result = memory.forget(memory.remember(text, name="Ledger").key, purge=True)
    assert (first(), second()) == (unrelated, "Try [forgotten]. [forgotten]. Bye")
    assert "zanzibar" in result.remaining and CODE not in result.remaining


def test_purge_names_the_notes_and_commits_that_hold_the_text(memory, repo):
    memory.write("a", "The release codeword is quokkaberry.")
    memory.write("b", "Copied: the release codeword is quokkaberry.")
    made = commit(repo, "The release codeword is quokkaberry")
    warnings = " ".join(memory.forget("a", purge=True).warnings)
    assert "project:b" in warnings and made[:12] in warnings
    assert "quokkaberry" in memory.show("b").body


@pytest.mark.parametrize("scope", ["project", "personal"])
def test_other_projects_are_changed_only_on_request(memory, other, say, scope):
    rule = "Never deploy on a Friday afternoon"
    said = say(other, "a", f"Go on. {rule}.")
    warnings = memory.forget(memory.remember(rule, scope=scope).key, purge=True).warnings
    assert said() == f"Go on. {rule}." and any("--all-projects" in line for line in warnings)
    memory.forget(memory.remember(rule, scope=scope).key, purge=True, all_projects=True)
    assert said() == "Go on. [forgotten]." and not other.search("Friday").hits


def test_a_personal_note_leaves_the_index_and_log_of_every_project(memory, other, home, tmp_path):
    key = memory.remember("My locker phrase is quokkaberry.", scope="personal").key
    other.search("locker")
    there = User(tmp_path / "other")
    assert "quokka" in there.hook("UserPromptSubmit", prompt="what is my locker phrase?")
    memory.jobs_run()
    memory.forget(key, purge=True)
    assert files_holding(home, "quokkaberr") == []


@pytest.mark.parametrize(
    ("text", "trace"),
    [
        ("The door code is zq48", "zq48"),
        ("He was let go as he was ill, " + "and that is not to be told " * 9, "he was ill"),
        ("仓库的备用钥匙放在花盆下面。", "花盆"),
    ],
)
def test_purge_reaches_keys_and_labels_that_were_cut_short(memory, user, say, home, text, trace):
    key = memory.remember(text).key
    user.hook("SessionStart", source="startup")
    say(memory, "a", text)
    memory.jobs_run()
    memory.forget(key, purge=True)
    assert files_holding(home, trace) == []


def test_a_text_in_a_personal_note_leaves_the_log_of_every_project(memory, other, home, tmp_path):
    memory.write("personal:locker", "My locker phrase is quokkaberry.")
    there = User(tmp_path / "other")
    assert "quokka" in there.hook("UserPromptSubmit", prompt="what is my locker phrase?")
    memory.purge("quokkaberry")
    assert files_holding(home, "quokkaberr") == []


def test_notes_with_the_same_id_keep_their_own_history(memory, other):
    notes = [(memory, "intro", "One"), (memory, "copy", "Two"), (other, "intro", "Three")]
    for owner, key, text in notes:
        Path(owner.write(key, "x").path).write_text(f"---\nid: intro\n---\n{text}\n")
        owner.append(key, "more")
    memory.forget("intro", purge=True)
    for owner, key, text in notes[1:]:
        assert [old.body for old in owner.history(key).versions] == [f"{text}\nmore", text, "x"]


@pytest.mark.parametrize("word", ["Objective", "User", "claude", "checkpoint", "evidence"])
def test_rememos_own_words_stay_and_a_checkpoint_is_rewritten_cleanly(memory, tmp_path, word):
    talk = Transcript(tmp_path / "t.jsonl").user(f"Rename the {word} class.").assistant("Done.")
    saved = memory.checkpoint(host="claude-code", session="s", transcript=talk.path)
    before = Path(saved.path).read_text()
    memory.purge(word)
    unmarked = lambda text: [x for x in text.split("\n") if "<!-- /" not in x]  # noqa: E731
    expected = unmarked(before.replace(f"the {word} class", "the [forgotten] class"))
    assert unmarked(Path(saved.path).read_text()) == expected
    memory.checkpoint(host="claude-code", session="s", transcript=talk.user("Go on.").path)
    assert "[forgotten]" not in Path(saved.path).read_text().partition("<!-- /rememo")[2]


def test_a_text_goes_from_messages_notes_names_and_history(memory, other, say, home):
    said = say(memory, "a", f"Open the cellar with {CODE} now.")
    old = memory.remember(f"{CODE} opens the cellar", when=[f"asked for {CODE}"]).key
    memory.append(old, "And the shed.")
    memory.write("personal:map", f"See [[{old}]].")
    other.search("map")
    memory.purge(CODE)
    assert files_holding(home, "lynxmoss") == []
    assert said() == "Open the cellar with [forgotten] now."
    (link,) = memory.show("personal:map").links
    assert link.exists and len(memory.history(link.key).versions) == 2


def test_the_rest_of_a_masked_message_is_still_found(memory, say):
    say(memory, "a", f"Open the cellar with {CODE} now.")
    assert memory.search("cellar").hits
    memory.purge(CODE)
    assert memory.search("cellar").hits[0].text == "Open the cellar with [forgotten] now."


@pytest.mark.parametrize("where", ["project", "personal", "elsewhere"])
@pytest.mark.parametrize("has_index", [True, False])
def test_a_line_that_was_added_to_the_contents_is_masked(memory, other, home, where, has_index):
    owner = other if where == "elsewhere" else memory
    note = owner.write("personal:a" if where == "personal" else "a", "Hello.")
    contents = Path(note.path).with_name("MEMORY.md")
    contents.write_bytes(contents.read_bytes() + f"- The door opens with {CODE}.\n".encode())
    if not has_index:
        owner.close()
        shutil.rmtree(home / "cache")
    memory.purge(CODE, all_projects=owner is other)
    assert files_holding(home, "lynxmoss") == []
    assert "opens with [forgotten]" in owner.search("door").hits[0].text


def test_a_text_that_only_a_note_holds_is_shown_by_whole_words_and_warned_of(memory):
    memory.write("a", f"Bills are at https://bills.example.com/2024/all. The login is {CODE}.")
    purged = memory.purge(CODE)
    assert purged.masked[0].examples == ("project:a  The login is [forgotten].",)
    assert "transcripts" in purged.warnings[0]


def test_a_text_is_exact_and_its_other_spellings_are_named(memory, say):
    said = say(memory, "a", "Ask Acme (a.b*) about ACME.")
    assert "spelled ACME" in memory.purge("Acme").warnings[-1]
    memory.purge("(a.b*)")
    assert said() == "Ask [forgotten] [forgotten] about ACME."


def test_several_words_go_and_stay_out_in_any_case_and_spacing(memory, say):
    said = say(memory, "a", "Ask Ann O'Quill on fix/ann-o-quill if size > limit or size < limit.")
    memory.purge("Ann O'Quill")
    memory.purge("size > limit")
    assert said() == "Ask [forgotten] on fix/[forgotten] if [forgotten] or size < limit."
    assert say(memory, "b", "To ANN\nO’QUILL, from Ann.")() == "To [forgotten], from Ann."


@pytest.mark.parametrize("has_run_elsewhere", [False, True])
def test_a_purged_conversation_takes_its_failing_commands_along(
    memory, home, tmp_path, has_run_elsewhere
):
    failing = {"a": "quokka", "b": "wombat"} | ({"c": "quokka"} if has_run_elsewhere else {})
    memory.append("slots/session_patterns", "Mondays are slow.")
    for session, word in failing.items():
        talk = Transcript(tmp_path / f"{session}.jsonl").user(f"Mend test {session}.")
        for _ in range(3):
            talk.command(f"pytest tests/{word}.py", 1)
        memory.checkpoint(host="claude-code", session=session, transcript=talk.path)
        memory.reflect()

    memory.forget("conversations/claude-code/a", purge=True)
    assert bool(files_holding(home, "quokka")) == has_run_elsewhere
    memory.jobs_run()

    slot = memory.show("slots/session_patterns").body
    assert "Mondays" in slot and "wombat.py` failed 3 times" in slot
    assert ("quokka.py` failed 3 times" in slot) == has_run_elsewhere
    assert memory.history("slots/session_patterns").versions[-1].body == "Mondays are slow."


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("header", ["", "---\nowner: {0} # {0}\n---\n", "---\ntags: [{0},\n---\n"])
def test_notes_as_people_save_them_are_masked_and_keep_the_rest(memory, home, encoding, header):
    path = Path(memory.write("door", "x").path)
    path.write_text(f"{header.format(CODE)}Café: {CODE}\n", encoding, newline="\r\n")
    memory.purge(CODE)
    assert memory.show("door").body.endswith("Café: [forgotten]")
    assert CODE not in path.read_text(encoding="utf-8") and not files_holding(home, CODE)


@pytest.mark.parametrize(("stored", "given"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_a_text_goes_however_its_accents_are_encoded(memory, say, stored, given):
    text = unicodedata.normalize(stored, "Ask José Quintana.")
    said = say(memory, "a", text)
    memory.write("owner", text)
    memory.purge(unicodedata.normalize(given, "José Quintana"))
    assert said() == memory.show("owner").body == "Ask [forgotten]."


@pytest.mark.parametrize("of_note", [True, False])
@pytest.mark.parametrize(
    "name", ["door.md~", ".door.md.swp", ".trash/door.md", "door (conflicted copy).md"]
)
def test_another_programs_copy_of_a_note_is_masked_or_named(memory, name, of_note):
    path = Path(memory.write("door", f"The code is {CODE}.").path)
    copy = path.parent / name
    copy.parent.mkdir(exist_ok=True)
    copy.write_bytes(path.read_bytes())
    path.with_name("other.md~").write_text("Nothing of it.")
    warnings = (memory.forget("door", purge=True) if of_note else memory.purge(CODE)).warnings
    named = [warning for warning in warnings if warning.startswith("The text is left in")]
    assert named == ([f"The text is left in {copy}."] if CODE in copy.read_text() else [])


def test_a_dry_run_shows_what_would_change_and_changes_nothing(memory, user, say, home):
    said = say(memory, "a", f"Open the cellar with {CODE} now.")
    memory.write("code", f"It is {CODE}.")
    previews = memory.forget("code", purge=True, dry_run=True), memory.purge(CODE, dry_run=True)
    assert "cellar with [forgotten] now" in user.run("purge", CODE, "--dry-run").stdout
    user.run("purge", CODE, status=2)
    assert CODE in said() and CODE in memory.show("code").body
    assert all(preview.dry_run and CODE not in str(preview) for preview in previews)
    assert memory.forget("code", purge=True).masked == previews[0].masked


def test_an_agent_cannot_purge_the_users_rules(memory, repo):
    memory.append("slots/guidance", "Never force-push to main.")
    with Memory(repo, agent="codex") as agent:
        assert "slots/guidance" in agent.purge("Never ").warnings[0]
        with pytest.raises(errors.RememoError):
            agent.forget("slots/guidance", purge=True)
    memory.jobs_run()
    assert memory.show("slots/guidance").body == "Never force-push to main."


def test_columns_and_tables_that_purge_has_not_heard_of_are_covered(memory, say, home):
    say(memory, "a", "Hello.")
    run_sql(
        home,
        f"""ALTER TABLE entries ADD COLUMN later TEXT; UPDATE entries SET later = '{CODE}';
            UPDATE entries SET detail = '{CODE}', git_branch = 'fix/{CODE}';
            UPDATE conversations SET outline = '{json.dumps({"words": [[f"ls {CODE}", "", ""]]})}';
            CREATE TABLE future (words TEXT PRIMARY KEY) WITHOUT ROWID;
            INSERT INTO future VALUES ('{CODE}')""",
    )
    memory.purge(CODE)
    assert files_holding(home, CODE) == []


def test_a_large_state_is_rebuilt_only_if_freed_pages_hold_the_text(memory, home, monkeypatch):
    memory.status()
    monkeypatch.setattr(copies, "_REBUILT_AT_ONCE", 0)
    run_sql(
        home,
        f"""PRAGMA secure_delete = OFF; CREATE TABLE gone AS SELECT '{f"{CODE} " * 9000}';
            DROP TABLE gone; PRAGMA wal_checkpoint(TRUNCATE)""",
    )
    memory.purge("something else")
    assert files_holding(home, CODE)
    memory.purge(CODE)
    assert files_holding(home, CODE) == []


def test_a_purge_waits_for_a_reader_to_finish_and_says_so(memory, say, home):
    say(memory, "a", f"Use {CODE}.")
    with closing(sqlite3.connect(home / "state/state.db")) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM entries").fetchall()
        assert any("running process" in line for line in memory.purge(CODE).warnings)
        assert any("has not finished" in line for line in memory.status().warnings)
    memory.jobs_run()
    assert files_holding(home, CODE) == []
    assert not any("has not finished" in line for line in memory.status().warnings)


def test_doctor_finds_what_an_older_release_stored(memory, say, home, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(redaction, "_found", lambda *_: ())
        said = say(memory, "a", "Run sshpass -p Vw83kTq61zPd ssh box; DB_PASS=sunflower too.")
        echo = say(memory, "b", "Was it Vw83kTq61zPd? Plant a sunflower.")
        memory.remember("Staging password is Hj52nRx90cLm")
    found = [f for f in memory.doctor().findings if f.subject == "secrets"]
    assert "purge --secrets" in found[0].fix and "Vw83" not in found[0].message
    memory.purge(secrets=True)
    assert files_holding(home, "Vw83kTq61zPd") == files_holding(home, "Hj52nRx90cLm") == []
    assert "=sunflower" not in said() and echo() == "Was it [forgotten]? Plant a sunflower."
    assert [f.state for f in memory.doctor().findings if f.subject == "secrets"] == ["ok"]


def test_a_purged_conversation_leaves_no_byte(memory, say, home):
    say(memory, "a", "Count the quokkaberries.")
    memory.jobs_run()
    memory.forget("conversations/claude-code/a", purge=True)
    assert files_holding(home, "quokkaberr") == []


@pytest.mark.parametrize("of_note", [True, False])
def test_a_purge_killed_at_any_step_is_finished_and_loses_nothing(repo, say, home, of_note):
    with Memory(repo) as memory:
        say(memory, "a", f"The vault opens with {CODE} today. Feed the wombat.")
        key = memory.remember(f"The vault opens with {CODE} today.").key
        memory.write("plan", "Ship on Monday.")
        memory.jobs_run()

    def purge():
        with Memory(repo) as memory:
            memory.forget(key, purge=True) if of_note else memory.purge(CODE)

    step = 0
    for step in killed_at_each_step(home, purge):
        with Memory(repo) as memory:
            if any(home.glob("state/purges/*.json")):
                memory.jobs_run() if step % 2 else purge()
            elif files_holding(home, CODE):  # It had not begun.
                purge()
            assert files_holding(home, "lynxmoss") == [], step
            assert memory.show("conversations/claude-code/a").body.endswith("Feed the wombat.")
            assert memory.show("plan").body == "Ship on Monday."
    assert step > 15


def test_a_lesson_in_an_unknown_encoding_is_named_and_left(memory):
    key = memory.remember(f"The door code is {CODE}.").key
    lesson = Path(memory.write("lessons/door", "Knock.").path)
    lesson.write_text(f"---\ntask: try {CODE}\n---\n本番環境の設定\n", "shift_jis")
    before = lesson.read_bytes()
    assert any(str(lesson) in warning for warning in memory.forget(key, purge=True).warnings)
    assert lesson.read_bytes() == before


@pytest.mark.parametrize("was_forgotten", [False, True])
def test_a_purged_conversation_leaves_the_log(memory, user, say, home, was_forgotten):
    say(memory, "a", "Count the quokkaberries.")
    assert "quokkaberries" in user.hook("SessionStart", source="startup")
    if was_forgotten:
        memory.forget("conversations/claude-code/a")
    memory.jobs_run()
    memory.forget("conversations/claude-code/a", purge=True)
    assert files_holding(home, "quokkaberr") == []


@pytest.mark.parametrize("of_note", [True, False])
def test_each_file_that_could_not_be_read_is_named(memory, of_note):
    text = "金庫の合言葉はひらけごまだんごです"
    path = Path(memory.write("door", text).path)
    path.with_name("kinko.md").write_text(text, "shift_jis")
    with path.with_name("huge.md").open("wb") as huge:
        huge.truncate(2**31)
    result = memory.forget("door", purge=True) if of_note else memory.purge(text)
    unread = [warning for warning in result.warnings if "may be left in" in warning]
    assert "huge.md, which is too large" in unread[0] and "kinko.md, which is not in" in unread[1]


def test_a_file_among_the_notes_that_is_no_note_is_named_and_left(memory):
    path = Path(memory.write("door", "The door opens to quokkaberry.").path)
    path.with_name("scratch.txt").write_text("try quokkaberry")
    path.with_name("door.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff")
    warnings = "\n".join(memory.purge("quokkaberry").warnings)
    assert "scratch.txt" in warnings and "door.png" not in warnings
    assert path.with_name("scratch.txt").read_text() == "try quokkaberry"


def test_a_search_for_secrets_reports_its_progress(memory, say):
    for session in "abc":
        say(memory, session, "Hello.")
    reports = []
    memory.purge(secrets=True, progress=lambda *numbers: reports.append(numbers))
    assert reports[-1] == (3, 3)
