"""Changes `config.toml`, keeping its comments."""

from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from rememo.core import disk
from rememo.core.config.options import Value
from rememo.core.config.parser import convert
from rememo.core.home import Home
from rememo.core.lock import locked
from rememo.core.text import decode, is_unicode
from rememo.errors import BrokenFile


def set_value(home: Home, project_id: str, name: str, value: Value | None) -> None:
    """Set a value for one project, or for all if the id is empty. None removes it."""
    value = None if value is None else convert(name, value)
    *parents, last = (["projects", project_id] if project_id else []) + name.split(".")
    with locked(home.state / "config.lock", patience=10):
        data = home.config.read_bytes() if home.config.exists() else b""
        if not is_unicode(data):
            raise BrokenFile(f"{home.config} was not changed: it is not in UTF-8. Save it as that.")
        try:
            document = tomlkit.parse(decode(data))
        except TOMLKitError as error:
            raise BrokenFile(f"Fix {home.config}: {error}") from error
        table: Any = document
        for parent in parents:
            table = table.setdefault(parent, tomlkit.table())
        if value is None:
            table.pop(last, None)
        else:
            table[last] = value
        disk.save(home.config.resolve(), tomlkit.dumps(document).encode())
