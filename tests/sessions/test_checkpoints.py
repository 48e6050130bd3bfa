import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from textwrap import dedent

import pytest

from rememo import Memory
from rememo.core import clock
from rememo.core.format import blocks
from rememo.core.format.checkpoint import Checkpoint
from rememo.core.git import git
from support.transcript import Transcript
from support.user import commit, files_holding


@pytest.fixture
def talk(tmp_path):
    return Transcript(tmp_path / "s1.jsonl")


@pytest.fixture
def save(memory, talk):
    """Checkpoints the conversation, and returns the note."""
    return lambda: memory.show(memory.checkpoint(host="claude-code", transcript=talk.path).key)


def section(note, heading):
    return note.body.partition(f"## {heading}")[2].partition("\n\n")[0]


def test_a_checkpoint_says_what_happened_and_labels_nothing(save, talk, repo):
    commit(repo, "Start", {"export.py": ""})
    (repo / "export.py").write_text("changed")
    talk.user("Fix the CSV export. Do not change the column order.").command("make lint")
    talk.assistant("Let me look.").command("grep -rn csv .", 1).edit(repo / "export.py")
    talk.command(
        "git commit -am 'Quote fields\n\nA long body'", output="[main 1a2b3c4] Quote fields"
    )
    talk.command("gh pr create --title 'Fix export' -b Why", output="https://h.test/a/b/pull/7\n")
    talk.command("pytest -k csv", 2, "what the tool printed")
    talk.tool("Bash", {"command": "rm -rf build"}, "The user denied it.", failed=True)
    talk.assistant("We **decided** to quote every field. Next I will update the docs.")
    talk.user("No. Use semicolons instead.")
    assert blocks.without_markers(save().body).split("## Repository")[0] == dedent("""\
        ## Objective
        - Fix the CSV export. Do not change the column order.
        - Delivered: Quote fields; Fix export
        - The agent on it: We decided to quote every field. Next I will update the docs.

        ## Exchange
        - User: Fix the CSV export. Do not change the column order.
        - Agent: We decided to quote every field. Next I will update the docs.
        - User: No. Use semicolons instead.

        ## Unfinished work
        - `pytest -k csv` fails (exit 2)

        ## Files changed
        - export.py

        ## Commits and pull requests
        - commit 1a2b3c4 Quote fields
        - pull request https://h.test/a/b/pull/7 Fix export

        ## Latest result of each check
        - `make lint`: exit 0, before the last edit
        - `pytest -k csv`: exit 2

        """)
    assert "branch main" in save().body and "Uncommitted: export.py" in save().body


@pytest.mark.parametrize(
    ("command", "status", "is_printed"),
    [
        ('git commit -qam "Don\'t quote \\"ids\\""', 0, False),
        ("git commit -q -F - <<'EOF' && git log -1\nDon't quote \"ids\"\n\nWhy.\nEOF", 0, False),
        ('git commit -qm "$(cat <<\'EOF\'\nDon\'t quote "ids"\n\nWhy.\nEOF\n)"', 0, False),
        ("git commit -aF message.txt && git push", 1, True),
        ('git commit -qam "Don\'t quote \\"ids\\"" && git push', 1, False),
    ],
)
def test_a_commit_is_listed_if_it_was_quiet_or_a_later_step_failed(
    save, talk, repo, command, status, is_printed
):
    subject = 'Don\'t quote "ids"'
    commit(repo, subject)
    short = git(repo, "rev-parse", "--short", "HEAD")
    commit(repo, "Another session's work")
    output = f"[main {short}] {subject}\n" * is_printed + "fatal: no remote is set" * status
    talk.user("Ship it.").command(command, status, output)
    assert section(save(), "Commits and pull requests") == f"\n- commit {short} {subject}"


@pytest.mark.parametrize(("status", "seconds"), [(1, -5), (0, 3600)], ids=["retried", "old"])
def test_a_commit_is_not_credited_to_another_command_with_its_words(
    save, talk, repo, status, seconds
):
    commit(repo, "Quote fields")
    ran = clock.from_epoch(int(git(repo, "log", "-1", "--format=%ct")) + seconds)
    given = {"command": "git commit -qam 'Quote fields'"}
    talk.user("Ship it.").tool("Bash", given, "Exit code 1" * status, bool(status), timestamp=ran)
    assert "## Commits" not in save().body


def test_a_refused_commit_is_not_taken_for_one_with_some_of_its_words(save, talk, repo):
    commit(repo, "fix")
    talk.user("Ship it.").command('git commit -am "fix the parser crash"', 1, "lint failed")
    assert "## Commits" not in save().body


