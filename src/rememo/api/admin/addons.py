"""Reports, switches and scaffolds add-ons."""

import re

from rememo.addons import sources
from rememo.addons.registry import Addons, Surveyed
from rememo.core import disk
from rememo.core.config.file import set_value
from rememo.core.config.settings import GLOBAL, Settings
from rememo.errors import AlreadyExists, BadInput, NotFound
from rememo.records import Addon, AddonList
from rememo.store.workspace import Workspace

# Parts of rememo that are switched like add-ons, and the settings that each stands for.
FEATURES = {
    "brief": ("brief.enabled",),
    "recall": ("recall.enabled",),
    "checkpoints": ("checkpoint.turn_end", "checkpoint.compaction", "checkpoint.session_end"),
    "conversations": ("conversations.enabled",),
    "commits": ("recall.commits",),
    "host-memory": ("recall.host_memory",),
    "reflect": ("learn.reflect",),
    "semantic": ("semantic.enabled",),
}
_TEMPLATE = '''\
"""A rememo add-on. `rememo addons` shows what it gives, and what is wrong with it."""

from rememo import Memory
from rememo.addons import hookimpl


def count_notes(memory: Memory, topic: str = "") -> str:
    """Count the notes in memory, or in one topic."""
    return f"{{len(memory.list(topic=topic).notes)}} notes."


@hookimpl
def tools():
    return {{"{name}_count": count_notes}}


# The other hooks are commands, importers, summarizers, secret_patterns and brief.
'''


def listing(workspace: Workspace) -> AddonList:
    settings = Settings(workspace.home, workspace.project.id)
    features = [
        Addon(name, "feature", "", "loaded" if any(map(settings.flag, flags)) else "off")
        for name, flags in FEATURES.items()
    ]
    return AddonList((*map(_describe, Addons(workspace.home).look_again()), *features))


def switch(workspace: Workspace, name: str, *, on: bool) -> Addon:
    """Switch an add-on or a feature on or off, for every project."""
    home, settings = workspace.home, Settings(workspace.home)
    addons = [source.name for source in sources.find(home)]
    if name in addons:
        for setting, listed in [("addons.enabled", on), ("addons.disabled", not on)]:
            names = [other for other in settings.names(setting) if other != name]
            set_value(home, GLOBAL, setting, [*names, name] if listed else names or None)
    elif name in FEATURES:
        for flag in FEATURES[name]:
            set_value(home, GLOBAL, flag, None if on else False)
    else:
        known = ", ".join(dict.fromkeys([*addons, *FEATURES]))
        raise NotFound(f"No add-on {name!r}. Use one of: {known}.")
    return _find(workspace, name)


def scaffold(workspace: Workspace, name: str) -> Addon:
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", name):
        raise BadInput(
            f"Bad name {name!r}: use up to 40 lower-case letters, digits, dashes and underscores, "
            "starting with a letter."
        )
    folder = workspace.home.addons / name
    taken = [*FEATURES, *(source.name for source in sources.find(workspace.home))]
    if name in taken or folder.exists():
        raise AlreadyExists(f"There is already an add-on or a folder {name}. Choose another name.")
    disk.save(folder / "__init__.py", _TEMPLATE.format(name=name.replace("-", "_")).encode())
    return _find(workspace, name)


def _find(workspace: Workspace, name: str) -> Addon:
    return next(addon for addon in listing(workspace).addons if addon.name == name)


def _describe(addon: Surveyed) -> Addon:
    gives = [
        f"{hook.removesuffix('s')}:{name}" for hook, names in addon.gives.items() for name in names
    ]
    return Addon(
        addon.name,
        addon.origin,
        addon.location,
        addon.state,
        (*gives, *(["brief"] if addon.has_brief else [])),
        tuple(addon.notices),
    )
