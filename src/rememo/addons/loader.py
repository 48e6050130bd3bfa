"""Runs an add-on so that its faults stay its own: in this process, or in one of its own."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import cache
from importlib import util
from pkgutil import resolve_name
from typing import Any

import pluggy

from rememo.addons import specs
from rememo.addons.sources import Source
from rememo.core.home import Home
from rememo.errors import RememoError, Unavailable

_INSIDE = "REMEMO_INSIDE_ADDON"


@cache
def load(source: Source, edition: str = "") -> pluggy.PluginManager:
    """Load an add-on into its own manager, so that its exception hides no other's result.

    A new `edition` imports a folder again, for servers that outlive an edit.
    """
    manager = pluggy.PluginManager("rememo")
    manager.add_hookspecs(specs)
    in_folder = source.origin == "folder"
    manager.register(_import_folder(source) if in_folder else resolve_name(source.location))
    manager.check_pending()
    return manager


@contextmanager
def contained(name: str) -> Iterator[None]:
    """What the add-on prints goes to stderr, and whatever it raises becomes one of our errors."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (RememoError, KeyboardInterrupt, GeneratorExit):
        raise
    except BaseException as error:
        raise failure(name, describe(error)) from error


def failure(name: str, problem: str) -> Unavailable:
    return Unavailable(
        f"The add-on {name} failed: {problem}. Fix it, or run `rememo addons disable {name}`."
    )


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".rstrip(".: ")


def _import_folder(source: Source) -> object:
    """Import a folder under a private package name, so that `addons/json/` shadows nothing."""
    name = f"rememo_addon_{source.name.replace('.', '_')}"
    for loaded in [module for module in sys.modules if module.partition(".")[0] == name]:
        del sys.modules[loaded]
    spec = util.spec_from_file_location(name, source.location)
    assert spec and spec.loader  # A `.py` file always has both.
    module = sys.modules[name] = util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def is_inside() -> bool:
    """Whether this is an add-on's own process, where `Memory` must not ask the add-ons again."""
    return _INSIDE in os.environ


def ask(
    home: Home, sources: Sequence[Source], seconds: float, question: str, *arguments: str
) -> list[dict[str, Any]]:
    """Ask each add-on in a child process. A failure has `problem`, and `waited` if it was slow."""
    if not sources:
        return []
    import subprocess
    from concurrent.futures import ThreadPoolExecutor

    def answer(source: Source) -> dict[str, Any]:
        request = json.dumps([source, question, arguments])
        try:
            done = subprocess.run(
                [sys.executable, "-P", "-m", "rememo.addons", request],
                env={**os.environ, "REMEMO_HOME": str(home.path), _INSIDE: "1"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                timeout=seconds,
            )
            return dict(json.loads(done.stdout))
        except subprocess.TimeoutExpired:
            return {"problem": f"it did not answer within {seconds:g} s", "waited": seconds}
        except ValueError:
            return {"problem": f"it ended its process, with status {done.returncode}"}

    with ThreadPoolExecutor(len(sources)) as pool:
        return list(pool.map(answer, sources))
