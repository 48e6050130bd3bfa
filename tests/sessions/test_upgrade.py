"""Where conversations were not kept, an earlier release's evidence is all that a session left."""

import json
import sqlite3
from contextlib import closing

import pytest

from rememo.core.database import migrate
from rememo.core.home import Home
from rememo.sessions import checkpoint
from rememo.store.state.conversations import Conversation
from rememo.store.state.schema import MIGRATIONS, open_state

FIRST = {
    "objective": "Fix the export.",
    "constraints": {"Never drop a row.": None},
    "requests": {"Fix the export.": None},
    "files": {"export.py": 2},
    "commands": {"pytest": 1},
    "plan": ["[ ] Sort the rows"],
    "answer": "One test still fails.",
}
SECOND = {
    "format": 2,
    "exchange": [
        ["User", "Fix the export.", 2],
        ["User, refusing `rm rows`", "Never drop a row.", 0],
        ["Agent", "One test still fails.", 0],
    ],
    "files": ["export.py"],
    "edits": [2],
    "checks": [["pytest", 1, 1, False, True, 1, ""]],
    "plan": ["[ ] Sort the rows"],
}


def upgraded(evidence, words):
    home = Home().open()
    with closing(sqlite3.connect(home.state / "state.db")) as old, old:
        migrate(old, MIGRATIONS[:2])
        old.execute(
            "INSERT INTO conversations (project, host, session, evidence) VALUES (1, 2, 3, ?)",
            [json.dumps(evidence)],
        )
        query = "INSERT INTO entries (conversation, id, kind, text) VALUES (1, 'm1', 'user', ?)"
        old.execute(query, [words])
    with closing(open_state(home, 30)) as state:
        conversation = Conversation.find(state, "1", "2", "3")
        return checkpoint.of(conversation), conversation.outline


@pytest.mark.parametrize("evidence", [FIRST, SECOND], ids=["format 1", "format 2"])
def test_evidence_of_unkept_words_still_makes_the_checkpoint(evidence):
    found, _ = upgraded(evidence, "")
    said = [message.text for message in found.exchange]
    assert said == ["Fix the export.", "Never drop a row.", "One test still fails."]
    assert found.unfinished == ["[ ] Sort the rows", "`pytest` fails (exit 1)"]
    assert found.files == {"export.py": 2} and not found.is_mid_turn


def test_evidence_that_copies_kept_words_is_dropped():
    found, outline = upgraded(SECOND, "Fix the export.")
    assert found.objective == "Fix the export." and outline == {}
