"""Whether each host has rememo installed, trusts it, and gets an answer from it."""

import json
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from rememo import hosts
from rememo.api.admin.install import has_two_places, launcher, warn_of_two_installations
from rememo.core.config.settings import MODE_VARIABLE
from rememo.core.period import local_time
from rememo.errors import RememoError
from rememo.hosts.base import HOOK_TOOL, PROBE, Host
from rememo.hosts.install import written
from rememo.hosts.install.base import Setup
from rememo.hosts.install.settings_files import SERVER_IS_OFF
from rememo.records import Finding
from rememo.sessions import silence
from rememo.store.state import arrivals, injections
from rememo.store.workspace import Workspace

_ESSENTIAL_MOMENTS = ("start", "prompt", "turn_end", "compact", "end")  # in every release
_PROBE_SECONDS = 30
_LONGEST_ERROR = 300  # characters
_PROBE_EVENT = {"hook_event_name": PROBE}
_CLIENT = {"capabilities": {}, "clientInfo": {"name": "rememo doctor", "version": "1"}}
_PROBE_MESSAGES: list[dict[str, object]] = [
    {"id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18", **_CLIENT}},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
    {"id": 3, "method": "tools/call", "params": {"name": HOOK_TOOL, "arguments": _PROBE_EVENT}},
]


def check_hosts(workspace: Workspace) -> Iterator[Finding]:
    check, is_connected = _HostChecker(workspace), False
    for host in map(hosts.get, hosts.NAMES):
        places = [None, workspace.worktree] if has_two_places(host, workspace) else [None]
        installed = [place for place in places if host.has_hooks(place)]
        if hosts.is_connected(host.name, workspace.worktree):
            is_connected = True
            found = list(check.findings(host, installed))
            if not any(finding.state == "problem" for finding in found):
                missed = silence.find_missed_prompts(workspace.state, host)
                missed = missed or silence.find_missed_session(workspace, host, installed)
                found += [Finding(host.name, "problem", *missed)] if missed else []
            yield from found or [_report_working(workspace, host)]
        elif hosts.installer(host.name).is_present():
            fix = f"Run `rememo install {host.name}`."
            yield Finding(host.name, "note", "It is here, but not connected.", fix)
    if not is_connected:
        yield Finding("hosts", "note", "No agent is connected.", "Run `rememo install`.")
    if check.server_failures and not any(check.server_failures.values()):
        yield Finding("mcp", "ok", "The server lists its tools, and answers hooks.")


class _HostChecker:
    """Checks hosts in turn, and starts each distinct MCP server only once."""

    def __init__(self, workspace: Workspace) -> None:
        self._directory = workspace.directory
        self.server_failures: dict[written.Command, str] = {}  # empty for one that answers

    def findings(self, host: Host, installed: list[Path | None]) -> Iterator[Finding]:
        for place in installed:
            fix = f"Run `rememo install {host.name}{' --project' if place else ''}`."
            try:
                yield from self._check_installation(host, place, fix)
            except RememoError as error:
                yield Finding(host.name, "problem", str(error), f"Repair the file. {fix}")
        if not installed:
            yield from self._check_plugin(host)
        if len(installed) > 1:
            yield Finding(
                host.name, "problem", "Installed twice.", warn_of_two_installations(host.name)
            )
        for obstacle in hosts.installer(host.name).obstacles(self._directory):
            yield Finding(host.name, "problem", *obstacle)

    def _check_installation(self, host: Host, place: Path | None, fix: str) -> Iterator[Finding]:
        installer, setup = hosts.installer(host.name), Setup(launcher(), place, remove=False)
        changes = installer.changes(setup)
        present = written.read(host, (change.before for change in changes))
        wanted = written.read(host, (change.after for change in changes))
        if not present.asks_server:  # `--command-hooks` is a choice, and no fault.
            changes = installer.changes(setup._replace(command_hooks=True))
        missing = [
            f"the {event} hook"
            for event in wanted.hooks
            if event not in present.hooks and host.moments.get(event) in _ESSENTIAL_MOMENTS
        ]
        if wanted.server and not present.server:
            missing.append("the MCP server")
        problems = [(f"The set-up lacks {', '.join(missing)}.", fix)] if missing else []
        problems += self._probe(host, present, fix)
        yield from (Finding(host.name, "problem", *problem) for problem in problems)
        if not problems and any(change.before != change.after for change in changes):
            message = "It works, but lacks some of this release's set-up, such as newer hooks."
            yield Finding(host.name, "note", message, fix)

    def _probe(
        self, host: Host, present: written.InstalledCommands, fix: str
    ) -> list[tuple[str, str]]:
        """(message, fix) for whatever does not answer."""
        commands = filter(None, dict.fromkeys(present.hooks.values()))
        failure = next(filter(None, map(_probe_hook, commands)), "")
        found = [(f"The hook does not answer: {failure}", fix)] if failure else []
        way_round = f" Or run `rememo install {host.name} --command-hooks`." * present.asks_server
        if present.is_server_off:
            found.append((SERVER_IS_OFF, f"Enable it in the host's settings.{way_round}"))
        elif present.server and not found:
            if present.server not in self.server_failures:
                failure = _probe_server(present.server, self._directory)
                self.server_failures[present.server] = failure
            if failure := self.server_failures[present.server]:
                message = f"The MCP server does not answer: {failure}"
                found.append((message, f"Install the rememo package again. {fix}{way_round}"))
        return found

    def _check_plugin(self, host: Host) -> Iterator[Finding]:
        """Check a host that has rememo as a plugin, which runs the `rememo` on PATH."""
        if not (program := shutil.which("rememo")):
            yield Finding(host.name, "problem", "The plugin finds no `rememo`.", "Put it on PATH.")
            return
        plugin = written.InstalledCommands(
            {"": (program, "hook", "plugin")}, (program, "mcp"), False, True
        )
        for problem in self._probe(host, plugin, "Put this rememo first on PATH."):
            yield Finding(host.name, "problem", *problem)


