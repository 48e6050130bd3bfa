"""`MEMORY.md` follows the notes, whoever is the first to see a change."""

from pathlib import Path

import pytest

from rememo.core import clock


@pytest.fixture
def contents(memory):
    return Path(memory.write("port", "The port is 7100.").path).with_name("MEMORY.md")


@pytest.mark.parametrize(
    "first",
    [
        lambda user: user.run("status"),
        lambda user: user.hook("SessionStart", source="startup"),
        lambda user: (user.hook("UserPromptSubmit", prompt="hello there"), user.run("list")),
    ],
    ids=["status", "start hook", "prompt hook"],
)
def test_a_hand_edit_reaches_it(contents, user, first):
    contents.with_name("port.md").unlink()
    contents.with_name("host.md").write_text("The host is heron.")
    first(user)
    text = contents.read_text(encoding="utf-8")
    assert "heron" in text and "7100" not in text


def test_it_is_written_again_on_a_new_day_and_not_before(contents, memory, monkeypatch):
    monkeypatch.setattr("rememo.store.contents._render", lambda *_: ["Written again."])
    memory.list()
    assert "7100" in contents.read_text(encoding="utf-8")
    monkeypatch.setattr(clock, "today", lambda: "2099-01-01")
    memory.list()
    assert contents.read_text(encoding="utf-8") == "Written again.\n"


def test_a_line_added_to_it_is_a_note_at_the_next_command(contents, memory):
    contents.write_bytes(contents.read_bytes() + b"- The host is heron.\n")
    assert [hit.text for hit in memory.search("heron").hits] == ["- The host is heron."]
