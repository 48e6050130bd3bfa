"""An editor, an agent's file tools or git change a note's file, and its text is not lost."""

import shutil
from pathlib import Path

import pytest

from rememo import Memory, errors
from rememo.store.state import versions
from support.user import inside

SAVED = "Drain the lynx queue before a failover."


def bodies(memory, key):
    return [version.body for version in memory.history(key).versions]


def stored(memory):
    return inside(memory, lambda w: w.state.column("SELECT content FROM versions"))


@pytest.mark.parametrize("loses_index", [False, True])
@pytest.mark.parametrize("new_text", ["TODO", None])
@pytest.mark.parametrize("by_hand", [False, True])
def test_the_last_text_can_be_restored(memory, repo, by_hand, new_text, loses_index):
    path = Path(memory.write("runbook", SAVED).path)
    if by_hand:
        path = path.with_name("manual.md")
        path.write_text(SAVED)
    version, cache = memory.show(path.stem).version, inside(memory, lambda w: w.home.cache)
    memory.close()
    if loses_index:
        shutil.rmtree(cache)
    if new_text:
        path.write_text(new_text)
    else:
        path.unlink()
    with Memory(repo) as later:
        last = later.history(path.stem).versions[-1]
        assert (last.body, last.action) == (SAVED, "outside")
        later.restore(path.stem, version)
        assert later.show(path.stem).body == SAVED
        assert not new_text or bodies(later, path.stem) == [SAVED, new_text, SAVED]


def test_changes_of_branch_and_renames_add_no_versions_and_no_secrets(memory):
    path = Path(memory.write("runbook", SAVED).path)
    memory.append("runbook", "Then page the lead.")
    secret = "ghp_" + "a1B2c3" * 6
    for text in [f"On main: {secret}", "On a branch."] * 3:
        path.write_text(text)
        memory.list()
    path.rename(path.with_name("renamed.md"))
    memory.list()
    assert len(stored(memory)) == 5  # two saved, two from git, and the current one
    assert secret.encode() not in b"".join(stored(memory))


def test_a_purge_reaches_a_note_that_was_deleted_by_hand(memory):
    Path(memory.write("runbook", SAVED).path).unlink()
    memory.forget("runbook", purge=True)
    assert stored(memory) == []


def test_only_what_was_replaced_expires(memory):
    memory.write("kept", "Still here.")
    Path(memory.write("deleted", SAVED).path).unlink()

    def expire_all(workspace):
        workspace.journal.notice_deletions()
        versions.expire(workspace.state, -1)

    inside(memory, expire_all)
    assert [b"Still here." in content for content in stored(memory)] == [True]
    with pytest.raises(errors.NotFound):
        memory.history("deleted")


def test_a_deleted_copy_is_no_part_of_its_original_s_history(memory):
    path = Path(memory.write("runbook", SAVED).path)
    (copy := path.with_name("copy.md")).write_text(path.read_text().replace(SAVED, "Another."))
    memory.list()
    copy.unlink()
    assert (bodies(memory, "runbook"), bodies(memory, "copy")) == ([SAVED], ["Another."])
