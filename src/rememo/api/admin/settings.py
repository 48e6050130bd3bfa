"""config: lists and changes the settings."""

from rememo.core.config.options import OPTIONS, Value
from rememo.core.config.settings import GLOBAL, Settings
from rememo.errors import ReadOnly
from rememo.records import Setting, SettingList
from rememo.store.workspace import Workspace


def listing(workspace: Workspace) -> SettingList:
    return SettingList(tuple(_record(workspace.settings, name) for name in OPTIONS))


def change(workspace: Workspace, name: str, value: Value | None, for_all: bool) -> Setting:
    """Set or remove a value, and return the setting as it then applies to this project."""
    from rememo.core.config.file import option, set_value

    if name == "agents.tool_permission" and workspace.actor.origin != "user":
        raise ReadOnly(f"Only the user can change {name}, in a terminal of their own.")
    for_all = option(name).global_only or for_all  # An unknown name is refused here.
    set_value(workspace.home, GLOBAL if for_all else workspace.project.id, name, value)
    return _record(Settings(workspace.home, workspace.project.id), name)


def _record(settings: Settings, name: str) -> Setting:
    return Setting(name, settings.value(name), settings.origin(name), OPTIONS[name].help)
