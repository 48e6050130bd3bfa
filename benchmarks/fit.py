"""Fits the weights by which recall scores a candidate, and tries them on projects left out.

python -m benchmarks.fit DATA [--write]
"""

import argparse
import pprint
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import decisions, notes, scratch, stores
from rememo.core.events import Actor
from rememo.recall.prompt import deliver, relevance, weights
from rememo.store.index.query import Query
from rememo.store.workspace import Workspace

_NOTE = ("shared", "rival_shared", "is_question", "has_when")
_HISTORY = ("shared", "line_shared", "share")  # There are few examples, so there are few signals.
SIGNALS = {
    "note by words": (*_NOTE, "heading_said", "pairs", "share"),
    "note by meaning": (*_NOTE, "cosine", "when_cosine", "rival_cosine"),
    "history by words": _HISTORY,
    "history by meaning": (*_HISTORY, "cosine"),
}
_SHRINKAGE = 8  # ridge, on standardised signals
_HEADER = '''"""The weights of the signals in `relevance.py`. `benchmarks.fit` writes this."""

WEIGHTS: dict[str, dict[str, float]] = '''


class NoteCase(NamedTuple):
    """One prompt of the notes benchmark."""

    method: str
    project: str
    with_when: bool
    prompt: dict
    matches: dict[str, relevance.Match]  # by the note's id


def matches(folder, prompts):
    """Yields (`words` or `meaning`, the prompt, its matches), as recall would have them."""
    for method in ("words", "meaning"):
        with closing(Workspace(folder, Actor())) as workspace:
            workspace.settings.override("semantic.enabled", method == "meaning")
            for prompt in prompts:
                query = Query(workspace.index, prompt["text"])
                yield method, prompt, deliver.matches(workspace, query, lambda _: True)


def note_cases(data, model):
    for project in scratch.read_lines(data / "notes.jsonl"):
        for with_when in (True, False):
            with stores.empty(model) as (folder, memory):
                ids = notes.save(memory, project, with_when)
                stores.index(memory)
                for method, prompt, found in matches(folder, project["prompts"]):
                    by_id = {ids[match.candidate.key]: match for match in found}
                    yield NoteCase(method, project["id"], with_when, prompt, by_id)


def note_examples(cases):
    """A harmless note is no example of either kind, nor is a prompt that the model cannot read."""
    return [
        (match, note in case.prompt["want"])
        for case in cases
        for note, match in case.matches.items()
        if note not in case.prompt["ok"] and match.formula.endswith(case.method)
    ]


def history_examples(data, model):
    """Yields (a match, whether it is wanted). Of a task's own, only the best is."""
    tasks = scratch.read_lines(data / "decisions.jsonl")
    for source in decisions.SOURCES:
        stored = [task for task in tasks if task["source"] == source]
        prompts = [{"text": task["prompt"], "task": task} for task in stored]
        prompts += [{"text": text} for text in decisions.EVERYDAY]
        with decisions.store(data, stored, model) as (folder, _):
            for method, prompt, found in matches(folder, prompts):
                own = [m for m in found if decisions.is_of(prompt.get("task"), m.candidate.docs[0])]
                best = max(own, key=lambda match: match.signals.shared, default=None)
                for match in found:
                    is_judged = match.formula.endswith(method) and not match.is_routine
                    if is_judged and (match is best or match not in own):
                        yield match, match is best


def fitted(formula, examples):
    """Logistic regression, by Newton's method."""
    names, own = SIGNALS[formula], [pair for pair in examples if pair[0].formula == formula]
    rows = np.array([[1, *(getattr(match.signals, name) for name in names)] for match, _ in own])
    wanted = np.array([is_wanted for _, is_wanted in own])
    ridge, found = np.diag(_SHRINKAGE * rows.var(axis=0)), np.zeros(rows.shape[1])
    for _ in range(30):
        chances = 1 / (1 + np.exp(-rows @ found))
        curvature = rows.T * (chances * (1 - chances)) @ rows + ridge
        found -= np.linalg.solve(curvature, rows.T @ (chances - wanted) + ridge @ found)
    return dict(zip(("base", *names), found.round(2).tolist(), strict=True))


def cross_validate(cases):
    """Each project of notes is judged by weights that were fitted without it."""
    tallies = {}
    for left_out in sorted({case.project for case in cases}):
        others = note_examples(case for case in cases if case.project != left_out)
        own = {name: fitted(name, others) for name in SIGNALS if name.startswith("note")}
        for case in (case for case in cases if case.project == left_out):
            sent = {n for n, match in case.matches.items() if match.chance(own) >= match.enough}
            tallies.setdefault((case.method, case.with_when), notes.Tally()).judge(
                case.prompt, sent
            )
    for (method, with_when), tally in tallies.items():
        shares = ", ".join(f"{n} {tally.share(n):.2f}" for n in ("found", "quiet", "precision"))
        print(f"by {method}, {'with' if with_when else 'without'} `when` lines: {shares}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    stores.add_options(parser, is_optional=False)
    parser.add_argument("--write", action="store_true", help=f"replace {weights.__name__}")
    args = parser.parse_args()
    cases = list(note_cases(args.data, args.model))
    cross_validate(cases)
    examples = [*note_examples(cases), *history_examples(args.data, args.model)]
    text = pprint.pformat({name: fitted(name, examples) for name in SIGNALS}, sort_dicts=False)
    print(text)
    if args.write:
        Path(weights.__file__).write_text(f"{_HEADER}{text}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
