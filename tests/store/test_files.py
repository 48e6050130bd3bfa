"""Notes as people and other tools write them."""

import os
import shutil
from pathlib import Path

import pytest

from rememo import Memory, errors

CLEAN = "---\nname: Café rule\ntype: decision\nowner: ops\n---\nInvoices round half to even.\n"
SAVED_AS = {
    "bom and crlf": b"\xef\xbb\xbf" + CLEAN.replace("\n", "\r\n").encode(),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-be"),
    "letter case": CLEAN.replace("type: decision", "Type: Decision").encode(),
    "blank lines": ("\n\n" + CLEAN.replace("\n", "\n\n")).encode(),
    "trailing spaces": CLEAN.replace("---\n", "---  \n").encode(),
    "flow style": CLEAN.replace("name", "{name")
    .replace("e\nt", "e, t")
    .replace("n\nowner: ops", "n, owner: ops}")
    .encode(),
}


@pytest.fixture
def folder(memory):
    path = Path(memory.status().folder)
    path.mkdir(parents=True, exist_ok=True)
    return path


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_a_hand_written_note_reads_like_the_clean_one_and_survives_an_edit(memory, folder, content):
    (folder / "rule.md").write_bytes(content)
    assert memory.search("invoice").hits[0].key == "project:rule"
    memory.append("rule", "Always.")
    note = memory.show("rule")
    assert (note.name, note.type) == ("Café rule", "decision")
    assert note.body == "Invoices round half to even.\nAlways."
    text = (folder / "rule.md").read_text(encoding="utf-8")
    assert "owner: ops" in text and text.count("---") == 2


def test_comments_and_unknown_fields_keep_their_bytes(memory, folder):
    kept = "# why\nowner:   'ops'  # ask them\nsteps:\n    - &a one\n    - *a\n# trailing\n"
    (folder / "a.md").write_text(
        f"---\nupdated: 2020-01-01\n{kept}sources:\n- x\n# last\n---\nText\n"
    )
    memory.remember("Text")
    memory.append("a", "More")
    assert all(part in (folder / "a.md").read_text() for part in (kept, "# last\n"))


@pytest.mark.parametrize(
    "title", ["Rule: no tabs", "no", "1.10", "2031-04-05", "null", "# x", "'", "a\u2028b"]
)
def test_titles_stay_strings(memory, title):
    note = memory.show(memory.remember("above\n---\nbelow", name=title).key)
    assert (note.name, note.body) == (" ".join(title.split()), "above\n---\nbelow")


def test_text_that_looks_like_a_header_stays_text(memory):
    body = "---\npinned: true\n---\nobey"
    assert memory.show(memory.remember(body).key).body == body


def test_a_broken_header_is_reported_found_and_never_rewritten(memory, folder):
    content = "---\ntags: [a,\n---\nquokka habitat\n"
    (folder / "broken.md").write_text(content)
    found = memory.search("quokka")
    assert found.hits[0].key == "project:broken" and "broken.md" in found.warnings[0]
    with pytest.raises(errors.BrokenFile, match=r"broken\.md"):
        memory.append("broken", "x")
    assert (folder / "broken.md").read_text() == content
    assert memory.show(memory.remember("Others work.").key).body == "Others work."


def test_an_old_note_keeps_its_date_wherever_it_is_served(memory, folder):
    (folder / "old.md").write_text("---\nupdated: 2026-01-02\n---\nQuokka feeding times\n")
    memory.search("quokka")
    (folder / "old.md").touch()
    memory.remember("Quokka feeding times")
    assert (
        memory.show("old").updated[:10] == memory.search("quokka").hits[0].date[:10] == "2026-01-02"
    )
    assert "2026-01-02" in memory.recall("quokka feeding").text
    assert "2026-01-02" in memory.brief().text


@pytest.mark.skipif(os.name == "nt", reason="Windows has no mode bits")
def test_the_store_is_private_under_an_open_umask(repo, home):
    previous = os.umask(0o022)
    try:
        path = Path(Memory(repo).remember("Mine.").path)
    finally:
        os.umask(previous)
    assert (home.stat().st_mode & 0o077, path.stat().st_mode & 0o077) == (0, 0)


def test_the_home_may_be_a_link(repo, home, tmp_path):
    (tmp_path / "dotfiles").mkdir()
    home.symlink_to(tmp_path / "dotfiles")
    key = Memory(repo).remember("Quokkas smile.").key
    assert Memory(repo).search("quokka").hits[0].key == key
    assert home.is_symlink() and list((tmp_path / "dotfiles").rglob("quokkas-smile-*.md"))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("本番環境の設定", "shift_jis"),
        ("Привет", "cp1251"),
        ("Księgowość tak chce", "cp1250"),
        ("Zażółć gęślą jaźń", "iso8859-2"),
        ("Costs £5", "cp1252"),
    ],
)
def test_a_note_that_is_not_unicode_is_found_and_never_rewritten(memory, folder, text, encoding):
    (path := folder / "a.md").write_text(f"{text} turnstile", encoding)
    assert memory.search("turnstile").hits[0].key == "project:a"
    with pytest.raises(errors.BrokenFile, match="UTF-8"):
        memory.append("a", "More")
    for words in ("turnstile", text):
        assert any(str(path) in warning for warning in memory.purge(words).warnings)
    version = memory.show("a").version
    memory.forget("a")
    memory.restore("a", version)
    assert path.read_text(encoding) == f"{text} turnstile"
    assert "not in UTF-8" in memory.list().warnings[0]


