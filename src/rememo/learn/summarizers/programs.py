"""A command, and the hosts' own CLIs in one-shot mode, under the user's own login."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO

from rememo.core import disk, environment
from rememo.core.config.settings import MODE_VARIABLE
from rememo.core.programs import end_tree
from rememo.core.text import decode, one_line
from rememo.errors import Unavailable
from rememo.hosts.install.base import version_of
from rememo.learn.summarizers.setup import LONGEST_ANSWER, ModelSetup
from rememo.store.state.queue import Hopeless

_ROLE = "You keep a coding agent's memory. You use no tools, and answer with JSON only."
_CODEX_FEATURES_OFF = ("hooks", "shell_tool", "view_image", "apps", "plugins", "multi_agent")
_PI_FEATURES_OFF = ("tools", "session", "extensions", "mcp", "skills", "context-files")
_GEMINI_SETTINGS = {"hooksConfig": {"enabled": False}, "tools": {"core": []}}


def command(prompt: str, setup: ModelSetup) -> str:
    return _run(setup.command, prompt, setup)


def claude_code(prompt: str, setup: ModelSetup) -> str:
    """`--safe-mode` turns hooks and MCP off. So does `--bare`, but it ignores a subscription."""
    flags = ["-p", "--safe-mode", "--tools", "", "--no-session-persistence"]
    flags += ["--system-prompt", _ROLE]
    return _run(_command_line("claude", flags, setup), _without_mentions(prompt), setup)


def codex(prompt: str, setup: ModelSetup) -> str:
    flags = ["exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"]
    flags += [f"--config=features.{feature}=false" for feature in _CODEX_FEATURES_OFF]
    flags += ["--config=web_search=disabled"]
    flags += [f"--config=mcp_servers.{name}.enabled=false" for name in _codex_servers(setup)]
    return _run([*_command_line("codex", flags, setup), "-"], prompt, setup)


def gemini(prompt: str, setup: ModelSetup) -> str:
    """Gemini CLI's hooks can be turned off only by the settings of a trusted folder."""
    settings = json.dumps(_GEMINI_SETTINGS).encode()
    disk.save(setup.folder / ".gemini" / "settings.json", settings, durable=False)
    flags = ["--extensions", "none", "--allowed-mcp-server-names", "none", "--prompt", _ROLE]
    trusted = {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
    return _run(_command_line("gemini", flags, setup), _without_mentions(prompt), setup, trusted)


def opencode(prompt: str, setup: ModelSetup) -> str:
    """Runs an agent of our own, whose permissions come before the user's."""
    agent = {"mode": "primary", "prompt": _ROLE, "permission": {"*": "deny"}}
    settings = {"OPENCODE_CONFIG_CONTENT": json.dumps({"agent": {"rememo-summarizer": agent}})}
    # Version 2 would hand the call to its background service, which has another environment.
    apart = "--standalone" if version_of(_program("opencode")) >= (2,) else "--pure"
    flags = ["run", apart, "--agent", "rememo-summarizer", "--title", "rememo handoff"]
    return _run(_command_line("opencode", flags, setup), _without_mentions(prompt), setup, settings)


def copilot(prompt: str, setup: ModelSetup) -> str:
    flags = ["--silent", "--available-tools=none", "--no-custom-instructions"]
    flags += ["--disable-builtin-mcps", "--disable-mcp-server", "rememo"]
    return _run(_command_line("copilot", flags, setup), _without_mentions(prompt), setup)


def qwen(prompt: str, setup: ModelSetup) -> str:
    """Qwen Code has no flag that removes its read-only tools, so their calls are limited to 0."""
    flags = ["--safe-mode", "--chat-recording=false", "--max-tool-calls", "0"]
    return _run(_command_line("qwen", flags, setup), _without_mentions(prompt), setup)


def pi(prompt: str, setup: ModelSetup) -> str:
    flags = ["-p", *(f"--no-{feature}" for feature in _PI_FEATURES_OFF)]
    return _run(_command_line("pi", flags, setup), _without_mentions(prompt), setup)


def _without_mentions(prompt: str) -> str:
    """The prompt with `@` escaped for its JSON, as a host would attach the file at `@path`."""
    return prompt.replace("@", "\\u0040")


def _codex_servers(setup: ModelSetup) -> list[str]:
    """The names of Codex's MCP servers. It has no switch for all, and refuses an unknown name."""
    listing = _run([_program("codex"), "mcp", "list", "--json"], "", setup)
    return [server["name"] for server in json.loads(listing)]


def _command_line(name: str, flags: list[str], setup: ModelSetup) -> list[str]:
    return [_program(name), *flags, *(["--model", setup.model] if setup.model else [])]


def _program(name: str) -> str:
    if not (path := shutil.which(name)):
        raise Hopeless(f"`{name}` is not on the PATH. Install it, or change summarizer.preset.")
    return path


def _run(
    command: str | list[str],
    prompt: str,
    setup: ModelSetup,
    variables: Mapping[str, str] | None = None,
) -> str:
    """Returns what the program printed. A string is a command line for the shell."""
    inherited = environment.without_session()
    disk.make_folder(setup.folder)
    # Files, since a pipe stays open for as long as any of the program's children lives.
    with TemporaryFile() as stdin, TemporaryFile() as stdout, TemporaryFile() as stderr:
        stdin.write(prompt.encode())
        stdin.seek(0)
        child = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=setup.folder,
            env={**inherited, **(variables or {}), MODE_VARIABLE: "off"},
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
        try:
            status = _wait(child, setup.timeout, (stdout, stderr))
        except BaseException:
            end_tree(child.pid)
            child.wait()
            raise
        if status:
            said = _last_lines(stderr) or _last_lines(stdout) or "nothing"
            raise Unavailable(f"The model's program exited with status {status}, and said: {said}")
        return _text(stdout)


def _wait(child: subprocess.Popen[bytes], seconds: int, outputs: tuple[IO[bytes], ...]) -> int:
    give_up = time.monotonic() + seconds
    while True:
        with suppress(subprocess.TimeoutExpired):
            child.wait(0.05)
        if any(os.fstat(output.fileno()).st_size > LONGEST_ANSWER for output in outputs):
            raise Unavailable(f"The model's program printed over {LONGEST_ANSWER:,} bytes.")
        if child.returncode is not None:
            return child.returncode
        if time.monotonic() > give_up:
            raise Unavailable(
                f"The model's program gave no answer in {seconds} s (summarizer.timeout)."
            )


def _text(output: IO[bytes]) -> str:
    output.seek(0)
    return decode(output.read())


def _last_lines(output: IO[bytes]) -> str:
    """The output's last lines, uncut, since half a secret may no longer be recognised."""
    return one_line(" ".join(_text(output).strip().split("\n")[-3:]))
