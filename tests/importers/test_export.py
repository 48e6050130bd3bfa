from pathlib import Path

import pytest

from rememo import Memory
from rememo.api.operations import READ, run
from rememo.errors import BadInput
from rememo.store.pins import pins
from support.sources import TOKEN, notes_in, snapshot, write
from support.user import files_holding


@pytest.fixture
def elsewhere(repo, tmp_path, monkeypatch):
    """Opens the same repository as on another machine."""

    def opened():
        monkeypatch.setenv("REMEMO_HOME", str(tmp_path / "other-home"))
        return Memory(repo)

    return opened


def test_an_export_imports_back_byte_for_byte(memory, elsewhere, tmp_path):
    memory.write("ports", "Staging uses 7100.", name="no")
    memory.write("ops/Ports now", "Staging uses 7200.\n\n---\nSee [[ports]].", supersedes="ports")
    memory.write("personal:tone", "Short answers.", type="user")
    memory.todo_set([{"id": "1", "content": "Add paging", "status": "pending"}])
    memory.import_("markdown", write(tmp_path / "vault", {"a.md": "From a vault."}))
    before = {key: note.version for key, note in notes_in(memory).items()}

    assert memory.export(tmp_path / "out").exported == 5
    assert memory.import_("markdown", tmp_path / "out").skipped == 5
    with elsewhere() as other:
        assert other.import_("markdown", tmp_path / "out").warnings == ()
        assert {key: note.version for key, note in notes_in(other).items()} == before
        assert other.show("ports").status == "retired"
        assert other.import_("markdown", tmp_path / "vault").imported == 0


def test_a_note_written_by_hand_keeps_its_key_and_date_but_no_secret(memory, elsewhere, tmp_path):
    write(Path(memory.status().folder), {"hand.md": f"Push with {TOKEN}"})
    date = memory.show("hand").updated
    memory.export(tmp_path / "out")

    assert not files_holding(tmp_path / "out", TOKEN)
    assert memory.import_("markdown", tmp_path / "out").imported == 0
    with elsewhere() as other:
        assert [other.import_("markdown", tmp_path / "out").imported for _ in "12"] == [1, 0]
        assert other.show("hand").updated == date


def test_exported_slots_are_data_until_the_user_accepts_them(memory, elsewhere, tmp_path):
    memory.append("slots/persona", "Be terse.")
    memory.export(tmp_path / "out")

    with elsewhere() as other:
        assert (
            "slot set persona --accept" in other.import_("markdown", tmp_path / "out").warnings[0]
        )
        assert [(p.text, p.is_instruction) for p in run(other, READ, pins)] == [
            ("Be terse.", False)
        ]
        other.slot_set("persona", accept=True)
        assert other.import_("markdown", tmp_path / "out").imported == 0
        assert [p.is_instruction for p in run(other, READ, pins)] == [True]


def test_an_old_export_undoes_nothing_and_edits_to_it_are_merged(memory, tmp_path):
    memory.write("steps", "Build.\nTest.\nShip.")
    memory.write("gone", "Forget me.")
    memory.export(tmp_path / "out")
    memory.replace("steps", "Build.", "Pull.")
    memory.forget("gone")
    assert memory.import_("markdown", tmp_path / "out").imported == 0

    file = tmp_path / "out/project/steps.md"
    file.write_text(file.read_text().replace("Ship.", "Tag."))
    memory.import_("markdown", tmp_path / "out")

    assert [note.body for note in notes_in(memory).values()] == ["Pull.\nTest.\nTag."]


def test_exporting_again_replaces_only_its_own_files(memory, tmp_path):
    memory.write("a", "One.")
    memory.write("b", "Two.")
    memory.export(out := tmp_path / "out")
    memory.forget("b")
    memory.export(out)
    assert [path.name for path in out.rglob("*.md")] == ["a.md"]

    before = snapshot(write(out, {"project/a.md": "Edited."}))
    for folder in (out, tmp_path, Path(memory.status().folder) / "copy"):
        with pytest.raises(BadInput, match="Choose a"):
            memory.export(folder)
    assert snapshot(out) == before
