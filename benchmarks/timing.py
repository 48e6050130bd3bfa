"""Times cold processes against each other, interleaved, so that load hits all alike."""

import statistics
import subprocess
import sys
import time

FLOOR = [sys.executable, "-c", "import sqlite3, json"]
REMEMO = [sys.executable, "-P", "-m", "rememo"]

# A fresh parent, because a child's peak memory starts from its parent's.
_PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def timed(command, folder, stdin=""):
    """(seconds, output)."""
    start = time.perf_counter()
    done = subprocess.run(
        command, cwd=folder, input=stdin.encode(), capture_output=True, check=True
    )
    return time.perf_counter() - start, done.stdout.decode()


def over_floor(folder, run, rounds):
    """(median seconds of `run(round)`, that over the floor's median)."""
    pairs = [(run(number), timed(FLOOR, folder)[0]) for number in range(rounds + 1)][1:]
    ours, floor = (statistics.median(times) for times in zip(*pairs, strict=True))
    return ours, ours / floor


def peak_megabytes(command, folder, stdin=""):
    """Linux and macOS only."""
    peak = int(timed([sys.executable, "-c", _PEAK, *command], folder, stdin)[1])
    return peak / (2**20 if sys.platform == "darwin" else 2**10)
