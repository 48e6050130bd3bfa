"""Small JSON values by name, such as when a task last ran, for what needs no table of its own."""

import json
from typing import Any

from rememo.core.database import Database


def get(state: Database, name: str) -> Any:
    return json.loads(state.value("SELECT value FROM marks WHERE name = ?", [name]) or "null")


def put(state: Database, name: str, value: object) -> None:
    state.run("INSERT OR REPLACE INTO marks VALUES (?, ?)", [name, json.dumps(value)])
