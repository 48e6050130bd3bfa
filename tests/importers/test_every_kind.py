"""What holds for every kind of source."""

import codecs
import os
import re

import pytest

from rememo import Memory
from rememo.errors import BadInput, NotFound
from support.sources import TOKEN, notes_in, samples, snapshot, write
from support.user import files_holding, make_repository

FACT = "The café queue runs four workers"
KINDS = list(samples(FACT))
SAVED_AS = {
    "byte-order mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "blank lines around": lambda text: f"\n\n{text}\n\n".encode(),
    "padded by a crash": lambda text: text.encode() + b"\0" * 3,
    "no last newline": lambda text: text.rstrip("\n").encode(),
}


def source(kind, folder, fact=FACT):
    path, files = samples(fact)[kind]
    return write(folder, files) / path


@pytest.mark.parametrize("kind", KINDS)
def test_an_import_is_found_and_a_repeat_changes_nothing(kind, memory, tmp_path, home):
    path = source(kind, tmp_path / "source")
    before = snapshot(tmp_path / "source")

    planned = memory.import_(kind, path, dry_run=True)
    assert not memory.search("workers").hits

    first = memory.import_(kind, path)
    assert (first.imported, first.failed) == (planned.imported, 0)
    assert FACT in memory.search("café workers").hits[0].text
    assert {note.origin for note in notes_in(memory).values()} <= {"imported"}

    stored, log = snapshot(home / "projects"), memory.log()
    again = memory.import_(kind, path)
    assert (again.imported, again.skipped, again.warnings) == (0, first.imported, ())
    assert (snapshot(home / "projects"), memory.log()) == (stored, log)
    assert snapshot(tmp_path / "source") == before


@pytest.mark.parametrize("kind", KINDS)
def test_a_secret_reaches_no_file_and_the_caller_is_told(kind, memory, tmp_path, home):
    commit = "0123456789abcdef" * 2 + "01234567"
    result = memory.import_(kind, source(kind, tmp_path / "source", f"{TOKEN} pushed {commit}"))

    assert result.redacted == ("github-token",)
    assert commit in memory.search("pushed").hits[0].text
    assert not files_holding(home, TOKEN[4:20])


@pytest.mark.parametrize("kind", KINDS)
def test_however_it_was_saved_a_file_gives_the_clean_files_result(kind, memory, tmp_path):
    path, files = samples(FACT)[kind]
    clean = memory.import_(kind, write(tmp_path, files) / path)

    for way, save in SAVED_AS.items():
        write(tmp_path, {name: save(text) for name, text in files.items()})
        again = memory.import_(kind, tmp_path / path)
        assert (again.imported, again.skipped) == (0, clean.imported), way
        assert bool(again.warnings) == (way == "Windows-1252"), way


@pytest.mark.parametrize("kind", KINDS)
def test_a_copy_of_the_source_adds_nothing(kind, memory, tmp_path):
    first = memory.import_(kind, source(kind, tmp_path / "one"))
    again = memory.import_(kind, source(kind, tmp_path / "two"))

    assert (again.imported, again.skipped) == (0, first.imported)


def test_an_import_stays_in_its_project(memory, tmp_path):
    memory.import_("markdown", source("markdown", tmp_path))

    with Memory(make_repository(tmp_path / "other")) as other:
        assert not other.search("workers").hits
        assert other.import_("markdown", tmp_path / "vault").imported == 1


def test_wrong_requests_name_the_way_out(memory, tmp_path):
    with pytest.raises(BadInput, match="Use one of: transcripts, chat"):
        memory.import_("evernote", tmp_path)
    with pytest.raises(NotFound, match="There is nothing at"):
        memory.import_("mem0", tmp_path / "missing.json")
    with pytest.raises(NotFound, match="MEMORY_FILE_PATH"):
        memory.import_("mcp-memory")
    with pytest.raises(BadInput, match="is a folder"):
        memory.import_("chat", tmp_path)
    with pytest.raises(BadInput, match="needs a `messages` list"):
        memory.import_("chat", source("mem0", tmp_path))
    with pytest.raises(BadInput, match="not a database"):
        memory.import_("claude-mem", source("mem0", tmp_path))


def test_the_command_lists_what_it_finds_and_imports_it_without_a_path(user, repo):
    source("cline", repo)
    write(repo, {"docs/adr/0001-cents.md": "Prices are cents.", "docs/adr/0002-utc.md": "Use UTC."})

    found = {s["kind"]: s["records"] for s in user.json("import")["sources"]}
    assert found == {"markdown": 2, "cline": 1}
    assert user.run("import", "markdown", "--dry-run").stdout == "Would import 2; 0 unchanged.\n"
    assert user.json("import", "markdown")["imported"] == 2
    assert user.run("import", "markdown", "docs/adr").stdout == "Imported 0; 2 unchanged.\n"


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("encoding", "fact"),
    [
        ("cp1251", "Очередь на четыре потока"),
        ("shift_jis", "キューは四つ"),
        ("gbk", "队列有四个进程"),
    ],
)
def test_a_file_in_a_legacy_encoding_is_read_and_named(kind, encoding, fact, memory, tmp_path):
    path, files = samples(fact)[kind]
    [name] = [name for name, text in files.items() if fact in text]
    write(tmp_path, files | {name: files[name].encode(encoding)})
    said = " ".join(memory.import_(kind, tmp_path / path).warnings)

    assert f"{tmp_path / name}: it is not in UTF-8" in said
    assert fact in repr(memory.search(fact).hits)


@pytest.mark.parametrize("kind", KINDS)
def test_a_huge_file_is_refused_by_name(kind, memory, tmp_path):
    path, files = samples(FACT)[kind]
    write(tmp_path, files)
    for name in files:
        os.truncate(tmp_path / name, 2**30)

    with pytest.raises(BadInput, match=rf"{re.escape(str(tmp_path / path))}.*limit.*Split it"):
        memory.import_(kind, tmp_path / path)
