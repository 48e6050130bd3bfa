"""Imports 100 and then 1,000 real-sized transcripts, and asks the larger store about them.

    python -m benchmarks.past_sessions FOLDER

FOLDER holds Claude Code transcripts. They are copied in turn, with new ids, so that no copy is
taken for a fork of another. The copies need about as many megabytes as 1,000 such files.
"""

import argparse
import itertools
import os
import re
import subprocess
import time
from pathlib import Path

from benchmarks import scratch, timing

_ID = rb"\b[0-9a-f]{8}(?=-[0-9a-f]{4}-[0-9a-f]{4}-)|(?<=toolu_)\w{8}"
_QUESTIONS = [["sessions"], ["search", "merge conflict"], ["search", "confl"], ["why", "."]]


def copy_transcripts(originals, count, repository, home=None, lines=None):
    """Returns their size in megabytes. With `lines`, each is cut after so many."""
    folder = (
        (home or Path.home()) / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(repository))
    )
    folder.mkdir(parents=True)
    size = 0
    for number, original in zip(range(count), itertools.cycle(originals)):
        with original.open("rb") as file:
            data = b"".join(itertools.islice(file, lines))
        if launched_in := re.search(rb'"cwd": ?"([^"]+)"', data):
            data = data.replace(launched_in[1], repository.as_posix().encode())
        data = re.sub(_ID, b"\\g<0>%04d" % number, data)
        size += (folder / f"session-{number}.jsonl").write_bytes(data)
    return size / 1e6


def measured(arguments, folder):
    """(seconds, CPU seconds, peak megabytes) of one command. Linux only."""
    start = time.perf_counter()
    process = subprocess.Popen([*timing.REMEMO, *arguments], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"rememo {' '.join(arguments)} failed.")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    originals = sorted(parser.parse_args().folder.resolve().glob("*.jsonl"))
    if not originals:
        parser.error("the folder holds no *.jsonl")
    results = []
    for count in (100, 1000):
        with scratch.repository() as repository:
            size = copy_transcripts(originals, count, repository)
            print(f"{count:,} transcripts, {size:,.0f} MB")
            for arguments in [*[["import", "transcripts"]] * 2, *_QUESTIONS]:
                seconds, cpu, peak = measured(arguments, repository)
                print(f"  {' '.join(arguments):24}{seconds:7.2f} s{cpu:7.2f} s CPU{peak:5.0f} MB")
                results.append((seconds, cpu))
    small, large = results[0], results[len(results) // 2]
    print(
        f"1,000 over 100: {large[0] / small[0]:.1f} by the clock, {large[1] / small[1]:.1f} by CPU"
    )


if __name__ == "__main__":
    main()
