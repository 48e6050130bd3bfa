"""What the user refused or chose for a file comes back, once, when that file is opened."""

import pytest

from support.host_sessions import ClaudeCode
from support.transcript import Transcript

REFUSED = "The user doesn't want to proceed with this tool use. To tell you why, the user said:\n"


@pytest.fixture
def earlier(user, tmp_path):
    return Transcript(tmp_path / "t.jsonl").user("Speed up the till.")


def refuse(talk, path, words):
    return talk.tool("Edit", {"file_path": str(path)}, REFUSED + words, failed=True)


def test_a_refusal_comes_once_and_only_with_its_file(earlier, user, repo, memory):
    refuse(earlier, repo / "till/cache.py", "No globals here.").edit(repo / "till/cache.py")
    user.hook("Stop", transcript_path=earlier.assistant("Done."))
    later = ClaudeCode(repo)
    assert later.read(repo / "web/cache.py") == ""
    assert "refused an edit of it: No globals here." in later.read(repo / "till/cache.py")
    assert later.read(repo / "till/cache.py") == ""

    hit = memory.search("globals", kind="message").hits[0]
    memory.forget(f"{hit.key}#{hit.ref}")
    assert later.read(repo / "till/cache.py", agent_id="a1") == ""


@pytest.mark.parametrize("words", ["wait, one moment", "Is a global dictionary thread safe?"])
def test_a_pause_or_a_question_is_no_refusal_to_pass_on(earlier, user, repo, words):
    user.hook("Stop", transcript_path=refuse(earlier, repo / "a.py", words).assistant("Done."))
    assert ClaudeCode(repo).read(repo / "a.py") == ""


def test_a_choice_comes_with_the_file_that_it_led_to(earlier, user, repo):
    earlier.tool("AskUserQuestion", {}, toolUseResult={"answers": {"Evict by what?": "By age"}})
    earlier.edit(repo / "a.py").assistant("Done.").user("Now the receipt.").edit(repo / "b.py")
    user.hook("Stop", transcript_path=earlier.assistant("Done."))
    later = ClaudeCode(repo)
    assert 'Asked "Evict by what?", the user chose: By age' in later.read(repo / "a.py")
    assert later.read(repo / "b.py") == ""


def test_a_refusal_says_what_was_refused(earlier, user, repo):
    earlier.assistant("The till is slow. I will cache prices in a module-level dictionary.")
    user.hook("Stop", transcript_path=refuse(earlier, repo / "a.py", "Not on this branch."))
    told = ClaudeCode(repo).read(repo / "a.py")
    assert "Not on this branch." in told and "cache prices" in told and "slow" not in told


def test_an_interruption_after_which_the_edit_was_made_is_not_passed_on(earlier, user, repo):
    refuse(earlier, repo / "a.py", "hold on, fetching yesterday's profiler dump first")
    earlier.assistant("Waiting.").user("Here it is.").edit(repo / "a.py")
    user.hook("Stop", transcript_path=earlier.assistant("Done."))
    assert ClaudeCode(repo).read(repo / "a.py") == ""


@pytest.mark.parametrize(("was_reworked", "sessions"), [(True, 3), (False, 1)])
def test_a_refusal_lapses_once_later_sessions_have_edited_the_file(
    earlier, user, repo, tmp_path, was_reworked, sessions
):
    refuse(earlier, repo / "a.py", "No globals here.")
    user.hook("Stop", transcript_path=earlier.edit(repo / "a.py") if was_reworked else earlier)
    for number in range(sessions):
        assert "No globals" in ClaudeCode(repo).read(repo / "a.py", agent_id=f"a{number}")
        talk = Transcript(tmp_path / f"{number}.jsonl").user("Tidy it.")
        call = {
            "type": "tool_use",
            "id": "c",
            "name": "Edit",
            "input": {"file_path": f"{repo}/a.py"},
        }
        talk.line("assistant", [call], timestamp="2999-01-01T00:00:00Z")
        talk.user([{"type": "tool_result", "tool_use_id": "c"}], timestamp="2999-01-01T00:00:00Z")
        user.hook("Stop", f"later{number}", transcript_path=talk)
    assert ClaudeCode(repo).read(repo / "a.py") == ""
