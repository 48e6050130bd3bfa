import os
import subprocess
import sys

import pytest

from rememo.core.citations import verify
from rememo.core.citations.citing import cite
from rememo.core.citations.verifying import read_file, seal_digest

CODE = "class Client:\n    def send(self):\n        return 1\n"


@pytest.mark.parametrize("symbol", ["", "::deploy"])
def test_other_languages_are_judged_by_file(checkout, symbol):
    checkout.write("run.sh", "deploy() {\n  true\n}\n")
    verdict = checkout.cite(f"run.sh{symbol}")
    checkout.write("run.sh", "deploy() {\r\n  true\r\n}\r\n")
    assert verdict().state == "fresh"
    checkout.write("run.sh", "deploy() {\n  false\n}\n")
    assert verdict().state == "changed"
    checkout.delete("run.sh")
    assert verdict().state == "gone"
    checkout.write("bin/gö live", "deploy() {\n  true\n}\n")
    assert verdict() == ("moved", f"bin/gö live{symbol}")


@pytest.mark.parametrize("place", ["checkout", "folder"])
@pytest.mark.parametrize("symbol", ["", "::Client.send"])
def test_a_renamed_file_is_found_only_by_searching(request, place, symbol):
    worktree = request.getfixturevalue(place)
    worktree.write("old.py", CODE)
    verdict = worktree.cite(f"old.py{symbol}")
    worktree.delete("old.py")
    worktree.write("lib/new.py", f"# Moved here.\n{CODE}")
    assert verdict() == ("moved", f"lib/new.py{symbol}")
    assert verdict(search=False) == ("gone", None)


def test_a_method_follows_its_renamed_class(checkout):
    checkout.write("a.py", CODE)
    verdict = checkout.cite("a.py::Client.send")
    checkout.write("a.py", CODE.replace("Client", "Session"))
    assert verdict(search=False) == ("moved", "a.py::Session.send")


def test_namesakes_ignored_copies_and_empty_files_are_not_moves(checkout):
    checkout.write(".gitignore", "build/\n")
    for path, text in [("a.py", CODE), ("build/a.py", CODE), ("b.py", CODE.replace("1", "2"))]:
        checkout.write(path, text)
    checkout.write("x/__init__.py", "")
    checkout.write("y/__init__.py", "")
    verdicts = [checkout.cite(name) for name in ("a.py", "a.py::Client.send", "x/__init__.py")]
    checkout.delete("a.py")
    checkout.delete("x/__init__.py")
    assert [verdict().state for verdict in verdicts] == ["gone"] * 3


def test_a_syntax_error_elsewhere_raises_no_flag(checkout):
    checkout.write("a.py", CODE)
    verdict = checkout.cite("a.py::Client.send")
    checkout.write("a.py", f"{CODE}\ndef unfinished(:\n")
    assert verdict().state == "fresh"


@pytest.mark.parametrize("seal", [None, "", "damaged", "s9-aa-bb"])
def test_without_a_seal_only_existence_is_judged(checkout, seal):
    checkout.write("a.py", CODE)
    for citation in ("a.py", "a.py::Client.send", "a.py::send"):
        assert verify(checkout.root, citation, seal).state == "fresh"
    for citation in ("b.py", "a.py::receive", "", "::", "a\0.py", "a.py::\ud800", "x" * 9000):
        assert verify(checkout.root, citation, seal).state == "gone"


def test_nothing_outside_the_worktree_is_read(checkout, tmp_path):
    (tmp_path / "outside.py").write_text(CODE, encoding="utf-8")
    (checkout.root / "link.py").symlink_to(tmp_path / "outside.py")
    (checkout.root / "loop").symlink_to("loop")
    outside = ["../outside.py", "..\\outside.py", str(tmp_path / "outside.py")]
    for citation in (*outside, "link.py", "loop", ".git/config"):
        assert verify(checkout.root, citation, None).state == "gone"


def test_a_large_file_is_compared_to_its_end(checkout):
    rows = "1,2,3\n" * 400_000
    checkout.write("prices.csv", f"{rows}total,7\n")
    verdict = checkout.cite("prices.csv")
    start = seal_digest(read_file(checkout.root, "prices.csv"))
    assert verify(checkout.root, "prices.csv", f"s1-{start}-{start}").state == "fresh"  # as in 0.2
    assert verdict().state == "fresh"
    checkout.write("prices.csv", f"{rows}total,8\n")
    assert verdict().state == verdict(search=False).state == "changed"


def test_a_pipe_or_a_huge_file_does_not_block(checkout):
    checkout.write("a.py", CODE)
    verdict = checkout.cite("a.py::Client")
    os.truncate(checkout.root / "a.py", 200_000_000)
    assert verdict().state == "changed"
    checkout.delete("a.py")
    if hasattr(os, "mkfifo"):
        os.mkfifo(checkout.root / "a.py")
    assert verdict().state == "gone"


def test_an_unchanged_file_loads_nothing_heavy(checkout):
    checkout.write("a.py", CODE)
    [seal] = cite(checkout.root, ["a.py::Client"], "").values()
    program = (
        "import pathlib, sys; before = set(sys.modules); from rememo.core.citations import verify;"
        "assert verify(pathlib.Path(sys.argv[1]), 'a.py::Client', sys.argv[2]).state == 'fresh';"
        "print(*set(sys.modules) - before)"
    )
    command = [sys.executable, "-c", program, checkout.root, seal]
    loaded = subprocess.check_output(command, encoding="utf-8").split()
    assert not {"tree_sitter", "subprocess", "dataclasses", "rememo.core.git"} & set(loaded)
