"""Finds what was later said or committed about something that is to be sent.

A change of mind is worded like what it changes, not like the prompt, so the search starts from
there. Whether it really is a change is for the model to judge: only a revert, or a note that
supersedes another, is called one.
"""

import re

from rememo.core import commit_message
from rememo.core.language.vocabulary import content_words, prior
from rememo.core.text import QUESTION_MARKS, sentences
from rememo.recall.prompt import candidates, conversation
from rememo.recall.prompt.candidates import Candidate
from rememo.recall.prompt.rank import Ranked, tokens
from rememo.recall.screen import Screen
from rememo.store import refresh
from rememo.store.index import catalog, successions
from rememo.store.index.documents import Index
from rememo.store.index.query import Query
from rememo.store.workspace import Workspace

_LATER, _EARLIER = "later", "earlier"  # remarks in a label
_POOL = {"commit": 4, "message": 12}  # the best passages of each kind
_MOST = 2  # later items
# The weight of the earlier item's rare words that a later one holds: as a share, and in all.
_WITH_A_CHANGE, _WITHOUT = (0.18, 3), (0.35, 5)
_SHORT = 600  # characters; a sentence in common with a longer text is chance
_MOSTLY_ABOUT_IT = 0.4  # of a sentence's weight
# Wording that makes a turn or a commit worth a look. It never labels one.
_CHANGE = (
    r"(?i)\b(?:amend|supersed|revis|revert|scrap|no longer|any ?more|from now on|going forward"
    r"|instead|mistake|switch|replac|migrat|remov|drop|overrul|correction|chang(?:e of|ing)"
    r"|new (?:rule|policy|plan)|(?:is|are|we) now\b"
    r"|(?:chang|mov|bump|rais|lower|increas|reduc|renam|updat)\w* [^.]{0,60}\bto\b)"
)


def with_later(
    workspace: Workspace, screen: Screen, prompt: Query, best: list[Ranked]
) -> list[Ranked]:
    """The items to send, with what is later and on the same subject put before each."""
    best = _with_later_history(workspace.index, screen, prompt, best)
    return _with_successors(workspace, screen, best)


def _with_successors(workspace: Workspace, screen: Screen, best: list[Ranked]) -> list[Ranked]:
    """Talk that says what a superseded note said is marked, and follows the current note."""
    items: dict[str, Ranked] = {}
    for ranked in best:
        talk = ranked.candidate
        note = _successor(workspace, screen, talk) if talk.kind == "message" else None
        if note:
            ranked = ranked._replace(remark=f"older than {note.key}, and may be outdated")
        if note and not screen.objection(note):
            current = Candidate(tuple(workspace.index.passages(note.key)[:1]))
            items.setdefault(
                note.key, Ranked(current, ranked.chance, remark=_LATER, follows=talk.key)
            )
        items.setdefault(talk.key, ranked)
    return [ranked for ranked in items.values() if ranked.candidate.docs]


def _successor(workspace: Workspace, screen: Screen, talk: Candidate) -> catalog.Listed | None:
    """The current note that has since replaced one which the exchange states."""
    index = workspace.index
    for old in screen.withdrawn.superseded_in(talk.text, talk.key):
        note = successions.current(index, old.key)
        if note and note.date > talk.recency[0]:
            refresh.recheck(workspace, [note.key])
            return catalog.find(index, note.key)
    return None


def _with_later_history(
    index: Index, screen: Screen, prompt: Query, best: list[Ranked]
) -> list[Ranked]:
    """Commits and talk that are later than the first item, and on its subject, go before it."""
    first, *rest = best
    earlier = first.candidate
    found = _later(index, screen, prompt, earlier)
    if not found:
        return best
    later = [Ranked(c, first.chance, remark=_LATER, follows=earlier.key) for c in found]
    remark = "since reverted" if any(_reverts(c, earlier) for c in found) else _EARLIER
    others = [r for r in rest if r.candidate.key not in {c.key for c in found}]
    return [*later, first._replace(remark=remark), *others]


def _later(index: Index, screen: Screen, prompt: Query, earlier: Candidate) -> list[Candidate]:
    """Later commits and talk on the subject of `earlier`: newest first, one for each key."""
    topic = Query(index, _outcome(index, screen, prompt, earlier))
    hits = topic.best_of_each_kind(_POOL, since=earlier.recency[0])
    hits = [doc for doc in hits if doc.key != earlier.key]
    by_key: dict[str, list[Candidate]] = {}
    pool = candidates.from_hits(index, hits, screen.admits)
    if earlier.kind == "note":  # Talk that only repeats a note is how it was saved, or recalled.
        pool = [c for c in pool if _changes(c) and c.docs[0].time > earlier.recency[0]]
    for candidate in sorted(pool, key=lambda candidate: candidate.recency):
        by_key.setdefault(candidate.key, []).append(candidate)
    found = []
    for parts in by_key.values():
        terse = [c for c in parts if _reverts(c, earlier) or _names_it(c, topic)]
        found += terse[-1:] or (parts[:1] if _restates(parts, topic) else [])
    return [later for later in found[::-1] if not screen.was_sent(tokens(later))][:_MOST]


def _outcome(index: Index, screen: Screen, prompt: Query, earlier: Candidate) -> str:
    """The text to search from. For a conversation, its last turns, which say what was decided."""
    if earlier.kind != "message":
        return earlier.text
    talk = conversation.thread(index, prompt, earlier, screen.admits)
    return "\n".join(doc.text for doc in talk.docs[::-1][:4])


def _restates(parts: list[Candidate], topic: Query) -> bool:
    """Whether they hold many of the topic's rare words, or some and the wording of a change."""
    text = "\n".join(part.text for part in parts)
    if parts[0].kind == "commit" and not _changes(parts[0]):
        return False
    share, weight = _WITH_A_CHANGE if re.search(_CHANGE, text) else _WITHOUT
    held, whole = topic.rare(topic.matches([text])[0]), topic.rare(topic.weights)
    return topic.mass(held) >= max(share * topic.mass(whole), weight)


def _names_it(later: Candidate, topic: Query) -> bool:
    """Whether one sentence changes the topic, as "Raise the upload limit to 25 MB" does."""
    changes = _changes(later) if len(topic.text) <= _SHORT else []
    return any(
        topic.rare(held)
        and sum(map(prior, held)) >= _MOSTLY_ABOUT_IT * sum(map(prior, content_words(sentence)))
        for sentence, held in zip(changes, topic.matches(changes), strict=True)
    )


def _changes(later: Candidate) -> list[str]:
    """Of a commit's subject or a user's statements, those that are worded like a change."""
    doc = later.docs[0]
    if later.kind == "commit":
        said = doc.text.split("\n")[:1]
    else:
        said = sentences(doc.text) if doc.role == "user" else []
    return [line for line in said if not line.endswith(QUESTION_MARKS) and re.search(_CHANGE, line)]


def _reverts(later: Candidate, earlier: Candidate) -> bool:
    old = earlier.docs[0]
    are_commits = later.kind == earlier.kind == "commit"
    return are_commits and commit_message.reverts(later.docs[0].text, old.ref, old.text)
