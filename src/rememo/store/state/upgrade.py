"""The steps of `schema.MIGRATIONS` that SQL alone cannot take. Each knows an old format."""

import json
import re
import sqlite3
from collections.abc import Iterator

from rememo.core.format.keys import RESERVED, generate


def split_injections(state: sqlite3.Connection) -> None:
    """Formats 1 and 2 told what was injected only in the audit's prose."""
    query = """SELECT id, action, coalesce(key, ''), coalesce(version, ''), coalesce(detail, ''),
               coalesce(text, '') FROM audit WHERE action IN ('brief', 'recall') ORDER BY id"""
    for entry, action, keys, prompt, detail, text in state.execute(query):
        moment = detail if action == "brief" else "prompt" if prompt else "tool_end"
        state.execute(
            "INSERT INTO injections (entry, moment, prompt) VALUES (?, ?, ?)",
            [entry, moment, prompt],
        )
        state.executemany(
            """INSERT INTO injected_items (entry, key, ref, reason, addon, lender)
               VALUES (?, ?, ?, ?, ?, ?)""",
            [(entry, *item) for item in _parse_items(keys, detail, text)],
        )


def _parse_items(keys: str, detail: str, text: str) -> Iterator[tuple[str, str, str, str, str]]:
    # Keys were joined by spaces, which a key may hold too.
    for key in filter(None, re.split(r" +(?=(?:project|team|personal):)", keys.strip())):
        line = re.search(rf"^{re.escape(key)}(?: around (.+?))?: (.*)", detail, re.M)
        yield (key, line[1] or "", line[2], "", "") if line else (key, "", "", "", "")
    for addon in re.findall(r"^- \[add-on (.+?)\]", text, re.M):
        yield "", "", "", addon, ""
    for lender, path in re.findall(r"^- \[project (.+?) · (.+?) · \d{4}-", text, re.M):
        yield f"project:{path}", "", "", "", lender


def merge_proposals(state: sqlite3.Connection) -> None:
    """Formats 1 and 2 kept new notes in `inbox`, a row for each message, and edits in `changes`."""
    state.execute(
        """INSERT INTO proposals (id, project, status, time, kind, key, old_text, new_text, sources)
           SELECT id, project, status, time, 'change', key, old_text, new_text, json_object(
               CASE WHEN action IN ('sync', 'import', 'reflect', 'adopt') THEN action
                    ELSE agent || iif(session = '', '', ':' || session) END, json('[]'))
           FROM changes WHERE status = 'waiting'
           UNION ALL SELECT id, project, status, time, 'change', key, NULL, '', '{}'
           FROM changes WHERE status = 'rejected'"""
    )
    rows = state.cursor()
    rows.row_factory = sqlite3.Row
    rows.execute(
        """SELECT *, min(rowid), json_group_object(source, json('[]')) AS sources FROM inbox
           WHERE status != 'settled' GROUP BY project, scope, fingerprint, status = 'rejected'"""
    )
    for row in rows.fetchall():
        kind = "rule" if row["kind"] == "instruction" else row["kind"]
        is_rejected = row["status"] == "rejected"
        folder = "rules" if kind == "rule" else (row["topic"] or "").lower()
        is_plain = re.fullmatch("[a-z0-9-]+", folder) and f"{folder}/" not in RESERVED
        path = generate(row["text"], folder if is_plain else "")
        state.execute(
            """INSERT INTO proposals (id, project, status, time, kind, key, new_text, sources,
               fingerprint) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            [
                *(row["id"][:8], row["project"], "rejected" if is_rejected else "waiting"),
                *(row["time"], kind, f"{row['scope']}:{'' if is_rejected else path}"),
                *("" if is_rejected else _note_of(row), row["sources"], row["fingerprint"]),
            ],
        )


def _note_of(row: sqlite3.Row) -> str:
    fields = {"type": row["type"], "supersedes": row["replaces"]}
    if row["kind"] == "instruction":
        fields |= {"type": "rule", "pinned": True}
    elif row["kind"] == "lesson":
        fields |= {"description": row["situation"], "confidence": row["confidence"]}
    else:
        fields["when"] = row["situation"].splitlines()
    lines = (f"{name}: {json.dumps(v, ensure_ascii=False)}\n" for name, v in fields.items() if v)
    return f"---\n{''.join(lines)}---\n{row['text']}\n"
