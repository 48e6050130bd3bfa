"""Recognises an error that an earlier session met, and finds what cured it."""

from typing import TYPE_CHECKING

from rememo.core.text import both_ends, one_line
from rememo.recall.screen import Screen
from rememo.store.state import failures
from rememo.store.workspace import Workspace

if TYPE_CHECKING:
    from rememo.recall.tool.reminder import Reminder

_TRIED = 8  # of the newest failures with the same error
_DISTINCT_WORDS = 4  # A shorter line, such as a test's name, also occurs where nothing is wrong.
_SEARCHED = 8000  # characters from each end of the text
_REDACTED = "[redacted "


def known_error(workspace: Workspace, text: str, screen: Screen) -> list["Reminder"]:
    """The fix for the error in a command's output or in a prompt: one reminder, or none."""
    known = failures.signatures(workspace.state) if workspace.settings.flag("recall.errors") else []
    if not known or not (repeated := _repeated(workspace, text, known)):
        return []
    from rememo.recall.tool.fixes import fix_for

    earlier = [
        (failure, line)
        for signature, line in repeated.items()
        for failure in failures.with_signature(
            workspace.state, workspace.project.id, signature, _TRIED
        )
    ]
    earlier.sort(key=lambda pair: (pair[0].time, pair[0].seq), reverse=True)
    fixes = (fix_for(workspace, failure, line, screen) for failure, line in earlier[:_TRIED])
    best = max(filter(None, fixes), key=lambda fix: fix.is_confirmed, default=None)
    return [best.reminder] if best else []


def _repeated(workspace: Workspace, text: str, known: list[str]) -> dict[str, str]:
    """The known signatures that share a line with the text, each with that line."""
    text = both_ends(text, _SEARCHED)
    lines: list[str] = []
    # Most prompts are one plain sentence. That can only quote an error, which needs no patterns.
    if ":" in text or "\n" in text:
        from rememo.core.error_signature import signature

        if not (own := signature(text)):
            return {}
        if any(_REDACTED in stored for stored in known):  # Else redacting could change no match.
            own = signature(text := workspace.redact(text))
        lines = own.split("\n")
    flat = one_line(text)

    def is_shared(line: str) -> bool:
        # A signature has only an output's first errors, and misses one quoted inside a sentence.
        return line in (*lines, flat) or (line.count(" ") + 1 >= _DISTINCT_WORDS and line in flat)

    shared = {stored: next(filter(is_shared, stored.split("\n")), "") for stored in known}
    return {stored: line for stored, line in shared.items() if line}
