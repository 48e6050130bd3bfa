"""Tau, through the extension in `install/bridges/`."""

from rememo.hosts.base import BridgedHost


class Tau(BridgedHost):
    name = program = "tau"
    user_settings = "~/.tau"
    settings_variable = "TAU_HOME"
    project_settings = ".tau"
    hooks_path = "extensions/rememo.py"
    file_tools = dict.fromkeys(("read", "edit", "write"), "path")
    read_tools = ("read",)
    shell_tools = ("bash",)
    announces_checkpoints = True


HOST = Tau()
