import shutil
from pathlib import Path

import pytest

from rememo.errors import BadInput, NotFound, ReadOnly
from rememo.store.files import tombstones
from rememo.store.files.remotes import HISTORY
from support.machines import folder_of, scope_files
from support.transcript import Transcript
from support.user import git


def exchange(first, second):
    first.sync()
    result = second.sync()
    first.sync()
    assert scope_files(first) == scope_files(second)
    return result


def remote_history(remote):
    return git(remote, "log", "--all", "-p")


def test_notes_from_before_the_first_sync_meet(machine, remote):
    laptop, desktop = machine("laptop"), machine("desktop")
    for memory, fact in ((laptop, "Invoices round half to even."), (desktop, "Deploy on Mondays.")):
        memory.remember(fact)
        memory.append("slots/guidance", f"- {fact}")
    assert laptop.sync(remote=remote).sent == 2
    assert desktop.sync(remote=remote).received == 2
    assert exchange(laptop, desktop).warnings == ()
    assert len(laptop.show("slots/guidance").body.split("\n")) == 2
    assert "Mondays" in laptop.search("when do we deploy").hits[0].text
    assert "Mondays" in (folder_of(laptop) / "MEMORY.md").read_text(encoding="utf-8")
    assert (laptop.sync().sent, laptop.sync().received) == (0, 0)


def test_appends_and_fields_from_both_sides_are_kept(pair):
    laptop, desktop = pair
    laptop.append("plan", "from the laptop")
    desktop.write("plan", desktop.show("plan").body, force=True, name="The plan")
    desktop.append("plan", "from the desktop")
    assert exchange(laptop, desktop).clashes == ()
    note = laptop.show("plan")
    assert sorted(note.body.split("\n")[3:]) == ["from the desktop", "from the laptop"]
    assert note.name == "The plan"


def test_a_clash_keeps_both_texts_flagged_until_one_is_forgotten(pair):
    laptop, desktop = pair
    laptop.replace("plan", "second line", "use postgres")
    desktop.replace("plan", "second line", "use sqlite")
    [clash] = exchange(laptop, desktop).clashes
    for memory in pair:
        assert {memory.search(word).hits[0].key for word in ("postgres", "sqlite")} == {
            "project:plan",
            clash,
        }
        assert any(clash in warning for warning in memory.status().warnings)
    assert not any(b"<<<<" in content for content in scope_files(laptop).values())
    laptop.forget(clash)
    assert exchange(laptop, desktop).clashes == ()


def test_one_key_written_twice_holds_both_texts_and_is_flagged(pair):
    laptop, desktop = pair
    laptop.write("deploy", "Use the script.")
    desktop.write("deploy", "Use the pipeline.")
    assert len(exchange(laptop, desktop).clashes) == 1
    assert set(laptop.show("deploy").body.split("\n")) == {"Use the script.", "Use the pipeline."}


def test_forgetting_travels_with_its_tombstone_and_can_be_undone(pair):
    laptop, desktop = pair
    laptop.forget("plan")
    exchange(laptop, desktop)
    with pytest.raises(NotFound):
        desktop.show("plan")
    assert len(list((folder_of(desktop) / tombstones.FOLDER).iterdir())) == 1
    desktop.restore("plan", desktop.history("plan").versions[0].version)
    exchange(desktop, laptop)
    assert "second line" in laptop.show("plan").body


@pytest.mark.parametrize("order", [1, -1])
def test_new_words_outlive_a_forget_elsewhere(pair, order):
    laptop, desktop = pair
    laptop.forget("plan")
    desktop.append("plan", "new words")
    assert len(exchange(*pair[::order]).clashes) == 1
    assert "new words" in laptop.show("plan").body


def test_an_overfilled_slot_is_flagged_and_not_cut(pair):
    laptop, desktop = pair
    laptop.slot_create("risks", limit=30)
    exchange(laptop, desktop)
    laptop.append("slots/risks", "a" * 25)
    desktop.append("slots/risks", "b" * 25)
    assert "51 of 30" in exchange(laptop, desktop).warnings[0]
    assert len(laptop.show("slots/risks").body) == 51
    assert "51 of 30" in laptop.status().warnings[0]


def test_a_read_only_slot_follows_its_owner(pair):
    laptop, desktop = pair
    laptop.slot_create("rules", read_only=True)
    exchange(laptop, desktop)
    laptop.slot_set("rules", read_only=False)
    laptop.append("slots/rules", "No force pushes.")
    exchange(laptop, desktop)
    assert desktop.show("slots/rules").body == "No force pushes."


def test_a_checkpoint_continues_on_the_other_machine(pair, tmp_path):
    laptop, desktop = pair
    transcript = Transcript(tmp_path / "t.jsonl").user("Add refunds. Never touch legacy_billing.")
    laptop.checkpoint(host="claude-code", transcript=transcript.assistant("Started.").path)
    exchange(laptop, desktop)
    assert "Never touch legacy_billing." in desktop.brief().text.partition("Earlier work")[2]


def test_only_the_scope_asked_for_travels(pair, remote):
    laptop, desktop = pair
    laptop.remember("I prefer tabs.", scope="personal")
    laptop.config_set("summarizer.command", "my-summarizer")
    (folder_of(laptop) / "run.sh").write_text("echo hello")
    laptop.sync()
    for absent in ("tabs", "my-summarizer", "run.sh", "MEMORY.md"):
        assert absent not in remote_history(remote)
    with pytest.raises(BadInput, match="--personal --remote URL"):
        laptop.sync(personal=True)
    laptop.sync(personal=True, remote=remote)
    assert desktop.sync().received == 0
    desktop.sync(personal=True, remote=remote)
    assert desktop.search("tabs").hits[0].key.startswith("personal:")


