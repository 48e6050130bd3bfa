"""Orders a prompt's candidates, and says why each of the others is left out."""

from typing import NamedTuple

from rememo.index import catalog
from rememo.recall import candidates
from rememo.recall.candidates import Candidate
from rememo.recall.packing import Verdict
from rememo.recall.query import Query
from rememo.recall.relevance import RELEVANT, relevance
from rememo.recall.screening import Screen
from rememo.recall.settlement import amends
from rememo.workspace import Workspace

AMENDING, AMENDED = "latest", "earlier; holds where not changed above"
_NEAR_THE_BEST = 0.6
_AT_HAND = 1.15  # for what concerns the files being worked on; too little to beat a better match
_SAME_SUBJECT = 1.3


class Ranked(NamedTuple):
    candidate: Candidate
    score: float
    reason: str
    remark: str = ""  # for the model


class Ranking:
    def __init__(
        self, workspace: Workspace, query: Query, screen: Screen, at_hand: list[str]
    ) -> None:
        """`at_hand` is the prompt, and the paths that the session has been changing."""
        self._workspace = workspace
        self._query = query
        self._screen = screen
        self._at_hand = "\n".join(at_hand)
        self.rejected: list[Verdict] = []

    def ranked(self, found: list[Candidate]) -> list[Ranked]:
        scored = sorted(map(self._scored, found), key=_strength, reverse=True)
        relevant = [
            r for r in scored if self._keep(r, "" if r.score >= RELEVANT else "not relevant")
        ]
        current = [r for r in relevant if self._keep(r, self._screen.objection(r.candidate))]
        # What the model already has still sets the bar, or each prompt would dredge up worse.
        bar = _NEAR_THE_BEST * relevant[0].score if relevant else 0
        best = [r for r in current if self._keep(r, "" if r.score >= bar else "far below the best")]
        best = [r for r in best if self._keep(r, self._outdated(r, best))]
        return self._amendments_first(best) if best else []

    def _scored(self, candidate: Candidate) -> Ranked:
        score = relevance(self._query, candidate)
        shared = sorted(set().union(*candidate.matches), key=lambda w: (-self._query.weights[w], w))
        reason = f"shares {', '.join(shared[:5])}"
        paths = [word.partition("::")[0] for word in candidate.docs[0].extra.split() if "." in word]
        if path := next((path for path in paths if path in self._at_hand), None):
            return Ranked(candidate, score * _AT_HAND, f"{reason}; concerns {path}")
        return Ranked(candidate, score, reason)

    def _keep(self, ranked: Ranked, objection: str) -> bool:
        if objection:
            reason = f"{objection} ({ranked.reason})"
            self.rejected.append(
                Verdict(ranked.candidate.key, round(ranked.score, 2), False, reason)
            )
        return not objection

    def _outdated(self, ranked: Ranked, others: list[Ranked]) -> str:
        """Once a decision has been superseded, the talk before that is about the old one."""
        for other in others if ranked.candidate.kind == "message" else ():
            note = catalog.find(self._workspace.index, other.candidate.key)
            if note and note.fields.get("supersedes") and note.date >= ranked.candidate.recency[0]:
                return f"older than {note.key}, which changed the decision"
        return ""

    def _amendments_first(self, best: list[Ranked]) -> list[Ranked]:
        later = sorted(self._amendments(best), key=lambda r: r.candidate.recency, reverse=True)[:2]
        keys = {ranked.candidate.key for ranked in later}
        self.rejected = [verdict for verdict in self.rejected if verdict.key not in keys]
        ordered = [*later, *(ranked for ranked in best if ranked.candidate.key not in keys)]
        lead, *rest = ordered
        earlier = [r for r in rest if r.candidate.recency < lead.candidate.recency]
        if not earlier or not amends(lead.candidate.docs):
            return ordered
        marked = [r._replace(remark=AMENDED) if r in earlier else r for r in rest]
        return [lead._replace(remark=AMENDING), *marked]

    def _amendments(self, best: list[Ranked]) -> list[Ranked]:
        """An amendment is worded like what it amends, not like the prompt, so look from there."""
        top, index = best[0].candidate, self._workspace.index
        pool = [r.candidate for r in best if r.candidate.recency > top.recency]
        pool = [candidate for candidate in pool if amends(candidate.docs)]
        if top.kind == "note" and not pool:  # A note is corrected by editing it.
            return []
        subject = Query(index, "\n".join(doc.text for doc in top.docs[::-1][:4]))
        pool = [candidate.against(subject) for candidate in pool]
        if top.kind != "note":
            known = {candidate.key for candidate in pool}
            further = candidates.gather(index, subject, self._screen.admits, after=top)
            pool += [c for c in further if c.key not in known and amends(c.docs)]
        found = []
        for candidate in pool:
            closeness = relevance(subject, candidate)
            ranked = self._scored(candidate.against(self._query))
            # The closer it is to the earlier decision, the less it must share with the prompt.
            is_on_subject = closeness >= _SAME_SUBJECT and closeness * ranked.score >= RELEVANT
            if is_on_subject and not self._screen.objection(candidate):
                found.append(ranked._replace(reason=f"amends {top.key}"))
        return found


def _strength(ranked: Ranked) -> tuple[float, tuple[str, int]]:
    return round(ranked.score, 2), ranked.candidate.recency
