"""Concurrent HTTP clients that write and search, against one client alone. No write may be lost.

python -m benchmarks.serve [--clients 32] [--notes 1000]
"""

import argparse
import contextlib
import http.client
import json
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

from benchmarks import scratch, timing
from rememo import Memory

_STEPS = 64  # in each phase, shared among its clients; a step is three calls


@contextlib.contextmanager
def server(folder):
    """Yields its address."""
    command = [*timing.REMEMO, "serve", "--json", "--port", "0", "--rate", "1000000"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        try:
            yield urlsplit(json.loads(process.stdout.readline())["url"]).netloc
        finally:
            process.terminate()


def call(connection, token, tool, **arguments):
    """(seconds, the tool's answer)."""
    params = {"name": tool, "arguments": arguments}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    start = time.perf_counter()
    connection.request("POST", "/mcp", body, headers | {"Accept": "application/json"})
    result = json.loads(connection.getresponse().read())["result"]
    assert not result.get("isError"), result
    return time.perf_counter() - start, result["content"][0]["text"]


def phase(address, token, clients, words):
    """(calls a second, each call's seconds). Every client appends to the same note."""

    def client(number):
        seconds = []
        with contextlib.closing(http.client.HTTPConnection(address, timeout=120)) as connection:
            for word in words[number::clients]:
                calls = [
                    call(connection, token, "remember", text=f"The fact is {word}."),
                    call(connection, token, "edit", key="shared", text=word),
                    call(connection, token, "search", query=word),
                ]
                assert f"The fact is {word}." in calls[-1][1], calls
                seconds += [taken for taken, _ in calls]
        return seconds

    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        seconds = [taken for times in pool.map(client, range(clients)) for taken in times]
    return len(seconds) / (time.perf_counter() - start), seconds


def lost_writes(memory, words):
    lines = memory.show("shared").body.split("\n")
    facts = [note.summary for note in memory.list().notes]
    return sum((lines.count(w) != 1) + (facts.count(f"The fact is {w}.") != 1) for w in words)


def measure(clients, notes, rounds):
    results, written = {1: [], clients: []}, []
    with scratch.repository() as folder, Memory(folder) as memory:
        scratch.add_note_files(folder, notes)
        memory.write("shared", "Everyone appends here.")
        grant = [*timing.REMEMO, "serve", "grant", "benchmark", "--write"]
        token = timing.timed(grant, folder)[1].strip()
        with server(folder) as address:
            phase(address, token, 1, ["warmup"])
            for count in [*results] * rounds:
                words = [f"w{len(written) + n:05}x" for n in range(max(_STEPS, clients))]
                results[count].append(phase(address, token, count, words))
                written += words
        lost = lost_writes(memory, written)
    alone = statistics.median(rate for rate, _ in results[1])
    for count, phases in results.items():
        rate = statistics.median(rate for rate, _ in phases)
        cuts = statistics.quantiles([s for _, seconds in phases for s in seconds], n=20)
        print(
            f"{count:3} at once: {rate:.0f} calls a second ({rate / alone:.2f} times one client), "
            f"median {cuts[9] * 1000:.0f} ms, 95th percentile {cuts[18] * 1000:.0f} ms"
        )
    print(f"{lost} of {2 * len(written):,} acknowledged writes lost, starting from {notes:,} notes")
    return lost


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--notes", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    raise SystemExit(measure(args.clients, args.notes, args.rounds) > 0)


if __name__ == "__main__":
    main()
