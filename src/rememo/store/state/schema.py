"""The tables. Add a migration for each change; never edit one that has been released."""

from importlib import import_module

from rememo.core.database import Migration, MigrationStep
from rememo.core.home import Home
from rememo.store.state.database import StateDatabase


def _upgrade(name: str) -> MigrationStep:
    """The function of that name in `upgrade`, which is imported only if the step is due."""
    return lambda state: getattr(import_module("rememo.store.state.upgrade"), name)(state)


MIGRATIONS: tuple[Migration, ...] = (
    """
    CREATE TABLE audit (
        id INTEGER PRIMARY KEY, time TEXT, project TEXT, agent TEXT, session TEXT,
        action TEXT, key TEXT, version TEXT, detail TEXT, text TEXT);
    CREATE INDEX audit_by_project ON audit (project, id);

    CREATE TABLE versions (
        id INTEGER PRIMARY KEY, owner TEXT, key TEXT, note_id TEXT, version TEXT,
        time TEXT, agent TEXT, action TEXT, content BLOB);
    CREATE INDEX versions_by_key ON versions (owner, key);
    CREATE INDEX versions_by_note ON versions (note_id);

    CREATE TABLE sessions (
        host TEXT, id TEXT, directory TEXT, project TEXT, transcript TEXT DEFAULT '',
        started TEXT, seen TEXT, ended TEXT DEFAULT '', continues TEXT DEFAULT '',
        PRIMARY KEY (host, id));
    CREATE INDEX sessions_by_project ON sessions (project, seen);

    CREATE TABLE sent (host TEXT, session TEXT, item TEXT, PRIMARY KEY (host, session, item))
        WITHOUT ROWID;
    CREATE TABLE mail (id INTEGER PRIMARY KEY, session TEXT, time TEXT, label TEXT, text TEXT);

    CREATE TABLE conversations (
        id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT, host TEXT, session TEXT,
        captured TEXT, revision INTEGER DEFAULT 0, tip INTEGER DEFAULT 0,
        position TEXT DEFAULT '{}', evidence TEXT DEFAULT '{}',
        UNIQUE (project, host, session));
    CREATE TABLE entries (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        conversation INTEGER REFERENCES conversations ON DELETE CASCADE,
        previous INTEGER, branch TEXT, active INTEGER DEFAULT 1,
        id TEXT, kind TEXT, text TEXT, time TEXT, exit_status INTEGER, name TEXT);
    CREATE INDEX entries_by_previous ON entries (conversation, previous);
    CREATE TABLE anchors (
        conversation INTEGER REFERENCES conversations ON DELETE CASCADE, id TEXT, seq INTEGER,
        PRIMARY KEY (conversation, id)) WITHOUT ROWID;

    CREATE TABLE jobs (
        id TEXT PRIMARY KEY, kind TEXT, project TEXT, directory TEXT, payload TEXT,
        status TEXT DEFAULT 'pending', attempts INTEGER DEFAULT 0, due REAL DEFAULT 0,
        requests INTEGER DEFAULT 1, updated TEXT, error TEXT DEFAULT '',
        receipt TEXT DEFAULT '');
    CREATE TABLE receipts (
        conversation INTEGER REFERENCES conversations ON DELETE CASCADE, task TEXT,
        confirmed INTEGER, seq INTEGER, characters INTEGER, digest TEXT,
        PRIMARY KEY (conversation, task, confirmed)) WITHOUT ROWID;
    CREATE TABLE inbox (
        id TEXT PRIMARY KEY, project TEXT, status TEXT, batch TEXT, time TEXT, fingerprint TEXT,
        kind TEXT, text TEXT, source TEXT, scope TEXT, topic TEXT, type TEXT, replaces TEXT,
        situation TEXT, task TEXT, confidence REAL);
    CREATE INDEX inbox_by_status ON inbox (project, status);

    CREATE TABLE agents (
        id TEXT PRIMARY KEY, project TEXT, directory TEXT, name TEXT, title TEXT, host TEXT,
        permission TEXT, depth INTEGER, parent TEXT, reply_to TEXT, session TEXT DEFAULT '',
        status TEXT DEFAULT '', pid INTEGER DEFAULT 0, born REAL DEFAULT 0, updated TEXT);
    CREATE TABLE agent_lines (
        id INTEGER PRIMARY KEY, agent TEXT REFERENCES agents ON DELETE CASCADE,
        time TEXT, role TEXT, text TEXT, waiting INTEGER DEFAULT 0);

    CREATE TABLE marks (name TEXT PRIMARY KEY, value TEXT)
    """,
    """
    ALTER TABLE entries ADD COLUMN detail TEXT DEFAULT '';
    ALTER TABLE entries ADD COLUMN git_branch TEXT DEFAULT '';
    CREATE INDEX entries_by_error ON entries (detail) WHERE kind = 'command' AND exit_status != 0;

    CREATE TABLE changes (
        id TEXT PRIMARY KEY, project TEXT, key TEXT, status TEXT, time TEXT, agent TEXT,
        session TEXT, action TEXT, old_text TEXT, new_text TEXT);
    """,
    (
        """
        ALTER TABLE audit ADD COLUMN prompt TEXT;
        CREATE TABLE injected_items (
            id INTEGER PRIMARY KEY, entry INTEGER REFERENCES audit ON DELETE CASCADE,
            key TEXT, version TEXT DEFAULT '', ref TEXT, reason TEXT, addon TEXT, lender TEXT);
        CREATE INDEX injected_items_by_entry ON injected_items (entry);

        CREATE TABLE memos (host TEXT, session TEXT, memo TEXT, PRIMARY KEY (host, session))
            WITHOUT ROWID;
        CREATE TABLE calls (host TEXT, session TEXT, call TEXT, PRIMARY KEY (host, session, call))
            WITHOUT ROWID;
        INSERT OR REPLACE INTO memos
            SELECT host, session, substr(item, 7) FROM sent WHERE item GLOB '#memo *';
        INSERT INTO calls SELECT host, session, substr(item, 7) FROM sent WHERE item GLOB '#call *';
        DELETE FROM sent WHERE item GLOB '#memo *' OR item GLOB '#call *'
        """,
        _upgrade("split_injections"),
        """
        CREATE TABLE proposals (
            id TEXT PRIMARY KEY, project TEXT, status TEXT, time TEXT,
            kind TEXT, key TEXT, old_text TEXT, new_text TEXT, sources TEXT,
            fingerprint TEXT DEFAULT '', is_sure INTEGER DEFAULT 0)
        """,
        _upgrade("merge_proposals"),
        "DROP TABLE inbox; DROP TABLE changes",
        """
        ALTER TABLE receipts RENAME TO old_receipts;
        CREATE TABLE receipts (
            conversation INTEGER REFERENCES conversations ON DELETE CASCADE, task TEXT,
            seq INTEGER, characters INTEGER, PRIMARY KEY (conversation, task)) WITHOUT ROWID;
        INSERT INTO receipts
            SELECT conversation, task, seq, characters FROM old_receipts
            WHERE confirmed AND conversation IN (SELECT id FROM conversations);
        DROP TABLE old_receipts
        """,
        """
        ALTER TABLE entries ADD COLUMN error TEXT DEFAULT '';
        UPDATE entries SET error = detail, detail = '' WHERE kind = 'command' AND exit_status != 0;
        DROP INDEX entries_by_error;
        CREATE INDEX entries_by_error ON entries (error) WHERE error != '';
        ALTER TABLE conversations RENAME COLUMN evidence TO outline
        """,
        _upgrade("drop_derived_lines"),
        _upgrade("queue_old_checkpoints"),
        _upgrade("replace_evidence"),
        """
        CREATE TABLE pauses (
            host TEXT, session TEXT, switch TEXT, origin TEXT, transcript TEXT, position TEXT,
            is_in_turn INTEGER, directory TEXT, open_until REAL, UNIQUE (host, session));
        CREATE TABLE paused_entries (mark TEXT UNIQUE);
        CREATE TABLE purged (
            project TEXT, form TEXT, head INTEGER, length INTEGER, salt TEXT, digest TEXT)
        """,
        """
        CREATE INDEX conversations_by_revision ON conversations (project, revision);
        CREATE INDEX audit_by_session ON audit (session);
        CREATE INDEX edits_by_path ON entries (text, conversation) WHERE kind = 'edit';
        CREATE INDEX reactions ON entries (detail, conversation)
            WHERE kind = 'user' AND detail != ''
        """,
    ),
)


def open_state(home: Home, patience: float) -> StateDatabase:
    return StateDatabase(home, MIGRATIONS, patience)
