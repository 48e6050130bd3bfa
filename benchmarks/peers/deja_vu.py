"""rememo's time over deja-vu's, on the same Claude Code transcripts, taking turns.

python -m benchmarks.peers.deja_vu PROGRAM FOLDER [--model FOLDER] [--rounds 40]

PROGRAM is deja-vu's `deja`, and FOLDER holds the transcripts. The prompts are taken from them.
"""

import argparse
import json
import random
import shutil
import statistics
import tempfile
import time
import uuid
from pathlib import Path

from benchmarks import stores, timing
from benchmarks.past_sessions import copy_transcripts
from benchmarks.peers import client
from benchmarks.peers.sandbox import Sandbox
from benchmarks.sessions.timeline import hooks

# With these, deja-vu starts no process and probes no port.
_SETTINGS = {
    "CLAUDE_PROJECT_DIR": "~/project",
    "DEJA_OFFLINE": "1",
    "DEJA_EMBED": "off",
    "DEJA_HOOK_REFRESH": "1",
    "DEJA_WARMUP_SENTINEL": "~/sentinel",
}
_IMPORTS = 3
_SETTLE = 0.1  # seconds, so that one's background work is not the other's time


def prompts_in(files, count):
    typed = {
        hook.fields["prompt"]
        for file in files
        for hook in hooks(file.stem, file.read_text("utf-8").split("\n"))
        if hook.name == "UserPromptSubmit"
    }
    return random.Random(0).sample(sorted(text for text in typed if len(text.split()) > 5), count)


class Race:
    """Each method does one thing once, and returns (seconds, output)."""

    def __init__(self, program, home):
        self.program, self.box = program, Sandbox(home, _SETTINGS)

    def event(self, name, session, **fields):
        folder = str(self.box.home / "project")
        return {"hook_event_name": name, "session_id": session, "cwd": folder, **fields}

    def prompt(self, text, session):
        return self.event("UserPromptSubmit", session, prompt=text)

    def start(self):
        return self.event("SessionStart", str(uuid.uuid4()), source="startup")

    def rememo(self, *arguments, event=None):
        return self.box.run([*timing.REMEMO, *arguments], json.dumps(event) if event else "")

    def deja(self, *arguments, event=None):
        return self.box.run([self.program, *arguments], json.dumps(event) if event else "")

    def first_import(self, run, store, *arguments):
        shutil.rmtree(self.box.home / store, ignore_errors=True)
        return run(*arguments)

    def deja_start(self, _):
        for cached in self.box.home.glob(".cache/deja/*.hookcache-*"):
            cached.unlink()
        return self.deja("hook-context", event=self.start())


def compare(name, inputs, ours, theirs):
    """Prints the medians. The first input only warms both up."""
    rounds = []
    for each in inputs:
        rounds.append([(time.sleep(_SETTLE), run(each))[1] for run in (ours, theirs)])
    own, peers = zip(*(rounds[1:]), strict=True)
    if failed := [output for _, output in own if "rememo status" in output]:
        raise SystemExit(f"A hook failed: {failed[0]}")
    a, b = (statistics.median(seconds for seconds, _ in runs) for runs in (own, peers))
    print(f"{name:44}{a * 1000:8.0f} ms{b * 1000:8.0f} ms{a / b:7.2f}", flush=True)


def compare_commands(race, prompts, situation):
    def query(text):
        return " ".join([word for word in text.split() if word.isalpha() and len(word) > 3][:4])

    compare(
        f"Prompt, as a command, {situation}",
        prompts,
        lambda text: race.rememo("hook", "claude-code", event=race.prompt(text, situation)),
        lambda text: race.deja("hook-prompt", event=race.prompt(text, situation)),
    )
    compare(
        f"Start, {situation}",
        prompts[:15],
        lambda _: race.rememo("hook", "claude-code", event=race.start()),
        race.deja_start,
    )
    compare(
        f"Search, {situation}",
        list(filter(None, map(query, prompts))),
        lambda words: race.rememo("search", "--json", words),
        lambda words: race.deja("search", "--json", words),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("program", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=40)
    stores.add_options(parser, is_optional=False, has_data=False)
    args = parser.parse_args()
    files = sorted(args.folder.glob("*.jsonl"))
    prompts = prompts_in(files, args.rounds + 1)
    with tempfile.TemporaryDirectory(prefix="rememo-") as scratch:
        race = Race(args.program.resolve(), home := Path(scratch).resolve())
        (home / "project").mkdir()
        race.box.run(["git", "init", "-q"])
        size = copy_transcripts(files, len(files), home / "project", home)
        print(f"{f'{len(files)} sessions, {size:.0f} MB':44}     rememo    deja-vu  ratio")
        compare(
            "Import, until search works",
            range(_IMPORTS + 1),
            lambda _: race.first_import(race.rememo, ".rememo", "import", "transcripts"),
            lambda _: race.first_import(race.deja, ".cache/deja", "index"),
        )
        race.rememo("config", "set", "semantic.model", stores.folder_of_model(args.model))
        seconds, indexed = race.rememo("reindex", "--json")
        if warnings := json.loads(indexed)["warnings"]:  # The rest would be timed without meaning.
            raise SystemExit("\n".join(warnings))
        print(f"Vectors, afterwards: {seconds:.0f} s")
        compare_commands(race, prompts, "with no server")
        with client.connected(race.box, [*timing.REMEMO, "mcp"]) as server:
            compare(
                "Prompt, in the session's server",
                prompts,
                lambda text: server.call("hook", race.prompt(text, "w") | {"host": "claude-code"}),
                lambda text: race.deja("hook-prompt", event=race.prompt(text, "w")),
            )
            compare_commands(race, prompts, "while a server runs")


if __name__ == "__main__":
    main()
