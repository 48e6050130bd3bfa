"""The settings in force: environment, then project, then global, then default."""

import json
from contextlib import suppress
from typing import Any, cast

from rememo.core import disk
from rememo.core.config.options import MODES, OPTIONS, Value
from rememo.core.environment import variables
from rememo.core.home import Home
from rememo.errors import BadInput, StorageError

MODE_VARIABLE = "REMEMO_MODE"
GLOBAL = ""


def mode_from_environment() -> str:
    mode = variables().get(MODE_VARIABLE, "").strip().lower()
    if mode and mode not in MODES:
        raise BadInput(f"{MODE_VARIABLE} is {mode!r}. Use one of: {', '.join(MODES)}.")
    return mode


class Settings:
    def __init__(self, home: Home, project_id: str = GLOBAL) -> None:
        self.stamp = disk.stamp(home.config)
        sections = _load_sections(home, self.stamp) if self.stamp else {}
        self._layers: dict[str, dict[str, Value]] = {
            "environment": {"mode": mode} if (mode := mode_from_environment()) else {},
            "project": sections.get(project_id, {}) if project_id else {},
            "global": sections.get(GLOBAL, {}),
        }

    def override(self, name: str, value: Value) -> None:
        self._layers["environment"][name] = value

    def origin(self, name: str) -> str:
        return next((layer for layer, values in self._layers.items() if name in values), "default")

    def value(self, name: str) -> Value:
        return self._layers.get(self.origin(name), {}).get(name, OPTIONS[name].default)

    def in_file(self, name: str) -> Value:
        """The value, whatever the environment says."""
        written = self._layers["global"] | self._layers["project"]
        return written.get(name, OPTIONS[name].default)

    def flag(self, name: str) -> bool:
        return cast(bool, self.value(name))

    def number(self, name: str) -> int:
        return cast(int, self.value(name))

    def text(self, name: str) -> str:
        return cast(str, self.value(name))

    def names(self, name: str) -> list[str]:
        return cast(list[str], self.value(name))


def _load_sections(home: Home, stamp: str) -> Any:
    """The settings by project id, cached as JSON so that a hook imports no TOML parser."""
    cache = home.cache / "settings.json"
    with suppress(OSError, ValueError, KeyError, TypeError):
        cached = json.loads(cache.read_bytes())
        if cached["stamp"] == stamp:
            return cached["sections"]
    from rememo.core.config.file import read_sections

    sections = read_sections(home.config)
    with suppress(StorageError):
        disk.save(cache, json.dumps({"stamp": stamp, "sections": sections}).encode(), durable=False)
    return sections
