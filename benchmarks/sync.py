"""Syncing a one-note change, over plain git's add, commit, pull and push on the same files.

python -m benchmarks.sync [--notes 1000 10000]
"""

import argparse
import json
import os
import shutil
import statistics
import time
from pathlib import Path

from benchmarks import scratch, timing
from rememo import Memory

GIT = ["git", "-c", "user.name=B", "-c", "user.email=b@example.invalid", "-c", "gc.auto=0"]
PLAIN_SYNC = ("add -A", "commit -qm change", "pull -q --no-rebase", "push -q")


def git(folder, *commands):
    return sum(timing.timed([*GIT, *command.split()], folder)[0] for command in commands)


def rememo_sync(folder, *options):
    seconds, output = timing.timed([*timing.REMEMO, "sync", "--json", *options], folder)
    return seconds, json.loads(output)


def plain_copy(notes, beside):
    git(beside, "init -q --bare plain.git")
    plain = shutil.copytree(notes, beside / "plain")
    git(plain, "init -q -b main", "add -A", "commit -qm start", "remote add origin ../plain.git")
    git(plain, "push -qu origin main", "gc -q")
    return plain


def first_sync_elsewhere(beside, remote, count):
    (other := beside / "elsewhere" / "project").mkdir(parents=True)
    os.environ["REMEMO_HOME"] = str(beside / "second-home")
    seconds, result = rememo_sync(other, "--remote", remote)
    assert result["received"] == count, result
    return seconds


def measure(count, rounds, receive_up_to):
    with scratch.repository() as folder:
        scratch.add_note_files(folder, count)
        remote = str(folder.parent / "remote.git")
        git(folder.parent, "init -q --bare remote.git")
        with Memory(folder) as memory:
            plain = plain_copy(Path(memory.status().folder), folder.parent)
            first, result = rememo_sync(folder, "--remote", remote)
            assert result["sent"] == count, result

            def change(number):
                saved = memory.append(f"note-{number % count}", f"Changed in round {number}.")
                return Path(saved.path)

            times = []
            for number in range(rounds + 1):
                shutil.copy(change(2 * number), plain)
                floor = git(plain, *PLAIN_SYNC)
                command, result = rememo_sync(folder)
                change(2 * number + 1)
                start = time.perf_counter()
                assert memory.sync().sent == result["sent"] == 1
                times.append((floor, command, time.perf_counter() - start))
        floor, command, call = (statistics.median(t) for t in zip(*times[1:], strict=True))
        firsts = f"first send {first:.1f} s"
        if count <= receive_up_to:
            firsts += f", first receive {first_sync_elsewhere(folder.parent, remote, count):.1f} s"
    print(f"{count:,} notes: {firsts}")
    print(f"  plain git      {floor * 1000:4.0f} ms")
    for name, seconds in (("rememo sync", command), ("Memory.sync()", call)):
        print(f"  {name:14} {seconds * 1000:4.0f} ms, {seconds / floor:.2f} times git", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, nargs="*", default=[1000, 10_000])
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--receive-up-to", type=int, default=1000, help="It flushes every note.")
    args = parser.parse_args()
    for count in args.notes:
        measure(count, args.rounds, args.receive_up_to)


if __name__ == "__main__":
    main()
