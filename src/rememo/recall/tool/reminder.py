"""One item that a file or an error calls for."""

from typing import NamedTuple


class Reminder(NamedTuple):
    key: str
    label: str
    text: str
    token: str  # what stands for it in a context window
    ref: str = ""  # in a conversation, the entry of the command that failed


def remark_token(path: str) -> str:
    """A context window gets one remark for each file."""
    return f"remark on {path}"