def _report_working(workspace: Workspace, host: Host) -> Finding:
    if last := injections.last_time(workspace.state, workspace.project.id, host.name):
        given = f"It was last given memory here at {local_time(last)}."
    else:
        given = "It has not been given memory in this project yet."
    if times := arrivals.times(workspace.state, host.name):
        heard = f"its last event came at {local_time(max(times.values()))}"
    else:
        heard = "the hook answers, but no event has come from it yet"
    return Finding(host.name, "ok", f"Installed, and {heard}. {given}")


def _probe_hook(command: written.Command) -> str:
    """Run the hook as its host would. Returns why it does not answer; empty if it does."""
    try:
        done = subprocess.run(
            command,
            input=json.dumps(_PROBE_EVENT),
            env=_probe_environment(),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_PROBE_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    if PROBE not in done.stdout:
        return done.stderr.strip()[-_LONGEST_ERROR:] or "it printed nothing."
    return _check_same_installation(done.stdout)


def _probe_server(command: written.Command, directory: Path) -> str:
    """Why the MCP server does not list its tools and answer a hook; empty if it does.

    The SDK's client is not used, as importing it takes longer than the server's whole start.
    """
    pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    try:
        with subprocess.Popen(command, cwd=directory, env=_probe_environment(), **pipes) as server:
            (watchdog := threading.Timer(_PROBE_SECONDS, server.kill)).start()
            try:
                return _check_same_installation(_converse(server)["content"][0]["text"])
            except (OSError, ValueError, LookupError, TypeError):
                errors = server.communicate()[1].decode(errors="replace").strip()
                return errors[-_LONGEST_ERROR:] or "it gave no proper answer."
            finally:
                watchdog.cancel()
                server.kill()
    except OSError as error:
        return f"{error}."


def _converse(server: "subprocess.Popen[Any]") -> Any:
    """The result of the last of the probe's messages."""
    assert server.stdin and server.stdout
    for message in _PROBE_MESSAGES:
        server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        server.stdin.flush()
        if "id" in message:
            result = json.loads(server.stdout.readline())["result"]
    return result


def _check_same_installation(reply: str) -> str:
    with suppress(ValueError, KeyError, TypeError, OSError):
        if os.path.samefile(json.loads(reply)["prefix"], sys.prefix):
            return ""
    return "another installation of rememo answers in its place."


def _probe_environment() -> dict[str, str]:
    """Without REMEMO_MODE, under which a working hook may stay silent."""
    return {**os.environ, MODE_VARIABLE: ""}
