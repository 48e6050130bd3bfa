"""One test says whether talk repeats a superseded note, for search, recall and the brief."""

import json
from contextlib import closing

import pytest

from rememo.core.events import Actor
from rememo.store.withdrawn import Withdrawn
from rememo.store.workspace import Workspace
from support.sources import chat

PORT = ["Staging uses port 7100.", "Staging uses port 7200."]
DENIED = ["Deploy the gateway on Fridays.", "Never deploy the gateway on Fridays."]


@pytest.mark.parametrize(
    ("chain", "talk", "is_outdated"),
    [
        (PORT, "As agreed, staging listens on port 7100.", True),
        (PORT, "Staging is on port 7100, and not behind the proxy.", True),
        (PORT, "Staging uses port 7200.", False),
        (PORT, "Which port does staging use?", False),
        (PORT, "Staging must not use port 7100.", False),
        (PORT, "Invoice 7100 is overdue.", False),
        ([*PORT, PORT[0]], "Staging uses port 7100.", False),
        ([PORT[0], "Staging uses port 7100 behind nginx."], PORT[0], False),
        (DENIED, "We deploy the gateway on Fridays.", True),
        (DENIED, "Do not deploy the gateway on Fridays.", False),
        (
            ["Die Rechnungen liegen in MySQL.", "Postgres ab jetzt."],
            "Rechnungen liegen in MySQL",
            True,
        ),
    ],
)
def test_talk_is_outdated_if_it_says_what_the_successor_dropped(
    memory, repo, chain, talk, is_outdated
):
    for number, text in enumerate(chain):
        memory.write(f"n{number}", text, supersedes=[f"n{number - 1}"] if number else [])
    with closing(Workspace(repo, Actor())) as workspace:
        found = [note.key for note in Withdrawn(workspace).superseded_in(talk)]
    assert found == (["project:n0"] if is_outdated else [])


def test_an_old_value_stays_out_of_search_among_many_later_successions(memory, tmp_path):
    memory.write("old", PORT[0])
    memory.write("new", PORT[1], supersedes="old")
    (tmp_path / "talk.jsonl").write_text(json.dumps(chat("talk", *PORT)))
    memory.import_("chat", tmp_path / "talk.jsonl")
    for number in range(60):
        old = memory.remember(f"Tenant t{number} pays monthly.").key
        memory.remember(f"Tenant t{number} pays yearly.", supersedes=old)
    assert [hit.text for hit in memory.search("staging port", kind="message").hits] == PORT[1:]
