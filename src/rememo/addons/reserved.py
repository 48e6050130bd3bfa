"""The names that no add-on may take, by hook. A test compares them with the real registries."""

_NAMES = {
    "tools": "search remember read edit forget checkpoint",
    "commands": """remember write append replace forget show list history restore log check slot
        todo edit pin tidy project ui search recall brief checkpoint review reflect overview import
        export sync share trust serve install uninstall doctor hook mcp tool status config
        reindex jobs demo completion addons sessions why purge help rule learn""",
    "importers": """chat transcripts markdown claude-code basic-memory mcp-memory claude-mem mem0
        codex letta cline rules""",
    "summarizers": "host claude-code codex gemini opencode copilot qwen pi openai anthropic",
    "secret_patterns": "",
}
RESERVED = {hook: frozenset(names.split()) for hook, names in _NAMES.items()}