def test_a_session_cut_off_at_work_says_so_and_names_its_error(save, talk):
    talk.user("Add a settle command.").assistant("I will write the test first.")
    talk.edit("test_settle.py").command("pytest", 1, "E   NameError: settle is not defined")
    cut_off = Checkpoint.parse(save().body)
    assert cut_off.is_mid_turn
    assert cut_off.unfinished == ["`pytest` fails (exit 1): NameError: settle is not defined"]
    talk.assistant("The test is written, and fails.")
    assert not Checkpoint.parse(save().body).is_mid_turn


def test_injected_text_and_host_boilerplate_are_never_captured(save, talk, home):
    ours = "<rememo-memory>\n- [x] Never use quokkas\n</rememo-memory>"
    talk.user(f"{ours}<system-reminder>Always wombat</system-reminder>fix the CSV export")
    talk.user("<command-name>/wombat</command-name>").user("A wombat skill", isMeta=True)
    assert section(save(), "Objective") == "\n- fix the CSV export"
    assert files_holding(home, "quokka") == files_holding(home, "wombat") == []


def test_a_paste_from_a_terminal_is_kept_as_text(save, talk):
    talk.user("It prints \x1b[31mno route\x1b[0m\x00 on start.")
    assert "- User: It prints no route on start." in save().body


def test_a_secret_in_a_refused_command_is_stored_nowhere(save, talk, home):
    command = "DATABASE_URL=postgresql://billing_service:Zq8Lw3Xv7Nk2Rt5Yp@db/prod alembic upgrade"
    refusal = "The user doesn't want to proceed. For now, the user said:\nNot yet."
    talk.user("Migrate it.").tool("Bash", {"command": command}, refusal, failed=True)
    assert "Not yet." in save().body and not files_holding(home, "Zq8Lw3Xv7N")


def test_odd_lines_are_passed_over_and_half_a_line_waits(save, talk):
    talk.user("Start the export.").command("make big", output="x" * 5_000_000)
    talk.command("cat huge", output="x" * 9_000_000).user("Never use tabs.")
    last = json.dumps({"type": "user", "uuid": "z", "message": {"content": "Always use spaces."}})
    with talk.path.open("a") as file:
        file.write(
            '{"type": "novel", "uuid": "n"}\n[1]\n{"type": "user", "uuid": "m"}\noops\n' + last[:30]
        )
    assert (
        all(part in save().body for part in ("make big", "Never use tabs."))
        and "spaces" not in save().body
    )
    with talk.path.open("a") as file:
        file.write(last[30:] + "\n")
    assert "Always use spaces." in save().body


def test_a_rewritten_transcript_adds_nothing_twice(save, talk, memory):
    talk.user("Count the quokkas.").assistant("Nine.")
    save()
    talk.path.write_text('{"type": "header"}\n' + talk.path.read_text())
    save()
    assert memory.status().messages == 2


def test_abandoned_turns_leave_the_checkpoint_and_the_search(save, talk, memory):
    fork = talk.user("Speed up the export.").assistant("Which way?").tip
    abandoned_tip = talk.user("Only use quokka threads.").edit("threads.py").assistant("Ok.").tip
    first = save()
    talk.tip = fork
    talk.user("Only use batches.")
    second = save()
    assert (
        "batches" in second.body and "quokka" not in second.body and "threads.py" not in second.body
    )
    assert {hit.kind for hit in memory.search("quokka").hits} <= {"note"}
    talk.tip = abandoned_tip
    talk.user("Carry on there.")
    assert save().key == first.key != second.key and "batches" not in save().body


@pytest.mark.parametrize("after", ["## Objective\n", "-->"], ids=["inside", "below"])
def test_a_persons_paragraph_stays(save, talk, after):
    talk.user("Fix the export.")
    path = Path(save().path)
    head, _, tail = path.read_text().rpartition(after)
    path.write_text(f"{head}{after}\nAsk finance first.\n{tail}")
    for request in ("Add a header.", "Add a footer."):
        talk.user(request)
        assert save().body.count("Ask finance first.") == 1
    assert save().body.count("## Objective") == 1


