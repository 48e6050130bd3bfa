"""A summarizer's answer: found in whatever the model wrapped it in, then checked whole."""

import json
import re
from contextlib import suppress
from itertools import islice
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from rememo.core.format import jsonc
from rememo.core.text import encodable, one_line, without_escapes
from rememo.errors import Unavailable

CATEGORIES = ("decision", "fact", "constraint", "risk", "question", "idea")
RELATIONS = ("relates_to", "implements", "depends_on", "contradicts")  # not "supersedes"
FACT_TYPES = ("project", "decision", "feedback", "reference", "user")
MOST_FACTS = 12
MOST_LESSONS = 3
_MOST_OPENINGS = 200  # braces to try as the answer's start
_LONGEST_OBJECT = 50_000


class BadAnswer(Unavailable):
    def __init__(self, problem: str) -> None:
        super().__init__(f"The model's answer {problem}.")


def _as_plain_line(text: str) -> str:
    """One line with no link, so that it can be no heading, marker or relation of a note."""
    line = one_line(re.sub(r"[\x00-\x1f\x7f]", " ", encodable(text)))
    if re.fullmatch(r"<[^<>]*>|\.\.\.|…", line):
        raise ValueError("it is a placeholder")
    return re.sub(r"\[\[+([^\[\]]*)\]\]+", r"\1", line).replace("[[", "[ [")


def _require_words(text: str) -> str:
    if not re.search(r"\w", text):
        raise ValueError("it is empty")
    return text


def _one_of(*allowed: str) -> AfterValidator:
    def check(text: str) -> str:
        if text.lower() not in allowed:
            raise ValueError(f"it is not one of {', '.join(allowed)}")
        return text.lower()

    return AfterValidator(check)


Line = Annotated[str, Field(max_length=800), AfterValidator(_as_plain_line)]
NonEmptyLine = Annotated[Line, AfterValidator(_require_words)]
When = Annotated[list[Line], AfterValidator(lambda lines: [line for line in lines if line][:4])]


class VerifiedRun(BaseModel):
    command: Annotated[str, Field(max_length=2000)]
    shows: NonEmptyLine


class Remark(BaseModel):
    category: Annotated[str, _one_of(*CATEGORIES)]
    text: NonEmptyLine


class Relation(BaseModel):
    relation: Line
    note: NonEmptyLine


class Fact(BaseModel):
    text: NonEmptyLine
    topic: Line
    scope: Annotated[str, _one_of("project", "personal")]
    type: Annotated[str, _one_of(*FACT_TYPES)] = "project"
    message: int
    replaces: Line = ""
    when: When = []


class WhenLines(BaseModel):
    note: Line
    when: When = []


class Lesson(BaseModel):
    summary: NonEmptyLine
    worked: NonEmptyLine
    failed: NonEmptyLine
    applies: NonEmptyLine
    confidence: Annotated[float, Field(ge=0, le=1)]
    message: int


class Answer(BaseModel):
    objective: NonEmptyLine
    decisions: list[NonEmptyLine] = []
    verified: list[VerifiedRun] = []
    unfinished: list[NonEmptyLine] = []
    next_action: Line = ""
    observations: list[Remark] = []
    relations: list[Relation] = []
    facts: Annotated[list[Fact], Field(max_length=MOST_FACTS)] = []
    notes: list[WhenLines] = []
    lessons: Annotated[list[Lesson], Field(max_length=MOST_LESSONS)] = []


def parse(text: str) -> Answer:
    found = find_object(text, "objective")
    try:
        return Answer.model_validate(found)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        reason = error["msg"].removeprefix("Value error, ")
        raise BadAnswer(f"is refused at {'.'.join(map(str, error['loc']))}: {reason}") from None


def find_object(text: str, field: str) -> dict[str, Any]:
    """The last object with that field, since a model that thinks aloud writes drafts first."""
    if not text.strip():
        raise BadAnswer("is empty")
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=_without_nulls)
    text = without_escapes(text)
    found: dict[str, Any] | None = None
    for opening in islice(re.finditer(r'\{\s*"', text), _MOST_OPENINGS):
        with suppress(ValueError, RecursionError):
            value, _ = decoder.raw_decode(
                jsonc.to_strict(text[opening.start() :][:_LONGEST_OBJECT])
            )
            found = value if field in value else found
    if found is None:
        raise BadAnswer(f'holds no JSON object with "{field}"')
    return found


def _without_nulls(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name.lower(): value for name, value in pairs if value is not None}
