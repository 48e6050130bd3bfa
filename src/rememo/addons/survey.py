"""Finds out what each add-on gives, and which one keeps a name that several use."""

from typing import Any, NamedTuple

from rememo.addons import isolation, sources
from rememo.addons.reserved import RESERVED
from rememo.addons.sources import Source
from rememo.core.config.settings import Settings
from rememo.core.home import Home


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


def survey(home: Home, settings: Settings, seconds: float) -> list[Surveyed]:
    found = sources.find(home)
    owners = {source.name: source for source in reversed(found)}
    wanted = [source for source in owners.values() if _is_on(source, settings)]
    answers = dict(zip(wanted, isolation.ask(home, wanted, seconds, "offers"), strict=True))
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
