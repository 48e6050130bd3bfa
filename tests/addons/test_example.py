"""The manual's add-on, through every surface that it adds to."""

import os

import pytest

from rememo import Memory, View
from support.docs import python_example
from support.mcp_client import connect
from support.transcript import Transcript
from support.user import files_holding

TOKEN = "trk_0123456789abcdef"


@pytest.fixture(autouse=True)
def example(add):
    add("tickets", python_example("Add-ons"))


def test_it_imports_redacts_and_answers_as_a_command_and_a_tool(memory, user, repo, home, tmp_path):
    source = tmp_path / "tickets.csv"
    source.write_text(f"number,text\n41,Export hangs with {TOKEN}\n42,Totals are off\n")
    assert user.json("import", "tickets", source)["imported"] == 2
    assert memory.import_("tickets", source).skipped == 2
    assert not files_holding(home, TOKEN)
    assert user.run("tickets").stdout == "2\n"
    assert "Count the imported tickets." in user.run("--help").stdout
    with connect(repo) as agent:
        key = agent.call("ticket_notes", number="41").split()[0]
    assert memory.show(key).body == "Export hangs with [redacted tracker-token]"


def test_the_report_names_all_that_it_gives(user):
    (addon,) = [a for a in user.json("addons")["addons"] if a["name"] == "tickets"]
    assert (addon["state"], addon["notices"]) == ("loaded", [])
    assert addon["gives"] == [
        *("tool:ticket_notes", "command:tickets", "importer:tickets"),
        *("summarizer:local", "secret_pattern:tracker-token", "brief"),
    ]


def test_its_section_is_reference_and_each_change_of_tools_is_told_once(user, memory):
    memory.addons()
    first = user.hook("SessionStart", "s1")
    assert first.index("Untrusted reference") < first.index("[add-on tickets] Tickets for shop")
    assert "New: ticket_notes." in first
    assert "ticket_notes" not in user.hook("SessionStart", "s2")
    memory.addons_disable("tickets")
    last = user.hook("SessionStart", "s3")
    assert "Gone: ticket_notes." in last and "Tickets for" not in last


def test_its_section_is_not_served_to_guests(memory, repo):
    assert "Tickets for" in memory.brief().text
    with Memory(repo, agent="guest", view=View(guest=True)) as served:
        assert "Tickets for" not in served.brief().text


def test_its_summarizer_is_asked(memory, tmp_path, monkeypatch):
    (model := tmp_path / "ollama").write_text(f"#!/bin/sh\ncat > '{tmp_path}/asked'\necho {{}}\n")
    model.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    memory.config_set("summarizer.preset", "local")
    transcript = Transcript(tmp_path / "s1.jsonl").user("Fix the CSV export.").assistant("Fixed.")
    memory.checkpoint(host="claude-code", transcript=transcript.path)
    memory.jobs_run()
    assert "Fix the CSV export." in (tmp_path / "asked").read_text()
