"""Recognises the parts of a commit message that git or GitHub wrote, and not its author."""

import re

_MERGE = r"Merge (?:pull request #\d+|(?:remote-tracking )?branch(?:es)? '|(?:tag|commit) ').*"
_TRAILERS = r"\n(?:\n[A-Za-z]+(?:-[A-Za-z]+)+: .*)+$"
_FROM_A_SQUASH = r"-{9}|(?:[\w-]+-[Bb]y: .*(?:\n|$))+"  # GitHub's divider, and credits


def is_merge(message: str) -> bool:
    return re.match(_MERGE, message) is not None


def trim(message: str) -> str:
    """The message without trailers such as `Signed-off-by`, or a squash's repeat of its subject."""
    repeat = "* " + re.sub(r" \(#\d+\)$", "", message.partition("\n")[0])
    paragraphs = re.sub(_TRAILERS, "", message).split("\n\n")
    return "\n\n".join(p for p in paragraphs if p != repeat and not re.fullmatch(_FROM_A_SQUASH, p))


def reverts(message: str, commit: str, its_message: str) -> bool:
    """Whether `message` reverts the commit: by hash or, as a rebase changes that, by subject."""
    subject = its_message.partition("\n")[0]
    return f"reverts commit {commit[:7]}" in message or message.startswith(f'Revert "{subject}"')
