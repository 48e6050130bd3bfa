"""Picks out of a conversation what was settled: the user's corrections, and the last word.

A first proposal matches a later prompt best, and is often the one that was turned down. So
sentences are chosen by their place in the exchange, and only then by their words.
"""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from rememo.core.frame import quoted
from rememo.core.language.compare import is_negated, subject
from rememo.core.language.lines import has_paste, without_output
from rememo.core.language.mentions import code_names
from rememo.core.language.vocabulary import content_words, prior
from rememo.core.text import COLONS, QUESTION_MARKS, one_line, sentences
from rememo.recall.excerpts import GAP
from rememo.recall.prompt.candidates import Candidate
from rememo.store.index import messages
from rememo.store.index.documents import Doc, Index
from rememo.store.index.query import Query

_MOST_EXCHANGES = 150
_NEARBY = 14  # exchanges, within which one rare word of the prompt keeps a request on the subject
_COMES_BACK = 0.75  # of what the first exchange shares with the prompt, for one at any distance
_STILL_ON_IT = 0.35  # of what the best answer shares, for a later one to be the last word
_ABOUT_A_PASTE = 0.12  # of its weight, in the answer
_SAYS_MUCH = 3  # uncommon words
_AFTERMATH = 2  # exchanges after one on the subject; a correction rarely repeats the subject
_LONGEST_STATUS, _LONGEST_REQUEST = 160, 200  # characters


class _Worth(NamedTuple):
    """What a message's sentences are worth."""

    for_its_place: float
    for_the_best_match: float


_LAST_WORD, _CORRECTION = _Worth(0.9, 0.6), _Worth(0.6, 0.3)
_UNCORRECTED_ANSWER, _REQUEST, _NOTHING = _Worth(0.18, 0.8), _Worth(0.3, 0.25), _Worth(0, 0)
_WORTH_SENDING = 0.35  # for any sentence but the best
# An agent's report of how things stood, which was true only then. It is left out, not labelled.
_STATUS = (
    r"(?i)\b(?:tests?|checks?|lint\w*|builds?|ci|suite)\b[^.]{0,40}\b(?:pass(?:es|ed|ing)?|green)\b"
    r"|\b(?:all|everything)\b[^.]{0,60}\b(?:addressed|resolved|fixed|done|complete|clean|good)\b"
    r"|\b(?:pushed|committed|merged)\b(?:\W*$| (?:and|to|as)\b)|\bready (?:to|for)\b|up.to.date"
    r"|[✅❌]"
)


class _Sentence(NamedTuple):
    turn: int
    place: int
    text: str
    worth: float


def thread(
    index: Index, query: Query, start: Candidate, admits: Callable[[Doc], bool]
) -> Candidate:
    """The exchange, with those after it that stay on its subject or come back to it."""
    following = messages.exchange_at(index, start.docs[0], _MOST_EXCHANGES)[1:]
    parts = [start, *map(Candidate, following)]
    asked = query.matches([part.docs[0].text for part in parts[:_NEARBY]])
    weights = [query.mass(held) for held in query.matches([part.text for part in parts])]
    kept, last_on_it = [start], 0
    for place, part in enumerate(parts[1:], 1):
        is_asked_again = place < _NEARBY and query.rare(asked[place])
        is_on_it = is_asked_again or weights[place] >= _COMES_BACK * weights[0] > 0
        last_on_it = place if is_on_it else last_on_it
        follows = kept[-1] is parts[place - 1] and place <= last_on_it + _AFTERMATH
        if is_on_it or (follows and _replies(part, parts[place - 1])):
            kept.append(part)
    return Candidate(tuple(doc for part in kept for doc in part.docs if admits(doc)))


def settled(talk: Candidate, query: Query, room: int) -> tuple[str, list[str]]:
    """The worthiest sentences that fit, by speaker, and the refs of their messages.

    Both are empty if nothing was settled about the query.
    """
    docs = talk.docs
    pool = sorted(_sentences(docs, query), key=lambda sentence: -sentence.worth)
    reported = docs[-1].role != "user" and any(map(_is_status, sentences(docs[-1].text)))
    if reported and not any(sentence.turn for sentence in pool):
        return "", []
    chosen: list[_Sentence] = []
    for sentence in pool:
        if chosen and sentence.worth < _WORTH_SENDING:
            break
        if len(quoted(_render(docs, _with_requests(docs, [*chosen, sentence])))) <= room:
            chosen.append(sentence)
    if has_paste(query.text) and not _answers(query, docs, chosen):
        return "", []
    chosen = _with_requests(docs, chosen)
    return _render(docs, chosen), [docs[sentence.turn].ref for sentence in sorted(chosen)]


def _with_requests(docs: tuple[Doc, ...], chosen: list[_Sentence]) -> list[_Sentence]:
    """The sentences, with each short request that they answer: a verdict needs its subject."""
    quoted_turns = {sentence.turn for sentence in chosen}
    asked = [turn for turn, doc in enumerate(docs) if doc.role == "user"]
    requests = [
        _Sentence(turn, 0, one_line(docs[turn].text), 0)
        for turn, following in pairwise([*asked, len(docs)])
        if turn not in quoted_turns and not quoted_turns.isdisjoint(range(turn, following))
    ]
    return chosen + [r for r in requests if len(r.text) <= _LONGEST_REQUEST and subject(r.text)]


