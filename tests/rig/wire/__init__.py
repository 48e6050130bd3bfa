"""One module for each model API.

Each reads a request body (`messages`, `tool_results`) and writes a step, whole (`response`)
or as server-sent events (`stream`). `SUMMARY_FORMAT` and `SIDE_ANSWER` are what the hosts
that use the API accept for a compaction and for their own small calls, such as a title.
"""

import json
import uuid

OUTPUT_TOKENS = 10


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def unnamed_event(data):
    return f"data: {json.dumps(data)}\n\n"


def named_event(name, **fields):
    return f"event: {name}\n" + unnamed_event({"type": name, **fields})
