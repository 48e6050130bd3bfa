"""Cold CLI search, and MCP search and write, for rememo and its peers, taking turns.

python -m benchmarks.peers SCRATCH [--python PYTHON] [--json] [--chart FILE.svg]

The first run installs the peers into SCRATCH (1.2 GB) and fills them; later runs reuse that.
"""

import argparse
import contextlib
import json
import os
import platform
import shutil
import statistics
import sys
import time
from pathlib import Path

from benchmarks import corpus
from benchmarks.peers import chart, client, sandbox
from benchmarks.peers.contenders import HITS, BasicMemory, MemPalace, Rememo

_SETTLE = 0.3  # seconds after a write, so that one tool's background work is not another's time


def question(note):
    return " ".join(note[1].split()[1:6])


def holds(reply, note):
    """By its title or by words that were not asked for, since some replies repeat the query."""
    reply = " ".join(reply.split()).replace(question(note), "")
    return note[0] in reply or " ".join(note[1].split()[7:11]) in reply


def interleaved(contenders, notes, act):
    """{name: [(seconds, reply)]}. The first note warms each up, and the order rotates."""
    results = {contender.name: [] for contender in contenders}
    for number, note in enumerate(notes):
        first = number % len(contenders)
        for contender in contenders[first:] + contenders[:first]:
            results[contender.name].append(act(contender, note))
    return {name: measured[1:] for name, measured in results.items()}


def row(results, notes):
    """`found` is the share of replies that held the note."""
    medians, found = {}, {}
    for name, measured in results.items():
        times, replies = zip(*measured, strict=True)
        medians[name] = statistics.median(times) * 1000
        found[name] = round(statistics.mean(map(holds, replies, notes[1:])), 2)
        if found[name] < 0.5:
            raise SystemExit(f"{name} is not working: it found {found[name]:.0%}.\n{replies[-1]}")
    peer = min(medians.keys() - {Rememo.name}, key=medians.get)
    return {
        "rounds": len(notes) - 1,
        "median_ms": {name: round(median, 1) for name, median in medians.items()},
        "found": found,
        "faster_peer": peer,
        "times_faster": round(medians[peer] / medians[Rememo.name], 1),
    }


def measure_cli(contenders, notes):
    def search(contender, note):
        return contender.sandbox.run(contender.cli_search(question(note)))

    return row(interleaved(contenders, notes, search), notes)


def measure_mcp(contenders, notes, new_notes):
    with contextlib.ExitStack() as stack:
        clients = {
            c: stack.enter_context(client.connected(c.sandbox, c.server)) for c in contenders
        }

        def search(contender, note):
            return clients[contender].call(*contender.search(question(note)))

        def write(contender, note):
            seconds, _ = clients[contender].call(*contender.write(*note))
            time.sleep(_SETTLE)
            return seconds, search(contender, note)[1]

        interleaved(contenders, notes[-1:], search)
        time.sleep(10)  # basic-memory checks its files in the background after it starts.
        searches = row(interleaved(contenders, notes, search), notes)
        return searches, row(interleaved(contenders, new_notes, write), new_notes)


def run(args):
    peers = [BasicMemory(args.scratch), MemPalace(args.scratch)]
    contenders = [Rememo(args.scratch), *peers]
    for peer in peers:
        peer.install(lambda: python_for_peers(args.python))
    for contender in contenders:
        print(f"Filling {contender.name}", file=sys.stderr)
        contender.fill(args.notes)
    notes = list(corpus.notes(args.notes + args.mcp_rounds + 1))
    stored, new = notes[: args.notes], notes[args.notes :]
    cli = measure_cli(contenders, spread(stored, args.cli_rounds + 1))
    search, write = measure_mcp(contenders, spread(stored, args.mcp_rounds + 1), new)
    return {
        "notes": args.notes,
        "hits": HITS,
        "machine": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
        "network": "none" if sandbox.cuts_network() else "not cut off",
        "tools": {
            c.name: {"version": c.version, "search": c.method(), "settings": c.settings}
            for c in contenders
        },
        "results": {"cold CLI search": cli, "MCP search": search, "MCP write": write},
    }


def spread(notes, count):
    return [notes[number * len(notes) // count] for number in range(count)]


def python_for_peers(chosen):
    """basic-memory needs 3.12 or later."""
    own = sys.executable if sys.version_info >= (3, 12) else None
    if python := chosen or own or shutil.which("python3.13") or shutil.which("python3.12"):
        return python
    raise SystemExit("The peers need Python 3.12 or later. Name one with --python.")


def show(report):
    print(f"{report['notes']:,} notes; {report['machine']}; network: {report['network']}")
    for name, tool in report["tools"].items():
        print(f"{name} {tool['version']}: {tool['search']}")
        for setting, value in tool["settings"].items():
            print(f"  {setting}={value}")
    for title, result in report["results"].items():
        ratio = f"{result['times_faster']} times as fast as {result['faster_peer']}"
        print(f"\n{title}, median of {result['rounds']}: rememo is {ratio}")
        for name, median in result["median_ms"].items():
            print(f"  {name:13}{median:10,.1f} ms   found the note: {result['found'][name]:.0%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=lambda path: Path(path).resolve())
    parser.add_argument("--python", help="3.12 or later, to install the peers with")
    parser.add_argument("--notes", type=int, default=500)
    parser.add_argument("--cli-rounds", type=int, default=5)
    parser.add_argument("--mcp-rounds", type=int, default=25)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg")
    args = parser.parse_args()
    report = run(args)
    if args.chart:
        args.chart.write_text(chart.draw(report), encoding="utf-8")
    if args.json:
        print(json.dumps(report))
    else:
        show(report)


if __name__ == "__main__":
    main()
