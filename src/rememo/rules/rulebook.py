"""The rules that a model is told of, and what its findings do to them."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from rememo.core.events import MessageSource
from rememo.core.format.json_values import Json
from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.format.rule import TYPE, Trigger
from rememo.core.text import digest, fingerprint
from rememo.errors import RememoError
from rememo.learn import new_notes
from rememo.learn.consolidation import is_said_by, rule_that_covers, was_forgotten
from rememo.rules.manage import check_trigger
from rememo.rules.prompt import CitedWords, RuleFinding
from rememo.rules.reading import Quotable
from rememo.sessions.sources import sessions_among
from rememo.store import pins
from rememo.store.state import proposals
from rememo.store.state.proposals import ProposalStatus, ProposedEdit, Sources
from rememo.store.withdrawn import Withdrawn
from rememo.store.workspace import Workspace

_LATEST = 40  # of the tentative rules, and of the rejected ones, are shown to the model
_ACCEPTED = "accepted"


class Rulebook:
    """The project's rules in every state, under the ids that one call knows them by."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._withdrawn = workspace, Withdrawn(workspace)
        self._state, self._project = workspace.state, workspace.project.id
        self._standing = pins.standing_rules(workspace)
        self._known = {f"R{n}": known for n, known in enumerate(self._load(), 1)}
        self.proposed: set[str] = set()  # the keys of the rules that now have a proposal waiting
        self.left_for_room = 0

    def lines(self) -> Iterator[Json]:
        """The rules as data for the prompt. Pinned text of another kind counts as a guide."""
        own = {edit.key for _, edit in self._known.values()}
        for rule in self._standing:
            if rule.key not in own:
                yield {"guide": rule.key, "text": rule.text}
        for name, (status, edit) in self._known.items():
            set_up = {field: v for field, v in Trigger.of(edit.note)._asdict().items() if v}
            said = sessions_among(edit.sources)
            yield {"id": name, status: edit.note.body, **set_up, "said_in_sessions": said}

    def take(self, finding: RuleFinding, quotable: Sequence[Quotable]) -> bool:
        """Acts on a finding. False if none of its quotes is real, or it makes no valid rule."""
        sources = _checked_quotes(finding.quotes, quotable)
        status, known = self._known.get(finding.id.upper()) or self._find_repeated(finding.text)
        if not sources and status not in ("waiting", "tentative"):  # Those have quotes already.
            return False
        try:
            if known and status == _ACCEPTED:
                self._revise_accepted(known, finding, sources)
            elif status != "rejected":
                self._revise_proposed(known, finding, sources, was_sure=status == "waiting")
        except RememoError:
            return False
        return True

    def _load(self) -> Iterator[tuple[str, ProposedEdit]]:
        """Each rule's status, and the rule as an edit. An accepted one includes its revision."""
        revisions = {edit.key: edit.new_text for edit in self._revisions()}
        for rule in self._standing:
            stored = self._workspace.files.usable(rule.key)
            if stored and stored.note.type == TYPE:
                text = self._workspace.redact(stored.note.to_bytes().decode())
                said: Sources = {source: [] for source in stored.note.items("sources")}
                latest = revisions.get(rule.key) or text
                yield _ACCEPTED, ProposedEdit("rule", rule.key, latest, said, text)
        yield from (("waiting", edit) for edit in self._rules("waiting"))
        for status in ("tentative", "rejected"):
            yield from ((status, edit) for edit in self._rules(status)[-_LATEST:])

    def _rules(self, status: ProposalStatus) -> list[ProposedEdit]:
        edits = proposals.with_status(self._state, self._project, status)
        rules = (edit for edit in edits if edit.kind == "rule" and edit.gist)
        return [rule for rule in rules if not self._withdrawn.was_forgotten(rule.gist)]

    def _revisions(self) -> list[ProposedEdit]:
        """The changes to accepted rules that earlier calls proposed, and that still wait."""
        waiting = proposals.with_status(self._state, self._project, "waiting")
        return [edit for edit in waiting if edit.kind == "change" and sessions_among(edit.sources)]

    def _find_repeated(self, text: str) -> tuple[str, ProposedEdit | None]:
        """The known rule that a supposedly new one repeats."""
        new = ProposedEdit("rule", "", text, {})
        same = (
            known for known in self._known.values() if text and is_said_by(new, known[1].note.body)
        )
        return next(same, ("", None))

    def _revised(self, note: Note, finding: RuleFinding) -> Note:
        given = finding.model_dump(include={"on", "unless", "paths"}, exclude_defaults=True)
        trigger = Trigger.of(note)._replace(**given)
        trigger = trigger if trigger.on else Trigger(paths=trigger.paths)
        return check_trigger(self._workspace, *trigger).set_on(
            note.with_body(finding.text or note.body)
        )

    def _revise_proposed(
        self, known: ProposedEdit | None, finding: RuleFinding, sources: Sources, *, was_sure: bool
    ) -> None:
        """Proposes a new rule, or rewrites one that the user has not decided on yet."""
        note = self._revised(known.note if known else Note(), finding)
        scope = finding.scope or (known.scope if known else "project")
        is_sure = was_sure or (bool(sources) and finding.sure is not False)
        sources = _one_per_session(known.sources if known else {}, sources)
        edit = new_notes.propose_rule(self._workspace, note.body, Trigger.of(note), sources, scope)
        if known and _text_and_trigger(known.note) == _text_and_trigger(note):
            edit = known._replace(sources=sources)
        with self._state.transaction():
            if known:
                proposals.drop(self._state, known.id)
                self.proposed.discard(known.key)
            if finding.withdraw or not self._is_wanted(edit):
                return
            if is_sure and not self._has_room_for(edit.note):
                is_sure, self.left_for_room = False, self.left_for_room + 1
            status: ProposalStatus = "waiting" if is_sure else "tentative"
            edit = edit._replace(id=proposals.put(self._state, self._project, edit, status))
        self._update(known, status, edit)
        if is_sure and not was_sure:
            self.proposed.add(edit.key)

    def _revise_accepted(self, known: ProposedEdit, finding: RuleFinding, sources: Sources) -> None:
        """Counts the rule as said again, and proposes any change to it."""
        if not finding.withdraw:
            said = known._replace(sources=_one_per_session(known.sources, sources))
            new_notes.reinforce(self._workspace, Key.parse(known.key), said)
            known = self._update(known, _ACCEPTED, said)
        new = None if finding.withdraw else self._revised(known.note, finding)
        change_id = digest(f"{self._project} {known.key} {new and _text_and_trigger(new)}", 8)
        is_rejected = change_id in proposals.rejected_marks(self._state, self._project)
        if is_rejected or (new and _text_and_trigger(new) == _text_and_trigger(known.note)):
            return
        if new and not self._has_room_for(new, instead_of=known.note):
            self.left_for_room += 1
            return
        text = self._workspace.redact(new.to_bytes().decode()) if new else None
        change = ProposedEdit("change", known.key, text, sources, known.old_text, id=change_id)
        with self._state.transaction():
            for earlier in self._revisions():
                if earlier.key == known.key:
                    proposals.drop(self._state, earlier.id)
            proposals.put(self._state, self._project, change, "waiting")
        self._update(known, _ACCEPTED, known._replace(new_text=text or known.new_text))
        self.proposed.add(known.key)

    def _update(self, old: ProposedEdit | None, status: str, new: ProposedEdit) -> ProposedEdit:
        """Lets the call's later findings build on this one."""
        name = next((name for name, (_, edit) in self._known.items() if edit is old), new.id)
        self._known[name] = status, new
        return new

    def _is_wanted(self, edit: ProposedEdit) -> bool:
        rejected = proposals.rejected_marks(self._state, self._project)
        is_withdrawn = fingerprint(edit.gist) in rejected or was_forgotten(self._withdrawn, edit)
        return bool(edit.gist) and not (is_withdrawn or rule_that_covers(self._workspace, edit))

    def _has_room_for(self, rule: Note, instead_of: Note | None = None) -> bool:
        """Whether the brief could hold it, were the user to accept all that waits."""
        size = partial(pins.room_taken_by, self._workspace)
        wanted = sum(size(edit.note) for edit in self._rules("waiting"))
        for edit in self._revisions():
            wanted += max(size(edit.note) - size(Note.parse((edit.old_text or "").encode())), 0)
        growth = size(rule) - (size(instead_of) if instead_of else 0)
        return growth <= 0 or wanted + growth <= pins.room_for_rules(self._workspace)


def _text_and_trigger(rule: Note) -> tuple[str, Trigger]:
    return fingerprint(rule.body), Trigger.of(rule)


def _one_per_session(known: Sources, new: Sources) -> Sources:
    """The known sources, and one for each further session, since a note keeps few."""
    counted = {MessageSource.parse(source).conversation for source in known}
    firsts = {MessageSource.parse(source).conversation: source for source in reversed(new)}
    added = {source for session, source in firsts.items() if session not in counted}
    return known | {source: span for source, span in new.items() if source in added}


def _checked_quotes(quotes: Sequence[CitedWords], quotable: Sequence[Quotable]) -> Sources:
    """The quotes that stand in the stored messages, spacing and case aside, and where."""
    sources: Sources = {}
    for quote in quotes:
        if not 0 < quote.n <= len(quotable):
            continue
        source, text = quotable[quote.n - 1]
        words = r"\W*".join(map(re.escape, re.findall(r"\w+", quote.words)))
        if not text:  # An error is shown whole.
            sources[source] = []
        elif found := words and re.search(rf"{words}[^\w\s]*", text, re.IGNORECASE):
            sources[source] = list(found.span())
    return sources
