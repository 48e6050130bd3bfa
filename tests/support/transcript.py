"""Writes a Claude Code transcript, line by line."""

import json
import uuid

from rememo.core import clock


class Transcript:
    def __init__(self, path):
        self.path = path
        self.tip = None  # set it to an earlier id to rewind
        path.touch()

    def __str__(self):
        return str(self.path)

    def line(self, kind, content, **fields):
        record = {"type": kind, "uuid": str(uuid.uuid4()), "parentUuid": self.tip, **fields}
        record.setdefault("timestamp", clock.now())
        record["message"] = {"role": kind, "content": content}
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(record) + "\n")
        self.tip = record["uuid"]
        return self

    def user(self, text, **fields):
        return self.line("user", text, **fields)

    def assistant(self, text, **fields):
        return self.line("assistant", [{"type": "text", "text": text}], **fields)

    def tool(self, name, given, output="", failed=False, **fields):
        call = str(uuid.uuid4())
        self.line("assistant", [{"type": "tool_use", "id": call, "name": name, "input": given}])
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        return self.line("user", [result], **fields)

    def command(self, command, status=0, output=""):
        output = f"Exit code {status}\n{output}" if status else output
        return self.tool("Bash", {"command": command}, output, failed=bool(status))

    def edit(self, path):
        return self.tool("Edit", {"file_path": str(path)})
