BEGIN TRANSACTION;
CREATE TABLE agent_lines (
        id INTEGER PRIMARY KEY, agent TEXT REFERENCES agents ON DELETE CASCADE,
        time TEXT, role TEXT, text TEXT, waiting INTEGER DEFAULT 0);
CREATE TABLE agents (
        id TEXT PRIMARY KEY, project TEXT, directory TEXT, name TEXT, title TEXT, host TEXT,
        permission TEXT, depth INTEGER, parent TEXT, reply_to TEXT, session TEXT DEFAULT '',
        status TEXT DEFAULT '', pid INTEGER DEFAULT 0, born REAL DEFAULT 0, updated TEXT);
CREATE TABLE anchors (
        conversation INTEGER REFERENCES conversations ON DELETE CASCADE, id TEXT, seq INTEGER,
        PRIMARY KEY (conversation, id)) WITHOUT ROWID;
INSERT INTO "anchors" VALUES(1,'m1',1);
INSERT INTO "anchors" VALUES(1,'m1 250552b9',1);
INSERT INTO "anchors" VALUES(1,'m2',2);
INSERT INTO "anchors" VALUES(1,'m2 fa2a907a',2);
INSERT INTO "anchors" VALUES(2,'110b37a3-0ffb-4155-90a2-ad627d95b162',4);
INSERT INTO "anchors" VALUES(2,'2e7524d1-c4c9-4c8d-b5bf-ea6940b3c19a',3);
INSERT INTO "anchors" VALUES(2,'39b4356a-487a-40c4-bbbe-197f53dd8605',4);
INSERT INTO "anchors" VALUES(2,'4988f5c0-67ea-408d-b2a1-c3cf24e1ee0f',3);
INSERT INTO "anchors" VALUES(2,'49e3f5a2-8578-4445-9c49-e398dbaffd37',5);
INSERT INTO "anchors" VALUES(2,'dc951ec4-bf52-424b-af7c-8e68690a3a68',5);
INSERT INTO "anchors" VALUES(2,'ef37300f-174e-4cf6-8f68-81a1e2b11db1',4);
INSERT INTO "anchors" VALUES(2,'fdb6dba3-a009-4235-adf6-b3a693b9c514',6);
CREATE TABLE audit (
        id INTEGER PRIMARY KEY, time TEXT, project TEXT, agent TEXT, session TEXT,
        action TEXT, key TEXT, version TEXT, detail TEXT, text TEXT);
INSERT INTO "audit" VALUES(1,'2026-12-25T10:45:08Z','706a67d729','python','','write','project:ports/staging','f1b1e24fe1494283','','');
INSERT INTO "audit" VALUES(2,'2026-12-25T10:45:08Z','706a67d729','python','','write','project:ports/current','376a14a7118778c6','','');
INSERT INTO "audit" VALUES(3,'2026-12-25T10:45:08Z','706a67d729','python','','write','personal:tone','a2a7f68bca3bddc7','','');
INSERT INTO "audit" VALUES(4,'2026-12-25T10:45:08Z','706a67d729','python','','append','project:slots/guidance','aeddd862e8a8c026','','');
INSERT INTO "audit" VALUES(5,'2026-12-25T10:45:08Z','706a67d729','codex','s0','append','project:slots/guidance','25995a2e2dea02ae','','');
INSERT INTO "audit" VALUES(6,'2026-12-25T10:45:08Z','706a67d729','python','','todo','project:todos/NOTES','f628ca1fb84e9730','','');
INSERT INTO "audit" VALUES(7,'2026-12-25T10:45:08Z','706a67d729','python','','write','project:plan','074e3ab169da2684','','');
INSERT INTO "audit" VALUES(8,'2026-12-25T10:45:08Z','706a67d729','python','','write','project:plan','14306269bb0737d8','','');
INSERT INTO "audit" VALUES(9,'2026-12-25T10:45:08Z','706a67d729','python','','write','project:bastion','4e92caa5f93bbdfa','','');
INSERT INTO "audit" VALUES(10,'2026-12-25T10:45:08Z','706a67d729','python','','forget','project:bastion','e3b0c44298fc1c14','','');
INSERT INTO "audit" VALUES(11,'2026-12-25T10:45:08Z','706a67d729','python','','checkpoint','project:checkpoints/claude-code-s1-e8bc16','de76a0edb9643ad0','','');
CREATE TABLE conversations (
        id INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT, host TEXT, session TEXT,
        captured TEXT, revision INTEGER DEFAULT 0, tip INTEGER DEFAULT 0,
        position TEXT DEFAULT '{}', evidence TEXT DEFAULT '{}',
        UNIQUE (project, host, session));
