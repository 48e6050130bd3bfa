"""Tie a note to the files and symbols it is about, and tell later whether they still hold.

A prompt that recalls a note imports this, so parsers and git are loaded only when they are needed.
"""

from collections.abc import Sequence
from pathlib import Path

from rememo.core.citations.verdict import Verdict, verify

__all__ = ["Verdict", "cite", "verify"]


def cite(worktree: Path, explicit: Sequence[str], text: str) -> dict[str, str]:
    """Seal the explicit citations and those that the text plainly names, as {citation: seal}."""
    from rememo.core.citations.explicit import explicit_target
    from rememo.core.citations.implicit import implicit_targets

    targets = [explicit_target(worktree, citation) for citation in explicit]
    targets += implicit_targets(worktree, text, targets)
    return {target.citation: str(target.seal()) for target in targets}
