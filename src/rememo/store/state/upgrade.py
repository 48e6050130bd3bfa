"""The steps of `schema.MIGRATIONS` that SQL alone cannot take. Each knows an old format."""

import re
import sqlite3
from collections.abc import Iterator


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
