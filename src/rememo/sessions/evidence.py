"""What a conversation has shown so far, gathered one entry at a time, by structure alone.

It is stored with the conversation, so that a turn's end costs only what is new, and so that
checkpoints work when conversations are not kept. Users' text is in lists, where a purge finds it.
"""

from typing import Any

from rememo.core.entries import MID_TURN, REFUSING, UNATTENDED, Entry
from rememo.core.format import exchange
from rememo.core.format.checkpoint import CLOSED, Checkpoint
from rememo.core.format.exchange import AGENT, PLAN, SUMMARY, USER, Utterance
from rememo.core.text import COLONS, QUESTION_MARKS, one_line
from rememo.sessions import checks, findings, objective, outcome
from rememo.store.state.conversations import Conversation

_FORMAT = 2  # Evidence in another one is folded again from the entries.
_MOST_MESSAGES, _MOST_FILES, _MOST_MADE, _MOST_CLOSED = 120, 40, 12, 30
_WORK = ("user", "assistant", "approved_plan", "command", "edit")
_RECENT = 20  # messages, which keep more of their text
_RECENT_ROOM, _OLDER_ROOM = 4000, 900  # characters of one message
# An agent's message in mid-turn is narration below the first length, and a report from the second.
_NARRATION, _REPORT = 120, 600
_LONGEST_READ = 80_000  # characters of what the agent wrote
_PLAN_LIFE = 3  # prompts, after which a todo list that the agent has left alone is out of date


