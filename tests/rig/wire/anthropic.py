"""Anthropic Messages, as Claude Code speaks it."""

import json

from rig.wire import OUTPUT_TOKENS, named_event, new_id

SUMMARY_FORMAT = "<summary>{}</summary>"
SIDE_ANSWER = "Scripted aside"


def messages(body):
    return body["messages"]


def tool_results(body):
    contents = [m["content"] for m in messages(body) if isinstance(m["content"], list)]
    return [b.get("content") for blocks in contents for b in blocks if b["type"] == "tool_result"]


def response(step, body):
    blocks = [{"type": "text", "text": step.text}] if step.text else []
    if step.tool:
        blocks.append(
            {"type": "tool_use", "id": new_id("toolu"), "name": step.tool, "input": step.arguments}
        )
    return {
        "id": new_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": body["model"],
        "content": blocks,
        "stop_reason": "tool_use" if step.tool else "end_turn",
        "usage": {"input_tokens": step.tokens, "output_tokens": OUTPUT_TOKENS},
    }


def stream(step, body):
    message = response(step, body)
    yield named_event("message_start", message=message | {"content": [], "stop_reason": None})
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty = block | {"text": ""}
            delta = {"type": "text_delta", "text": block["text"]}
        else:
            empty = block | {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield named_event("content_block_start", index=index, content_block=empty)
        yield named_event("content_block_delta", index=index, delta=delta)
        yield named_event("content_block_stop", index=index)
    ending = {"stop_reason": message["stop_reason"]}
    yield named_event("message_delta", delta=ending, usage=message["usage"])
    yield named_event("message_stop")
