from textwrap import dedent

import pytest


@pytest.fixture
def add(home):
    """Writes an add-on into the home."""

    def write(name, code):
        folder = home / "addons" / name
        folder.mkdir(parents=True, exist_ok=True)
        header = "import os, sys\nfrom rememo.addons import hookimpl\n"
        (folder / "__init__.py").write_text(header + dedent(code), encoding="utf-8")
        return folder

    return write


@pytest.fixture
def report(memory):
    return lambda: {addon.name: addon for addon in memory.addons().addons}
