"""Every setting, with its default. A value must have its default's type."""

from typing import NamedTuple

Value = bool | int | str | list[str]
MODES = ("on", "read-only", "off")


class Option(NamedTuple):
    default: Value
    help: str
    choices: tuple[str, ...] = ()
    global_only: bool = False


OPTIONS: dict[str, Option] = {
    "mode": Option("on", "`read-only` recalls but stores nothing; `off` does neither.", MODES),
    "project.name": Option("", "The project's name. Changing it moves no folder."),
    "project.sources": Option(
        [],
        "Other projects that search covers, and whose tasks and decisions the brief shows.",
    ),
    "recall.enabled": Option(True, "Add relevant memory to each prompt."),
    "recall.budget": Option(1400, "The most characters added to one prompt."),
    "recall.items": Option(6, "The most items added to one prompt."),
    "recall.commits": Option(True, "Index this repository's commit messages."),
    "recall.host_memory": Option(
        True, "Index the memory folders of Claude Code, Gemini CLI and Qwen Code."
    ),
    "recall.files": Option(True, "Add a file's notes when the agent first reads or edits it."),
    "recall.errors": Option(
        True, "Recognise a command's error when it recurs, and recall its fix."
    ),
    "recall.announce": Option(True, "Show the user one line that says what was recalled."),
    "brief.enabled": Option(True, "Give each session the brief when it starts."),
    "brief.budget": Option(8000, "The most characters in the brief. Hosts cut it at 10,000 bytes."),
    "conversations.enabled": Option(True, "Keep prompts and answers, redacted, for search."),
    "conversations.days": Option(365, "Days to keep conversations and checkpoints."),
    "checkpoint.turn_end": Option(True, "Save a checkpoint after every turn."),
    "checkpoint.compaction": Option(True, "Save a checkpoint before compaction."),
    "checkpoint.session_end": Option(True, "Save a checkpoint when the session ends."),
    "checkpoint.recent_days": Option(7, "Days for which new sessions are offered a checkpoint."),
    "history.days": Option(365, "Days to keep old versions of notes.", global_only=True),
    "history.versions": Option(50, "Old versions to keep of each note.", global_only=True),
    "log.days": Option(90, "Days to keep the log and finished jobs.", global_only=True),
    "learn.extracted": Option(
        "automatic",
        "Save the facts that the summarizer extracts, or hold them for review.",
        ("automatic", "review"),
    ),
    "learn.instructions": Option(True, "Propose the user's standing instructions for review."),
    "learn.every": Option(0, "Run `rememo learn` after this many new sessions. 0 means never."),
    "learn.preset": Option(
        "", "The model for `rememo learn`, if not the summarizer or the agent that you use most."
    ),
    "learn.reflect": Option(True, "Run `rememo reflect` after each session."),
    "learn.lessons": Option(100, "The most active lessons. Any more are retired."),
    "summarizer.preset": Option(
        "",
        "The model that writes handoffs and extracts facts: `host` (the CLI of the agent that ran "
        "the session), `claude-code`, `codex`, `gemini`, `opencode`, `copilot`, `qwen`, `pi`, "
        "`openai`, `anthropic`, or an add-on's.",
    ),
    "summarizer.command": Option(
        "", "In place of a preset: any program that answers a prompt on stdin."
    ),
    "summarizer.model": Option("", "The model that the preset uses."),
    "summarizer.url": Option("", "The base URL, for `openai` and `anthropic`."),
    "summarizer.key_variable": Option("", "The environment variable that holds the API key."),
    "summarizer.max_tokens": Option(
        0,
        "The most tokens in one answer, for `openai` and `anthropic`. 0 means 4,096, or no limit "
        "at OpenAI and Azure.",
    ),
    "summarizer.timeout": Option(120, "Seconds to wait for one call."),
    "summarizer.daily_calls": Option(50, "The most calls in one day."),
    "summarizer.batch": Option(
        24000, "The characters of conversation in one call. A call starts when this many are new."
    ),
    "semantic.enabled": Option(True, "Search and recall by meaning too. Needs `rememo[semantic]`."),
    "semantic.model": Option(
        "Xenova/all-MiniLM-L6-v2",
        "The embedding model: an ONNX model's name on Hugging Face, or a folder.",
    ),
    "sync.versioned": Option(False, "Commit each change to this project's notes to git."),
    "sync.versioned_personal": Option(
        False, "Commit each change to personal notes to git.", global_only=True
    ),
    "sync.automatic": Option(True, "Sync when a session starts and ends, if a remote is set."),
    "addons.enabled": Option([], "Add-ons to load that are off by default.", global_only=True),
    "addons.disabled": Option([], "Add-ons not to load.", global_only=True),
    "agents.running": Option(4, "Background agents that may run at once.", global_only=True),
    "agents.depth": Option(2, "How deep background agents may nest.", global_only=True),
    "agents.tool_permission": Option(
        "safe",
        "The highest permission that an agent may give one that it starts.",
        ("safe", "full"),
    ),
}
