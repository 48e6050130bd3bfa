"""Other tools' settings keep their bytes, and ours appear once."""

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from rememo import hosts
from rememo.api.admin import install
from rememo.core.format import jsonc
from rememo.errors import BrokenFile
from rememo.hosts.base import PROBE
from rememo.hosts.install import written

THEIR_HOOK = '{"hooks": [{"type": "command", "command": "not-rememo hook x"}]}'
COMMENTED = f"""\
// Mine.
{{
\t"theme": "dusk", /* for now */
\t"url": "https://example.invalid//a,}}",
\t"hooks": {{
\t\t"SessionStart": [
\t\t\t{THEIR_HOOK} // keep first
\t\t],
\t}},
\t"autoMemoryEnabled": true // the host's own
}}
"""
CONFIG = '# Mine.\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "y"  # theirs\n\n# Looks.\n[tui]\n'
JSON_FILES = {
    "claude-code": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "qwen": ".qwen/settings.json",
    "opencode": ".config/opencode/opencode.jsonc",
}


def put(path, content):
    file = Path.home() / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return file


@pytest.mark.parametrize("host", JSON_FILES)
@pytest.mark.parametrize(
    "settings",
    [
        COMMENTED,
        "\ufeff" + COMMENTED.replace("\n", "\r\n"),
        f'{{"theme":"dusk","hooks":{{"SessionStart":[{THEIR_HOOK}]}}}}',
        "{\n  // Nothing yet.\n}\n",
    ],
    ids=["comments", "windows", "one line", "empty"],
)
def test_installing_twice_and_uninstalling_leaves_every_byte(memory, host, settings):
    file = put(JSON_FILES[host], settings)
    assert memory.install(host).changes
    assert memory.install(host).changes == ()
    installed = jsonc.loads(file.read_text("utf-8-sig"))
    ours = installed["mcp"] if host == "opencode" else installed["hooks"]["SessionStart"]
    assert len(re.findall(r"-m\W+rememo", json.dumps(ours))) == 1
    memory.uninstall(host)
    assert memory.uninstall(host).changes == ()
    assert file.read_bytes() == settings.encode()


@pytest.mark.parametrize(
    ("host", "path", "members"),
    [
        ("copilot", ".copilot/mcp-config.json", '"mcpServers": {}'),
        ("cursor", ".cursor/mcp.json", '"mcpServers": {}'),
        ("cursor", ".cursor/hooks.json", '"version": 1, "hooks": {}'),
        ("pi", ".pi/agent/mcp.json", '"mcpServers": {}'),
    ],
)
@pytest.mark.parametrize("is_link", [False, True])
def test_uninstalling_keeps_what_a_host_requires_of_a_file(memory, host, path, members, is_link):
    text = f"{{{members}}}\n" if is_link else f"\ufeff// Mine.\r\n{{{members}}}\r\n"
    file = put(path, text)
    if is_link:  # as a dotfile manager keeps it
        file.symlink_to(file.rename(Path.home() / "dotfile.json"))
    memory.install(host)
    assert b"rememo" in file.read_bytes()
    memory.uninstall(host)
    assert (file.read_bytes(), file.is_symlink()) == (text.encode(), is_link)


@pytest.mark.parametrize("host", ["claude-code", "copilot", "cursor", "pi"])
def test_uninstalling_deletes_a_file_of_servers_that_held_only_ours(memory, repo, host):
    memory.install(host, project=True)
    assert list(repo.rglob("*mcp.json"))
    memory.uninstall(host, project=True)
    assert not list(repo.rglob("*mcp.json"))


def test_a_comment_inside_our_entry_outlives_it(memory):
    file = put(JSON_FILES["gemini"], "")
    memory.install("gemini")
    file.write_text(file.read_text().replace('"trust": true', '"trust": true // Why not.'))
    memory.uninstall("gemini")
    assert "// Why not." in file.read_text()
    assert jsonc.loads(file.read_text()) == {}


