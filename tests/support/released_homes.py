"""Opens a home as a release wrote it. Never edit such a fixture; add one.

A fixture is a home without `cache/`. Its `state.db` is kept as `state.sql`, so that it can be read.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from rememo import Memory
from support.user import make_repository


def open_released(name, home, tmp_path):
    """Copy the fixture to `home`, and open it from a new clone of its one project."""
    shutil.copytree(Path(__file__).parents[1] / "released" / name, home)
    with closing(sqlite3.connect(home / "state/state.db")) as state:
        state.executescript((home / "state/state.sql").read_text(encoding="utf-8"))
    (home / "state/state.sql").unlink()
    return Memory(make_repository(tmp_path / "clone", "git@example.org:acme/shop.git"))
