import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from rememo import Memory
from rememo.core.language import stems
from rememo.errors import Unavailable
from support.user import commit, git

NOTES = {
    "ja": "本番環境の設定を変更",
    "zh": "重启nginx服务",
    "disk": 'Order a 5"disk',
    "cant": "We can't deploy on Fridays",
    "flag": "Pass --dry-run first",
    "vec": "Prefer std::vec here",
    "pkg": "Pin @scope/pkg",
    "not": "Do NOT",
    "round": "Invoices round half to even",
    "ident": "Call fetchOrderLines once",
    "s3": "Backups go to s3",
    "cpp": "The engine is C++",
    "c": "The driver is C, and the invoices printer",
}
FOUND_BY = {
    **dict.fromkeys(["設定", "本番環境"], "ja"),
    **dict.fromkeys(["服务", "nginx", "启"], "zh"),
    **dict.fromkeys(["even invoices", "how should we round our invoices?", "rounding"], "round"),
    **dict.fromkeys(["order lines fetch", "fetch_order_lines", "fetchorderlines"], "ident"),
    '5"disk': "disk",
    "can't": "cant",
    "--dry-run": "flag",
    "std::vec": "vec",
    "@scope/pkg": "pkg",
    "NOT": "not",
    "S3": "s3",
    "c++": "cpp",
}


def test_awkward_queries_find_their_note(memory):
    for key, text in NOTES.items():
        memory.write(f"n/{key}x", text)
    found = {query: memory.search(query).hits[0].text for query in FOUND_BY}
    assert found == {query: NOTES[key] for query, key in FOUND_BY.items()}
    assert [memory.search(query).hits for query in ("(", "*", '"', "", "\0", "0\ud800")] == [()] * 6


def test_checkpoints_are_found_and_counted_only_when_asked_for(memory):
    folder = Path(memory.write("queue", "The otter queue drains at night.").path).parent
    (folder / "checkpoints").mkdir()
    for number in range(250):
        (folder / f"checkpoints/codex-{number}.md").write_text("Otter queue")
    for query, filters in [("otter queue", {}), ("otte", {}), ("", {"since": "7d"})]:
        assert [hit.key for hit in memory.search(query, **filters).hits] == ["project:queue"]
        asked = memory.search(query, kind="checkpoint", **filters).hits
        assert len(asked) == 10 and all("checkpoints/" in hit.key for hit in asked)
    assert memory.status().notes == memory.project_list().projects[0].notes == 1


def test_without_fts5_the_error_names_it_and_no_note_is_lost(repo, monkeypatch):
    file = Path(Memory(repo).write("a", "Invoices round half to even").path)
    monkeypatch.setattr(stems, "_has_fts5", lambda: False)
    with pytest.raises(Unavailable, match="lacks FTS5"):
        Memory(repo).search("invoices")
    assert "half to even" in file.read_text()


@pytest.mark.parametrize(
    "text",
    ["Zanzibar cacheKey in C++", "桑给巴尔 zanzibar ＡＢＣ", "zanzibar\0after", "Zanzibar. " * 900],
)
def test_a_text_is_in_the_index_once_and_its_words_leave_with_it(memory, home, text):
    folder = Path(memory.write("other", "Invoices round.").path).parent
    (folder / "gone.md").write_text(f"---\nname: Island\nwhen: [sailing]\n---\n{text}", "utf-8")
    assert memory.search("zanzibar").hits
    (folder / "gone.md").unlink()
    memory.list()
    with closing(sqlite3.connect(*(home / "cache").glob("*.db"))) as index:
        assert index.execute("SELECT body FROM terms").fetchall() == [(None,)]
        index.execute("CREATE VIRTUAL TABLE temp.stems USING fts5vocab(main, terms, row)")
        left = [term for (term,) in index.execute("SELECT term FROM stems")]
    assert left == ["invoic", "other", "round"]


