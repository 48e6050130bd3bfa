"""Writes until it is killed, and logs each answer: crash_writer.py KIND NAME LOG."""

import itertools
import json
import subprocess
import sys
from pathlib import Path

REMEMO = [sys.executable, "-m", "rememo"]


def through_python():
    from rememo import Memory, RememoError

    memory = Memory(".")

    def append(key, token):
        try:
            return " ".join(memory.append(key, token).warnings)
        except RememoError as error:
            return str(error)

    return append


def through_cli():
    def append(key, token):
        return subprocess.run(
            [*REMEMO, "append", key, token], capture_output=True, text=True
        ).stderr

    return append


def through_mcp():
    pipe = subprocess.PIPE
    server = subprocess.Popen([*REMEMO, "mcp"], stdin=pipe, stdout=pipe, text=True)

    def send(**message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
        return json.loads(server.stdout.readline())["result"] if "id" in message else None

    client = {"capabilities": {}, "clientInfo": {"name": "crashes", "version": "1"}}
    send(id=0, method="initialize", params={"protocolVersion": "2025-11-25", **client})
    send(method="notifications/initialized")

    def append(key, token):
        tool, where = ("edit", {"key": key}) if key == "shared" else ("remember", {"topic": "many"})
        call = {"name": tool, "arguments": {"text": token, **where}}
        result = send(id=token, method="tools/call", params=call)
        return result["content"][0]["text"] if result.get("isError") else ""

    return append


def through_hook():
    """A hook says nothing either way, so its checkpoint is the acknowledgement."""
    transcript = Path(log).with_name(f"{name}.jsonl")
    event = {"hook_event_name": "Stop", "session_id": name, "transcript_path": str(transcript)}

    def is_saved(token):
        checkpoints = Path(log).parent.glob(f"home/projects/*/checkpoints/*-{name}-*.md")
        return any(token in path.read_text(encoding="utf-8") for path in checkpoints)

    def add_turn(_, token):
        with transcript.open("a", encoding="utf-8") as file:
            print(
                json.dumps(
                    {"type": "user", "uuid": token, "message": {"content": f"said {token}"}}
                ),
                file=file,
            )
        subprocess.run(
            [*REMEMO, "hook", "claude-code"], input=json.dumps(event), text=True, check=True
        )
        if not is_saved(token):  # A hook that finds the lock busy leaves the rest to the worker.
            subprocess.run([*REMEMO, "jobs", "run"], capture_output=True, check=True)
        return "" if is_saved(token) else "the hook saved no checkpoint"

    return add_turn


kind, name, log = sys.argv[1:]
write = {"python": through_python, "cli": through_cli, "mcp": through_mcp, "hook": through_hook}[
    kind
]()
for number in itertools.count():
    token = f"{name}x{number}x"
    error = write("shared" if number % 2 else f"many/{name}-{number % 50}", token)
    with open(log, "a", encoding="utf-8") as file:
        file.write(json.dumps([kind, error, token]) + "\n")
