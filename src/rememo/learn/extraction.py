"""Turns a model's facts and lessons into observations, by what the conversation supports."""

from rememo.core.entries import Entry
from rememo.core.language import compare
from rememo.core.text import headline, sentences
from rememo.learn import lessons
from rememo.learn.answer import Answer, BadAnswer, Fact, Lesson
from rememo.learn.chunks import Chunk
from rememo.learn.consolidation import SURE, log_drop
from rememo.store.state import audit
from rememo.store.state.inbox import Observation, source_of
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace

_DOUBTFUL = 0.5
# Shares of a claim's words. A whole chunk holds many words by chance, so it must hold more.
_IN_ITS_EXCHANGE, _IN_THE_CHUNK, _ANY_TRACE = 0.5, 0.8, 0.2
_LESSON_SUPPORT = 0.3  # A lesson generalises.
_LOG_LINES = 2000
_ECHO, _UNSUPPORTED = "it repeats what memory told the agent", "the conversation does not say it"


def observations(
    workspace: Workspace, session: Session, chunk: Chunk, answer: Answer
) -> list[Observation]:
    """The answer's facts and lessons, less those that are unsupported or only repeat memory.

    The whole answer is refused if any of it names a message that the model was not shown.
    """
    recalled = _recalled(workspace, session)
    everything = " ".join(entry.text for entry in chunk.entries)
    found: list[tuple[Observation, str]] = []  # each with the reason to drop it, if any
    for fact in answer.facts:
        message = _message(chunk, fact)
        is_echo = message.kind != "user" and any(compare.echoes(fact.text, s) for s in recalled)
        confidence = _confidence(fact.text, _exchange(chunk, fact.message), everything)
        observation = _from_fact(fact, source_of(session, message.id), confidence)
        found.append((observation, _ECHO if is_echo else "" if confidence else _UNSUPPORTED))
    for lesson in answer.lessons:
        source = source_of(session, _message(chunk, lesson).id)
        text = lessons.text_of(lesson.summary, lesson.worked, lesson.failed, lesson.applies)
        observation = lessons.observation(
            text, source, lesson.applies, answer.objective, lesson.confidence
        )
        is_echo = any(compare.echoes(lesson.summary, sentence) for sentence in recalled)
        is_supported = compare.rests_on(lesson.worked, everything, _LESSON_SUPPORT)
        found.append((observation, _ECHO if is_echo else "" if is_supported else _UNSUPPORTED))
    for observation, reason in found:
        if reason:
            log_drop(workspace, observation, f"{reason}: {headline(observation.gist, 300)}")
    return [observation for observation, reason in found if not reason]


def _confidence(claim: str, exchange: str, everything: str) -> float:
    """How far the conversation supports the claim: `SURE`, doubtful, or 0 for next to no trace."""
    if compare.rests_on(claim, exchange, _IN_ITS_EXCHANGE):
        return SURE
    if compare.rests_on(claim, everything, _IN_THE_CHUNK):
        return SURE
    words = compare.subject(claim)
    return _DOUBTFUL if len(words & compare.subject(everything)) >= _ANY_TRACE * len(words) else 0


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


def _from_fact(fact: Fact, source: str, confidence: float) -> Observation:
    scope = "personal" if fact.type == "user" else fact.scope
    observation = Observation(
        "fact", fact.text, source, scope, fact.topic, fact.type, fact.replaces
    )
    return observation._replace(situation="\n".join(fact.when), confidence=confidence)


def _recalled(workspace: Workspace, session: Session) -> set[str]:
    """The sentences that rememo itself has told this session."""
    log = audit.latest(workspace.state, workspace.project.id, _LOG_LINES, session.id)
    return {sentence for *_, text in log for sentence in sentences(text)}
