"""What happens in an agent, in words that no host owns."""

from typing import Literal, NamedTuple

Moment = Literal[
    "start", "prompt", "subagent", "before_tool", "tool_end", "turn_end", "compact", "end"
]
SAVING_MOMENTS: tuple[Moment, ...] = ("turn_end", "compact", "end")


class ToolUse(NamedTuple):
    """A call of one of the host's tools. Before the call, it has no `output` and no `failed`."""

    files: tuple[str, ...] = ()  # read or edited; absolute, or relative to `folder`
    command: str = ""  # of a shell tool
    output: str = ""  # of the command
    failed: bool | None = None  # None where the host gives no exit status
    folder: str = ""  # where the agent's shell is
    name: str = ""  # the tool's, as the host gives it
    is_edit: bool = False  # whether it changes the `files`


class Event(NamedTuple):
    """One call of a hook."""

    moment: Moment
    session: str
    directory: str  # where the host was launched, if it says; else where it is now
    name: str = ""  # the host's own word for the event, which its reply repeats
    transcript: str = ""
    source: str = ""  # of a start: startup, resume, clear, compact or fork
    text: str = ""  # the prompt, the focus of a compaction, or what identifies a call of our tools
    agent: str = ""  # the id of the subagent whose event this is
    tool: ToolUse = ToolUse()  # at `before_tool` and `tool_end`
    was_sent_back: bool = False  # of a `turn_end`: a hook sent it back before, or now none can
    cwd: str = ""  # where the host is now, if it says
    first_prompt: str = ""  # of a start that the host reports only after that prompt


class MessageSource(NamedTuple):
    """Where something was said. Notes and proposals write it as `host:session#message`."""

    host: str
    session: str = ""
    message: str = ""  # an entry's id; empty if the source is the whole session

    def __str__(self) -> str:
        session = f"{self.host}:{self.session}" if self.session else self.host
        return f"{session}#{self.message}" if self.message else session

    @classmethod
    def parse(cls, source: str) -> "MessageSource":
        host, _, rest = source.partition(":")
        session, _, message = rest.partition("#")
        return cls(host, session, message)

    @property
    def conversation(self) -> tuple[str, str]:
        return self.host, self.session


class Actor(NamedTuple):
    """Who is acting, for provenance and the audit."""

    agent: str = "cli"
    origin: str = "user"
    session: str = ""

    @property
    def source(self) -> str:
        return str(MessageSource(self.agent, self.session))
