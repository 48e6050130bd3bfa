"""Recognises an error that an earlier session met, and finds what cured it."""

from typing import TYPE_CHECKING

from rememo.core.text import both_ends, one_line
from rememo.recall.screen import Screen
from rememo.store.state import messages
from rememo.store.workspace import Workspace

if TYPE_CHECKING:
    from rememo.recall.tool.reminder import Reminder

_DISTINCT_WORDS = 4  # A shorter line, such as a test's name, also occurs where nothing is wrong.
_SEARCHED = 8000  # characters from each end of the text
_REDACTED = "[redacted "


def known_error(
    workspace: Workspace, text: str, screen: Screen, command: str = ""
) -> list["Reminder"]:
    """The fix for the error in a command's output or in a prompt: one reminder, or none."""
    known = (
        messages.error_signatures(workspace.state)
        if workspace.settings.flag("recall.errors")
        else []
    )
    if not known or not (repeated := _repeated(workspace, text, known)):
        return []
    from rememo.recall.tool.fixes import best_fix

    return best_fix(workspace, repeated, text, command, screen)


def _repeated(workspace: Workspace, text: str, known: list[str]) -> dict[str, str]:
    """The known signatures that share a line with the text, each with that line."""
    text = both_ends(text, _SEARCHED)
    lines: list[str] = []
    # Most prompts are one plain sentence. That can only quote an error, which needs no patterns.
    if ":" in text or "\n" in text:
        from rememo.core.error_signature import error_lines

        if not (lines := error_lines(text)):
            return {}
        if any(_REDACTED in stored for stored in known):  # Else redacting could change no match.
            lines = error_lines(text := workspace.redact(text))
    flat = one_line(text)

    def is_shared(line: str) -> bool:
        # An error may also be quoted inside a sentence.
        return line in (*lines, flat) or (line.count(" ") + 1 >= _DISTINCT_WORDS and line in flat)

    shared = {stored: next(filter(is_shared, stored.split("\n")), "") for stored in known}
    return {stored: line for stored, line in shared.items() if line}
