"""What was sent to a session is kept as rows, also for a state from before there were any."""

import sqlite3
from contextlib import closing

from rememo.core.database import Database, migrate
from rememo.core.events import Actor
from rememo.store.state import expiry, injections
from rememo.store.state.injections import Injection, SentItem
from rememo.store.state.schema import MIGRATIONS
from rememo.store.state.sessions import Session, Window, take_caller
from rememo.store.workspace import Workspace

BRIEF = "- [add-on tracker] Tickets\n- [project api · auth/keys · 2026-01-01 · active fact] Keys"


def test_an_injection_reads_back_and_expires_with_the_log(repo):
    workspace = Workspace(repo, Actor("codex", "agent", "s"))
    state, project, actor = workspace.state, workspace.project.id, workspace.actor
    items = (SentItem("project:a b", "v1", "", "shares a"), SentItem("project:c", lender="api"))
    sent = Injection("recall", "tool_end", "text", items, prompt="abc123")
    injections.record(state, project, actor, sent)
    (found,) = injections.of_session(state, project, actor.agent, actor.session)
    assert found._replace(time="") == sent
    assert [use.key for use in injections.usage(state, project)] == ["project:a b"]
    expiry.delete_logs(state, "9999")
    assert state.rows("SELECT * FROM injected_items") == []


def test_the_prose_of_an_old_audit_becomes_rows(tmp_path):
    talk = "project:conversations/codex/s0"
    reasons = f"project:a b: shares port\n{talk} around m7: the same error"
    with closing(sqlite3.connect(tmp_path / "state.db", isolation_level=None)) as old:
        migrate(old, MIGRATIONS[:2])
        old.executemany(
            "INSERT INTO audit VALUES (NULL, '2026', 'p', 'codex', 's', ?, ?, ?, ?, ?)",
            [
                ("brief", "personal:tea", "", "compact", BRIEF),
                ("recall", f"project:a b {talk}", "abc123", reasons, "recalled"),
                ("remember", "project:a b", "v1", "", ""),
            ],
        )
        old.executemany(
            "INSERT INTO sent VALUES ('codex', 's', ?)",
            [['#memo {"a": 1}'], ["#call c"], ["token"]],
        )
    with closing(Database(tmp_path / "state.db", MIGRATIONS, 1)) as state:
        brief, recall = injections.of_session(state, "p", "codex", "s")
        assert (brief.moment, recall.moment, recall.prompt) == ("compact", "prompt", "abc123")
        borrowed = SentItem("project:auth/keys", lender="api")
        assert brief.items == (SentItem("personal:tea"), SentItem(addon="tracker"), borrowed)
        assert recall.items == (
            SentItem("project:a b", reason="shares port"),
            SentItem(talk, ref="m7", reason="the same error"),
        )
        assert Window(state, Session("codex", "s", "", "p")).memo() == {"a": 1}
        assert take_caller(state, "codex", "c") == "s"
        assert state.column("SELECT item FROM sent") == ["token"]
