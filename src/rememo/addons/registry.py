"""What the add-ons give. A cache answers until a file changes, so hooks import no add-on."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, wraps
from pathlib import Path
from typing import Any

from rememo.addons import isolation, sources
from rememo.addons.survey import Surveyed, survey
from rememo.core import disk
from rememo.core.config.settings import Settings
from rememo.core.home import Home
from rememo.core.text import digest
from rememo.errors import StorageError

_LEAST_WAIT, _LONGEST_WAIT = 2, 20  # seconds, for one add-on
_PATTERNS = "secret_patterns"


class Addons:
    """The home's add-ons. `patience` is how many seconds to wait for one: in a hook, few."""

    def __init__(self, home: Home, patience: float = 60) -> None:
        self._home = home
        self._seconds = min(max(patience, _LEAST_WAIT), _LONGEST_WAIT)
        self._stamp = ""
        # Several Python environments may share a home, each with packages of its own.
        self._cache = home.cache / f"addons-v2-{digest(str(sources.package_folders()), 8)}.json"

    @cached_property
    def all(self) -> list[Surveyed]:
        """From the cache, unless it is stale or an add-on timed out with less time than now."""
        stamp, known = self._cached()
        may_load_now = any(0 < addon.waited < self._seconds for addon in known)
        if isolation.is_inside() or (stamp == self._stamp_now(known) and not may_load_now):
            self._stamp = stamp
            return known
        return self.look_again()

    def look_again(self) -> list[Surveyed]:
        """Load every add-on in a child process, and renew the cache."""
        before = self._stamp_now([])  # Taken first, so an edit meanwhile shows next time.
        self.all = survey(self._home, Settings(self._home), self._seconds)
        # A typo or a slow start must not let through the secrets that an add-on was stopping.
        patterns = {addon.source: addon.gives.get(_PATTERNS) for addon in self._cached()[1]}
        for addon in self.all:
            if addon.state == "failed" and (kept := patterns.get(addon.source)):
                addon.gives[_PATTERNS] = kept
        self._stamp = before + _stamp_of_files(self.all)
        if self._home.path.is_dir():
            with suppress(StorageError):
                content = json.dumps({"stamp": self._stamp, "addons": self.all})
                disk.save(self._cache, content.encode(), durable=False)
        for addon in self.all:
            if addon.state == "failed":
                self._report(addon, addon.notices[0])
        return self.all

    def is_outdated(self) -> bool:
        return bool(self._stamp) and self._stamp != self._stamp_now(self.all)

    def owners(self, hook: str) -> dict[str, Surveyed]:
        """The names that a hook gives, each with its add-on."""
        return {name: addon for addon in self.all for name in addon.gives.get(hook, ())}

    def secret_patterns(self) -> dict[str, str]:
        owners = self.owners(_PATTERNS)
        return {kind: addon.gives[_PATTERNS][kind] for kind, addon in owners.items()}

    def get(self, hook: str, name: str) -> Any:
        """What an add-on gives under a name in `owners(hook)`. This imports the add-on."""
        from rememo.addons.loader import contained, load

        addon = self.owners(hook)[name]
        with contained(addon.name):
            return getattr(load(addon.source, self._stamp).hook, hook)()[0][name]

    def function(self, hook: str, name: str) -> Callable[..., Any]:
        """An add-on's tool, importer or summarizer, wrapped to catch its output and its errors."""
        from rememo.addons.loader import contained

        inner, owner = self.get(hook, name), self.owners(hook)[name].name

        @wraps(inner)
        def call(*args: Any, **kwargs: Any) -> Any:
            with contained(owner):
                result = inner(*args, **kwargs)
                if hook == "importers":
                    return [dict(note) for note in result]
                if not isinstance(result, str):
                    raise TypeError(f"{name} returned a {type(result).__name__}, not text")
                return result

        return call

    def briefs(self, directory: Path, agent: str) -> Iterator[tuple[Surveyed, str]]:
        """Each add-on's section of the brief. A failure is logged, and its section left out."""
        asked = [addon for addon in self.all if addon.has_brief and not isolation.is_inside()]
        whom = [addon.source for addon in asked]
        answers = isolation.ask(self._home, whom, self._seconds, "brief", str(directory), agent)
        for addon, answer in zip(asked, answers, strict=True):
            if "problem" in answer:
                self._report(addon, f"Its part of the brief failed: {answer['problem']}.")
            elif answer["text"].strip():
                yield addon, answer["text"]

    def _cached(self) -> tuple[str, list[Surveyed]]:
        with suppress(OSError, ValueError, KeyError, TypeError):
            cached = json.loads(self._cache.read_bytes())
            return cached["stamp"], [Surveyed(*fields) for fields in cached["addons"]]
        return "", []

    def _stamp_now(self, known: list[Surveyed]) -> str:
        settings = Settings(self._home)
        choices = [settings.names("addons.enabled"), settings.names("addons.disabled")]
        stamp = digest(str([choices, sources.stamps(self._home)]))
        return stamp + _stamp_of_files(known)

    def _report(self, addon: Surveyed, message: str) -> None:
        from rememo.core import error_log

        error_log.record(self._home, f"add-on {addon.name}", "", message)


def _stamp_of_files(known: list[Surveyed]) -> str:
    return "".join(f" {disk.stamp(addon.file)}" for addon in known if addon.file)
