"""Imports one add-on into this process, and turns its failures into errors that name it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache
from importlib import util
from pkgutil import resolve_name

import pluggy

from rememo.addons import specs
from rememo.addons.sources import Source
from rememo.errors import RememoError, Unavailable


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
