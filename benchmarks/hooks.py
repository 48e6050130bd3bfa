"""Cold hooks over `python -c "import sqlite3, json"`, and the first index, by size of store.

python -m benchmarks.hooks [--notes 1000 10000 100000] [--commits 100000] [--transcript-mb 100]
"""

import argparse
import json

from benchmarks import corpus, scratch, timing

HOOK = [*timing.REMEMO, "hook", "claude-code"]


def payload(folder, event, session, **fields):
    return json.dumps(
        {"hook_event_name": event, "session_id": session, "cwd": str(folder), **fields}
    )


def prompts(count):
    """A question about one note, with the word that the answer must hold."""
    for title, body in corpus.notes(min(count, 100)):
        name, subject = title.split()
        words = " ".join(body.rstrip(".").split()[-3:])
        yield f"Please look at why the {name} {subject} is slow after the change to {words}", name


def measure_store(folder, name, count, rounds):
    index = [*timing.REMEMO, "search", "anything"]
    seconds, _ = timing.timed(index, folder)
    scratch.drop_cache()
    print(f"{name}: first index {seconds:.1f} s, {timing.peak_megabytes(index, folder):.0f} MB")
    questions = list(prompts(count))

    def prompt(number):
        text, expected = questions[number % len(questions)]
        event = payload(folder, "UserPromptSubmit", f"p{number}", prompt=text)
        seconds, reply = timing.timed(HOOK, folder, event)
        assert expected in reply, reply
        return seconds

    def start(number):
        seconds, reply = timing.timed(HOOK, folder, payload(folder, "SessionStart", f"s{number}"))
        assert "Keeping memory" in reply, reply
        return seconds

    event = payload(folder, "UserPromptSubmit", "peak", prompt=questions[0][0])
    report("prompt hook", folder, prompt, rounds, timing.peak_megabytes(HOOK, folder, event))
    report("start hook", folder, start, rounds)


def measure_notes(count, rounds):
    with scratch.repository() as folder:
        scratch.add_note_files(folder, count)
        measure_store(folder, f"{count:,} notes", count, rounds)


def measure_history(count, rounds):
    with scratch.repository() as folder:
        when = "2026-03-01T10:00:00Z"
        commits = (
            {"time": when, "subject": title, "body": body, "files": [f"{title.split()[1]}.py"]}
            for title, body in corpus.notes(count)
        )
        scratch.add_commits(folder, commits)
        measure_store(folder, f"{count:,} commits", count, rounds)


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
        event = payload(folder, "Stop", "long", transcript_path=str(path))

        def turn_end(number):
            with path.open("a", encoding="utf-8") as file:
                add_turn(file, turns + number, 1000)
            seconds, _ = timing.timed(HOOK, folder, event)
            timing.timed([*timing.REMEMO, "jobs", "run"], folder)  # so no worker shares the cores
            return seconds

        report("turn-end hook", folder, turn_end, rounds)
        brief = timing.timed([*timing.REMEMO, "brief"], folder)[1]
        assert f"Do step {turns + rounds}." in brief, brief


def report(name, folder, run, rounds, peak=None):
    seconds, ratio = timing.over_floor(folder, run, rounds)
    memory = f", {peak:.0f} MB" if peak else ""
    print(f"  {name:14} {seconds * 1000:4.0f} ms, {ratio:.2f} times the floor{memory}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, nargs="*", default=[1000, 10_000, 100_000])
    parser.add_argument("--transcript-mb", type=int, default=100)
    parser.add_argument("--commits", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=25)
    args = parser.parse_args()
    for count in args.notes:
        measure_notes(count, args.rounds)
    if args.commits:
        measure_history(args.commits, args.rounds)
    if args.transcript_mb:
        measure_transcript(args.transcript_mb, args.rounds)


if __name__ == "__main__":
    main()
