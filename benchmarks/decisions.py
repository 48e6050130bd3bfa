"""Does recall deliver the final decision in 1,400 characters, and stay silent otherwise?

python -m benchmarks.decisions DATA [--semantic] [--verbose]
"""

import argparse
import contextlib
import re
from pathlib import Path

from benchmarks import scratch, stores

SOURCES = ("chat", "commit", "amended")
BUDGET = 1400
NAME_ALONE = "QA reopened yesterday's ticket and the client is unhappy, so rework {} before lunch."
EVERYDAY = Path(__file__).with_name("everyday_prompts.txt").read_text(encoding="utf-8").splitlines()


def chats_of(task):
    """Older than every decoy, so that recency is no help and any decoy could pass for a change."""
    for number, turns in enumerate(task.get("chats", ())):
        name = f"{task['id']}-{number}"
        messages = [{"id": f"{name}-{i}", **turn} for i, turn in enumerate(turns)]
        yield {"id": name, "time": f"2025-0{2 + number}-10T10:00:00Z", "messages": messages}


def commits_of(task):
    if commit := task.get("commit"):
        yield {**commit, "time": "2025-02-10T10:00:00Z", "files": [task["file"]]}
        later = {"subject": task["later_commit_subject"], "body": ""}
        yield {**later, "time": "2025-03-10T10:00:00Z", "files": [task["file"]]}


def prompts_of(task):
    """Its own prompt and, if that names a function, one that says nothing else about the task."""
    named = re.search(r"(?:Fix|Tighten) ([a-z]+_\w+)", task["prompt"])
    return [task["prompt"], *([NAME_ALONE.format(named[1])] if named else [])]


def is_of(task, doc):
    """Whether an indexed message or commit is one of the task's."""
    if not task:
        return False
    is_its_commit = task.get("commit") and doc.text.startswith(task["commit"]["subject"])
    return bool(is_its_commit) or f"/{task['id']}-" in doc.key


@contextlib.contextmanager
def store(data, stored, model):
    """Those tasks, among the decoys and the background."""
    with stores.empty(model) as (folder, memory):
        background = scratch.read_lines(data / "commits.jsonl")
        scratch.add_commits(folder, background + [c for task in stored for c in commits_of(task)])
        decoys = scratch.read_lines(data / "decoy_chats.jsonl")
        scratch.add_chats(folder, decoys + [chat for task in stored for chat in chats_of(task)])
        stores.index(memory)
        yield folder, memory


def recalled(data, stored, prompts, model):
    with store(data, stored, model) as (_, memory):
        return {prompt: memory.recall(prompt, budget=BUDGET, explain=True) for prompt in prompts}


def is_met(task, context):
    return len(context.text) <= BUDGET and all(
        re.search(p, context.text, re.I) for p in task["must"]
    )


def measure(data, model):
    """Yields (what is measured, prompt, context, whether it is right)."""
    tasks = scratch.read_lines(data / "decisions.jsonl")
    for source in SOURCES:
        stored = [task for task in tasks if task["source"] == source]
        prompts = [prompt for task in stored for prompt in prompts_of(task)]
        found = recalled(data, stored, prompts + EVERYDAY, model)
        for task in stored:
            names = f"decision from {source}", "decision by its code's name"
            for name, prompt in zip(names, prompts_of(task), strict=False):
                yield name, prompt, found[prompt], is_met(task, found[prompt])
        for prompt in EVERYDAY:
            yield "silent on everyday prompts", prompt, found[prompt], not found[prompt].text
        for half in (0, 1) if source != "amended" else ():
            left_out = [task["prompt"] for task in stored[half::2]]
            for prompt, context in recalled(data, stored[1 - half :: 2], left_out, model).items():
                yield "silent on tasks left out", prompt, context, not context.text


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    stores.add_options(parser)
    parser.add_argument("--verbose", action="store_true", help="show each miss")
    args = parser.parse_args()
    results = {}
    for name, prompt, context, right in measure(args.data, stores.model_of(args)):
        results.setdefault(name, []).append(right)
        if args.verbose and not right:
            print(f"MISS {name}: {prompt}\n{context.text}", *context.candidates[:3], sep="\n")
    for name, rights in sorted(results.items()):
        print(f"{name:30} {sum(rights)} of {len(rights)}")


if __name__ == "__main__":
    main()
