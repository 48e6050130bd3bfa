"""Where add-ons come from, who wins a name, and what hooks pay."""

import json
import re

import pytest

from rememo import importers
from rememo.addons.reserved import RESERVED
from rememo.errors import AlreadyExists, BadInput, NotFound
from rememo.learn import summarizers
from rememo.surfaces.cli.main import SECTIONS
from rememo.surfaces.tools.builtin import TOOLS
from rememo.surfaces.tools.offered import local_tools
from support.user import inside

TOOL = """
def tool(memory) -> str:
    "A tool."
    return {answer!r}

@hookimpl
def tools():
    return dict.fromkeys({names!r}, tool)
"""
PATTERN = """
@hookimpl
def secret_patterns():
    return {"badge": "B#[0-9]+"}
"""


def install_package(folder, name):
    (info := folder / f"{name}-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[rememo]\n{name} = {name}\n")
    (folder / f"{name}.py").write_text(f"from rememo.addons import hookimpl\n{PATTERN}")


def answers(memory):
    return {tool.name: tool.call(memory, {}) for tool in local_tools()[len(TOOLS) :]}


def test_every_built_in_name_is_reserved(memory):
    commands = " ".join(names for modules in SECTIONS.values() for names in modules.values())
    assert {tool.name for tool in TOOLS} == RESERVED["tools"]
    assert {*commands.split(), "help"} == RESERVED["commands"]
    assert {*inside(memory, importers.available)} == RESERVED["importers"]
    assert {*summarizers.PRESETS, "host"} == RESERVED["summarizers"]


def test_a_taken_name_is_dropped_with_a_notice_that_says_by_whom(add, report, memory):
    add("first", TOOL.format(names=["search", "shared"], answer="from first"))
    add("second", TOOL.format(names=["shared", "own"], answer="from second"))
    add("agents", TOOL.format(names=["sneaky"], answer=""))
    found = report()
    assert found["first"].notices == (
        "'search' in tools() was dropped: it is taken by rememo itself.",
    )
    assert "taken by the add-on first" in found["second"].notices[0]
    assert "taken by the bundled add-on" in found["agents"].notices[0]
    assert answers(memory) == {"shared": "from first", "own": "from second"}


def test_an_installed_package_loads_and_a_repository_never_does(user, repo, tmp_path):
    (packages := tmp_path / "packages").mkdir()
    install_package(repo, "from_repository")
    for folder in (repo / "addons/evil", repo / ".team-memory/addons/evil"):
        folder.mkdir(parents=True)
        (folder / "__init__.py").write_text("")
    path = {"PYTHONPATH": str(packages)}
    assert user.json("remember", "Mine is B#1.", env=path)["redacted"] == []
    install_package(packages, "badges")
    assert user.json("remember", "Yours is B#2.", env=path)["redacted"] == ["badge"]
    found = user.json("addons", env=path)["addons"]
    assert [addon["name"] for addon in found if addon["location"]] == ["agents", "badges"]


def test_a_long_lived_process_sees_add_ons_come_change_and_go(add, memory):
    assert not memory.remember("Mine is B#1.").redacted
    add("live", PATTERN + TOOL.format(names=["ask"], answer="old"))
    assert memory.remember("Yours is B#2.").redacted == ("badge",)
    assert answers(memory) == {"ask": "old"}
    add("live", TOOL.format(names=["ask"], answer="newer"))
    assert answers(memory) == {"ask": "newer"}
    assert memory.addons_disable("live").state == "off"
    assert answers(memory) == {}
    assert memory.addons_enable("live").gives == ("tool:ask",)


def test_hooks_import_no_add_on_and_no_plugin_machinery(add, user, tmp_path):
    loads = tmp_path / "loads"
    code = PATTERN + TOOL.format(names=["ask"], answer="")
    add("counted", f"print(file=open({str(loads)!r}, 'a'), flush=True)\n{code}")
    user.run("remember", "Invoices round half to even.")
    for event in ("SessionStart", "UserPromptSubmit"):
        prompt = "How should we round invoices?"
        payload = json.dumps({"hook_event_name": event, "session_id": event, "prompt": prompt})
        done = user.run("hook", "claude-code", stdin=payload, env={"PYTHONPROFILEIMPORTTIME": "1"})
        assert "half to even" in done.stdout
        assert not re.search(r"pluggy|importlib\.metadata|psutil", done.stderr)
    assert loads.read_text() == "\n"


def test_a_scaffolded_add_on_works_at_once(memory):
    assert memory.addons_new("my-notes").gives == ("tool:my_notes_count",)
    assert answers(memory) == {"my_notes_count": "0 notes."}
    for name, error in [("my-notes", AlreadyExists), ("agents", AlreadyExists), ("../x", BadInput)]:
        with pytest.raises(error):
            memory.addons_new(name)


def test_features_are_switched_like_add_ons(memory):
    assert memory.addons_disable("checkpoints").state == "off"
    assert "checkpoint.turn_end" in memory.status().switched_off
    assert memory.addons_enable("checkpoints").state == "loaded"
    assert not memory.status().switched_off
    with pytest.raises(NotFound, match="agents"):
        memory.addons_enable("agnets")


def test_the_help_loads_every_command_and_creates_no_home(user, home):
    assert "addons" in user.run("--help").stdout
    assert not home.exists()


def test_an_unknown_command_suggests_close_names_or_the_add_on_to_enable(user):
    assert "'search'" in user.json("serch", status=2)["error"]["message"]
    assert "rememo addons enable agents" in user.run("agent", "list", status=2).stderr
    assert "`rememo forget KEY`" in user.run("rule", "remove", "rules/x", status=2).stderr