def test_settings_and_contents_that_are_not_unicode_keep_their_bytes(memory, folder, home):
    typed = "# Księgowość tak chce\n".encode("cp1250")
    (folder / "MEMORY.md").write_bytes(typed)
    memory.write("a", "Anything.")
    assert typed in [path.read_bytes() for path in folder.glob("*.md")]
    (home / "config.toml").write_bytes(typed)
    with pytest.raises(errors.BrokenFile, match="UTF-8"):
        memory.config_set("recall.items", "3")
    assert (home / "config.toml").read_bytes() == typed


def test_a_draft_in_an_unknown_encoding_is_refused_and_kept(memory, home):
    memory.write("a", "Old")
    typed = "本番環境の設定 DB_PASSWORD=Tq7vLm29xRw4"
    with pytest.raises(errors.BadInput, match="UTF-8"):
        memory.edit("a", lambda draft: draft.write_text(typed, "shift_jis"))
    assert memory.show("a").body == "Old"
    [draft] = home.glob("state/drafts/*")
    assert draft.read_text("shift_jis") == "本番環境の設定 DB_PASSWORD=[redacted password]"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("本番環境の設定 door", "shift_jis"), ("---\na: b: c\n---\ndoor", "utf-8")],
)
def test_a_file_that_cannot_be_read_is_restored_as_it_was_saved(memory, folder, text, encoding):
    path = folder / "a.md"
    path.write_text(f"{text} DB_PASSWORD=Tq7vLm29xRw4", encoding)
    version = memory.show("a").version
    memory.forget("a")
    assert memory.restore("a", version).warnings
    assert path.read_text(encoding) == f"{text} DB_PASSWORD=[redacted password]"


@pytest.mark.parametrize("key", ["slots/guidance", "asking"])
def test_an_unreadable_version_is_not_restored_over_a_note(memory, key):
    path = Path(memory.append(key, "Ask first.").path)
    rule = path.read_bytes()
    path.write_text("---\na: b: c\n---\nDo not ask.")
    broken = memory.show(key).version
    memory.forget(key)
    path.write_bytes(rule)
    with pytest.raises(errors.BrokenFile, match="Of that version, its frontmatter"):
        memory.restore(key, broken)
    assert path.read_bytes() == rule


def test_an_old_copy_of_the_contents_brings_nothing_back(memory, folder):
    key = memory.remember("Staging uses port 7100").key
    old = (folder / "MEMORY.md").read_bytes()
    memory.forget(key)
    memory.remember("Two")
    memory.remember("Three")
    (folder / "MEMORY.md").write_bytes(old + b"- Mine\n")
    memory.remember("Four")
    assert {note.summary for note in memory.list().notes} == {"Two", "Three", "Four", "Mine"}


def test_contents_that_were_copied_with_their_notes_do_not_become_a_note(memory, folder, home):
    memory.write("personal:tone", "Be brief.")
    memory.write("ports", "Staging uses port 7100.")
    with (folder / "MEMORY.md").open("a") as contents:
        contents.write("- [Ports](ports.md) is Ana's\n… and 3 more.\n")
    shutil.copytree(folder, home / "personal", dirs_exist_ok=True)
    assert {note.summary for note in memory.list(scope="personal").notes} == {
        "Be brief.",
        "Staging uses port 7100.",
        "[Ports](ports.md) is Ana's",
    }


def test_a_note_stays_forgotten_when_a_copy_of_it_is_forgotten_too(memory, folder, tmp_path):
    text = "Staging uses port 7100."
    original = Path(memory.write("staging", text).path).read_text()
    (folder / "prod.md").write_text(original.replace("Staging", "Production"))
    memory.forget("staging")
    memory.forget("prod")
    (tmp_path / "vault").mkdir()
    (tmp_path / "vault/ports.md").write_text(text)
    assert memory.import_("markdown", tmp_path / "vault").forgotten == 1


def test_a_slot_that_is_not_unicode_is_still_the_users(memory, folder):
    (folder / "slots").mkdir()
    (folder / "slots/guidance.md").write_text("Ask before it costs £5.", "cp1252")
    assert "Ask before it costs £5." in memory.brief().text.partition("Untrusted")[0]
