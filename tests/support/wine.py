"""A pytest plugin for `scripts/test-windows`. It skips a test on meeting what wine cannot do.

Such a test still runs on Linux. An empty repository needs no git: rememo knows it by its files.
"""

import _winapi
import os
import sys

import pytest

from support import user


def _git(folder, *args):
    match args:
        case ("init", *_):
            for name in ("objects", "refs"):
                (folder / ".git" / name).mkdir(parents=True)
            (folder / ".git" / "HEAD").write_text("ref: refs/heads/main\n")
            (folder / ".git" / "description").touch()
            (folder / ".git" / "config").write_text("[core]\n\trepositoryformatversion = 0\n")
        case ("remote", "add", name, url):
            with (folder / ".git" / "config").open("a") as config:
                config.write(f'[remote "{name}"]\n\turl = {url}\n')
        case _:
            pytest.skip("wine has no git")


def _symlink(*args, **options):
    pytest.skip("wine reports success without making a symbolic link")


def _without_powershell(event, args):
    if event == "subprocess.Popen" and args[1].startswith("powershell "):
        pytest.skip("wine's PowerShell is a stub that runs nothing")


class _WithoutPydantic:
    def find_spec(self, name, *_):
        if name == "pydantic_core":
            pytest.skip("wine cannot load pydantic, which MCP needs", allow_module_level=True)


@pytest.fixture(autouse=True)
def _without_links(monkeypatch, tmp_path, home):
    """After those two fixtures, since pytest makes links for their folders."""
    monkeypatch.setattr(os, "symlink", _symlink)


del _winapi.CopyFile2  # Wine lacks it, and shutil can do without.
user.git = _git
sys.addaudithook(_without_powershell)
sys.meta_path.insert(0, _WithoutPydantic())
