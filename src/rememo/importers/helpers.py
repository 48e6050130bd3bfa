"""Shares a large import of transcripts among several processes.

A fork is told from its parent by which was stored first, so helpers get only new sessions that
repeat no other. The caller then takes the rest in order, along with any at which a helper failed.
"""

import json
import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from rememo import hosts
from rememo.core.events import Actor
from rememo.core.home import Home
from rememo.errors import RememoError
from rememo.importers import past_sessions
from rememo.importers.base import Item, Tally, TranscriptFile
from rememo.sessions.transcript import opening
from rememo.store.workspace import Workspace

_Share = dict[int, TranscriptFile]  # by place among the import's items
_BYTES_FOR_EACH = 8_000_000  # of transcripts, to be worth a helper's start
_MOST_HELPERS = 4  # More would only wait for each other's writes.
_PROGRAM = f"import pickle, sys, {__name__} as h; h.work(*pickle.load(sys.stdin.buffer))"


def take(workspace: Workspace, items: Sequence[Item], tally: Tally) -> Iterator[int]:
    """Yields the place of each item that a helper has imported. A small import gets no helpers."""
    incoming, outgoing = os.pipe()
    with open(incoming, "rb") as reports, ExitStack() as helpers:
        with open(outgoing, "wb") as pipe, suppress(OSError):
            for share in _shares(workspace, items):
                _start(helpers, workspace, share, pipe)
        for place, outcome, redacted in map(json.loads, reports):
            tally.outcomes[outcome] += 1
            tally.redacted.update(redacted)
            yield place


def work(directory: Path, actor: Actor, home: Path, project: str, share: _Share) -> None:
    """Run in a helper process: import its share, and print a line for each transcript."""
    workspace = Workspace(directory, actor, home=Home(home), project=project)
    tally = Tally()
    for place, item in share.items():
        with suppress(RememoError):
            outcome = past_sessions.take(workspace, item, tally, dry_run=False)
            os.write(1, json.dumps([place, outcome, sorted(tally.redacted)]).encode() + b"\n")


def _start(helpers: ExitStack, workspace: Workspace, share: _Share, reports: BinaryIO) -> None:
    command = [sys.executable, "-P", "-c", _PROGRAM]
    helper = helpers.enter_context(
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=reports, stderr=subprocess.DEVNULL)
    )
    helpers.callback(helper.kill)  # in case the import is interrupted
    task = workspace.directory, workspace.actor, workspace.home.path, workspace.project.id, share
    assert helper.stdin
    with helper.stdin:
        pickle.dump(task, helper.stdin)


def _shares(workspace: Workspace, items: Sequence[Item]) -> list[_Share]:
    """Divide the new sessions into shares of about equal size, each in the import's order."""
    new = {
        place: item
        for place, item in enumerate(items)
        if isinstance(item, TranscriptFile)
        and item.file.is_file()
        and not workspace.conversation(item.host, item.session)
    }
    size = sum(item.file.stat().st_size for item in new.values())
    busy = (os.cpu_count() or 1) + 1  # One is often waiting for the disk or a lock.
    count = min(size // _BYTES_FOR_EACH, busy, _MOST_HELPERS)
    if count < 2 or not workspace.personal:
        return []
    shares, loads = [_Share() for _ in range(count)], [0] * count
    for place, item in _originals(new):
        lightest = loads.index(min(loads))
        shares[lightest][place] = item
        loads[lightest] += item.file.stat().st_size
    return shares


def _originals(transcripts: _Share) -> Iterator[tuple[int, TranscriptFile]]:
    """The sessions that are no forks. A fork opens as its parent does, or at a compaction."""
    seen: set[tuple[str, ...]] = set()
    for place, item in transcripts.items():
        with suppress(RememoError, OSError):
            if entries := opening(hosts.reader(item.host), item.file):
                marks = {(item.host, item.session), (item.host, entries[-1].id, entries[-1].text)}
                is_midway = any(entry.kind in ("compaction", "summary") for entry in entries)
                if not is_midway and seen.isdisjoint(marks):
                    yield place, item
                seen |= marks
