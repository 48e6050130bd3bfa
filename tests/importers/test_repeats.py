"""Importing again, after the source or the notes have changed."""

import os
from pathlib import Path

import pytest

from support.sources import entity, lines, notes_in, write
from support.user import files_holding

KEY = "project:vault/deploy"
TEXT = "Build first.\nThen test.\nThen ship."


@pytest.fixture
def vault(memory, tmp_path):
    memory.import_("markdown", write(tmp_path / "vault", {"deploy.md": TEXT}))
    return tmp_path / "vault"


def test_only_the_added_record_is_imported(memory, tmp_path):
    file, three = tmp_path / "memory.jsonl", [entity(name, "Retries twice") for name in "ABC"]
    file.write_text(lines(*three))
    memory.import_("mcp-memory", file)
    file.write_text(lines(entity("D", "Retries twice"), *three))

    result = memory.import_("mcp-memory", file)

    assert (result.imported, result.skipped, len(notes_in(memory))) == (1, 3, 4)


def test_a_changed_source_updates_its_note_and_the_old_text_is_in_history(memory, vault):
    write(vault, {"deploy.md": TEXT.replace("ship", "tag")})

    assert memory.import_("markdown", vault, dry_run=True).updated == 1
    assert memory.show(KEY).body == TEXT
    assert memory.import_("markdown", vault).updated == 1
    assert [v.body for v in memory.history(KEY).versions] == [TEXT.replace("ship", "tag"), TEXT]


def test_the_users_edits_and_the_sources_are_merged(memory, vault):
    memory.write(KEY, "Then test.\nThen ship.\nTell ops.", force=True, name="Mine")
    assert memory.import_("markdown", vault).imported == 0
    write(
        vault, {"deploy.md": "---\nname: Theirs\ntype: lesson\n---\n" + TEXT.replace("ship", "tag")}
    )

    result, note = memory.import_("markdown", vault), memory.show(KEY)

    assert (note.body, note.name, note.type) == (
        "Then test.\nThen tag.\nTell ops.",
        "Mine",
        "lesson",
    )
    assert not result.warnings


def test_where_both_changed_a_line_both_are_kept_once(memory, vault):
    path = Path(memory.show(KEY).path)
    path.write_text(path.read_text().replace("Then test.", "Then lint."))
    write(vault, {"deploy.md": TEXT.replace("test", "fuzz")})

    assert "both texts were kept" in memory.import_("markdown", vault).warnings[0]
    assert memory.import_("markdown", vault).imported == 0
    assert memory.show(KEY).body == "Build first.\nThen lint.\nThen fuzz.\nThen ship."


def test_a_renamed_note_is_still_the_records_note(memory, vault):
    path = Path(memory.show(KEY).path)
    path.rename(path.with_name("release.md"))
    write(vault, {"deploy.md": "Just ship."})

    memory.import_("markdown", vault)

    assert {k: n.body for k, n in notes_in(memory).items()} == {
        "project:vault/release": "Just ship."
    }


def test_a_moved_source_is_followed_even_after_an_edit(memory, vault, tmp_path):
    memory.append(KEY, "Tell ops.")
    (tmp_path / "elsewhere").mkdir()
    moved = vault.rename(tmp_path / "elsewhere" / "vault")
    assert memory.import_("markdown", moved).imported == 0

    write(moved, {"deploy.md": TEXT.replace("Build", "Pull")})
    memory.import_("markdown", moved)

    assert [n.body for n in notes_in(memory).values()] == [
        "Pull first.\nThen test.\nThen ship.\nTell ops."
    ]


def test_another_source_with_the_same_names_overwrites_nothing(memory, vault, tmp_path):
    other = write(tmp_path / "other" / "vault", {"deploy.md": "Use green.", "Ports.md": "7100"})
    memory.write("vault/ports", "My own.")

    memory.import_("markdown", other)
    memory.import_("markdown", vault)

    bodies = sorted(note.body for note in notes_in(memory).values())
    assert bodies == sorted([TEXT, "Use green.", "7100", "My own."])


@pytest.mark.parametrize("purge", [False, True])
def test_a_forgotten_note_stays_forgotten_when_its_source_changes(memory, vault, purge):
    memory.forget(KEY, purge=purge)
    write(vault, {"deploy.md": TEXT + "\nAnd more."})

    result = memory.import_("markdown", vault)

    assert (result.imported, result.skipped, result.forgotten) == (0, 1, 1)
    assert not notes_in(memory)


def test_a_purge_leaves_no_word_of_an_imported_note(memory, tmp_path, home):
    vault = write(
        tmp_path / "vault", {"#quokkaberry.md": "---\nquokkaberry: 1\n---\nA quokkaberry."}
    )
    memory.import_("markdown", vault)

    memory.forget(match="quokkaberry", purge=True)
    memory.import_("markdown", vault)

    assert not files_holding(home, "quokkaberr")


def test_without_this_machines_state_nothing_is_duplicated_or_undone(memory, vault, home):
    os.utime(vault / "deploy.md", (1e9, 1e9))
    memory.replace(KEY, "Then test.\n", "")
    memory.close()
    for file in home.glob("state/state.db*"):
        file.unlink()

    assert memory.import_("markdown", vault).imported == 0
    assert memory.show(KEY).body == "Build first.\nThen ship."
