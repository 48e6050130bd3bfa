"""Small sources of each kind that `import` reads."""

import json
import sqlite3
from contextlib import closing

TOKEN = "ghp_" + "Ab" * 18


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def entity(name, *observations):
    return {"type": "entity", "name": name, "entityType": "service", "observations": observations}


def chat(chat_id, *texts, **fields):
    messages = [
        {"id": f"m{number}", "role": ("user", "assistant")[number % 2], "text": text}
        for number, text in enumerate(texts)
    ]
    return {"id": chat_id, "time": "2024-03-05T10:00:00Z", "messages": messages, **fields}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def snapshot(folder):
    return {p: p.read_bytes() for p in sorted(folder.rglob("*")) if p.is_file()}


def notes_in(memory):
    """Every note, retired ones too, by key."""
    listed = memory.list().notes + memory.list(status="retired").notes
    return {note.key: memory.show(note.key) for note in listed}


def claude_mem(path, *observations):
    columns = "project, type, title, narrative, facts, created_at, merged_into_project"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE observations (id INTEGER PRIMARY KEY, {columns})")
        rows = [(*row, *[None] * (7 - len(row))) for row in observations]
        database.executemany(f"INSERT INTO observations ({columns}) VALUES (?,?,?,?,?,?,?)", rows)
    return path


def samples(fact):
    """{kind: (the path to import, files)}, each with the fact somewhere in it."""
    note = f"---\ntitle: Job queue\ncreated: 2024-03-05\ntags: a, b\n---\n{fact}\n\n[[Broker]]\n"
    group = f"# Task Group: builds\nscope: packaging\n## Reusable knowledge\n- {fact} [Task 1]\n"
    memories = {"results": [{"id": "m-1", "memory": fact, "created_at": "2024-03-05T09:00:00Z"}]}
    blocks = {"blocks": [{"id": "block-0", "label": "human", "value": fact}]}
    index = "# Memory\n- [Queue](queue.md) — how jobs run\nBuilds need Java 21\n"
    return {
        "chat": ("chats.jsonl", {"chats.jsonl": lines(chat("a", fact, "Noted."), chat("b", "Hi"))}),
        "markdown": ("vault", {"vault/Job queue.md": note}),
        "claude-code": ("memory", {"memory/queue.md": note, "memory/MEMORY.md": index}),
        "basic-memory": ("basic", {"basic/ops/Job queue.md": note}),
        "mcp-memory": ("m.jsonl", {"m.jsonl": lines(entity("Mailer", fact), entity("Outbox"))}),
        "mem0": ("all.json", {"all.json": json.dumps(memories, indent=2, ensure_ascii=False)}),
        "codex": ("memories", {"memories/MEMORY.md": group}),
        "letta": ("agent.af", {"agent.af": json.dumps(blocks, ensure_ascii=False)}),
        "cline": ("memory-bank", {"memory-bank/techContext.md": f"# Stack\n{fact}\n"}),
    }
