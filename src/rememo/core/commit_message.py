"""What git itself writes into a commit's message, apart from what its author did."""

import re

_MERGE = r"Merge (?:pull request #\d+|(?:remote-tracking )?branch(?:es)? '|(?:tag|commit) ').*"
_TRAILERS = r"(?m)\n(?:\n[A-Za-z]+(?:-[A-Za-z]+)+: .*)+(?=\n\n(?:\* |-{9}$)|\n?\Z)"
_SQUASH_RULE = "-" * 9  # GitHub puts it before a squash's own trailers


def is_merge(message: str) -> bool:
    return re.match(_MERGE, message) is not None


def own_words(message: str) -> str:
    """The message without a merge's stock subject, or trailers such as `Signed-off-by`.

    A squash lists its commits, of which the first often repeats the subject. That goes too.
    """
    subject = re.sub(r" \(#\d+\)$", "", message.partition("\n")[0])
    paragraphs = re.sub(_TRAILERS, "", re.sub(f"^{_MERGE}", "", message)).split("\n\n")
    return "\n\n".join(p for p in paragraphs if p not in (f"* {subject}", _SQUASH_RULE)).strip()


def reverts(message: str, commit: str, its_message: str) -> bool:
    """Whether `message` reverts the commit: by hash or, as a rebase changes that, by subject."""
    subject = its_message.partition("\n")[0]
    return f"reverts commit {commit[:7]}" in message or message.startswith(f'Revert "{subject}"')