INSERT INTO "conversations" VALUES(1,'706a67d729','chat','c1','2026-12-25T10:45:08Z',1,2,'{}','{"objective": "The bastion is called heron.", "requests": {"The bastion is called heron.": null}, "answer": "The export uses semicolons.", "claim": [], "unfinished": [], "next": []}');
INSERT INTO "conversations" VALUES(2,'706a67d729','claude-code','s1','2026-12-25T10:45:08Z',1,6,'{"memo": {"calls": {}}, "offset": 1488, "seal": "59ffabdc2f462d69"}','{"objective": "Fix the export.", "requests": {"Fix the export.": null, "From now on always use uv.": null}, "files": {"export.py": 1}, "ran_since_edit": ["pytest"], "commands": {"pytest": 1}, "failed": {"pytest": 1}, "failures": [["pytest", 1, [], [], "", "", ""]], "constraints": {"From now on always use uv.": null}, "instructions": [["From now on always use uv.", "fdb6dba3-a009-4235-adf6-b3a693b9c514"]]}');
CREATE TABLE entries (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        conversation INTEGER REFERENCES conversations ON DELETE CASCADE,
        previous INTEGER, branch TEXT, active INTEGER DEFAULT 1,
        id TEXT, kind TEXT, text TEXT, time TEXT, exit_status INTEGER, name TEXT);
INSERT INTO "entries" VALUES(1,1,0,'',1,'m1','user','The bastion is called heron.','2026-03-01T10:00:00Z',NULL,'');
INSERT INTO "entries" VALUES(2,1,1,'',1,'m2','assistant','The export uses semicolons.','2026-03-01T10:00:00Z',NULL,'');
INSERT INTO "entries" VALUES(3,2,0,'',1,'4988f5c0-67ea-408d-b2a1-c3cf24e1ee0f','user','Fix the export.','2026-12-25T10:45:08Z',NULL,'');
INSERT INTO "entries" VALUES(4,2,3,'',1,'ef37300f-174e-4cf6-8f68-81a1e2b11db1','edit','export.py','2026-12-25T10:45:08Z',NULL,'');
INSERT INTO "entries" VALUES(5,2,4,'',1,'dc951ec4-bf52-424b-af7c-8e68690a3a68','command','pytest','2026-12-25T10:45:08Z',1,'');
INSERT INTO "entries" VALUES(6,2,5,'',1,'fdb6dba3-a009-4235-adf6-b3a693b9c514','user','From now on always use uv.','2026-12-25T10:45:08Z',NULL,'');
CREATE TABLE inbox (
        id TEXT PRIMARY KEY, project TEXT, status TEXT, batch TEXT, time TEXT, fingerprint TEXT,
        kind TEXT, text TEXT, source TEXT, scope TEXT, topic TEXT, type TEXT, replaces TEXT,
        situation TEXT, task TEXT, confidence REAL);
INSERT INTO "inbox" VALUES('b737e2aba118a3d0','706a67d729','waiting','2 learned','2026-12-25T10:45:08Z','b56092fcecb3fbbe','instruction','From now on always use uv.','claude-code:s1#fdb6dba3-a009-4235-adf6-b3a693b9c514','project','','feedback','','','',0.0);
CREATE TABLE jobs (
        id TEXT PRIMARY KEY, kind TEXT, project TEXT, directory TEXT, payload TEXT,
        status TEXT DEFAULT 'pending', attempts INTEGER DEFAULT 0, due REAL DEFAULT 0,
        requests INTEGER DEFAULT 1, updated TEXT, error TEXT DEFAULT '',
        receipt TEXT DEFAULT '');
