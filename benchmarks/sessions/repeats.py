"""How often had an agent been given a rule before its user had to say it again?

python -m benchmarks.sessions.repeats DATA CLONES --model COMMAND [--set NAME] [--keep FILE]
"""

import argparse
import itertools
import json
import re
from collections import Counter
from pathlib import Path

from benchmarks import scratch
from benchmarks.sessions import player
from rememo.core.text import one_line

LEARN_EVERY = 6  # sessions


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds repeats_sessions.tsv, repeats_labels.jsonl")
    parser.add_argument("clones", type=Path, help="holds each git folder as OWNER+NAME/repo")
    parser.add_argument("--model", required=True, help="the command for `rememo learn`")
    parser.add_argument("--set", help="only this person's sessions")
    parser.add_argument("--keep", type=Path, help="write every hook's reply to this file")
    args = parser.parse_args()
    labels = scratch.read_lines(args.data / "repeats_labels.jsonl")
    results, learner = [], Learner(args.model)
    for (name, clone), sources in player.sets_in(args.data / "repeats_sessions.tsv", args.clones):
        if args.set in (None, name):
            after_session = learner.for_one_person()
            results += player.play(
                clone, sources, by_meaning=False, with_calls=True, after_session=after_session
            )
    if args.keep:
        args.keep.write_text("".join(json.dumps(r) + "\n" for r in results), encoding="utf-8")
    met, cases = Counter(), Counter()
    for figure, holds, statement in judged(results, labels):
        cases[figure] += 1
        met[figure] += holds
        if not holds:
            print(f"MISS {statement}")
    for figure in cases:
        print(f"{figure:32} {met[figure]:3} of {cases[figure]:3}")
    sessions = len({result["session"] for result in results})
    holds = sum(r["event"] in ("PreToolUse", "Stop") and bool(r["context"]) for r in results)
    print(f"{'proposals for each session':32} {learner.proposals / sessions:.2f}")
    print(f"{'holds for each session':32} {holds / sessions:.2f}")


class Learner:
    """A user who runs `learn` every few sessions, and accepts whatever it proposes."""

    def __init__(self, model):
        self._model, self.proposals = model, 0

    def for_one_person(self):
        ended = itertools.count(1)

        def after_session(memory):
            if next(ended) % LEARN_EVERY == 0:
                memory.config_set("summarizer.timeout", 1800)
                memory.learn(command=self._model)
                self.proposals += len(memory.review_all(accept=True).settled)

        return after_session


def judged(results, labels):
    """Yields (figure, whether the session had been told by then, the label's statement)."""
    for label in labels:
        for again in label["again"]:
            session = again if "error" in label else again["session"]
            if own := [result for result in results if result["session"] == session]:
                told = "\n".join(result["context"] for result in _up_to(own, label, again))
                figure = "cures given" if "error" in label else "repeats forestalled"
                yield figure, bool(re.search(label["must"], told, re.I | re.M)), label["statement"]


def _up_to(results, label, again):
    """The hooks before the user's repeat, or up to and with the error."""
    for result in results:
        said = one_line(result.get("prompt", "") + result.get("refusal", "")).lower()
        if "error" not in label and one_line(again["text"]).lower() in said:
            return
        yield result
        if "error" in label and re.search(label["error"], result.get("error", ""), re.I):
            return


if __name__ == "__main__":
    main()
