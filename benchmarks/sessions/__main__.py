"""What do handoffs and recall give on real sessions?

python -m benchmarks.sessions DATA CLONES [--words] [--verbose] [--keep FILE]
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from benchmarks import scratch
from benchmarks.sessions import figures, player


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds sessions.tsv and labels.jsonl")
    parser.add_argument("clones", type=Path, help="holds each git folder as OWNER+NAME/repo")
    parser.add_argument("--words", action="store_true", help="without the embedding model")
    parser.add_argument("--verbose", action="store_true", help="show each miss")
    parser.add_argument("--keep", type=Path, help="write every hook's reply to this file")
    args = parser.parse_args()
    labels = {label["session"]: label for label in scratch.read_lines(args.data / "labels.jsonl")}
    results = []
    for (_, clone), sources in player.sets_in(args.data / "sessions.tsv", args.clones):
        if labelled := [source for source in sources if source["session"] in labels]:
            results += player.play(clone, labelled, by_meaning=not args.words)
    if args.keep:
        args.keep.write_text("".join(json.dumps(r) + "\n" for r in results), encoding="utf-8")
    counts = defaultdict(list)
    for session, label in labels.items():
        own = [result for result in results if result["session"] == session]
        for figure, holds, subject in figures.judged(own, label, labels):
            counts[figure].append(holds)
            if args.verbose and not holds:
                print(f"MISS {figure}, {session[:8]}: {str(subject)[:200]!r}")
    for figure, cases in sorted(counts.items()):
        print(f"{figure:32} {sum(cases):3} of {len(cases):3}  {sum(cases) / len(cases):.0%}")


if __name__ == "__main__":
    main()
