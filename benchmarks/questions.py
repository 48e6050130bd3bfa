"""Does a short, everyday question get its answer from a page, a terse note or a commit?

python -m benchmarks.questions [--semantic] [--verbose]
"""

import argparse
import contextlib
import re
import tomllib
from pathlib import Path

from benchmarks import scratch, stores
from benchmarks.notes import Tally

PROJECTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def fill(folder, memory, project):
    pages = folder.parent / "pages"
    pages.mkdir()
    for name, text in project["pages"].items():
        (pages / name).write_text(text, encoding="utf-8")
    memory.import_("markdown", pages)
    for text in project["notes"]:
        memory.remember(text)
    scratch.add_commits(folder, [_commit(*dated) for dated in enumerate(project["commits"], 1)])


def _commit(day, message):
    subject, _, body = message.partition("\n\n")
    time = f"2026-03-{day:02}T10:00:00Z"
    return {"time": time, "subject": subject, "body": body, "files": [f"src/part{day}"]}


@contextlib.contextmanager
def store(project, model):
    with stores.empty(model) as (folder, memory):
        fill(folder, memory, project)
        stores.index(memory)
        yield folder, memory


def judged(project, recall):
    """Yields (the figure, the question, what `recall` gave for it, whether that is right)."""
    for question, answer in project["answered"].items():
        context = recall(question)
        yield "answered", question, context, bool(re.search(answer, context.text))
    for question in project["unanswered"]:
        context = recall(question)
        yield "quiet", question, context, not context.text


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    stores.add_options(parser, has_data=False)
    parser.add_argument("--verbose", action="store_true", help="show each miss")
    args = parser.parse_args()
    tally = Tally()
    for project in PROJECTS.values():
        with store(project, stores.model_of(args)) as (_, memory):
            for figure, question, context, is_right in judged(project, memory.recall):
                tally.add(figure, is_right)
                if args.verbose and not is_right:
                    print(f"MISS {question}\n{context.text}")
    tally.show()


if __name__ == "__main__":
    main()
