"""A request that the model received, and what the host wanted from it."""

import re
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType

# No API marks a request as a compaction; each host's wording gives it away.
WITH_HEADINGS = "You MUST summarize the conversation above into a structured summary"  # OpenCode 2
COMPACTION_PHRASES = (
    "create a detailed summary of",  # Claude Code and Copilot
    "CONTEXT CHECKPOINT COMPACTION",  # Codex
    "Then, produce the <state_snapshot> XML",  # Qwen Code
    WITH_HEADINGS,
)
TOOLLESS_COMPACTION_PHRASES = (
    "<state_snapshot>",  # Gemini
    "Keep each section concise. Preserve exact file paths",  # Tau and pi
    "Do not mention the summary process",  # OpenCode
)


def text_of(value):
    """The strings in a JSON value, without JSON's escapes or the names of block types."""
    if isinstance(value, dict):
        value = [item for key, item in value.items() if key != "type"]
    if isinstance(value, list):
        return "\n".join(filter(None, map(text_of, value)))
    return value if isinstance(value, str) else ""


@dataclass(repr=False)
class Request:
    wire: ModuleType
    body: dict
    kind: str = ""  # "turn", "compaction", "one-shot" or "side"; the model decides.

    def __repr__(self):
        return f"<{self.kind} request ending {text_of(self.messages[-1:])[-200:]!r}>"

    @cached_property
    def text(self):
        """All that the model was sent: system prompt, messages and tool descriptions."""
        return text_of(self.body)

    @property
    def memory(self):
        """All that rememo added, in order. Gemini CLI and Qwen Code escape angle brackets."""
        text = self.text.replace("&lt;", "<").replace("&gt;", ">")
        return "\n".join(re.findall(r"<rememo-memory>\n(.*?)</rememo-memory>", text, re.S))

    @property
    def messages(self):
        return self.wire.messages(self.body)

    @property
    def tool_results(self):
        """The text of each tool result in the conversation, oldest first."""
        return [text_of(result) for result in self.wire.tool_results(self.body)]

    @property
    def offers_tools(self):
        # Codex lists its tools among the messages.
        inline = any(message.get("type") == "additional_tools" for message in self.messages)
        return inline or bool(self.body.get("tools"))

    @property
    def summary_format(self):
        """Qwen Code speaks OpenAI's API, and wants a summary in Gemini CLI's form."""
        if WITH_HEADINGS in self.text:
            return "## Objective\n{}"
        in_tags = "produce the <state_snapshot>" in self.text
        return "<state_snapshot>{}</state_snapshot>" if in_tags else self.wire.SUMMARY_FORMAT

    @property
    def from_codex_subagent(self):
        return "x-openai-subagent" in self.body.get("client_metadata", {})

    @property
    def asks_for_compaction(self):
        if not self.offers_tools and any(p in self.text for p in TOOLLESS_COMPACTION_PHRASES):
            return True
        from_user = [message for message in self.messages if message.get("role") == "user"]
        return any(phrase in text_of(from_user[-1:]) for phrase in COMPACTION_PHRASES)