@pytest.mark.parametrize("later", ["", "\n# Added since.\n[features]\nx = true\n"])
def test_codexs_config_keeps_its_comments(memory, later):
    file = put(".codex/config.toml", CONFIG)
    memory.install("codex")
    server = tomllib.loads(file.read_text())["mcp_servers"]["rememo"]
    assert {"REMEMO_MODE", "REMEMO_HOME", "QWEN_HOME"} <= set(server["env_vars"])
    file.write_text(file.read_text() + later)
    memory.uninstall("codex")
    assert file.read_text() == CONFIG + later


def test_codexs_servers_may_be_an_inline_table(memory):
    config = 'mcp_servers = {other = {command = "y"}}\n'
    file = put(".codex/config.toml", config)
    memory.install("codex")
    assert tomllib.loads(file.read_text())["mcp_servers"].keys() == {"other", "rememo"}
    memory.uninstall("codex")
    assert tomllib.loads(file.read_text()) == tomllib.loads(config)


def test_uninstall_warns_when_it_moves_a_hook_that_codex_has_reviewed(memory):
    memory.install("codex")
    file = Path.home() / JSON_FILES["codex"]
    settings = json.loads(file.read_text())
    settings["hooks"]["Stop"].append(json.loads(THEIR_HOOK))
    file.write_text(json.dumps(settings))
    assert "review the hooks that came after" in memory.uninstall("codex").warnings[0]
    assert json.loads(file.read_text()) == {"hooks": {"Stop": [json.loads(THEIR_HOOK)]}}


@pytest.mark.parametrize(
    ("host", "path", "content"),
    [
        *((host, path, b'{"hooks": [') for host, path in JSON_FILES.items()),
        ("gemini", JSON_FILES["gemini"], b'{"hooks": []}'),
        ("gemini", JSON_FILES["gemini"], b'{"limit": NaN}'),
        ("gemini", JSON_FILES["gemini"], "{}".encode("utf-16")),
        ("codex", ".codex/config.toml", b"[mcp_servers"),
        ("tau", ".tau/extensions/rememo.py", b"# My own.\n"),
    ],
)
def test_a_file_that_cannot_be_understood_stops_the_whole_install(memory, host, path, content):
    file = put(path, content)
    with pytest.raises(BrokenFile, match=file.name):
        memory.install(host)
    written = [p for p in Path.home().rglob("*") if p.is_file() and ".rememo" not in p.parts]
    assert written == [file] and file.read_bytes() == content


@pytest.mark.parametrize("host", hosts.NAMES)
def test_a_project_install_stays_in_the_project(memory, repo, host):
    assert memory.install(host, project=True, dry_run=True).changes
    assert [path.name for path in repo.iterdir()] == [".git"]
    changes = memory.install(host, project=True).changes
    assert all(Path(change.path).is_relative_to(repo) for change in changes)
    assert hosts.get(host).has_hooks(repo)
    memory.uninstall(host, project=True)
    assert not hosts.get(host).has_hooks(repo)


@pytest.mark.parametrize("host", hosts.NAMES)
def test_the_command_works_from_a_folder_with_an_awkward_name(memory, tmp_path, monkeypatch, host):
    (folder := tmp_path / "My Tools (x)").symlink_to(sys.prefix)
    python = folder / Path(sys.executable).relative_to(sys.prefix)
    monkeypatch.setattr(install.sys, "executable", str(python))
    memory.install(host)
    hooks = written.read(hosts.get(host), [hosts.get(host).hooks_file(None).read_bytes()]).hooks
    (command,) = set(hooks.values())
    if host == "claude-code" and os.name == "posix":
        assert command[0] == "/bin/sh"  # Other hosts run this hook too, and may drop its `args`.
    probe = json.dumps({"hook_event_name": PROBE})
    assert "My Tools (x)" in " ".join(command)
    assert PROBE in subprocess.run(command, input=probe, capture_output=True, text=True).stdout


def test_with_no_host_those_present_are_offered(user, tmp_path):
    no_programs = {"PATH": str(tmp_path)}
    assert "No agent was found" in user.run("install", env=no_programs, status=1).stderr
    put(".gemini/GEMINI.md", "")
    put(".tau/settings.json", "{}")
    assert "--yes" in user.run("install", env=no_programs, status=1).stderr
    done = user.json("install", stdin="n\ny\n", env=no_programs)
    assert [result["host"] for result in done["hosts"]] == ["tau"]
    assert not hosts.get("gemini").has_hooks(None)
