"""Gemini's generateContent, as Gemini CLI speaks it."""

import json

from rig.wire import OUTPUT_TOKENS, unnamed_event

SUMMARY_FORMAT = "<state_snapshot>{}</state_snapshot>"
# Gemini CLI retries its routing calls until they parse; this fits the schema of each.
SIDE_ANSWER = json.dumps(
    {
        "reasoning": "scripted",
        "next_speaker": "user",
        "model_choice": "flash",
        "complexity_reasoning": "scripted",
        "complexity_score": 1,
    }
)


def messages(body):
    return body["contents"]


def tool_results(body):
    parts = [part for message in messages(body) for part in message["parts"]]
    return [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]


def response(step, body):
    parts = [{"text": step.text}] if step.text else []
    if step.tool:
        parts.append({"functionCall": {"name": step.tool, "args": step.arguments}})
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": step.tokens,
            "candidatesTokenCount": OUTPUT_TOKENS,
            "totalTokenCount": step.tokens + OUTPUT_TOKENS,
        },
    }


def stream(step, body):
    yield unnamed_event(response(step, body))
