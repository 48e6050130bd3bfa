"""The entries of a transcript, in one form for all hosts."""

from typing import Literal, NamedTuple

EntryKind = Literal[
    "user",
    "assistant",
    "approved_plan",  # written by the agent, and accepted by the user
    "report",  # a subagent's, whose commands and edits count as the session's own
    "summary",  # the host's own, written at a compaction
    "title",  # the host's name for the session
    "command",
    "edit",
    "plan",  # the agent's todo list, as `[x] step` lines
    "notice",  # a program's prompt began a turn; its words are not kept
    "compaction",
    "anchor",  # has no content; it only gives `follows` an id to refer to
]
SPOKEN: tuple[EntryKind, ...] = ("user", "assistant", "approved_plan")  # between user and agent
# A host's own words about a session, which only repeat it and may come long after the work.
RECAPS: tuple[EntryKind, ...] = ("summary", "title")
MESSAGES: tuple[EntryKind, ...] = (*SPOKEN, "report", *RECAPS)

# The `detail` of a user's entry that is more than a prompt.
REFUSING = "refusing"  # followed by what was refused
AN_EDIT = "an edit of"  # what was refused, followed by the file's name
ANSWERING = "answering"  # the question is the entry before
UNATTENDED = "unattended"  # given to a headless run, by a script or on a schedule
SAID_BY = {"user": ("user",), "agent": ("assistant", "approved_plan", "report", "summary")}
# The `detail` of an entry that, its host says, neither closes nor begins a turn: the agent's
# narration, the user's remark while it works, or the notice that they have stopped it.
MID_TURN = "mid-turn"


class Entry(NamedTuple):
    """One thing that happened in a session.

    A reader puts a command's output in `detail`. Only its outcome is stored: see
    `sessions.outcome`.
    """

    id: str  # stable; a repeat is ignored
    kind: EntryKind
    text: str = ""  # the words, the command line or the edited path
    time: str = ""
    exit_status: int | None = None  # of a command; None when it is not known
    name: str = ""  # of the speaker
    detail: str = ""
    git_branch: str = ""  # empty when the transcript does not say
    error: str = ""  # the signature of a command's error
    follows: str | None = None  # an earlier id, when the conversation went back; "" is the start
    seq: int = 0  # its number in the store; 0 until it is there
    times: int = 1  # in a conversation's outline, the number of like entries that it stands for

    @property
    def refused(self) -> str:
        """The call that the user refused with these words, if any."""
        before, _, call = self.detail.partition(f"{REFUSING} ")
        return "" if before else call.strip()
