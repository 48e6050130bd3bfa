"""What the add-ons give. A cache answers until a file changes, so hooks import no add-on.

Each is asked in a process of its own, where a hang or a crash harms nothing.
"""

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, NamedTuple

from rememo.addons import sources
from rememo.addons.reserved import RESERVED
from rememo.addons.sources import Source
from rememo.core import disk
from rememo.core.config.settings import Settings
from rememo.core.home import Home
from rememo.core.relay import by_caller
from rememo.core.text import digest
from rememo.errors import StorageError

_LEAST_WAIT, _LONGEST_WAIT = 2, 20  # seconds, for one add-on
_PATTERNS = "secret_patterns"

_INSIDE = "REMEMO_INSIDE_ADDON"


class Surveyed(NamedTuple):
    """What loading one add-on showed, in plain JSON values so that it can be cached."""

    name: str
    origin: str
    location: str
    state: str  # loaded, off or failed
    notices: list[str]
    gives: dict[str, dict[str, str]]  # {hook: {name: a secret's pattern, else empty}}
    has_brief: bool = False
    file: str = ""  # of its module, which an editable install changes in place
    waited: float = 0  # seconds, if it failed only by being slow

    @property
    def source(self) -> Source:
        return Source(self.name, self.origin, self.location)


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
        if _is_inside_addon() or (stamp == self._stamp_now(known) and not may_load_now):
            self._stamp = stamp
            return known
        return self.look_again()

    def look_again(self) -> list[Surveyed]:
        """Load every add-on in a child process, and renew the cache."""
        before = self._stamp_now([])  # Taken first, so an edit meanwhile shows next time.
        self.all = _survey(self._home, Settings(self._home), self._seconds)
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
        asked = [addon for addon in self.all if addon.has_brief and not _is_inside_addon()]
        whom = [addon.source for addon in asked]
        answers = _ask_each(self._home, whom, self._seconds, "brief", str(directory), agent)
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


def _survey(home: Home, settings: Settings, seconds: float) -> list[Surveyed]:
    found = sources.find(home)
    owners = {source.name: source for source in reversed(found)}
    wanted = [source for source in owners.values() if _is_on(source, settings)]
    answers = dict(zip(wanted, _ask_each(home, wanted, seconds, "offers"), strict=True))
    taken = {hook: dict.fromkeys(names, "rememo itself") for hook, names in RESERVED.items()}
    surveyed = []
    for source in found:
        if (owner := owners[source.name]) != source:
            notice = f"Not loaded: its name is taken by the {owner.origin} add-on {owner.location}."
            surveyed.append(Surveyed(*source, "failed", [notice], {}))
        elif source in answers:
            surveyed.append(_claim_names(source, answers[source], taken))
        else:
            surveyed.append(Surveyed(*source, "off", [], {}))
    return surveyed


def _is_on(source: Source, settings: Settings) -> bool:
    chosen = source.origin != "bundled" or source.name in settings.names("addons.enabled")
    return chosen and source.name not in settings.names("addons.disabled")


def _claim_names(
    source: Source, answer: dict[str, Any], taken: dict[str, dict[str, str]]
) -> Surveyed:
    """The add-on without the names that others have. Its own are added to `taken`."""
    if "problem" in answer:
        notice = f"Not loaded: {answer['problem']}."
        return Surveyed(*source, "failed", [notice], {}, waited=answer.get("waited", 0))
    addon = Surveyed(*source, "loaded", **answer)
    for hook, offered in addon.gives.items():
        for name in list(offered):
            if owner := taken[hook].get(name):
                addon.notices.append(f"{name!r} in {hook}() was dropped: it is taken by {owner}.")
                del offered[name]
            else:
                taken[hook][name] = f"the add-on {source.name}"
    return addon


def _is_inside_addon() -> bool:
    """Whether this is an add-on's own process, where `Memory` must not ask the add-ons again."""
    return _INSIDE in os.environ


def _ask_each(
    home: Home, sources: Sequence[Source], seconds: float, question: str, *arguments: str
) -> list[dict[str, Any]]:
    """Ask each add-on in a child process. A failure has `problem`, and `waited` if it was slow."""
    requests = [json.dumps([source, question, arguments]) for source in sources]
    return _answers(str(home.path), requests, seconds) if requests else []


@by_caller
def _answers(home: str, requests: list[str], seconds: float) -> list[dict[str, Any]]:
    import subprocess
    from concurrent.futures import ThreadPoolExecutor

    def answer(request: str) -> dict[str, Any]:
        try:
            done = subprocess.run(
                [sys.executable, "-P", "-m", "rememo.addons", request],
                env={**os.environ, "REMEMO_HOME": home, _INSIDE: "1"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                timeout=seconds,
            )
            return dict(json.loads(done.stdout))
        except subprocess.TimeoutExpired:
            return {"problem": f"it did not answer within {seconds:g} s", "waited": seconds}
        except ValueError:
            return {"problem": f"it ended its process, with status {done.returncode}"}

    with ThreadPoolExecutor(len(requests)) as pool:
        return list(pool.map(answer, requests))
