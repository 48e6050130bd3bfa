"""OpenAI Responses, as Codex speaks it."""

import json

from rig.wire import OUTPUT_TOKENS, named_event, new_id

SUMMARY_FORMAT = "{}"
SIDE_ANSWER = "Scripted aside"


def messages(body):
    return body["input"]


def tool_results(body):
    return [m["output"] for m in messages(body) if m.get("type", "").endswith("_call_output")]


def tool_call(step):
    item = {"name": step.tool, "call_id": new_id("call")}
    if step.namespace:
        item["namespace"] = step.namespace
    if isinstance(step.arguments, str):
        return item | {"type": "custom_tool_call", "input": step.arguments}
    return item | {"type": "function_call", "arguments": json.dumps(step.arguments)}


def response(step, body):
    items = []
    if step.text:
        parts = [{"type": "output_text", "text": step.text}]
        items.append(
            {"type": "message", "id": new_id("msg"), "role": "assistant", "content": parts}
        )
    if step.tool:
        items.append(tool_call(step))
    usage = {
        "input_tokens": step.tokens,
        "output_tokens": OUTPUT_TOKENS,
        "total_tokens": step.tokens + OUTPUT_TOKENS,
    }
    return {"id": new_id("resp"), "status": "completed", "output": items, "usage": usage}


def stream(step, body):
    whole = response(step, body)
    yield named_event("response.created", response={"id": whole["id"]})
    for item in whole["output"]:
        yield named_event("response.output_item.done", item=item)
    yield named_event("response.completed", response=whole)
