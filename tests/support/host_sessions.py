"""A session of each host, as its hooks and its transcript show it, without running the host."""

import json
import os
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path

from rememo import hosts
from rememo.surfaces.hooks.dispatch import handle
from support.transcript import Transcript


class HostSession:
    """`fire` calls the hook in this process. Subclasses write `user` and `assistant` turns."""

    name: str

    def __init__(self, folder, session=None):
        self.folder = folder
        self.id = session or str(uuid.uuid4())
        self.host = hosts.get(self.name)
        self.events = {moment: name for name, moment in reversed(self.host.moments.items())}
        self.path = Path(os.environ["HOME"], f"{self.id}.jsonl")
        self.begin()

    def begin(self):
        self.path.touch()

    def payload(self, moment, **fields):
        where = {"cwd": str(self.folder), "transcript_path": str(self.path)}
        return {"hook_event_name": self.events[moment], "session_id": self.id, **where, **fields}

    def reply(self, moment, **fields):
        return handle(self.host, self.host.event(self.payload(moment, **fields))) or {}

    def fire(self, moment, **fields):
        reply = self.reply(moment, **fields)
        if isinstance(reply, str):
            return reply
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def read(self, path, **fields):
        tool, argument = next(iter(self.host.file_tools.items()))
        return self.fire("tool_end", tool_name=tool, tool_input={argument: str(path)}, **fields)

    def shell(self, command, output="", status=0, **fields):
        call = {"tool_name": self.host.shell_tools[0], "tool_input": {"command": command}}
        return self.fire("tool_end", **call, **self.outcome(output, status), **fields)

    def outcome(self, output, status):
        return {"tool_response": output, "exit_code": status}

    def start(self, source="startup", prompt="Hello."):
        """All that is added before the model's first request."""
        return self.fire("start", source=source) + self.fire("prompt", prompt=prompt)

    def turn(self, prompt, answer="Done."):
        self.user(prompt)
        self.assistant(answer)
        self.fire("turn_end")

    def write(self, *records):
        with self.path.open("a", encoding="utf-8") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)


class ClaudeCode(HostSession):
    name = "claude-code"

    def begin(self):
        transcript = Transcript(self.path)
        self.user, self.assistant = transcript.user, transcript.assistant
        self.command, self.edit = transcript.command, transcript.edit

    def outcome(self, output, status):
        if not status:
            return {"tool_response": {"stdout": output, "stderr": ""}}
        return {"hook_event_name": "PostToolUseFailure", "error": f"Exit code {status}\n{output}"}


class Codex(HostSession):
    name = "codex"

    def begin(self):
        self.write({"type": "session_meta", "payload": {"id": self.id, "cwd": str(self.folder)}})

    def read(self, path, **fields):
        return self.shell(f"sed -n 1,80p '{path}'", **fields)

    def outcome(self, output, status):
        return {"tool_response": output}

    def item(self, kind, **fields):
        item = {"type": kind, "id": str(uuid.uuid4()), **fields}
        self.write({"type": "event_msg", "payload": {"type": "item_completed", "item": item}})

    def user(self, text):
        self.item("UserMessage", content=[{"type": "text", "text": text}])

    def assistant(self, text):
        self.item("AgentMessage", content=[{"type": "Text", "text": text}])


class Gemini(HostSession):
    name = "gemini"

    def begin(self):
        self.write({"sessionId": self.id, "kind": "main"})

    def outcome(self, output, status):
        report = f"Output: {output}" + f"\nExit Code: {status}" * bool(status)
        return {"tool_response": {"llmContent": report, "returnDisplay": output}}

    def message(self, kind, content, **fields):
        message = {"id": str(uuid.uuid4()), "type": kind, "content": content, **fields}
        self.write(message, {"$set": {"lastUpdated": ""}})
        return message["id"]

    def user(self, text):
        return self.message("user", [{"text": text}])

    def assistant(self, text):
        return self.message("gemini", text)


class Tau(HostSession):
    name = "tau"
    tip = None

    def message(self, role, content):
        parent, self.tip = self.tip, uuid.uuid4().hex
        message = {"role": role, "content": content}
        self.write({"id": self.tip, "parent_id": parent, "type": "message", "message": message})

    def user(self, text):
        self.message("user", text)

    def assistant(self, text):
        self.message("assistant", [{"type": "text", "text": text}])


class OpenCode(HostSession):
    name = "opencode"
    clock = 0

    def begin(self):
        self.path = self.path.with_suffix(".db") / self.id
        self.sql("CREATE TABLE session (id)")
        self.sql("CREATE TABLE message (id, session_id, time_created, data)")
        self.sql("CREATE TABLE part (id, message_id, session_id, time_updated, data)")
        self.sql("INSERT INTO session VALUES (?)", self.id)

    def sql(self, query, *values):
        with closing(sqlite3.connect(self.path.parent)) as db, db:
            db.execute("PRAGMA synchronous = OFF")
            db.execute(query, values)

    def message(self, role, text):
        self.clock += 1
        name, info = f"msg_{self.clock}", {"role": role, "time": {"created": 1798187091591}}
        part = json.dumps({"type": "text", "text": text})
        self.sql(
            "INSERT INTO message VALUES (?, ?, ?, ?)", name, self.id, self.clock, json.dumps(info)
        )
        self.sql(
            "INSERT INTO part VALUES (?, ?, ?, ?, ?)", f"p{name}", name, self.id, self.clock, part
        )
        return name

    def user(self, text):
        return self.message("user", text)

    def assistant(self, text):
        return self.message("assistant", text)


SESSIONS = {kind.name: kind for kind in (ClaudeCode, Codex, Gemini, Tau, OpenCode)}