class Evidence:
    """Reads and updates the JSON object that is stored with a conversation.

    Lists are oldest first. A row of `exchange` is a speaker, a text, and the edits that followed.
    """

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data
        data["format"] = _FORMAT

    @classmethod
    def of(cls, conversation: Conversation) -> "Evidence":
        """The conversation's evidence, gathered anew if none is stored in this format."""
        is_current = conversation.evidence.get("format") == _FORMAT
        return cls(conversation.evidence) if is_current else cls.refolded(conversation)

    @classmethod
    def refolded(cls, conversation: Conversation) -> "Evidence":
        """Gathers the evidence anew from all the entries, and sets it on the conversation."""
        evidence = cls({})
        for _, entry in conversation.entries():
            evidence.add(entry)
        conversation.evidence = evidence._data
        return evidence

    @property
    def is_one_shot(self) -> bool:
        """Whether a script gave the session its only prompt."""
        return bool(self._data.get("is_unattended")) and self._prompts == 1

    @property
    def entries(self) -> int:
        """The number of entries that tell of work. A handoff says how many of them it covers."""
        return int(self._data.get("entries", 0))

    def checkpoint(self) -> Checkpoint:
        said = [Utterance(speaker, text) for speaker, text, _ in self._list("exchange")]
        work = [amount for *_, amount in self._list("exchange")]
        is_plan_live = self._prompts - self._data.get("planned_at", 0) < _PLAN_LIFE
        open_steps = [s for s in self._list("plan") if not s.startswith(CLOSED) and is_plan_live]
        return Checkpoint(
            objective.aims(self._data.get("title", ""), said, work, self._list("made")),
            tuple(said),
            dict(zip(self._list("files"), self._list("edits"), strict=True)),
            tuple(self._list("made")),
            checks.latest(self._list("checks"), self._prompts),
            (*self._list("closed_steps"), *open_steps),
            more_messages=self._data.get("more_messages", 0),
            more_files=self._data.get("more_files", 0),
            is_working=bool(self._data.get("is_working")),
            steps_lag=bool(open_steps and self._data.get("steps_lag")),
        )

    def add(self, entry: Entry) -> None:
        self._data["entries"] = self.entries + (entry.kind in _WORK)
        if entry.kind == "notice":
            self._data["replies"] = 0
        elif entry.kind == "plan":
            self._add_plan(entry.text.splitlines())
        elif not entry.text:
            return
        elif entry.kind == "user":
            self._add_request(entry)
        elif entry.kind == "assistant":
            self._add_reply(_plain(entry), is_remark=entry.detail == MID_TURN)
        elif entry.kind == "approved_plan":
            self._say(PLAN, _plain(entry))
        elif entry.kind == "summary" and not self._list("exchange"):  # A later one repeats it.
            self._say(SUMMARY, _plain(entry))
        elif entry.kind == "title":
            self._data["title"] = one_line(entry.text)
        elif entry.kind == "edit":
            self._add_edit(entry.text)
        elif entry.kind == "command":
            self._add_command(entry)

    @property
    def _prompts(self) -> int:
        return int(self._data.get("prompts", 0))

    @property
    def _narration(self) -> int:
        """The length below which the agent's latest messages only narrate its work."""
        return _REPORT if self._data.get("is_remark") else _NARRATION

    def _list(self, name: str) -> list[Any]:
        items: list[Any] = self._data.setdefault(name, [])
        return items

    def _add_request(self, entry: Entry) -> None:
        speaker, said = USER, self._list("exchange")
        if self._data.get("is_working") and (replies := self._data.get("replies")):
            said[-replies:] = [row for row in said[-replies:] if len(row[1]) >= self._narration]
        if entry.detail == UNATTENDED:
            self._data["is_unattended"] = True
        elif entry.detail.startswith(REFUSING):
            subject = entry.detail.removeprefix(REFUSING).strip().replace("`", "'")
            speaker = f"{USER}, {REFUSING} `{subject}`"
        elif entry.detail:
            speaker = f"{USER}, {entry.detail}"
        self._data["prompts"] = self._prompts + (speaker == USER)
        self._say(speaker, entry.text)
        findings.note_instructions(self._data, entry)

    def _add_reply(self, text: str, *, is_remark: bool) -> None:
        """Adds an agent's message. A turn keeps its last one, and a longer report before that."""
        said = self._list("exchange")
        earlier = [said.pop() for _ in range(self._data.get("replies", 0))]
        reports = (r[1] for r in earlier if not r[1].endswith(COLONS) or len(r[1]) > _REPORT)
        report = max(reports, key=len, default="")
        says_little = len(text) < _NARRATION or text.endswith((*COLONS, *QUESTION_MARKS))
        narration = _NARRATION if is_remark else self._narration
        is_kept = len(report) > max(len(text), narration if says_little else _REPORT)
        replies = [report, text] if is_kept else [text]
        for reply in replies:
            self._say(AGENT, reply)
        self._data.update(replies=len(replies), is_working=is_remark, is_remark=is_remark)
        if not is_remark:
            self._data["steps_lag"] = self._data.get("has_worked_since_plan")

    def _say(self, speaker: str, text: str) -> None:
        said = self._list("exchange")
        said.append([speaker, exchange.abridged(text, _RECENT_ROOM, speaker), 0])
        self._data["replies"] = 0
        if len(said) > _RECENT:
            older = said[-_RECENT - 1]
            older[1] = exchange.abridged(older[1], _OLDER_ROOM, older[0])
        if len(said) > _MOST_MESSAGES:  # Old answers go first, then the user's shortest prompts.
            said.remove(min(said[1:-_RECENT], key=_worth))
            self._data["more_messages"] = self._data.get("more_messages", 0) + 1

    def _count_work(self) -> None:
        """Counts an edit towards the request that led to it."""
        requests = (row for row in reversed(self._list("exchange")) if row[0] in (USER, PLAN))
        if request := next(requests, None):
            request[2] += 1

    def _add_plan(self, steps: list[str]) -> None:
        named = {step[4:] for step in steps}
        closed = [step for step in self._list("closed_steps") if step[4:] not in named]
        closed += [step for step in steps if step.startswith(CLOSED)]
        self._data.update(plan=steps, closed_steps=closed[-_MOST_CLOSED:], planned_at=self._prompts)
        self._data.update(has_worked_since_plan=False, steps_lag=False)

    def _add_edit(self, path: str) -> None:
        files = dict(zip(self._list("files"), self._list("edits"), strict=True))
        files[one_line(path)] = files.pop(one_line(path), 0) + 1
        if len(files) > _MOST_FILES:
            del files[next(iter(files))]
            self._data["more_files"] = self._data.get("more_files", 0) + 1
        self._data.update(files=list(files), edits=list(files.values()))
        self._count_work()
        self._data.update(is_working=True, has_worked_since_plan=True)
        checks.note_edit(self._list("checks"))
        findings.note_edit(self._data, path)

    def _add_command(self, entry: Entry) -> None:
        made = outcome.made(entry)
        self._data.update(is_working=True, has_worked_since_plan=True)
        self._data["made"] = list(dict.fromkeys([*self._list("made"), *made]))[-_MOST_MADE:]
        checks.note_command(self._list("checks"), entry, self._prompts)
        requests = (row[1] for row in reversed(self._list("exchange")) if row[0] == USER)
        findings.note_command(self._data, entry, task=next(requests, ""))


def _plain(entry: Entry) -> str:
    return exchange.unformatted(entry.text[:_LONGEST_READ])


def _worth(row: list[Any]) -> int:
    """Of an old message: the least worth is dropped first."""
    speaker, text, _ = row
    return 0 if speaker == AGENT else len(text) if speaker == USER else _OLDER_ROOM
