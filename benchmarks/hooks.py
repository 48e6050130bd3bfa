"""Warm and cold hooks over `python -c "import sqlite3, json"`, by size of store.

python -m benchmarks.hooks [--notes 1000 10000 100000] [--commits 100000] [--transcript-mb 100]
                           [--rules 50] [--words-only] [--prompts FILE] [--profile]

A command hook is `cold` with no server running, and otherwise hands its work to one.
"""

import argparse
import contextlib
import cProfile
import json
import pstats
import subprocess
import time

import psutil

from benchmarks import corpus, scratch, timing
from rememo import Memory
from rememo.surfaces.hooks.warm import WarmHooks

HOOK = [*timing.REMEMO, "hook", "claude-code"]
_CLIENT = {"name": "claude-code", "version": "0"}


def payload(folder, event, session, **fields):
    return {"hook_event_name": event, "session_id": session, "cwd": str(folder), **fields}


class Server:
    """`rememo mcp`, spoken to as Claude Code does, with no client library to add its own time."""

    def __init__(self, folder):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([*timing.REMEMO, "mcp"], cwd=folder, **pipes)
        self.ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=_CLIENT)
        self.send(method="notifications/initialized")
        self.ask("tools/list")

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def ask(self, method, **params):
        self.send(id=1, method=method, params=params)
        return json.loads(self.process.stdout.readline())["result"]

    def hook(self, event):
        """(seconds, reply)."""
        start = time.perf_counter()
        result = self.ask("tools/call", name="hook", arguments={"host": "claude-code", **event})
        return time.perf_counter() - start, result["content"][0]["text"]

    def close(self):
        self.process.communicate()


