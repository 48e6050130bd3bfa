"""Installed elsewhere, with no extras, it works the same."""

import json
import subprocess
import sys
import venv
from pathlib import Path

import pytest

pytestmark = pytest.mark.packaging
ROOT = Path(__file__).parents[1]


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_wheel_and_a_git_url_give_the_same_small_working_install(tmp_path, repo):
    programs = tmp_path / "env" / "bin"
    venv.create(programs.parent)
    pip = [sys.executable, "-m", "pip", "--python", programs / "python", "install", "-q"]
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    wheel = next(tmp_path.glob("*.whl"))
    tracked = run("git", "ls-files", cwd=ROOT / "src").split()

    for source in ([wheel], ["--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}"]):
        run(*pip, "-c", ROOT / "requirements-dev.txt", *source)
        (packages,) = programs.parent.glob("lib/*/site-packages")
        assert [name for name in tracked if not (packages / name).exists()] == []
        assert "This call did not run" in run(programs / "rememo", "demo")
        key = json.loads(run(programs / "rememo", "remember", "Quokka.", "--json", cwd=repo))["key"]
        found = json.loads(run(programs / "rememo", "search", "quokka", "--json", cwd=repo))
        assert found["hits"][0]["key"] == key and "not installed" in found["method"]

    assert sum(p.stat().st_size for p in packages.rglob("*") if p.is_file()) < 80 * 10**6