INSERT INTO "jobs" VALUES('learn-45174b9e6b','learn','706a67d729','/home/dev/shop','{"host": "claude-code", "session": "s1"}','complete',1,0.0,1,'2026-12-25T10:45:08Z','','up to entry 6; findings 1efd839367d279df');
CREATE TABLE mail (id INTEGER PRIMARY KEY, session TEXT, time TEXT, label TEXT, text TEXT);
CREATE TABLE marks (name TEXT PRIMARY KEY, value TEXT);
INSERT INTO "marks" VALUES('overview digests personal','["74052e9a", "e3b0c442", "89ee79fc", "449cc89d"]');
INSERT INTO "marks" VALUES('overview digests 706a67d729','["74052e9a", "e3b0c442", "89ee79fc", "29599286", "17fbb1b3", "ab125b79", "5f0df054", "933acac8"]');
INSERT INTO "marks" VALUES('checkpoint 706a67d729','["project:checkpoints/claude-code-s1-e8bc16", "2026-12-25T10:45:08Z"]');
CREATE TABLE receipts (
        conversation INTEGER REFERENCES conversations ON DELETE CASCADE, task TEXT,
        confirmed INTEGER, seq INTEGER, characters INTEGER, digest TEXT,
        PRIMARY KEY (conversation, task, confirmed)) WITHOUT ROWID;
INSERT INTO "receipts" VALUES(2,'learned',1,6,0,'1efd839367d279df');
CREATE TABLE sent (host TEXT, session TEXT, item TEXT, PRIMARY KEY (host, session, item))
        WITHOUT ROWID;
CREATE TABLE sessions (
        host TEXT, id TEXT, directory TEXT, project TEXT, transcript TEXT DEFAULT '',
        started TEXT, seen TEXT, ended TEXT DEFAULT '', continues TEXT DEFAULT '',
        PRIMARY KEY (host, id));
INSERT INTO "sessions" VALUES('claude-code','s1','/home/dev/shop','706a67d729','/home/dev/s1.jsonl','2026-12-25T10:45:08Z','2026-12-25T10:45:08Z','','');
CREATE TABLE versions (
        id INTEGER PRIMARY KEY, owner TEXT, key TEXT, note_id TEXT, version TEXT,
        time TEXT, agent TEXT, action TEXT, content BLOB);
INSERT INTO "versions" VALUES(1,'706a67d729','project:slots/guidance','250fc0b9232c','aeddd862e8a8c026','2026-12-25T10:45:08Z','codex','append',X'2D2D2D0A747970653A20736C6F740A6465736372697074696F6E3A2041647669636520616E64207269736B7320666F7220746865206E657874207069656365206F6620776F726B0A6C696D69743A20313530300A70696E6E65643A20747275650A69643A203235306663306239323332630A6F726967696E3A20757365720A637265617465643A20323032362D31322D32355431303A34353A30385A0A757064617465643A20323032362D31322D32355431303A34353A30385A0A2D2D2D0A41736B206265666F7265206D6967726174696E672E0A');
INSERT INTO "versions" VALUES(2,'706a67d729','project:plan','e68c918b1142','074e3ab169da2684','2026-12-25T10:45:08Z','python','write',X'2D2D2D0A736F75726365733A0A2D20707974686F6E20323032362D31322D32355431303A34353A30382E3530315A0A6272616E63683A206D61696E0A69643A206536386339313862313134320A6F726967696E3A20757365720A637265617465643A20323032362D31322D32355431303A34353A30385A0A757064617465643A20323032362D31322D32355431303A34353A30385A0A2D2D2D0A66697273740A');
INSERT INTO "versions" VALUES(3,'706a67d729','project:bastion','6ac89e741f6f','4e92caa5f93bbdfa','2026-12-25T10:45:08Z','python','forget',X'2D2D2D0A736F75726365733A0A2D20707974686F6E20323032362D31322D32355431303A34353A30382E3535345A0A6272616E63683A206D61696E0A69643A203661633839653734316636660A6F726967696E3A20757365720A637265617465643A20323032362D31322D32355431303A34353A30385A0A757064617465643A20323032362D31322D32355431303A34353A30385A0A2D2D2D0A5468652062617374696F6E2069732063616C6C6564206865726F6E2E0A');
CREATE INDEX audit_by_project ON audit (project, id);
CREATE INDEX versions_by_key ON versions (owner, key);
CREATE INDEX versions_by_note ON versions (note_id);
CREATE INDEX sessions_by_project ON sessions (project, seen);
CREATE INDEX entries_by_previous ON entries (conversation, previous);
CREATE INDEX inbox_by_status ON inbox (project, status);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('conversations',2);
INSERT INTO "sqlite_sequence" VALUES('entries',6);
COMMIT;
PRAGMA user_version = 1;
PRAGMA journal_mode = WAL;
