"""Decides which of a prompt's candidates to send and in what order, and why not the others.

Someone chose to save a note. Nobody chose a conversation or a commit, so only the best of those
is sent, and a middling conversation is only pointed to.
"""

from itertools import compress
from typing import NamedTuple

from rememo.core import commit_message
from rememo.recall.packer import Verdict
from rememo.recall.prompt.candidates import Candidate
from rememo.recall.prompt.look_up import LookUp
from rememo.recall.prompt.relevance import Match, Signals
from rememo.recall.screen import ALREADY_SENT, Screen
from rememo.store.index import catalog
from rememo.store.index.query import Query
from rememo.store.workspace import Workspace

# The least chance for which a candidate is sent, set so that 9 in 10 other prompts get nothing.
ENOUGH = {
    "note by words": 0.37,
    "note by meaning": 0.38,
    "history by words": 0.37,
    "history by meaning": 0.44,
}
_FOR_A_POINTER = 0.9  # of that
_WITH_ONLY_ITS_TEXT = 0.29  # for a note with neither a vector nor `when` lines
_LOOK_UP = 0.5  # the chance given to the answer to a look-up
_CLOSE = 0.4  # a cosine that is worth naming as a reason
_NEARLY_AS_GOOD = 0.9  # of the best one's `shared`, for a second piece of history


class Ranked(NamedTuple):
    candidate: Candidate
    chance: float
    is_close: bool = False  # in meaning
    is_pointer: bool = False
    remark: str = ""  # added to its label
    follows: str = ""  # the key of the earlier item through which it was found

    def verdict(self, is_sent: bool, reason: str) -> Verdict:
        candidate = self.candidate
        return Verdict(candidate.key, round(self.chance, 2), is_sent, reason, candidate.ref)


class Ranking:
    def __init__(self, workspace: Workspace, query: Query, screen: Screen) -> None:
        self._workspace = workspace
        self._look_up = LookUp(query)
        self._screen = screen
        self.rejected: list[Verdict] = []
        self.relevant_notes: list[str] = []  # their keys, whether or not they may be sent

    def ranked(self, found: list[Match]) -> list[Ranked]:
        """Best first, and one for each key."""
        notes = self._best_by_key([m for m in found if m.candidate.kind == "note"])
        history = self._best_by_key([m for m in found if m.candidate.kind != "note"])
        kept = [r for match, r in notes if self._keep(r, self._against_note(match, r))]
        kept += self._history(history)
        return sorted(kept, key=lambda ranked: (ranked.is_pointer, -round(ranked.chance, 2)))

    def _best_by_key(self, found: list[Match]) -> list[tuple[Match, Ranked]]:
        """The best match of each note, commit or conversation, best first."""
        answers = list(map(self._look_up.is_answered_by, found))
        closest = max((match.signals.together for match in compress(found, answers)), default=0)
        rated = []
        for match, is_answer in zip(found, answers, strict=True):
            is_best = match.is_named or match.signals.together >= closest
            chance = max(match.chance, _LOOK_UP * (is_answer and is_best))
            rated.append((match, Ranked(match.candidate, chance, match.signals.cosine >= _CLOSE)))
        best: dict[str, tuple[Match, Ranked]] = {}
        for pair in sorted(rated, key=_strength, reverse=True):
            match, key = pair[0], pair[0].candidate.key
            top, ranked = best.setdefault(key, pair)
            # A conversation is told from the first exchange that is as much on the subject.
            is_as_good = match.signals.shared >= _NEARLY_AS_GOOD * top.signals.shared
            is_earlier = match.candidate.docs[0].seq < ranked.candidate.docs[0].seq
            if is_as_good and is_earlier:
                best[key] = top, ranked._replace(candidate=match.candidate)
        return list(best.values())

    def _against_note(self, match: Match, ranked: Ranked) -> str:
        """Why the note is not sent. Empty if it is."""
        if ranked.chance < enough(match.formula, match.signals):
            return "not relevant"
        self.relevant_notes.append(match.candidate.key)
        return self._screen.objection(catalog.find(self._workspace.index, ranked.candidate.key))

    def _history(self, found: list[tuple[Match, Ranked]]) -> list[Ranked]:
        """The best commit or conversation, and a second one if it is nearly as good."""
        kept: list[Ranked] = []
        for place, (match, ranked) in enumerate(found):
            candidate = ranked.candidate
            may_point = not place and not self.relevant_notes and candidate.kind == "message"
            least = enough(match.formula, match.signals)
            ranked = ranked._replace(is_pointer=ranked.chance < least)
            if ranked.chance < least * (_FOR_A_POINTER if may_point else 1):
                objection = "not relevant"
            elif place > 1 or match.signals.shared < _NEARLY_AS_GOOD * found[0][0].signals.shared:
                objection = "far below the best"
            elif place and _is_merge(candidate):
                objection = "a merge, which repeats its branch"
            elif self._screen.was_sent(tokens(candidate, is_pointer=ranked.is_pointer)):
                objection = ALREADY_SENT
            else:
                objection = self._outdated(candidate)
            kept += [ranked] if self._keep(ranked, objection) else []
        return kept

    def _outdated(self, candidate: Candidate) -> str:
        """An objection to talk from before a relevant note superseded another. Else empty."""
        for key in self.relevant_notes if candidate.kind == "message" else ():
            note = catalog.find(self._workspace.index, key)
            if note and note.fields.get("supersedes") and note.date >= candidate.recency[0]:
                return f"older than {note.key}, which changed the decision"
        return ""

    def _keep(self, ranked: Ranked, objection: str) -> bool:
        if objection:
            self.rejected.append(ranked.verdict(False, objection))
        return not objection


def enough(formula: str, signals: Signals) -> float:
    """The least chance for which a candidate is sent."""
    is_bare = formula == "note by words" and not signals.has_when
    return _WITH_ONLY_ITS_TEXT if is_bare else ENOUGH[formula]


def tokens(candidate: Candidate, *, is_pointer: bool = False) -> list[str]:
    """The tokens that record a commit, an exchange or a pointer as sent to a context window."""
    if is_pointer:
        return [f"{candidate.key} named"]
    return [f"{doc.key} {doc.seq}" for doc in candidate.docs]


def _strength(rated: tuple[Match, Ranked]) -> tuple[object, ...]:
    """A sort key: by chance, with a merge set back; then by shared words; then by date."""
    match, ranked = rated
    is_merge = _is_merge(match.candidate)
    shared = round(match.signals.shared + match.signals.together, 1)
    return round(ranked.chance - is_merge / 10, 2), shared, match.candidate.recency


def _is_merge(candidate: Candidate) -> bool:
    return candidate.kind == "commit" and commit_message.is_merge(candidate.docs[0].text)