@pytest.mark.parametrize("offset", [0, 8192])
def test_a_damaged_index_is_rebuilt_whole_and_no_note_changes(repo, home, offset):
    with Memory(repo) as memory:
        folder = Path(memory.write("first", "quokka first").path).parent
        for number in range(10_050 if offset == 0 else 300):
            (folder / f"n{number}.md").write_text(f"quokka {number}")
    before = {path: path.stat().st_mtime_ns for path in folder.glob("[nf]*.md")}
    (index,) = (home / "cache").glob("*.db")
    with index.open("r+b") as file:
        file.seek(offset)
        file.write(b"garbage!" * (index.stat().st_size // 8))
    assert Memory(repo).search("quokka 299").hits[0].key == "project:n299"
    assert Memory(repo).status().notes == len(before)
    assert {path: path.stat().st_mtime_ns for path in before} == before


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot delete an open file")
def test_a_long_lived_reader_follows_hand_edits_and_a_deleted_cache(memory, home):
    path = Path(memory.write("a", "quokka").path)
    path.write_text("wombat")
    shutil.rmtree(home / "cache")
    assert (memory.search("quokka").hits, memory.search("wombat").hits[0].key) == ((), "project:a")
    (path.parent / "zoo").mkdir()
    path.rename(path.parent / "zoo" / "b.md")
    assert [hit.key for hit in memory.search("wombat").hits] == ["project:zoo/b"]
    shutil.rmtree(path.parent / "zoo")
    assert memory.search("wombat").hits == ()


def test_a_long_note_is_found_by_the_passage_that_matches(memory):
    memory.write("long", "Filler sentence here.\n" * 2000 + "The quokka lives at the end.")
    (hit,) = memory.search("quokka").hits
    assert hit.excerpt and hit.text.endswith("The quokka lives at the end.")


def test_commits_follow_a_rewrite_and_a_deepened_clone(memory, repo, tmp_path):
    commit(repo, "Adopt the wombat layout")
    old = commit(repo, "Cap quokka retries")
    assert [(hit.kind, hit.ref) for hit in memory.search("quokka").hits] == [("commit", old)]
    git(repo, "commit", "-q", "--amend", "--allow-empty", "-m", "Cap quokka retries at 7")
    assert [hit.text for hit in memory.search("quokka").hits] == ["Cap quokka retries at 7"]
    git(tmp_path, "clone", "-q", "--depth=1", repo.as_uri(), "shallow")
    shallow = Memory(tmp_path / "shallow")
    assert shallow.search("wombat").hits == ()
    git(tmp_path / "shallow", "fetch", "-q", "--unshallow")
    assert shallow.search("wombat").hits[0].text == "Adopt the wombat layout"


def test_each_worktree_finds_its_own_commits_and_a_failing_git_loses_none(
    memory, repo, tmp_path, monkeypatch
):
    commit(repo, "Adopt the wombat layout")
    git(repo, "worktree", "add", "-q", "-b", "idea", tmp_path / "idea")
    commit(tmp_path / "idea", "Try a wombat cache")
    assert [len(m.search("wombat").hits) for m in (Memory(tmp_path / "idea"), memory)] == [2, 1]
    commit(repo, "Finish the wombat layout")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert len(memory.search("wombat").hits) == 1
    assert len(memory.search("wombat").hits) == 2


def test_without_the_model_search_works_and_says_so(memory, user):
    pytest.importorskip("onnxruntime")
    memory.write("a", "quokka")
    assert "words only" in user.json("reindex", env={"HF_HUB_OFFLINE": "1"})["warnings"][0]
    found = memory.search("quokka")
    assert found.hits and found.method.startswith("words only")


@pytest.mark.model
def test_with_the_model_search_and_duplicates_go_by_meaning(memory, user):
    key = memory.remember("The automobile needs new tyres before winter.").key
    memory.remember("Invoices round half to even.")
    assert memory.search("car wheels").hits == ()
    assert user.json("reindex")["warnings"] == []
    assert [hit.key for hit in memory.search("car wheels").hits] == [key]
    assert memory.remember(
        "Our car must get fresh tires ahead of the cold winter."
    ).may_replace == (key,)
    assert len(memory.search("vehicle").hits) == 2
