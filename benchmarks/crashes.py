"""Eight processes of mixed kinds write at once while being killed at random.

python -m benchmarks.crashes [--writes 10000] [--kills 500] [--seed 0]
"""

import argparse
import collections
import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

from benchmarks import scratch
from rememo import Memory
from rememo.core.format.note import Note

KINDS = ["python", "python", "python", "cli", "cli", "mcp", "hook", "hook"]


class Writers:
    """Each is `benchmarks.crash_writer`, in a process group of its own."""

    def __init__(self, folder):
        self.folder, self.log, self.started = folder, folder.parent / "acknowledged", 0
        self.log.touch()
        self._reports = []
        self.running = [self._start(kind) for kind in KINDS]

    def _start(self, kind):
        self.started += 1
        script = Path(__file__).with_name("crash_writer.py")
        command = [sys.executable, script, kind, f"w{self.started}", self.log]
        return subprocess.Popen(command, cwd=self.folder, start_new_session=True)

    def kill(self, place, *, restart=True):
        os.killpg(self.running[place].pid, signal.SIGKILL)
        assert self.running[place].wait() == -signal.SIGKILL, "a writer died by itself"
        if restart:
            self.running[place] = self._start(KINDS[place])

    def reports(self):
        """[kind, error, token] for each write that came back."""
        lines = self.log.read_text(encoding="utf-8").split("\n")[len(self._reports) : -1]
        self._reports += map(json.loads, lines)
        return self._reports


def run(folder, writes, kills, seed):
    with Memory(folder) as memory:
        memory.write("shared", "start")
    rng, writers, killed = random.Random(seed), Writers(folder), 0
    try:
        while True:
            reports = writers.reports()
            if killed >= kills and len(reports) >= writes and {r[0] for r in reports} == {*KINDS}:
                break
            time.sleep(rng.uniform(0, 0.2))
            if killed < kills * min(len(reports) / writes, 1):
                writers.kill(rng.randrange(len(KINDS)))
                killed += 1
    finally:
        for place in range(len(KINDS)):
            writers.kill(place, restart=False)
    return {"kills": killed, **verify(folder, writers.reports())}


def verify(folder, reports):
    with Memory(folder) as memory:
        memory.jobs_run()
        files = {
            path: Note.parse(path.read_bytes())
            for path in Path(memory.status().folder).rglob("*.md")
        }
        notes = [note for path, note in files.items() if path.name != "MEMORY.md"]
        stored = collections.Counter(
            word for n in notes if n.type != "checkpoint" for word in n.body.split()
        )
        stored.update(
            hit.text for hit in memory.search("said", 10**6).hits if hit.kind == "message"
        )
        indexed = memory.status().notes + len(memory.list(type="checkpoint").notes)
    done = [
        (kind, f"said {token}" if kind == "hook" else token)
        for kind, error, token in reports
        if not error
    ]
    return {
        "acknowledged": dict(collections.Counter(kind for kind, _ in done)),
        "lost": [token for _, token in done if not stored[token]],
        "doubled": [token for token, count in stored.items() if count > 1],
        "refused": [error for _, error, _ in reports if error],
        "torn": sum(bool(note.problem or not note.text("id") or not note.body) for note in notes),
        "unindexed": len(notes) - indexed,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writes", type=int, default=10_000)
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with scratch.repository() as folder:
        print(json.dumps(run(folder, args.writes, args.kills, args.seed)))


if __name__ == "__main__":
    main()
