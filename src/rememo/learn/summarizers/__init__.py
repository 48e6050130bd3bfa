"""The models that a user may choose. A summarizer answers one prompt, or raises."""

import shutil
from collections.abc import Mapping

from rememo import hosts
from rememo.learn.summarizers import apis, programs
from rememo.learn.summarizers.setup import ModelSetup, Summarizer
from rememo.store.state.queue import Hopeless

OWN_HOST = "host"
# The hosts whose CLI can answer a prompt with no tools. Tau's can only be restrained by an
# extension, and runs its shell unasked if that fails to load. Cursor's has never been run.
_HOSTS: dict[str, Summarizer] = {
    "claude-code": programs.claude_code,
    "codex": programs.codex,
    "gemini": programs.gemini,
    "opencode": programs.opencode,
    "copilot": programs.copilot,
    "qwen": programs.qwen,
    "pi": programs.pi,
}
PRESETS: dict[str, Summarizer] = {**_HOSTS, "openai": apis.openai, "anthropic": apis.anthropic}


def for_host(setup: ModelSetup, host: str) -> ModelSetup:
    """Resolves the preset `host` to that host's CLI or to none, but never to another provider."""
    if setup.preset != OWN_HOST:
        return setup
    has_cli = host in _HOSTS and shutil.which(hosts.get(host).program)  # An editor may have none.
    return setup._replace(preset=host if has_cli else "", model="")


def choose(setup: ModelSetup, extra: Mapping[str, Summarizer]) -> Summarizer:
    """The command, or else the preset. `extra` holds the add-ons' presets."""
    if setup.command:
        return programs.command
    known = {**PRESETS, **extra}
    if setup.preset not in known:
        names = ", ".join(sorted([OWN_HOST, *known]))
        raise Hopeless(f"Unknown summarizer.preset {setup.preset!r}. Use one of: {names}.")
    return known[setup.preset]
