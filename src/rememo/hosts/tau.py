"""Tau, through the extension in `install/bridges/`."""

from rememo.hosts.base import COMMON_MOMENTS, BridgedHost


class Tau(BridgedHost):
    name = program = "tau"
    user_settings = "~/.tau"
    settings_variable = "TAU_HOME"
    project_settings = ".tau"
    hooks_path = "extensions/rememo.py"
    moments = COMMON_MOMENTS
    file_tools = dict.fromkeys(("read", "edit", "write"), "path")
    shell_tools = ("bash",)
    announces_checkpoints = True


HOST = Tau()
