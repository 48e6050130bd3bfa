"""Where add-ons come from: rememo itself, the home, and installed packages. Never a repository."""

import os
import sys
from typing import NamedTuple

from rememo.core import disk
from rememo.core.home import Home

ENTRY_POINTS = "rememo"
BUNDLED = {"agents": "rememo.agents.addon"}  # off until enabled


class Source(NamedTuple):
    name: str
    origin: str  # bundled, folder or package
    location: str  # a module, or the path of a folder's `__init__.py`


def find(home: Home) -> list[Source]:
    """Every add-on. Where two give the same name, the earlier in this list keeps it."""
    from importlib.metadata import distributions

    entries = {
        (entry.name, entry.value)
        for package in distributions(path=package_folders())
        for entry in package.entry_points.select(group=ENTRY_POINTS)
    }
    return [
        *(Source(name, "bundled", module) for name, module in BUNDLED.items()),
        *(
            Source(file.parent.name, "folder", str(file))
            for file in sorted(home.addons.glob("[!.]*/__init__.py"))
        ),
        *(Source(name, "package", value) for name, value in sorted(entries)),
    ]


def package_folders() -> list[str]:
    """Where packages are installed. The current folder is left out: it may be a repository."""
    return [path for path in sys.path[0 if sys.flags.safe_path else 1 :] if os.path.isabs(path)]


def stamps(home: Home) -> list[str]:
    """File stamps that change when a package is installed or removed, or an add-on is edited."""
    paths = package_folders()
    for folder, below, files in os.walk(home.addons, followlinks=True):
        below[:] = sorted(name for name in below if not name.startswith((".", "__pycache__")))
        paths += sorted(os.path.join(folder, name) for name in files if name.endswith(".py"))
    return [f"{path} {disk.stamp(path)}" for path in paths]
