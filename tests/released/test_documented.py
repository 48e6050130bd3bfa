"""What the released manual shows keeps working. Names that it does not show are free to change.

A line of documented.txt is a thing, then one fact about it: a parameter with its place and default,
or a choice. Remove a line only along with an upgrade step in CHANGELOG.md.
"""

import inspect
from pathlib import Path

import click
import pluggy
import pytest

from rememo import Memory, View, errors
from rememo.addons import hookimpl, specs
from rememo.core.config.options import OPTIONS
from rememo.surfaces.cli.main import cli

REQUIRED = "required"


def parameters(thing, function):
    yield f"{thing} {'async' if inspect.iscoroutinefunction(function) else 'sync'}"
    given = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, p in enumerate(given):
        if p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD):
            continue
        default = REQUIRED if p.default is p.empty else f"= {p.default!r}"
        if p.kind is not p.POSITIONAL_ONLY:
            yield f"{thing} {p.name} {default}"
        if p.kind is not p.KEYWORD_ONLY:
            yield f"{thing} #{place} {p.name}"


def methods(thing, kind):
    """Inherited methods count only where rememo defines them: the SDKs may change their own."""
    for name, method in inspect.getmembers(kind, inspect.isfunction):
        is_public = name in ("__init__", "__enter__") or not name.startswith("_")
        if is_public and method.__module__.partition(".")[0] == "rememo":
            yield from parameters(f"{thing}.{name}", method)


def library(_):
    return methods("library:Memory", Memory)


def adapters(_):
    from anthropic.lib.tools import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool
    from langgraph.store.base import BaseStore

    from rememo.adapters.anthropic import AsyncMemoryTool, MemoryTool
    from rememo.adapters.langgraph import MemoryStore

    for kind in (MemoryTool, AsyncMemoryTool, MemoryStore):
        thing = f"adapters:{kind.__name__}"
        for base in (BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool, BaseStore):
            if issubclass(kind, base) and not inspect.isabstract(kind):
                yield f"{thing} implements {base.__name__}"
        yield from methods(thing, kind)


def addons(_):
    """An add-on names the parameters that it wants, so their order is free, and so are new ones."""
    manager = pluggy.PluginManager(hookimpl.project_name)
    manager.add_hookspecs(specs)
    for name, hook in vars(manager.hook).items():
        yield f"addons:{name} hook of {hookimpl.project_name}"
        yield from (f"addons:{name} {parameter}" for parameter in hook.spec.argnames)


def command_line(path, command):
    yield f"{path} command"
    arguments = [p for p in command.params if isinstance(p, click.Argument)]
    for p in command.params:
        negative = p.secondary_opts
        names = [f"#{arguments.index(p)}"] if p in arguments else [*p.opts, *negative]
        count = "many" if p.multiple or p.nargs == -1 else "one"
        shape = "flag" if getattr(p, "is_flag", False) else f"{count} {p.type.name}"
        default = p.to_info_dict()["default"]
        ending = REQUIRED if p.required else f"= {default!r}" if default else "optional"
        for name in names:
            yield f"{path} {name} {'negative ' * (name in negative)}{shape} {ending}"
            yield from (f"{path} {name} accepts {c}" for c in getattr(p.type, "choices", ()))
        if p in arguments:  # As the usage line calls it, so that two cannot change places.
            yield f"{path} {names[0]} is {p.human_readable_name}"
    context = click.Context(command)
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from command_line(f"{path}/{name}", command.get_command(context, name))


def commands(user):
    user.run("addons", "enable", "agents")
    return command_line("commands:rememo", cli)


def settings(_):
    return (f"settings:{name}" for name in OPTIONS)


@pytest.mark.parametrize("surface", [library, adapters, addons, commands, settings])
def test_every_documented_call_is_still_valid(surface, user):
    lines = Path(__file__).with_name("documented.txt").read_text(encoding="utf-8").splitlines()
    promised = {line for line in lines if line.startswith(f"{surface.__name__}:")}
    current = set(surface(user))
    assert promised
    loosened = {line.removesuffix("optional") + REQUIRED for line in current}
    assert promised - current - loosened == set()
    things = {line.split()[0] for line in promised}
    added = [line.split() for line in current - promised]
    assert [words for words in added if words[0] in things and words[-1] == REQUIRED] == []


def test_the_documented_results_and_errors(repo):
    with Memory(repo, view=View()) as memory:
        saved = memory.remember("Retry an upload at most 7 times.", type="decision")
        assert memory.search("retry").hits[0].key == memory.list().notes[0].key == saved.key
        memory.append(saved.key, "The 8th trips the rate limit.", if_version=saved.version)
        memory.append("slots/guidance", "Ask before migrating.")
    with Memory(repo, agent="codex") as agent, pytest.raises(errors.Proposed) as refusal:
        agent.replace("slots/guidance", "Ask before", "Go on")
    assert isinstance(refusal.value, errors.RememoError) and refusal.value.code == "proposed"


def test_errors_as_json_and_exit_statuses(user):
    assert user.json("show", "absent", status=1)["error"].keys() >= {"code", "message"}
    user.run("show", "--no-such-flag", status=2)
    user.run("write", "plan", "first")
    user.run("append", "plan", "second", "--if-version", "0" * 16, status=3)
