import pytest

from rememo import Memory
from rememo.errors import BadInput, NotFound
from support.past_sessions import PastSession, commit_at
from support.user import git


def hashes(why):
    return [commit.hash for commit in why.commits]


def test_a_file_has_its_notes_commits_and_sessions_through_a_rename(memory, repo, shop):
    cited = memory.remember("The till works in whole cents.", cite="till.py").key
    governs = memory.remember("Money code has no floats.", path="money/**/*.py").key
    memory.write("old", "The till rounds up.", cite="till.py", status="retired")
    (repo / "money").mkdir()
    git(repo, "mv", "till.py", "money/cash.py")
    moved = commit_at(repo, "2024-04-01T09:00:00Z", "Move the till")

    why = memory.why("money/cash.py")

    assert {note.key for note in why.notes} == {cited, governs}
    assert hashes(why) == [moved, shop.fix, shop.start]
    (session,) = why.sessions
    (turn,) = session.parts
    assert "cent off" in turn.request and "even cent" in turn.conclusion


def test_a_line_has_only_what_changed_it_even_after_it_has_moved(memory, repo, shop):
    other = PastSession(repo, "other-1", "2024-05-01T10:00:00Z").user("Add a fee.")
    other.edit(repo / "till.py").commits(repo, "Add c", {"till.py": "a = 1\nb = even(2)\nc = 3\n"})
    memory.import_("transcripts")
    (repo / "till.py").write_text("import even\na = 1\nb = even(2)\nc = 3\n")

    why = memory.why("till.py:3")

    assert hashes(why) == [shop.fix, shop.start]
    assert [session.id for session in why.sessions] == ["rounding-1"]
    assert "Line 1 is not committed yet." in memory.why("till.py:1").warnings
    assert "No session is known" in memory.why("till.py:2").warnings[0]


def test_a_session_that_only_committed_is_found_after_a_rebase(memory, repo):
    commit_at(repo, "2024-01-01T09:00:00Z", "Start")
    session = PastSession(repo, "script-1").user("Regenerate the price table.")
    made = session.commits(repo, "Regenerate prices", {"prices.csv": "1\n"})
    session.assistant("The table has the spring prices.")
    git(repo, "commit", "-q", "--amend", "--no-edit")
    memory.import_("transcripts")

    why = memory.why("prices.csv")

    assert hashes(why) != [made] and [found.id for found in why.sessions] == ["script-1"]


def test_a_session_is_tied_to_its_commit_though_the_push_after_it_failed(memory, repo):
    commit_at(repo, "2024-01-01T09:00:00Z", "Start")
    session = PastSession(repo, "script-1").user("Regenerate the price table.")
    made = commit_at(repo, session.time.isoformat(), "Regenerate prices", {"prices.csv": "1\n"})
    output = f"[main {made[:7]}] Regenerate prices\nerror: failed to push some refs"
    session.command('git commit -am "Regenerate prices" && git push', 1, output)
    memory.import_("transcripts")

    assert [found.id for found in memory.why("prices.csv").sessions] == ["script-1"]


def test_beyond_the_limit_the_commits_that_wrote_most_of_it_stay(memory, repo):
    body = "".join(f"line {number}\n" for number in range(20))
    first = commit_at(repo, "2020-01-01T09:00:00Z", "Write it", {"a.txt": body})
    for day in range(1, 5):
        last = commit_at(repo, f"2021-01-0{day}T09:00:00Z", "Bump", {"a.txt": f"{body}v{day}\n"})

    why = memory.why("a.txt", limit=2)

    assert (hashes(why), why.omitted_commits) == ([last, first], 3)


def test_a_path_is_taken_as_people_and_tools_write_it(memory, repo):
    made = commit_at(
        repo, "2024-01-01T09:00:00Z", "Add", {"app/[id] é.py": "x\n", "app/i é.py": ""}
    )
    commit_at(repo, "2024-01-02T09:00:00Z", "Other", {"app/i é.py": "y\n"})
    inside = Memory(repo / "app")
    spellings = ["[id] é.py", "app/[id] é.py", str(repo / "app/[id] é.py"), "[id] é.py:1:4"]

    assert [hashes(inside.why(spelling)) for spelling in spellings] == [[made]] * 4
    assert len(inside.why(".").commits) == len(memory.why(".").commits) == 2


@pytest.mark.parametrize(
    ("place", "error", "cause"),
    [
        ("nowhere.py", NotFound, "no file nowhere.py"),
        ("till.py:3", BadInput, "no line 3"),
        ("till.py:0", BadInput, "no line 0"),
        ("../outside.py", BadInput, "not a path in this project"),
        ("--output=x", NotFound, "no file --output=x"),
    ],
)
def test_a_place_that_is_not_there_is_named(memory, shop, place, error, cause):
    with pytest.raises(error, match=cause):
        memory.why(place)


def test_a_deleted_file_and_a_folder_outside_git_are_explained_too(memory, repo, shop, tmp_path):
    git(repo, "rm", "-q", "till.py")
    removed = commit_at(repo, "2024-06-01T09:00:00Z", "Drop the till")
    assert hashes(memory.why("till.py"))[0] == removed
    (plain := tmp_path / "plain").mkdir()
    PastSession(plain, "plain-1").user("Write a list.").edit(plain / "list.txt")
    Memory(plain).import_("transcripts")
    assert [session.id for session in Memory(plain).why("list.txt").sessions] == ["plain-1"]


def test_the_command_answers_why_a_file_is_as_it_is(user, shop):
    told = user.run("why", "till.py:2").stdout

    assert "Round half to even" in told and "cent off" in told and "even cent" in told
    assert user.json("why", "till.py").keys() >= {"notes", "commits", "sessions"}
