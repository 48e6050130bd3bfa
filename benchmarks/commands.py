"""Times the commands, MCP tools and pages at 300 and at 3,000 sessions.

python -m benchmarks.commands FOLDER [--sessions 300 3000] [--lines 30]

FOLDER holds Claude Code transcripts, whose first lines are copied in turn under new ids.
"""

import argparse
import contextlib
import json
import subprocess
import time
import urllib.request
from pathlib import Path

from benchmarks import corpus, scratch, timing
from benchmarks.hooks import Server
from benchmarks.past_sessions import copy_transcripts

# The first is `rememo` alone. Those that ask a person, a model, a host or the network are left out.
_COMMANDS = """; status; doctor; overview; list; show note-1; history note-1; log; jobs; review;
    check; tidy; reflect; rule list; slot list; todo; brief; recall merge-conflict; project;
    config; addons; search conflict; search confl; search conflict --file .; sessions;
    sessions --file .; sessions --since 2020-01-01; why .; remember Deploys-need-a-tag;
    write plan Ship-it; append plan More; replace plan More Less; pin plan; forget note-2;
    rule add Sign-commits; import; import transcripts; export ../exported;
    learn --dry-run --command true; purge Ship-it --yes"""
_TOOLS = [
    ("search", {"query": "merge conflict"}),
    ("search", {"query": "", "since": "2020-01-01"}),
    ("read", {}),
    ("read", {"why": "."}),
    ("read", {"key": "checkpoints/"}),
    ("remember", {"text": "Releases are cut on Mondays."}),
    ("edit", {"key": "note-3", "text": "And on Fridays."}),
    ("forget", {"key": "note-4"}),
    ("checkpoint", {"focus": "Cut the release."}),
]
_PAGES = """review notes results?q=conflict note?key=note-1 history?key=note-1 edit?key=note-1 rules
    timeline why?path=. seen try links"""


def commands(folder):
    for command in map(str.strip, _COMMANDS.split(";")):
        program = [*timing.REMEMO, *command.split()]
        start = time.perf_counter()
        done = subprocess.run(program, cwd=folder, input=b"", capture_output=True, check=False)
        failure = f" (exit {done.returncode})" if done.returncode else ""
        yield f"rememo {command}{failure}", time.perf_counter() - start, len(done.stdout)


def tools(folder):
    with contextlib.closing(Server(folder)) as server:
        server.ask("tools/call", name="search", arguments={"query": "anything"})
        for name, arguments in _TOOLS:
            start = time.perf_counter()
            reply = server.ask("tools/call", name=name, arguments=arguments)
            label = f"{name} {json.dumps(arguments)}{' (refused)' * reply.get('isError', False)}"
            yield label, time.perf_counter() - start, len(reply["content"][0]["text"])


def pages(folder):
    command = [*timing.REMEMO, "ui", "--no-open", "--json"]
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as site:
        try:
            fetch(address := json.loads(site.stdout.readline())["url"]).read()
            for page in _PAGES.split():
                start = time.perf_counter()
                size = len(fetch(address + page).read())
                yield f"/{page}", time.perf_counter() - start, size
        finally:
            site.terminate()


def report(folder):
    for surface in (commands, tools, pages):
        for name, seconds, size in surface(folder):
            print(f"  {name:56}{seconds * 1000:8.0f} ms{size / 1000:8.1f} KB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sessions", type=int, nargs="+", default=[300, 3000])
    parser.add_argument("--lines", type=int, default=30)
    args = parser.parse_args()
    originals = sorted(args.folder.resolve().glob("*.jsonl"))
    for count in args.sessions:
        with scratch.repository() as folder:
            size = copy_transcripts(originals, count, folder, lines=args.lines)
            scratch.add_note_files(folder, count // 10, corpus.english_notes)
            seconds, _ = timing.timed([*timing.REMEMO, "import", "transcripts"], folder)
            print(f"{count:,} sessions, {size:,.0f} MB, imported in {seconds:.0f} s")
            report(folder)


if __name__ == "__main__":
    main()