def _answers(query: Query, docs: tuple[Doc, ...], chosen: list[_Sentence]) -> bool:
    """Whether what followed the request is about the prompt. Two pastes of one log match anyway."""
    followed = (s.text for s in chosen if s.turn or docs[0].role != "user")
    return query.mass(query.matches(["\n".join(followed)])[0]) >= _ABOUT_A_PASTE * query.mass()


def _replies(exchange: Candidate, before: Candidate) -> bool:
    """Whether the user's turn picks up a word, or has no subject of its own."""
    said = exchange.docs[0].text
    told = [word for word in _telling_words(said) if not word.isdigit()]
    return len(told) < 2 or not subject(" ".join(told)).isdisjoint(subject(before.text))


def _sentences(docs: tuple[Doc, ...], query: Query) -> list[_Sentence]:
    worths = _worths(docs, query)
    lines = [
        (turn, place, text)
        for turn, doc in enumerate(docs)
        for place, text in enumerate(_statements(doc) if worths[turn] != _NOTHING else ())
    ]
    masses = [query.mass(held) for held in query.matches([text for *_, text in lines])]
    found, prompt = [], one_line(query.text)
    for (turn, place, text), mass in zip(lines, masses, strict=True):
        is_statement = not text.endswith((*QUESTION_MARKS, *COLONS, "..."))
        is_news = one_line(text) not in prompt  # The same error may be pasted again.
        if is_statement and is_news and len(content_words(text)) > (docs[turn].role != "user"):
            for_place, for_match = worths[turn]
            worth = for_place + for_match * mass / (max(masses) or 1)
            found.append(_Sentence(turn, place, text, worth))
    return found


def _worths(docs: tuple[Doc, ...], query: Query) -> list[_Worth]:
    """What each turn is worth. An answer that the user corrects is worth nothing.

    The exception is the last word: a final correction may concern only a detail of it.
    """
    replies = [
        turn for turn, doc in enumerate(docs) if doc.role == "user" and doc.seq != docs[0].seq
    ]
    corrections = [turn for turn in replies if _is_correction(docs[turn].text)]
    answers = [turn for turn, doc in enumerate(docs) if doc.role != "user"]
    weights = [query.mass(held) for held in query.matches([docs[turn].text for turn in answers])]
    endings = [t for t, w in zip(answers, weights, strict=True) if w >= _STILL_ON_IT * max(weights)]
    last_word = max(endings, default=-1)
    worths = []
    for turn, doc in enumerate(docs):
        reply = min((later for later in replies if later > turn), default=-1)
        if doc.role == "user":
            is_opening = turn not in replies
            worths.append(
                _CORRECTION if turn in corrections else _REQUEST if is_opening else _NOTHING
            )
        elif reply in corrections and any(later > reply for later in corrections):
            worths.append(_NOTHING)
        elif turn == last_word:
            worths.append(_LAST_WORD)
        else:
            worths.append(_NOTHING if reply in corrections else _UNCORRECTED_ANSWER)
    return worths


def _telling_words(text: str) -> list[str]:
    """The numbers and uncommon words in its statements. A question tells nothing."""
    told = " ".join(
        sentence for sentence in sentences(text) if not sentence.endswith(QUESTION_MARKS)
    )
    return [word for word in content_words(told) if prior(word) == 1 or word.isdigit()]


def _is_correction(reply: str) -> bool:
    """Whether a reply says much, gives a value or denies something. A bare "1" does not."""
    told = _telling_words(reply)
    is_pointed = re.search(r"\d", reply) or code_names(reply) or is_negated(reply)
    return len(told) >= _SAYS_MUCH or bool(told and is_pointed and len(reply.split()) > 1)


def _statements(doc: Doc) -> list[str]:
    """Its sentences, without code, tables, headings, pasted output or reports of status."""
    prose = re.sub(r"(?m)^\s*(?:#+ |\|).*|\*\*", "", "\n".join(doc.text.split("```")[::2]))
    if doc.role == "user":
        return sentences(without_output(prose))
    return [sentence for sentence in sentences(prose) if not _is_status(sentence)]


def _is_status(sentence: str) -> bool:
    return len(sentence) <= _LONGEST_STATUS and re.search(_STATUS, sentence) is not None


def _render(docs: tuple[Doc, ...], chosen: list[_Sentence]) -> str:
    text, previous = "", None
    for sentence in sorted(chosen):
        if previous and previous.turn == sentence.turn:
            text += " " if sentence.place == previous.place + 1 else GAP
        else:
            doc = docs[sentence.turn]
            text += f"\n{doc.title or ('user' if doc.role == 'user' else 'agent')}: "
        text, previous = text + sentence.text, sentence
    return text.lstrip()
