"""A throwaway home and repository for one benchmark."""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
from datetime import datetime
from pathlib import Path

from benchmarks import corpus
from rememo import Memory


@contextlib.contextmanager
def repository():
    """Yields an empty repository, with HOME and REMEMO_HOME beside it."""
    before = dict(os.environ)
    # A worker that was started in it may still be writing when it is removed.
    with tempfile.TemporaryDirectory(
        prefix="rememo-benchmark-", ignore_cleanup_errors=True
    ) as scratch:
        folder = Path(scratch, "project")
        for name in [
            name for name in os.environ if name.startswith(("REMEMO_", "CLAUDE", "PYTHONDONT"))
        ]:
            del os.environ[name]
        os.environ.update(HOME=scratch, USERPROFILE=scratch, REMEMO_HOME=str(Path(scratch, "home")))
        subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
        try:
            yield folder
        finally:
            os.environ.clear()
            os.environ.update(before)


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def add_commits(folder, commits):
    """Each has `time`, `subject`, `body` and `files`."""
    stream = bytearray()
    for number, commit in enumerate(commits):
        message = f"{commit['subject']}\n\n{commit['body']}".encode()
        seconds = int(datetime.fromisoformat(commit["time"]).timestamp())
        stream += b"commit refs/heads/main\ncommitter B <b@example.invalid> %d +0000\n" % seconds
        stream += b"data %d\n%s\n" % (len(message), message)
        for path in commit["files"]:
            stream += b"M 644 inline %s\ndata 8\n%08d\n" % (path.encode(), number)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=stream, check=True)


def add_chats(folder, chats):
    path = folder.parent / "chats.jsonl"
    path.write_text("".join(json.dumps(chat) + "\n" for chat in chats), encoding="utf-8")
    with Memory(folder) as memory:
        memory.import_("chat", path)


def add_note_files(folder, count, notes=corpus.notes):
    """Straight to disk, as a sync or a copy would put them."""
    with Memory(folder) as memory:
        place = Path(memory.status().folder)
    place.mkdir(parents=True, exist_ok=True)
    for number, (title, body) in enumerate(notes(count)):
        header = f"id: {number:012x}\nname: {title}\ntype: project\nupdated: 2026-03-01T10:00:00Z"
        header += f"\ncites: [src/part{number}.py]" * (number % 10 == 0)
        header += f"\npaths: [lib{number}/**/*.py]" * (number % 500 == 1)
        (place / f"note-{number}.md").write_text(f"---\n{header}\n---\n{body}\n", encoding="utf-8")


def drop_cache():
    shutil.rmtree(Path(os.environ["REMEMO_HOME"], "cache"))