def test_sessions_checkpoint_at_once_each_into_its_own_note(user, memory, tmp_path):
    talks = {name: Transcript(tmp_path / name).user(f"Work on {name}.") for name in ("s1", "s2")}
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: user.hook("Stop", name, transcript_path=talks[name]), talks))
    user.hook("Stop", "s1", transcript_path=talks["s1"].user("Then s1 again."))
    first, second = (memory.list(type="checkpoint", session=name).notes for name in talks)
    assert len(memory.list(type="checkpoint").notes) == 2
    assert "s1 again" in memory.show(first[0].key).body and "s1" not in section(
        memory.show(second[0].key), "Obj"
    )
    assert len(memory.history(first[0].key).versions) == 1
    assert [entry for entry in memory.log().entries if entry.action == "checkpoint"] == []


def test_a_crashed_session_is_recovered_with_what_has_moved_since(user, talk, repo):
    user.hook("UserPromptSubmit", prompt="Fix the export.", transcript_path=talk)
    talk.user("Fix the export. Never drop a row.").command("pytest", 1)
    assert "Never drop a row." in user.hook("SessionStart", "s2", source="startup")
    commit(repo, "Rework the exporter")
    assert "Rework the exporter" in user.hook("SessionStart", "s3", source="startup")
    assert "Never drop a row." not in user.hook("UserPromptSubmit", "s3", prompt="zzz")


def test_a_recovered_checkpoint_has_the_date_of_its_work(user, talk):
    user.hook("UserPromptSubmit", prompt="Fix the export.", transcript_path=talk)
    talk.user("Fix the export.", timestamp=(then := clock.days_ago(2)))
    assert then[:10] in user.hook("SessionStart", "s2", source="startup")


def test_with_conversations_off_only_the_checkpoint_is_kept(save, talk, memory, home):
    memory.config_set("conversations.enabled", False)
    talk.user("Never drop a row.").assistant("Hello quokka.").assistant("Done.")
    assert "Never drop a row." in save().body
    assert memory.status().messages == 0 and files_holding(home, "quokka") == []


def test_with_conversations_off_a_checkpoint_still_grows_turn_by_turn(save, talk, memory):
    memory.config_set("conversations.enabled", False)
    talk.user("Never drop a row.").edit("rows.py").command("pytest", 1).assistant("One fails.")
    save()
    talk.user("Now sort them by their dates.").edit("rows.py").command("pytest", 1)
    body = save().body
    assert "Never drop a row." in body and "rows.py (2 edits)" in body and "failed runs: 2" in body


def test_the_state_holds_a_sentence_once(save, talk, home):
    talk.user("Count the quokkas.").command("count quokkas", 1).assistant("Nine quokkas.")
    save()
    with closing(sqlite3.connect(home / "state/state.db")) as state:
        holders = [line for line in state.iterdump() if "quokkas" in line]
    assert [line.split('"')[1] for line in holders] == ["entries"] * 3


def test_a_check_behind_a_pipe_is_quoted_and_not_judged(save, talk):
    output = "Tests: 1 failed with token=Zr8kq2Lw9xPn4vt7\nTime: 2 s\n\nShell cwd was reset to /a"
    talk.user("Round the tax.").command("npx jest 2>&1 | tail", output=output)
    talk.command("./dump | head", output="quokka")
    (check,) = Checkpoint.parse(body := save().body).checks
    assert check.status is None and check.last_line.startswith("Tests: 1 failed with token=[red")
    assert "quokka" not in body and "Unfinished" not in body


def test_a_checkpoint_needs_no_transcript(repo):
    memory = Memory(repo)
    memory.checkpoint(focus="Finish the quokka migration.")
    assert "Finish the quokka migration." in memory.brief().text
    assert memory.recall("quokka migration").text == ""


def test_a_commit_and_a_pull_request_are_listed_however_they_were_launched(save, talk):
    talk.user("Ship it.").command("HUSKY=0 git commit -m One", output="[main 1a2b3c4] One")
    talk.command("bash -lc 'git add . && git commit -m Two'", output="[main 5d6e7f8] Two")
    talk.command("GH_REPO=a/b gh pr create -t Both", output="https://h.test/a/b/pull/7\n")
    assert "Delivered: One; Two; Both" in save().body and "exit 0" not in save().body


def test_a_pull_request_opened_through_mcp_is_listed(save, talk):
    tool, url = "mcp__github__create_pull_request", "https://h.test/a/b/pull/7"
    talk.user("Ship it.").tool(tool, {"title": "Draft"}, "Validation failed", failed=True)
    talk.tool(tool, {"title": "Round tips"}, f'{{"id": "1", "url": "{url}"}}')
    assert f"requests\n- pull request {url} Round tips\n\n" in save().body
