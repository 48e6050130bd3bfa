"""Kills a piece of work before each change that it makes to a file or a database, in turn."""

import os
import shutil
import signal
import sqlite3
import sys
import traceback
from itertools import count

import pytest

_FILE_CHANGES = ("os.rename", "os.remove", "os.mkdir", "os.rmdir")
_WRITES = ("BEGIN", "COMMIT", "VACUUM", "PRAGMA wal_checkpoint", "PRAGMA journal_mode")
_ROW_CHANGES = ("INSERT", "UPDATE", "DELETE", "REPLACE")


def killed_at_each_step(home, work):
    """Yields each step's number, after a fork that ran `work` on a fresh `home` was killed there.

    No database may be open meanwhile. It ends when the work gets through.
    """
    if not hasattr(os, "fork"):
        pytest.skip("Windows has no fork")
    pristine = shutil.copytree(home, home.with_name("pristine"))
    for step in count(1):
        shutil.rmtree(home)
        shutil.copytree(pristine, home)
        if not is_killed_at(step, work):
            return
        yield step


def is_killed_at(step, work):
    """Runs `work` in a fork that is killed before that change. False if the work got through."""
    if not (child := os.fork()):
        _run_until(step, work)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return bool(status)


def _run_until(last_step, work):
    steps = count(1)

    def step():
        if next(steps) == last_step:
            os.kill(os.getpid(), signal.SIGKILL)

    def connect(path, *args, real=sqlite3.connect, **options):
        def trace(sql):
            is_own_transaction = sql.startswith(_ROW_CHANGES) and not connection.in_transaction
            if is_own_transaction or sql.startswith(_WRITES):
                step()

        connection = real(path, *args, **options)
        if path != ":memory:":
            connection.set_trace_callback(trace)
        return connection

    sqlite3.connect = connect
    sys.addaudithook(lambda event, _: step() if event in _FILE_CHANGES else None)
    try:
        work()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)
