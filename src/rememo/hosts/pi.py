"""pi, through the extension in `install/bridges/`."""

from rememo.hosts.base import BridgedHost


class Pi(BridgedHost):
    name = program = mcp_client = "pi"
    resume_command = "pi --session {}"
    user_settings = "~/.pi/agent"
    settings_variable = "PI_CODING_AGENT_DIR"
    project_settings = ".pi"
    hooks_path = "extensions/rememo.js"
    file_tools = dict.fromkeys(("read", "edit", "write"), "path")
    read_tools = ("read",)
    shell_tools = ("bash", "powershell")


HOST = Pi()
