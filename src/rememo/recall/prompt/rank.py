"""Decides which of a prompt's candidates to send and in what order, and why not the others.

Someone chose to save a note. Nobody chose a conversation or a commit, so only the best of those
are sent.
"""

from functools import cached_property
from typing import NamedTuple

from rememo.recall.packer import Verdict
from rememo.recall.prompt.candidates import Candidate
from rememo.recall.prompt.relevance import Match
from rememo.recall.screen import ALREADY_SENT, Screen
from rememo.store.index import catalog
from rememo.store.index.query import Query
from rememo.store.workspace import Workspace

_MOST_HISTORY = 2  # commits and conversations
_NEARLY = 0.9  # as good as the best
_NEW_SHARE = 0.4  # of a prompt's weight
_CLOSE = 0.4  # a cosine that is worth naming as a reason


class Ranked(NamedTuple):
    candidate: Candidate
    chance: float
    is_close: bool = False  # in meaning
    closest_line: str = ""  # in meaning
    remark: str = ""  # added to its label
    follows: str = ""  # the key of the earlier item through which it was found

    def verdict(self, is_sent: bool, reason: str) -> Verdict:
        candidate = self.candidate
        return Verdict(candidate.key, round(self.chance, 2), is_sent, reason, candidate.ref)


class Ranking:
    def __init__(self, workspace: Workspace, query: Query, screen: Screen) -> None:
        self._workspace = workspace
        self._query = query
        self._screen = screen
        self.rejected: list[Verdict] = []
        self.relevant_notes: list[str] = []  # their keys, whether or not they may be sent

    def ranked(self, found: list[Match]) -> list[Ranked]:
        """Best first, and one for each key."""
        best = _best_by_key(found)
        kept = self._notes([match for match in best if match.candidate.kind == "note"])
        kept += self._history([match for match in best if match.candidate.kind != "note"])
        return sorted(kept, key=lambda ranked: -round(ranked.chance, 2))

    def _notes(self, found: list[Match]) -> list[Ranked]:
        kept = []
        for match in found:
            key, objection = match.candidate.key, "not relevant"
            if match.chance() >= match.enough:
                self.relevant_notes.append(key)
                objection = self._screen.objection(catalog.find(self._workspace.index, key))
            kept += self._unless(objection, _ranked(match))
        return kept

    def _history(self, found: list[Match]) -> list[Ranked]:
        kept = []
        for place, match in enumerate(found):
            if match.chance() < match.enough:
                objection = "not relevant"
            elif place >= _MOST_HISTORY or match.chance() < _NEARLY * found[0].chance():
                objection = "far below the best"
            elif self._screen.was_sent(tokens(match.candidate)):
                objection = ALREADY_SENT
            elif self._is_in_hand(match):
                objection = "on a subject that the session already has in hand"
            else:
                objection = self._outdated(match.candidate)
            kept += self._unless(objection, _ranked(match))
        return kept

    def _is_in_hand(self, match: Match) -> bool:
        """Whether a session is at work, and the prompt brings up too little of this anew.

        In mid-session, a prompt's words mostly point at what the agent has just read or said.
        """
        if (known := self._known_words) is None:
            return False
        return self._query.mass(match.shared - known) < _NEW_SHARE * self._query.mass()

    @cached_property
    def _known_words(self) -> set[str] | None:
        """The prompt's words that the session's context window holds. None if it holds no talk."""
        said = self._screen.said_before(self._query.text)
        return set[str]().union(*self._query.matches(said)) if said else None

    def _outdated(self, candidate: Candidate) -> str:
        """An objection to talk from before a relevant note superseded another. Else empty."""
        for key in self.relevant_notes if candidate.kind == "message" else ():
            note = catalog.find(self._workspace.index, key)
            if note and note.fields.get("supersedes") and note.date >= candidate.recency[0]:
                return f"older than {note.key}, which changed the decision"
        return ""

    def _unless(self, objection: str, ranked: Ranked) -> list[Ranked]:
        """The item, or nothing if there is an objection, which is then recorded."""
        if objection:
            self.rejected.append(ranked.verdict(False, objection))
        return [] if objection else [ranked]


def tokens(candidate: Candidate) -> list[str]:
    """The tokens that record a commit or an exchange as sent to a context window."""
    return [f"{doc.key} {doc.seq}" for doc in candidate.docs]


def _best_by_key(found: list[Match]) -> list[Match]:
    """The best match of each note, commit or conversation: best first, and of equals the newer."""
    best: dict[str, Match] = {}
    for match in sorted(found, key=_strength, reverse=True):
        top = best.setdefault(match.candidate.key, match)
        # A conversation is told from the first exchange that is as much on the subject.
        is_as_good = match.signals.shared >= _NEARLY * top.signals.shared
        if is_as_good and match.candidate.docs[0].seq < top.candidate.docs[0].seq:
            best[match.candidate.key] = top._replace(candidate=match.candidate)
    return list(best.values())


def _strength(match: Match) -> tuple[object, ...]:
    return match.chance() >= match.enough, round(match.chance(), 2), match.candidate.recency


def _ranked(match: Match) -> Ranked:
    is_close = match.signals.cosine >= _CLOSE
    return Ranked(match.candidate, match.chance(), is_close, match.closest_line)
