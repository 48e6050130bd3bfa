"""Tells what a person typed from what hosts, editors and other agents send in their name."""

import re

from rememo.core import frame

# A prompt that opens with one of these is a program's from start to end.
_MACHINES = r"[\w-]+[-_]notification|(?:teammate|agent|cross-session|inter-agent)[-_]message"
# These stand before or after what a person typed.
_WRAPPERS = (
    r"(?:ide_|local-command-|bash-|hook[-_]|user_shell_|user-prompt-submit-)[\w-]+"
    rf"|[\w-]+[-_](?:instructions?|reminder)|[\w-]+[-_](?:browser|internal)[-_]context|turn_aborted|skill"
    rf"|{_MACHINES}"
)
_IDE_REQUEST = r"^## My request(?: for \w+)?:[ \t]*$"  # ends the preamble of Codex's editors
_REVIEW_COMMENT = r"(?ms)^Comment:\n(.*?)\s*(?=^#|\Z)"  # typed beside a diff
_PLAN = r"(?i)(?:please )?implement (?:the following|this) plan:\n"
_HOST_NOTICE = r"\[Request interrupted by user[^\]]*\]|Warmup$|# AGENTS\.md instructions(?s:.*)"
# These set the host up. Any other command's arguments are a request to the agent.
_SETTINGS_COMMANDS = (
    r"/(?:add-dir|agents|clear|config|effort|exit|export|fast|hooks|ide|login|mcp|model|permissions"
    r"|plugin|quit|rename|resume|theme)"
)


def typed(prompt: str) -> str:
    """What the person typed; empty for a machine's prompt. A slash command is `/name arguments`."""
    text = frame.without_injections(prompt)
    # Each pattern is tried only where it may match, since a prompt waits while it is compiled.
    opening = re.match(rf"<({_MACHINES})[ >]", text[:100]) if text.startswith("<") else None
    if opening and f"</{opening[1]}>" in text:
        return ""
    if text.startswith('{"task_id"') and text.endswith("}") and '"task_type"' in text:
        return ""  # Claude Code's record of a background task
    text = frame.without_blocks(text, _WRAPPERS)
    if text.startswith(("<command-message>", "<command-name>")):
        return _slash_command(text)
    if text.startswith("#"):
        *preamble, request = re.split(_IDE_REQUEST, text, maxsplit=1, flags=re.M)
        text = "\n".join([*re.findall(_REVIEW_COMMENT, "".join(preamble)), request.strip()])
    notice = re.match(_HOST_NOTICE, text)
    text = text[notice.end() :].strip() if notice else text.strip()
    is_setting = text.startswith("/") and re.fullmatch(rf"{_SETTINGS_COMMANDS}(?: \S+)?", text)
    return "" if is_setting else text


def approved_plan(prompt: str) -> str:
    """The agent's own plan, if the host sent it back as a prompt once the user had accepted it."""
    opening = re.match(_PLAN, prompt)
    return prompt[opening.end() :] if opening else ""


def _slash_command(text: str) -> str:
    name, arguments = (frame.inside(f"command-{part}", text).strip() for part in ("name", "args"))
    name = f"/{name.lstrip('/')}"
    # Claude Code puts the message first for a command that prompts the model.
    is_request = arguments or text.startswith("<command-message>")
    if not is_request or re.fullmatch(_SETTINGS_COMMANDS, name):
        return ""
    return f"{name} {arguments}".strip()
