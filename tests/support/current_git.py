"""A current git, which scripts/install-hosts brings, set to the defaults of Git 3.0."""

import os
from pathlib import Path

from support.tools import TOOLS
from support.user import git

_DEFAULTS = {
    "init.defaultRefFormat": "reftable",
    "init.defaultObjectFormat": "sha256",
    "safe.bareRepository": "explicit",
}


def use_current_git(monkeypatch):
    programs = TOOLS / "git" / "bin"
    assert (programs / "git").exists(), "Run scripts/install-hosts."
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")
    for name, value in _DEFAULTS.items():
        git(Path.home(), "config", "--global", name, value)
