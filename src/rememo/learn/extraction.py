"""Turns a model's facts and lessons into proposed notes, by what the conversation supports."""

from rememo.core.entries import Entry
from rememo.core.format.note import Note
from rememo.core.language.compare import Statement, subject
from rememo.core.text import headline, sentences
from rememo.learn import lessons, new_notes
from rememo.learn.answer import Answer, BadAnswer, Fact, Lesson
from rememo.learn.consolidation import log_drop
from rememo.learn.prompt import Chunk
from rememo.store.state import injections
from rememo.store.state.proposals import ProposedEdit
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace

# A claim's coverage. A whole chunk holds many words by chance, so it must hold more.
_IN_ITS_EXCHANGE, _IN_THE_CHUNK, _ANY_TRACE = 0.5, 0.8, 0.2
_LESSON_SUPPORT = 0.3  # A lesson generalises.
_ECHO, _UNSUPPORTED = "it repeats what memory told the agent", "the conversation does not say it"


def proposed_notes(
    workspace: Workspace, session: Session, chunk: Chunk, answer: Answer
) -> list[ProposedEdit]:
    """The answer's facts and lessons, less those that are unsupported or only repeat memory.

    The whole answer is refused if any of it names a message that the model was not shown.
    """
    recalled = _recalled(workspace, session)
    everything = " ".join(entry.text for entry in chunk.entries)
    found: list[tuple[ProposedEdit, str]] = []  # each with the reason to drop it, if any
    for fact in answer.facts:
        message, claim = _message(chunk, fact), Statement(fact.text)
        is_echo = message.kind != "user" and any(map(claim.is_echo_of, recalled))
        is_in_exchange = claim.is_stated_in(_exchange(chunk, fact.message), _IN_ITS_EXCHANGE)
        is_sure = is_in_exchange or claim.is_stated_in(everything, _IN_THE_CHUNK)
        is_supported = claim.coverage(subject(everything)) >= _ANY_TRACE
        edit = _from_fact(workspace, fact, session.source_of(message.id))._replace(is_sure=is_sure)
        found.append((edit, _ECHO if is_echo else "" if is_supported else _UNSUPPORTED))
    for lesson in answer.lessons:
        note = lessons.note_of(**lesson.model_dump(exclude={"message"}))
        source = session.source_of(_message(chunk, lesson).id)
        edit = new_notes.propose(workspace, "lesson", note, {source: []}, "project", "lessons")
        edit = edit._replace(is_sure=True)
        is_echo = any(map(Statement(lesson.summary).is_echo_of, recalled))
        is_supported = Statement(lesson.worked).is_stated_in(everything, _LESSON_SUPPORT)
        found.append((edit, _ECHO if is_echo else "" if is_supported else _UNSUPPORTED))
    for edit, reason in found:
        if reason:
            log_drop(workspace, edit, f"{reason}: {headline(edit.gist, 300)}")
    return [edit for edit, reason in found if not reason]


def _message(chunk: Chunk, item: Fact | Lesson) -> Entry:
    """The message that the item names. A command's number stands for the last message before it."""
    numbers = range(item.message, 0, -1) if item.message <= len(chunk.entries) else ()
    if not (message := next(filter(None, map(chunk.message, numbers)), None)):
        raise BadAnswer(f"names message {item.message}, which it was not shown")
    return message


def _exchange(chunk: Chunk, number: int) -> str:
    """The message and the one before it, from which a "yes, do that" takes its words."""
    messages = filter(None, map(chunk.message, range(1, number + 1)))
    return " ".join([message.text for message in messages][-2:])


def _from_fact(workspace: Workspace, fact: Fact, source: str) -> ProposedEdit:
    scope = "personal" if fact.type == "user" else fact.scope
    fields = {"type": fact.type, "when": fact.when, "supersedes": fact.replaces}
    note = Note(fact.text).with_fields(fields)
    return new_notes.propose(workspace, "fact", note, {source: []}, scope, fact.topic)


def _recalled(workspace: Workspace, session: Session) -> set[str]:
    """The sentences that rememo itself has told this session."""
    sent = injections.of_session(workspace.state, workspace.project.id, session.host, session.id)
    return {sentence for injection in sent for sentence in sentences(injection.text)}