class Store:
    """The hooks of one project. Every fifth prompt is about a note, and must bring it."""

    def __init__(self, folder, count, args):
        self.folder, self.args = folder, args
        self.prompts = args.prompts or list(corpus.prompts(args.rounds + 1))
        self.facts = [body.partition(", because")[0] for _, body in corpus.notes(min(count, 100))]
        self.sessions = (f"session-{number}" for number in range(10**6))

    def prompt(self, number, session):
        """(the event, a word that the reply must hold)."""
        text, word = self.prompts[number % len(self.prompts)], ""
        if number % 5 == 4:
            fact = self.facts[number // 5 % len(self.facts)]
            text, word = f"{fact}. Can we change that?", fact.split()[1]
        return payload(self.folder, "UserPromptSubmit", session, prompt=text), word

    def report_prompts(self, name, ask, expects=True):
        session, told = next(self.sessions), []  # A note is sent to a session only once.

        def run(number):
            event, word = self.prompt(number, session)
            seconds, reply = ask(event)
            told.append(reply)
            assert "rememo status" not in reply and (word in "".join(told) or not expects), event
            return seconds

        report(name, self.folder, run, self.args.rounds)

    def report_start(self, name):
        def start(_):
            event = payload(self.folder, "SessionStart", next(self.sessions))
            seconds, reply = self.cold(event)
            assert "Keeping memory" in reply, reply
            timing.timed([*timing.REMEMO, "jobs", "run"], self.folder)  # to free the cores
            return seconds

        report(name, self.folder, start, min(self.args.rounds, 10))

    def report_cold(self, expects=True):
        self.report_prompts("cold prompt, by words", self.cold, expects)
        self.report_start("cold start")

    def cold(self, event):
        return timing.timed(HOOK, self.folder, json.dumps(event))

    def tool_events(self):
        call = payload(self.folder, "PostToolUse", "tools")
        read = {"tool_name": "Read", "tool_input": {"file_path": f"{self.folder}/src/main.py"}}
        run = {"tool_name": "Bash", "tool_input": {"command": "git status --short && make test"}}
        return call | read, call | run | {"tool_response": {"stdout": "ok  test_part\n" * 40}}

    def report_warm(self, method):
        events = self.tool_events()
        with contextlib.closing(Server(self.folder)) as server:

            def tool(number):
                seconds, reply = server.hook(events[number % 2])
                assert not reply, reply
                return seconds

            self.report_prompts(f"warm prompt, {method}", server.hook)
            self.report_prompts(f"command prompt, {method}", self.cold)
            report("warm tool, silent", self.folder, tool, self.args.rounds)
            megabytes = psutil.Process(server.process.pid).memory_info().rss / 2**20
        print(f"  {'server':28} {megabytes:6.0f} MB")

    def report_sessions(self, count):
        """The proportional set size, which only Linux tells, of servers that have all recalled."""
        with contextlib.ExitStack() as stack:
            servers = [
                stack.enter_context(contextlib.closing(Server(self.folder))) for _ in range(count)
            ]
            for number, server in enumerate(servers):
                event, word = self.prompt(5 * number + 4, next(self.sessions))
                assert word in server.hook(event)[1], event
            sizes = [psutil.Process(server.process.pid).memory_full_info() for server in servers]
        megabytes = sum(getattr(size, "pss", size.rss) for size in sizes) / 2**20
        print(f"  {f'{count} servers':28} {megabytes:6.0f} MB")

    def profile(self):
        """The warm hooks without the transport, in this process."""
        hooks, session = WarmHooks(), next(self.sessions)
        prompts = [self.prompt(number, session)[0] for number in range(self.args.rounds + 1)]
        for first, *events in (prompts, self.tool_events() * self.args.rounds):
            hooks.hook("claude-code").answer(first)
            with cProfile.Profile() as profile:
                for event in events:
                    hooks.hook("claude-code").answer(event)
            pstats.Stats(profile).strip_dirs().sort_stats("cumulative").print_stats(35)


def first_index(folder, name):
    index = [*timing.REMEMO, "search", "anything"]
    seconds, _ = timing.timed(index, folder)
    scratch.drop_cache()
    print(f"{name}: first index {seconds:.1f} s, {timing.peak_megabytes(index, folder):.0f} MB")


def measure_notes(count, args):
    with scratch.repository() as folder, Memory(folder) as memory:
        scratch.add_note_files(folder, count, corpus.english_notes)
        memory.close()
        first_index(folder, f"{count:,} notes")
        store = Store(folder, count, args)
        store.report_cold()
        if not args.words_only:
            memory.reindex()  # With [semantic], this fetches the model and embeds every note.
        method = "with meaning" if memory.status().search == "words and meaning" else "by words"
        store.report_warm(method)
        if method == "with meaning":
            store.report_prompts("cold prompt, with meaning", store.cold)
            store.report_sessions(10)
        if args.profile:
            store.profile()


def measure_rules(count, args):
    with scratch.repository() as folder, Memory(folder) as memory:
        scratch.add_note_files(folder, 1000, corpus.english_notes)
        for number, (title, _) in enumerate(corpus.notes(count)):
            moments = [f"git push remote{number}", f"npm run task{number}", f"tool:Tool{number}"]
            memory.rule_add(title, on=[[*moments, "finish"][number % 4]])
        print(f"{count} rules")
        store, call = Store(folder, 1000, args), payload(folder, "PreToolUse", "tools")

        def call_by(ask):
            def run(number):
                command = {"command": f"git status --short && npm test -- part{number}"}
                seconds, reply = ask(call | {"tool_name": "Bash", "tool_input": command})
                assert not reply, reply
                return seconds

            return run

        report("cold call, no rule due", folder, call_by(store.cold), args.rounds)
        store.report_start("cold start")
        with contextlib.closing(Server(folder)) as server:
            report("warm call, no rule due", folder, call_by(server.hook), args.rounds)
            report("command call, no rule due", folder, call_by(store.cold), args.rounds)
            store.report_start("command start")


def measure_history(count, args):
    with scratch.repository() as folder:
        when = "2026-03-01T10:00:00Z"
        commits = (
            {"time": when, "subject": title, "body": body, "files": [f"{title.split()[1]}.py"]}
            for title, body in corpus.english_notes(count)
        )
        scratch.add_commits(folder, commits)
        first_index(folder, f"{count:,} commits")
        Store(folder, count, args).report_cold(expects=False)  # A commit needs more than a title.


def add_turn(file, number, filler):
    call = {"type": "tool_use", "id": f"t{number}", "name": "Bash", "input": {"command": "make"}}
    result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": "x" * filler}
    answer = {"type": "text", "text": f"Step {number} is done and the build passes."}
    turns = [("user", f"Do step {number}. Keep the API as it is."), ("assistant", [call])]
    for part, (kind, content) in enumerate([*turns, ("user", [result]), ("assistant", [answer])]):
        record = {"type": kind, "uuid": f"{number}-{part}", "message": {"content": content}}
        file.write(json.dumps(record) + "\n")


def measure_transcript(megabytes, rounds):
    with scratch.repository() as folder:
        path, turns = folder.parent / "transcript.jsonl", megabytes * 20
        with path.open("w", encoding="utf-8") as file:
            for number in range(turns):
                add_turn(file, number, 52_000)
        read = [*timing.REMEMO, "checkpoint", "--host", "claude-code", "--transcript", str(path)]
        peak = timing.peak_megabytes([*read, "--session", "long"], folder)
        print(f"{megabytes:,} MB transcript: first read {peak:.0f} MB")
        timing.timed([*timing.REMEMO, "search", "step"], folder)
        event = json.dumps(payload(folder, "Stop", "long", transcript_path=str(path)))

        def turn_end(number):
            with path.open("a", encoding="utf-8") as file:
                add_turn(file, turns + number, 1000)
            seconds, _ = timing.timed(HOOK, folder, event)
            timing.timed([*timing.REMEMO, "jobs", "run"], folder)  # so no worker shares the cores
            return seconds

        report("turn-end hook", folder, turn_end, rounds)
        brief = timing.timed([*timing.REMEMO, "brief"], folder)[1]
        assert f"Do step {turns + rounds}." in brief, brief


def report(name, folder, run, rounds):
    seconds, ratio = timing.over_floor(folder, run, rounds)
    print(f"  {name:28} {seconds * 1000:6.1f} ms, {ratio:.2f} times the floor", flush=True)


def prompts_in(path):
    return [line["prompt"] for line in scratch.read_lines(path) if "prompt" in line]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, nargs="*", default=[1000, 10_000, 100_000])
    parser.add_argument("--transcript-mb", type=int, default=100)
    parser.add_argument("--commits", type=int, default=100_000)
    parser.add_argument("--rules", type=int, default=50)
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--words-only", action="store_true", help="do not fetch the model")
    parser.add_argument("--prompts", type=prompts_in, help="JSON Lines, each with a `prompt`")
    parser.add_argument("--profile", action="store_true", help="show where warm hooks spend time")
    args = parser.parse_args()
    for count in args.notes:
        measure_notes(count, args)
    if args.rules:
        measure_rules(args.rules, args)
    if args.commits:
        measure_history(args.commits, args)
    if args.transcript_mb:
        measure_transcript(args.transcript_mb, args.rounds)


if __name__ == "__main__":
    main()
