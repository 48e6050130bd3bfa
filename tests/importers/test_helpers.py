"""A large import of transcripts, which several processes share."""

import os
import shutil
import sys

import pytest

from rememo.importers import helpers
from support.past_sessions import PastSession
from support.sources import TOKEN, lines
from support.user import files_holding


@pytest.fixture(autouse=True)
def taken(monkeypatch):
    """Makes any import a large one, and lists the places of what helpers have taken."""
    places, take = [], helpers.take
    monkeypatch.setattr(helpers, "_BYTES_FOR_EACH", 1)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(helpers, "take", lambda *a: (places.append(p) or p for p in take(*a)))
    return places


@pytest.fixture(autouse=True)
def first(repo):
    first = PastSession(repo, "first").user("Count the otters.").assistant("Nine otters.")
    fork = PastSession(repo, "fork", "2024-03-09T10:00:00Z")
    shutil.copy(first.path, fork.path)
    fork.tip = first.tip
    fork.user("Now the herons.").assistant("Two herons.")
    PastSession(repo, "other").user(f"Badgers use {TOKEN}").assistant("They dig.")
    PastSession(repo, "strange").path.write_text(lines({"type": "speech"}) + "\n")
    os.utime(first.path, (1, 1))
    return first


def check_import(memory, first, home):
    steps = []
    result = memory.import_("transcripts", progress=lambda done, _: steps.append(done))
    assert (result.imported, result.failed, result.redacted) == (3, 1, ("github-token",))
    assert steps == [1, 2, 3, 4]
    assert {hit.key for hit in memory.search("otters", kind="message").hits} == {first.key}
    assert memory.search("herons").hits and memory.search("badgers").hits
    assert len(memory.list(type="checkpoint").notes) == 3 and not files_holding(home, TOKEN)


def test_helpers_take_the_originals_and_leave_forks_and_failures(memory, first, home, taken):
    check_import(memory, first, home)
    assert len(taken) == 2
    assert memory.import_("transcripts").skipped == 3 and len(taken) == 2


@pytest.mark.parametrize("fault", ["dies", "cannot start"])
def test_the_import_goes_on_without_its_helpers(fault, memory, first, home, taken, monkeypatch):
    if fault == "dies":
        monkeypatch.setattr(helpers, "_PROGRAM", "raise SystemExit(1)")
    else:
        monkeypatch.setattr(sys, "executable", str(home / "missing"))
    check_import(memory, first, home)
    assert not taken
