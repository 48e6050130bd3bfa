"""What a model is shown of the sessions that are new to it, a call's worth at a time."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import NamedTuple

from rememo.core import shell
from rememo.core.entries import Entry
from rememo.core.events import MessageSource
from rememo.core.format.json_values import Json
from rememo.core.text import both_ends, headline, one_line
from rememo.sessions import turns
from rememo.sessions.turns import Turn, Typed
from rememo.store.state import backlog, messages
from rememo.store.state.backlog import Receipt, TaskProgress
from rememo.store.withdrawn import Withdrawn
from rememo.store.workspace import Workspace

# Characters: from either end of a long message, of the end of the agent's, and of a command.
_MESSAGE_END, _ANSWER_END, _COMMAND = 400, 140, 200
_MOST_PATHS, _MOST_COMMANDS, _MOST_ERRORS = 6, 10, 3  # for one session
_STEPS_AFTER = 4  # entries shown after an error


class Quotable(NamedTuple):
    """A message or an error that the model may quote, by its number."""

    source: str
    text: str  # as it is stored


class CallData:
    """The data of one call."""

    def __init__(self) -> None:
        self.lines: list[Json] = []
        self.quotable: list[Quotable] = []
        self.size = 0
        self._reached: dict[str, tuple[TaskProgress, int]] = {}

    @property
    def sessions(self) -> set[str]:
        return set(self._reached)

    def add(self, line: Json, quotable: Quotable | None = None) -> None:
        if quotable:
            self.quotable.append(quotable)
            line = {"n": len(self.quotable), **line}
        self.lines.append({name: value for name, value in line.items() if value})
        self.size += len(json.dumps(self.lines[-1], ensure_ascii=False))

    def reach(self, progress: TaskProgress, seq: int) -> None:
        self._reached[progress.name] = progress, seq

    def confirm(self) -> None:
        """Records that the batch has been learned from, so that the next run starts after it."""
        for progress, seq in self._reached.values():
            progress.confirm(Receipt(seq))


def batches(workspace: Workspace, size: int) -> list[CallData]:
    """Oldest first. A batch ends with the message that takes it over `size` characters."""
    state, withdrawn, found = workspace.state, Withdrawn(workspace), [CallData()]

    for host, session in backlog.unread_for_rules(state, workspace.project.id):
        conversation = workspace.conversation(host, session)
        if not conversation:
            continue
        progress = TaskProgress(state, conversation, backlog.RULES_TASK)
        new = turns.read(conversation, progress.confirmed().seq)
        typed = [said for turn in new for said in turn.typed if not said.is_scripted]
        for before, said in zip([None, *typed], typed, strict=False):
            if before and before.answers == said.answers:
                said = said._replace(answers="")
            if found[-1].size >= size:
                found.append(CallData())
            if progress.name not in found[-1].sessions:
                found[-1].add(_heading(len(found[-1].sessions) + 1, said.time, new))
            source = str(MessageSource(host, session, said.id))
            found[-1].add(_message(said, withdrawn.for_a_model), Quotable(source, said.text))
            found[-1].reach(progress, said.seq)
        if typed:
            for command, line in _recurring_errors(workspace, new, withdrawn.for_a_model):
                source = str(MessageSource(host, session, command.id))
                found[-1].add(line, Quotable(source, ""))
            found[-1].reach(progress, conversation.tip)
    return [batch for batch in found if batch.quotable]


def _heading(number: int, time: str, session: list[Turn]) -> Json:
    """The commands are there so that a moment can be named as this project's agents spell it."""
    files = sum((turn.files for turn in session), Counter[str]())
    ran = (entry for entry in turns.entries_of(session) if entry.kind == "command")
    steps = (step for entry in ran for step in shell.steps(entry.text))
    commands = Counter(filter(None, map(_opening_words, steps)))
    return {
        "session": number,
        "date": time[:10],
        "edited": [path for path, _ in files.most_common(_MOST_PATHS)],
        "ran": [command for command, _ in commands.most_common(_MOST_COMMANDS)],
    }


def _opening_words(step: shell.Words) -> str:
    return " ".join(takewhile(re.compile(r"[\w./][\w./:-]{0,24}").fullmatch, step[:3]))


def _message(said: Typed, clean: Callable[[str], str]) -> Json:
    """Fenced code yields room first, and then the middle of a long message."""
    text = clean(said.text)
    if len(text) > 2 * _MESSAGE_END:
        prose = re.sub(r"(?s)```.*?(?:```|$)", "[…]", text)
        text = both_ends(prose if re.search(r"\w", prose) else text, _MESSAGE_END, " […] ")
    answered = one_line(clean(said.answers[-_MESSAGE_END:]))[-_ANSWER_END:]
    return {"agent_ended": answered, "refused": clean(said.refused), "user": text}


def _recurring_errors(
    workspace: Workspace, session: list[Turn], clean: Callable[[str], str]
) -> Iterator[tuple[Entry, Json]]:
    """The session's errors that other sessions have met too, each with what the agent did next."""
    steps = [e for e in turns.entries_of(session) if e.kind in ("assistant", "command", "edit")]
    last_met = {step.error.partition("\n")[0]: at for at, step in enumerate(steps) if step.error}
    met_in = {e: messages.count_failed(workspace.state, workspace.project.id, e) for e in last_met}
    for error, sessions in Counter(met_in).most_common(_MOST_ERRORS):
        failed, *after = steps[last_met[error] :][: 1 + _STEPS_AFTER]
        if sessions > 1:
            of, *texts = (headline(clean(step.text), _COMMAND) for step in (failed, *after))
            then = [{step.kind: text} for step, text in zip(after, texts, strict=True)]
            yield failed, {"error": clean(error), "in_sessions": sessions, "of": of, "then": then}
