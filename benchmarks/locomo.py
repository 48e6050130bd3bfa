"""What share of a question's evidence turns is in the top 10 of `search`?

python -m benchmarks.locomo DATA [--semantic]
"""

import argparse
import statistics
from pathlib import Path

from benchmarks import scratch
from rememo import Memory


def shares(conversation, semantic):
    with scratch.repository() as folder, Memory(folder) as memory:
        scratch.add_chats(folder, conversation["chats"])
        memory.config_set("semantic.enabled", semantic)
        if warnings := memory.reindex().warnings:
            raise SystemExit("\n".join(warnings))
        for question in conversation["questions"]:
            found = {hit.ref for hit in memory.search(question["question"], limit=10).hits}
            yield len(found & set(question["evidence"])) / len(set(question["evidence"]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--semantic", action="store_true", help="with the [semantic] extra")
    args = parser.parse_args()
    every = []
    for conversation in scratch.read_lines(args.data / "locomo.jsonl"):
        every += (found := list(shares(conversation, args.semantic)))
        print(f"{conversation['id']:10} {statistics.mean(found):.3f}")
    print(f"{len(every)} questions: recall@10 {statistics.mean(every):.3f}")


if __name__ == "__main__":
    main()
