"""What is kept of a summarizer's answer, held to the evidence: notes, a handoff, `when` lines."""

import random
from collections.abc import Collection, Sequence
from contextlib import suppress

from rememo.core import shell
from rememo.core.entries import Entry
from rememo.core.format.checkpoint import render_sections
from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.language.compare import MOSTLY, PARTLY, SAME, Statement, subject
from rememo.core.text import headline, one_line, sentences
from rememo.errors import RememoError
from rememo.learn import new_notes
from rememo.learn.answer import RELATIONS, Answer, BadAnswer, Fact, Lesson, Relation, WhenLines
from rememo.learn.consolidation import log_drop
from rememo.learn.prompt import Chunk
from rememo.store.index import catalog, links
from rememo.store.state import injections
from rememo.store.state.conversations import Conversation
from rememo.store.state.proposals import ProposedEdit
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace

_ANY_TRACE = 0.2  # of a fact's words; with fewer in the conversation, the model made it up
_LEAST_CONFIDENCE = 0.5  # of a lesson
# Why a fact or a lesson is dropped, as the log gives it.
_ECHO = "it repeats what memory told the agent"
_UNSUPPORTED = "the conversation does not say it"
_DOUBTED = "the model doubts it"

_LONGEST_HANDOFF = 10_000  # characters; it is part of the next prompt
_CAUTION = "A model wrote what follows."

_NOTES_A_CALL = 8  # for which one call asks for `when` lines
_SHOWN = 500  # characters of a note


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
        is_in_exchange = claim.is_stated_in(_exchange(chunk, fact.message), MOSTLY)
        # A whole chunk holds many words by chance, so it must hold more of them.
        is_sure = is_in_exchange or claim.is_stated_in(everything, SAME)
        is_supported = claim.coverage(subject(everything)) >= _ANY_TRACE
        edit = _from_fact(workspace, fact, session.source_of(message.id))._replace(is_sure=is_sure)
        found.append((edit, _ECHO if is_echo else "" if is_supported else _UNSUPPORTED))
    for lesson in answer.lessons:
        edit = _from_lesson(workspace, lesson, session.source_of(_message(chunk, lesson).id))
        is_echo = any(map(Statement(lesson.summary).is_echo_of, recalled))
        is_supported = Statement(lesson.worked).is_stated_in(everything, PARTLY)
        doubt = _DOUBTED if lesson.confidence < _LEAST_CONFIDENCE else ""
        found.append((edit, _ECHO if is_echo else doubt if is_supported else _UNSUPPORTED))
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


def _from_lesson(workspace: Workspace, lesson: Lesson, source: str) -> ProposedEdit:
    lines = {"Applies": lesson.applies, "Failed": lesson.failed, "Worked": lesson.worked}
    body = "\n".join([lesson.summary, *(f"- {label}: {text}" for label, text in lines.items())])
    name = headline(lesson.summary.rstrip("."), 100)
    note = Note(body).with_fields({"type": "lesson", "name": name, "description": lesson.applies})
    edit = new_notes.propose(workspace, "lesson", note, {source: []}, "project", "lessons")
    return edit._replace(is_sure=True)


def _recalled(workspace: Workspace, session: Session) -> set[str]:
    """The sentences that rememo itself has told this session."""
    sent = injections.of_session(workspace.state, workspace.project.id, session.host, session.id)
    return {sentence for injection in sent for sentence in sentences(injection.text)}


def handoff_text(
    workspace: Workspace, conversation: Conversation, answer: Answer, earlier: str
) -> str:
    """The handoff's Markdown. `earlier` is the key of the checkpoint that this one continues."""
    runs = [entry for entry in conversation.entries() if entry.kind == "command"]
    verified, unknown, claimed = [], [], []
    for check in answer.verified:
        command = one_line(check.command).strip("`")
        if not (run := _last_run(runs, command)):
            claimed.append(f"{check.shows} (no run shows it)")
        elif (status := shell.known_status(run.text, run.exit_status)) is None:
            unknown.append(f"`{headline(command, 300)}`: {check.shows}")
        elif status:
            claimed.append(f"{check.shows} (its command last exited with {status})")
        else:
            verified.append(f"`{headline(command, 300)}`, exit 0: {check.shows}")
    relations = [_relation(workspace, relation) for relation in answer.relations]
    sections = {
        "Objective": [answer.objective],
        "Unfinished work": answer.unfinished,
        "Next action": [answer.next_action],
        "Decisions": answer.decisions,
        "Observations": [f"[{remark.category}] {remark.text}" for remark in answer.observations],
        "Verified work": verified,
        "Ran, with the result as the agent reported it": unknown,
        "Claimed, not verified": claimed,
        "Relations": [*relations, _link(workspace, "continues", earlier)],
    }
    once = {heading: list(dict.fromkeys(lines)) for heading, lines in sections.items()}
    text = workspace.redact(f"## {_CAUTION}\n\n{workspace.gate.masked(render_sections(once))}")
    if len(text) > _LONGEST_HANDOFF:
        raise BadAnswer(
            f"has a handoff of {len(text):,} characters; the limit is {_LONGEST_HANDOFF:,}"
        )
    return text


def _last_run(runs: list[Entry], command: str) -> Entry | None:
    """The command's last run. A model may have copied it without its `cd` or its pipe."""
    same = (run for run in reversed(runs) if one_line(run.text) == command)
    alike = (run for run in reversed(runs) if shell.settles(run.text, command))
    return next(same, None) or next(alike, None)


def _relation(workspace: Workspace, relation: Relation) -> str:
    name = relation.relation if relation.relation in RELATIONS else RELATIONS[0]
    return _link(workspace, name, relation.note)


def _link(workspace: Workspace, relation: str, target: str) -> str:
    note = catalog.find(workspace.index, links.Resolver(workspace.index).key_of(target))
    return f"{relation} [[{note.key}]]" if note else ""


def notes_needing_when(workspace: Workspace) -> dict[str, str]:
    """A few notes without `when` lines, picked at random so that none blocks the others."""
    lacking = [
        note
        for note in catalog.knowledge(workspace.index)
        if note.scope == "project" and note.type != "lesson"
        if not (note.pinned or note.fields.get("when"))
    ]
    picked = random.sample(lacking, min(len(lacking), _NOTES_A_CALL))
    return {
        note.key: headline(
            " ".join([note.name, *catalog.passages(workspace.index, note.key)]), _SHOWN
        )
        for note in sorted(picked)
    }


def save_when_lines(
    workspace: Workspace, asked: Collection[str], answers: Sequence[WhenLines]
) -> None:
    for answer in answers:
        if answer.note in asked and answer.when:
            with suppress(RememoError):  # The note was forgotten or locked during the call.
                _add_when_lines(workspace, Key.parse(answer.note), answer.when)


def _add_when_lines(workspace: Workspace, key: Key, lines: list[str]) -> None:
    def edit(old: Note | None) -> Note:
        note = old or workspace.files.require(key).note
        return note.with_fields({"when": note.when or lines})

    workspace.writer.change(key, edit, "learn", keeps_date=True)
