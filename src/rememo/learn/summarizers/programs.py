"""A command, and the hosts' own CLIs in one-shot mode, under the user's own login."""

import json
import shutil

from rememo.core import disk
from rememo.hosts.install.base import version_of
from rememo.learn.summarizers import process
from rememo.learn.summarizers.setup import ModelSetup
from rememo.store.state.queue import Hopeless

_ROLE = "You keep a coding agent's memory. You use no tools, and answer with JSON only."
_CODEX_FEATURES_OFF = ("hooks", "shell_tool", "view_image", "apps", "plugins", "multi_agent")
_PI_FEATURES_OFF = ("tools", "session", "extensions", "mcp", "skills", "context-files")
_GEMINI_SETTINGS = {"hooksConfig": {"enabled": False}, "tools": {"core": []}}


def command(prompt: str, setup: ModelSetup) -> str:
    return process.run(setup.command, prompt, setup)


def claude_code(prompt: str, setup: ModelSetup) -> str:
    """`--safe-mode` turns hooks and MCP off. So does `--bare`, but it ignores a subscription."""
    flags = ["-p", "--safe-mode", "--tools", "", "--no-session-persistence"]
    flags += ["--system-prompt", _ROLE]
    return process.run(_command_line("claude", flags, setup), _without_mentions(prompt), setup)


def codex(prompt: str, setup: ModelSetup) -> str:
    flags = ["exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"]
    flags += [f"--config=features.{feature}=false" for feature in _CODEX_FEATURES_OFF]
    flags += ["--config=web_search=disabled"]
    flags += [f"--config=mcp_servers.{name}.enabled=false" for name in _codex_servers(setup)]
    return process.run([*_command_line("codex", flags, setup), "-"], prompt, setup)


def gemini(prompt: str, setup: ModelSetup) -> str:
    """Gemini CLI's hooks can be turned off only by the settings of a trusted folder."""
    settings = json.dumps(_GEMINI_SETTINGS).encode()
    disk.save(setup.folder / ".gemini" / "settings.json", settings, durable=False)
    flags = ["--extensions", "none", "--allowed-mcp-server-names", "none", "--prompt", _ROLE]
    trusted = {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
    return process.run(
        _command_line("gemini", flags, setup), _without_mentions(prompt), setup, trusted
    )


def opencode(prompt: str, setup: ModelSetup) -> str:
    """Runs an agent of our own, whose permissions come before the user's."""
    agent = {"mode": "primary", "prompt": _ROLE, "permission": {"*": "deny"}}
    settings = {"OPENCODE_CONFIG_CONTENT": json.dumps({"agent": {"rememo-summarizer": agent}})}
    # Version 2 would hand the call to its background service, which has another environment.
    apart = "--standalone" if version_of(_program("opencode")) >= (2,) else "--pure"
    flags = ["run", apart, "--agent", "rememo-summarizer", "--title", "rememo handoff"]
    return process.run(
        _command_line("opencode", flags, setup), _without_mentions(prompt), setup, settings
    )


def copilot(prompt: str, setup: ModelSetup) -> str:
    flags = ["--silent", "--available-tools=none", "--no-custom-instructions"]
    flags += ["--disable-builtin-mcps", "--disable-mcp-server", "rememo"]
    return process.run(_command_line("copilot", flags, setup), _without_mentions(prompt), setup)


def qwen(prompt: str, setup: ModelSetup) -> str:
    """Qwen Code has no flag that removes its read-only tools, so their calls are limited to 0."""
    flags = ["--safe-mode", "--chat-recording=false", "--max-tool-calls", "0"]
    return process.run(_command_line("qwen", flags, setup), _without_mentions(prompt), setup)


def pi(prompt: str, setup: ModelSetup) -> str:
    flags = ["-p", *(f"--no-{feature}" for feature in _PI_FEATURES_OFF)]
    return process.run(_command_line("pi", flags, setup), _without_mentions(prompt), setup)


def _without_mentions(prompt: str) -> str:
    """The prompt with `@` escaped for its JSON, as a host would attach the file at `@path`."""
    return prompt.replace("@", "\\u0040")


def _codex_servers(setup: ModelSetup) -> list[str]:
    """The names of Codex's MCP servers. It has no switch for all, and refuses an unknown name."""
    listing = process.run([_program("codex"), "mcp", "list", "--json"], "", setup)
    return [server["name"] for server in json.loads(listing)]


def _command_line(name: str, flags: list[str], setup: ModelSetup) -> list[str]:
    return [_program(name), *flags, *(["--model", setup.model] if setup.model else [])]


def _program(name: str) -> str:
    if not (path := shutil.which(name)):
        raise Hopeless(f"`{name}` is not on the PATH. Install it, or change summarizer.preset.")
    return path
