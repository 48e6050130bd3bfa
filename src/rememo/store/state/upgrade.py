"""The steps of `schema.MIGRATIONS` that SQL alone cannot take. Each knows an old format."""

import json
import re
import sqlite3
from collections.abc import Iterator
from typing import Any

from rememo.core.entries import Entry, EntryKind
from rememo.core.format import blocks
from rememo.core.format.keys import RESERVED, generate


def split_injections(state: sqlite3.Connection) -> None:
    """Formats 1 and 2 told what was injected only in the audit's prose."""
    query = """SELECT id, action, coalesce(key, ''), coalesce(version, ''), coalesce(detail, ''),
               coalesce(text, '') FROM audit WHERE action IN ('brief', 'recall') ORDER BY id"""
    for entry, action, keys, prompt, detail, text in state.execute(query).fetchall():
        moment = detail if action == "brief" else "prompt" if prompt else "tool_end"
        state.execute(
            "UPDATE audit SET detail = ?, version = '', prompt = ? WHERE id = ?",
            [moment, prompt, entry],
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


def drop_derived_lines(state: sqlite3.Connection) -> None:
    """Formats 1 and 2 kept in a slot's history the lines that `reflect` derives."""
    slots = state.execute("SELECT content, id FROM versions WHERE key GLOB '*:slots/*'").fetchall()
    state.executemany(
        "UPDATE versions SET content = ? WHERE id = ?",
        [(blocks.without_derived(content), row) for content, row in slots if content],
    )


def queue_old_checkpoints(state: sqlite3.Connection) -> None:
    """Has the worker write again the checkpoints that are still in format 1's layout."""
    state.execute(
        """INSERT INTO jobs (id, kind, project, directory, payload, updated)
           SELECT 'checkpoint-' || conversations.id, 'checkpoint', conversations.project, directory,
                  json_object('host', host, 'session', session, 'only_if_held', json('true')), seen
           FROM conversations JOIN sessions USING (host) WHERE sessions.id = session
           AND iif(json_valid(outline), json_extract(outline, '$.format'), 2) IS NULL"""
    )


def replace_evidence(state: sqlite3.Connection) -> None:
    """Formats 1 and 2 kept a copy of a conversation's words, as its evidence.

    An outline is derived from the entries instead. But if those were stored without their words,
    the evidence is all there is, and becomes the outline.
    """
    wordless = state.execute(
        """SELECT id, outline FROM conversations WHERE json_valid(outline) AND id IN (
               SELECT conversation FROM entries
               WHERE text = '' AND kind IN ('user', 'assistant'))"""
    ).fetchall()
    state.execute("UPDATE conversations SET outline = '{}'")
    for conversation, stored in wordless:
        evidence = json.loads(stored)
        entries = list((_second_evidence if "format" in evidence else _first_evidence)(evidence))
        # The last message comes after the work, which would else look as if it went on.
        last = [e for e in entries if e.kind in ("user", "assistant")][-1:]
        entries.sort(key=lambda entry: any(entry is message for message in last))
        outline = {
            "turns": [[[0, e.times, "", e.kind, e.exit_status]] for e in entries],
            "words": [[e.text, e.detail, e.error] for e in entries],
            "left_out": evidence.get("more_messages", 0),
        }
        query = "UPDATE conversations SET outline = ? WHERE id = ?"
        state.execute(query, [json.dumps(outline if entries else {}), conversation])


def _first_evidence(evidence: dict[str, Any]) -> Iterator[Entry]:
    typed = [
        evidence.get("objective"),
        *evidence.get("constraints", ()),
        *evidence.get("requests", ()),
    ]
    yield from (Entry("", "user", text) for text in dict.fromkeys(typed) if text)
    yield from (
        Entry("", "edit", path, times=n or 1) for path, n in evidence.get("files", {}).items()
    )
    for command, status in evidence.get("commands", {}).items():
        yield Entry("", "command", command, exit_status=status)
    yield from _plan_of(evidence)
    # Its decisions were sentences of either speaker.
    decided = [text for text in evidence.get("decisions", ()) if text not in typed]
    said = dict.fromkeys([*decided, evidence.get("answer")])
    yield from (Entry("", "assistant", text) for text in said if text)


def _second_evidence(evidence: dict[str, Any]) -> Iterator[Entry]:
    kinds: dict[str, EntryKind] = {
        "Agent": "assistant",
        "Approved plan": "approved_plan",
        "Host's summary": "summary",
    }
    checks = [  # each with whether it is older than the last edit
        (
            Entry("", "command", text, "", status, error=error, times=1 + failures - bool(status)),
            stale,
        )
        for text, status, failures, stale, _, _, error in evidence.get("checks", ())
    ]
    if title := evidence.get("title"):
        yield Entry("", "title", title)
    for line in evidence.get("made", ()):
        yield Entry("", "command", "git", exit_status=0, detail=line)
    for speaker, text, _ in evidence.get("exchange", ()):
        occasion = speaker.partition(", ")[2].replace("`", "")
        yield Entry("", kinds.get(speaker, "user"), text, detail=occasion)
    yield from (check for check, is_stale in checks if is_stale)
    for path, edits in zip(evidence.get("files", ()), evidence.get("edits", ()), strict=False):
        yield Entry("", "edit", path, times=edits)
    yield from (check for check, is_stale in checks if not is_stale)
    yield from _plan_of(evidence)


def _plan_of(evidence: dict[str, Any]) -> list[Entry]:
    steps = dict.fromkeys([*evidence.get("closed_steps", ()), *evidence.get("plan", ())])
    return [Entry("", "plan", "\n".join(steps))] if steps else []
