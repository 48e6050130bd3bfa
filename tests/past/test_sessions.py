import shutil
import sys
from pathlib import Path

import pytest

from rememo import Memory
from rememo.errors import BadInput
from support.host_sessions import ClaudeCode
from support.past_sessions import PastSession


def ids(found):
    return [session.id for session in found.sessions]


def test_a_session_says_what_it_was_about_did_and_concluded(memory, shop):
    rounding, export = memory.sessions().sessions

    assert (rounding.key, rounding.host) == (shop.rounding.key, "claude-code")
    assert (rounding.started[:16], rounding.ended[:13]) == ("2024-03-05T10:00", "2024-03-07T15")
    assert "cent off" in rounding.objective
    assert rounding.branches == ("main", "receipts")
    assert rounding.files == ("till.py", "paper/receipt.py")
    assert rounding.commits == (f"commit {shop.fix[:7]} Round half to even",)
    assert export.conclusion == "It reopens the ledger for each row."


def test_a_session_that_broke_off_has_no_conclusion_but_open_work(user, shop, memory, repo):
    broken = PastSession(repo, "broken", "2024-03-09T09:00:00Z").user("Add a refund command.")
    broken.assistant("My plan is to write the test first.").edit(repo / "test_refund.py")
    broken.command("pytest -q", 1, "E   ImportError: no refund")
    memory.import_("transcripts")

    latest, *finished = user.run("sessions").stdout.split("\n\n")

    assert "(no closing answer): My plan" in latest and "Concluded" not in latest
    assert "Unfinished: `pytest -q` fails (exit 1)" in latest
    assert len(finished) == 2 and not any("Last said" in text for text in finished)


def test_a_session_says_each_thing_once_and_whole(user, memory, repo):
    opening = " ".join(f"Refund step {number} has to reach the ledger too." for number in range(9))
    talk = PastSession(repo, "long", "2024-03-09T09:00:00Z")
    later = "Now make the receipt show which card the refund went back to."
    for request in (opening, opening, later):
        talk.user(request).assistant("That is clear to me.")
    talk.edit(repo / "receipt.py")
    memory.import_("transcripts")

    told = user.run("sessions").stdout

    assert f"About: {later}" in told
    assert told.count("Refund step 0") == told.count(later) == 1 and "[…] […]" not in told


def test_a_resumed_session_is_on_each_day_and_branch_of_its_work_and_no_other(memory, shop):
    days = {day: memory.sessions(since=f"2024-03-0{day}", until=f"2024-03-0{day}") for day in "567"}

    assert [ids(found) for found in days.values()] == [["rounding-1"], ["export-1"], ["rounding-1"]]
    (first,), (second,) = days["5"].sessions[0].parts, days["7"].sessions[0].parts
    assert "even cent" in first.conclusion and first.files == ("till.py",)
    assert (second.request, second.branch) == ("Now print the tip on receipts.", "receipts")
    assert ids(memory.sessions(branch="receipts")) == ["rounding-1"]
    assert ids(memory.sessions(branch="main")) == ["rounding-1", "export-1"]
    assert ids(memory.sessions(branch="receipts", until="2024-03-06")) == []


def test_sessions_are_picked_by_a_file_or_its_folder_before_the_limit(memory, shop):
    assert ids(memory.sessions(file="paper")) == ids(memory.sessions(file="./till.py"))
    assert ids(memory.sessions(file="paper")) == ["rounding-1"]
    assert ids(memory.sessions(file="pap")) == []
    assert ids(memory.sessions(file="till.py", since="2024-03-06")) == []
    limited = memory.sessions(until="2024-03-06", limit=1)
    assert (ids(limited), limited.omitted) == (["export-1"], 1)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot change a process's zone")
def test_a_day_is_the_users_own(memory, repo, time_zone):
    PastSession(repo, "late", "2024-03-06T03:00:00Z").user("One more fix.")
    memory.import_("transcripts")
    time_zone("PST8")

    assert ids(memory.sessions(since="2024-03-05", until="2024-03-05")) == ["late"]
    assert ids(memory.sessions(since="2024-03-06")) == []


@pytest.mark.parametrize(
    ("since", "until", "cause"),
    [
        ("last week", None, "Cannot read the date"),
        ("2024-02-30", None, "Cannot read the date"),
        ("2024-03-06", "2024-03-05", "ends before it starts"),
    ],
)
def test_a_period_that_makes_no_sense_is_refused(memory, since, until, cause):
    with pytest.raises(BadInput, match=cause):
        memory.sessions(since=since, until=until)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot delete an open file")
def test_a_live_session_is_listed_from_its_checkpoint_where_its_words_are_not(repo, home):
    live = ClaudeCode(repo, "live-1")
    live.turn("Speed up the export.", "It now opens the ledger once.")
    with Memory(repo) as memory:
        (here,) = memory.sessions(since="today").sessions
        notes = Path(memory.status().folder)
    for path in (home / "state").glob("state.db*"):  # as on a machine that got it by a sync
        path.unlink()
    shutil.rmtree(home / "cache")

    (there,) = Memory(repo).sessions(since="1d", branch="main").sessions

    assert notes.is_dir() and there.key == here.checkpoint
    assert (there.objective, there.conclusion) == (here.objective, here.conclusion)
    assert there.conclusion == "It now opens the ledger once."


def test_the_command_answers_what_was_done_on_a_day(user, shop):
    day = user.run("sessions", "--since", "2024-03-07", "--until", "2024-03-07").stdout

    assert "print the tip" in day and "line for the tip" in day and "paper/receipt.py" in day
    assert "even cent" not in day and "ledger" not in day
    listed = user.json("sessions")["sessions"][0]
    assert listed.keys() >= {"key", "host", "started", "ended", "objective"}


def test_a_session_can_be_reopened_while_its_host_has_it(user, memory, repo, shop):
    command = f"cd {repo} && claude --resume export-1"
    assert memory.search("nightly export").hits[0].resume == command
    assert user.run("search", "export").stdout.count(f"Reopen: {command}") == 1
    assert "&& claude --resume rounding-1" in user.run("sessions").stdout

    shop.rounding.path.unlink()

    assert [session.resume for session in memory.sessions().sessions] == ["", command]


def test_search_by_speaker(memory, shop):
    def said(query, speaker):
        return [hit.text for hit in memory.search(query, speaker=speaker).hits if not hit.weak]

    assert said("receipts", "user") == ["Now print the tip on receipts."]
    assert said("receipts", "agent") == ["Receipts have a line for the tip."]
    assert len(said("", "user")) == 3
