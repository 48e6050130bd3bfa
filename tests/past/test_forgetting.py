import json
import shutil

import pytest

from rememo import Memory
from rememo.errors import NotFound
from support.host_sessions import ClaudeCode
from support.past_sessions import PastSession, commit_at
from support.user import files_holding, git


def test_a_forgotten_conversation_goes_with_its_checkpoint_and_no_import_restores_it(memory, shop):
    checkpoint = memory.sessions(until="2024-03-06").sessions[0].checkpoint

    assert memory.forget("conversations/claude-code/export").key == shop.export.key
    shop.export.user("And the ledger's index?")
    result = memory.import_("transcripts")

    assert (result.imported, result.forgotten) == (0, 1)
    assert [session.id for session in memory.sessions().sessions] == ["rounding-1"]
    assert memory.search("ledger").hits == ()
    with pytest.raises(NotFound, match="was forgotten"):
        memory.show(shop.export.key)
    with pytest.raises(NotFound):
        memory.history(checkpoint)


def test_a_session_that_is_still_running_stays_forgotten_and_its_notes_are_named(memory, repo):
    live = ClaudeCode(repo, "live-1")
    live.turn("The walrus key is under the mat.")
    note = Memory(repo, agent="claude-code", session="live-1").remember("Lint with ruff.").key

    forgotten = memory.forget("project:conversations/claude-code/live-1")
    live.turn("So the walrus can get in.")
    live.fire("end")
    memory.jobs_run()

    assert note in forgotten.warnings[0]
    assert memory.search("walrus").hits == () == memory.sessions().sessions
    assert [listed.key for listed in memory.list().notes] == [note]


@pytest.fixture
def fork(memory, repo, shop):
    def fork(name, of=shop.export):
        forked = PastSession(repo, name, "2024-03-09T10:00:00Z")
        shutil.copy(of.path, forked.path)
        forked.tip = of.tip
        forked.user(f"Now count the herons, {name}.").assistant("Two.")
        memory.import_("transcripts")
        return forked

    return fork


def test_a_fork_made_later_brings_nothing_back(memory, shop, fork):
    memory.forget(shop.export.key)
    later = fork("later")

    assert memory.search("ledger").hits == ()
    assert [hit.key for hit in memory.search("herons").hits] == [later.key]


def test_forks_made_before_lose_their_copy_and_keep_their_own(memory, home, shop, fork):
    first = fork("first")
    second = fork("second", of=first)
    memory.jobs_run()
    checkpoints = {s.id: s.checkpoint for s in memory.sessions().sessions}
    memory.append(checkpoints["first"], "Ask about the storks.")
    before = memory.show(checkpoints["second"])
    assert "ledger" in before.body

    warning = memory.forget(shop.export.key, purge=True).warnings[0]
    assert first.key in warning and second.key in warning
    memory.jobs_run()

    assert files_holding(home, "ledger") == []
    assert "herons, second" in memory.show(second.key).body
    after = memory.show(checkpoints["second"])
    assert "herons, second" in after.body and after.updated == before.updated
    assert all(word in memory.show(checkpoints["first"]).body for word in ("herons", "storks"))


def test_forgetting_a_fork_takes_nothing_from_its_original_or_a_sibling(memory, home, shop, fork):
    first, _ = fork("first"), fork("second")
    original = memory.show(shop.export.key).body
    assert "were kept there" in memory.forget(first.key).warnings[0]

    memory.jobs_run()
    memory.close()
    for path in home.glob("state/state.db*"):
        path.unlink()
    memory.import_("transcripts")
    assert memory.show(shop.export.key).body == original


def test_of_two_that_went_on_from_one_start_neither_is_erased_with_the_other(memory, shop, fork):
    other = fork("other")
    shop.export.user("Now sort the columns.")
    memory.import_("transcripts")

    warning = memory.forget(shop.export.key).warnings[0]

    assert other.key in warning and "kept whole" in warning
    assert {hit.key for hit in memory.search("ledger", kind="message").hits} == {other.key}
    assert memory.search("sort columns").hits == ()


def test_a_forgotten_chat_is_not_imported_again(memory, tmp_path):
    chat = {"id": "c1", "messages": [{"role": "user", "text": "Feed the walrus."}]}
    (tmp_path / "chats.jsonl").write_text(json.dumps(chat))
    memory.import_("chat", tmp_path / "chats.jsonl")

    memory.forget(memory.search("walrus").hits[0].key)

    assert memory.import_("chat", tmp_path / "chats.jsonl").forgotten == 1
    assert memory.search("walrus").hits == ()


def test_a_forgotten_commit_stays_out_through_a_new_index_and_a_rebase(memory, user, repo, home):
    message = "Cap the webhook retries at 7\n\nThe gateway bans webhook senders after 8 retries."
    commit_at(repo, "2024-01-01T09:00:00Z", "Start", {"a.py": ""})
    made = commit_at(repo, "2024-01-02T09:00:00Z", message, {"a.py": "7"})
    prompt = "Why did we cap the webhook retries for the gateway?"
    assert "bans" in memory.recall(prompt).text

    user.run("forget", f"commits/{made[:7]}")
    git(repo, "commit", "-q", "--amend", "--no-edit")
    memory.close()
    shutil.rmtree(home / "cache")

    assert git(repo, "rev-parse", "HEAD") != made
    assert (memory.recall(prompt).text, memory.search("webhook").hits) == ("", ())
    assert [commit.message for commit in memory.why("a.py").commits] == ["Start"]