def test_a_first_sync_points_out_personal_notes_on_the_remote(pair, machine, remote):
    laptop, _ = pair
    laptop.remember("I prefer tabs.", scope="personal")
    assert laptop.sync(personal=True, remote=remote).warnings == ()
    new = machine("new")
    assert "--personal" in new.sync(remote=remote).warnings[0]
    assert new.sync().warnings == ()


def test_hand_written_files_travel_byte_for_byte_but_without_secrets(pair, remote):
    laptop, desktop = pair
    token = "ghp_" + "a" * 36
    (folder_of(laptop) / "café notes.md").write_bytes("Ünïcode\r\n".encode("utf-16"))
    (folder_of(laptop) / "ci.md").write_text(f"---\nname: CI\nuse: {token} x\n---\nIt is {token}\n")
    (folder_of(laptop) / "aux.md").write_text("Windows cannot hold this name.")
    assert "'aux.md' stays here" in laptop.sync().warnings[0]
    desktop.sync()
    assert scope_files(desktop)["café notes.md"] == scope_files(laptop)["café notes.md"]
    assert (desktop.show("ci").name, desktop.show("ci").warnings) == ("CI", ())
    assert token not in remote_history(remote)
    assert (desktop.sync().sent, laptop.sync().sent) == (0, 0)


def test_a_file_in_an_unknown_encoding_loses_only_its_secret(pair):
    laptop, desktop = pair
    (folder_of(laptop) / "ci.md").write_text(f"本番環境の設定 ghp_{'a' * 36}", "shift_jis")
    laptop.sync()
    desktop.sync()
    assert scope_files(desktop)["ci.md"].decode("shift_jis").startswith("本番環境の設定 [redacted")


def test_purge_says_that_git_still_holds_the_text(pair):
    assert any("git history" in line for line in pair[0].forget("plan", purge=True).warnings)


@pytest.mark.parametrize("has_synced", [True, False])
def test_what_is_purged_before_a_sync_never_reaches_the_remote(machine, remote, has_synced):
    laptop, desktop = machine("laptop"), machine("desktop")
    laptop.config_set("sync.versioned", True)
    laptop.write("plan", "Ship it.")
    if has_synced:
        laptop.sync(remote=remote)
    desktop.write("other", "Stays.")
    desktop.sync(remote=remote)
    laptop.append("plan", "The code is lynxmoss5820.")
    laptop.jobs_run()
    laptop.purge("lynxmoss5820")
    laptop.sync(remote=remote)
    assert exchange(laptop, desktop).clashes == ()
    assert desktop.show("plan").body == "Ship it.\nThe code is [forgotten]."
    assert "lynxmoss" not in remote_history(remote) and laptop.show("other").body == "Stays."
    assert "lynxmoss" in remote_history(folder_of(laptop) / HISTORY)


def test_a_history_can_be_started_afresh_without_a_purged_note(pair, remote):
    laptop, desktop = pair
    laptop.write("other", "Stays.")
    laptop.forget("plan", purge=True)
    branch = exchange(laptop, desktop).branch
    git(remote, "branch", "-D", branch)
    for memory in pair:
        shutil.rmtree(folder_of(memory) / HISTORY)
    assert [memory.sync(remote=remote).clashes for memory in pair] == [(), ()]
    assert "Stays." in remote_history(remote) and "second line" not in remote_history(remote)


def test_an_empty_remote_stops_syncing_and_read_only_mode_refuses(pair):
    laptop, desktop = pair
    assert laptop.sync(remote="").remote == ""
    with pytest.raises(BadInput, match="no remote"):
        laptop.sync()
    desktop.config_set("mode", "read-only")
    with pytest.raises(ReadOnly):
        desktop.sync()


def test_sessions_sync_when_they_start_and_end(user, machine, remote, repo):
    user.run("remember", "Invoices round half to even.")
    assert user.json("sync", "--remote", Path("..", "remote.git"))["sent"] == 1
    other = machine("desktop", repo)
    other.remember("Deploy on Mondays.")
    other.sync(remote=remote)
    user.hook("SessionStart", source="startup")
    user.run("jobs", "run")
    assert "Mondays" in user.run("search", "deploy").stdout
    user.run("remember", "Refunds take five days.")
    user.hook("SessionEnd")
    user.run("jobs", "run")
    assert "Refunds take five days." in remote_history(remote)


def test_a_remote_may_use_sha256(machine, tmp_path):
    git(tmp_path, "init", "-q", "--bare", "--object-format=sha256", remote := tmp_path / "r.git")
    laptop, desktop = machine("laptop"), machine("desktop")
    for memory, name in ((laptop, "plan"), (desktop, "ports")):
        memory.write(name, f"The {name}.")
        memory.sync(remote=str(remote))
    assert (laptop.sync().received, desktop.sync().received) == (1, 0)
    assert scope_files(laptop) == scope_files(desktop)


def test_a_conflicted_copy_stays_on_its_machine(pair):
    laptop, desktop = pair
    (folder_of(laptop) / "plan.sync-conflict-20310102-101500-ABCDEFG.md").write_text("Old text.")
    assert any("conflicted copy" in warning for warning in laptop.sync().warnings)
    assert desktop.sync().received == 0
