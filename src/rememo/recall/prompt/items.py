"""Turns what was chosen for a prompt into labelled items, within the budget."""

from collections.abc import Sequence
from typing import NamedTuple

from rememo.core import frame
from rememo.core.language.mentions import code_names, has_name
from rememo.core.removed_code import RemovedCode
from rememo.recall import labels
from rememo.recall.packer import EXCERPT, SMALLEST_EXCERPT, Packed, Packer, Verdict
from rememo.recall.prompt.candidates import Candidate
from rememo.recall.prompt.rank import Ranked, tokens
from rememo.recall.screen import Screen
from rememo.recall.tool.reminder import Reminder
from rememo.store.index import catalog, commits
from rememo.store.index.query import Query
from rememo.store.workspace import Workspace

_FOOTER = "{} more matched; search for them."
_UNCHECKED = " · the code may have changed since"
_HISTORY_SHARE = 0.7  # of the room, when other items are still to come
_NAMED_WORDS = 5  # in the reason for sending an item


class _Item(NamedTuple):
    text: str
    is_whole: bool
    tokens: list[str]
    refs: Sequence[str] = ()  # of the messages that it quotes


def pack(
    workspace: Workspace,
    query: Query,
    screen: Screen,
    fixes: list[Reminder],
    best: list[Ranked],
    budget: int,
) -> Packed:
    """Fixes come first, each in place of the conversation that it is from. Then the `best`."""
    best = [ranked for ranked in best if all(ranked.candidate.key != fix.key for fix in fixes)]
    if best and workspace.index.has_history_since(min(r.candidate.recency[0] for r in best)):
        from rememo.recall.prompt.later import with_later

        best = with_later(workspace, screen, query, best)
    packer = Packer(
        budget, [frame.WARNING], footer_room=len(_FOOTER) if len(fixes) + len(best) > 1 else 0
    )
    items = _Items(workspace, query, screen, packer)
    verdicts = [items.offer_fix(fix) for fix in fixes]
    for ranked in best:
        verdicts += items.offer(ranked, is_last=ranked is best[-1])
    return packer.packed(items.omitted, _FOOTER.format(items.omitted))._replace(
        verdicts=tuple(verdicts)
    )


class _Items:
    """Adds items to a packer, within the limit of items and the share of preferences."""

    def __init__(self, workspace: Workspace, query: Query, screen: Screen, packer: Packer) -> None:
        self._workspace = workspace
        self._query = query
        self._screen = screen
        self._packer = packer
        self._items_left = workspace.settings.number("recall.items")
        self._preferences_left = max(self._items_left // 3, 1)
        self._preference_room = packer.budget // 3
        self._texts: set[str] = set()
        self._replacements: list[Ranked] = []
        self._removed_code = RemovedCode(workspace.worktree)
        self.omitted = 0

    def offer_fix(self, fix: Reminder) -> Verdict:
        key, label, text, token, ref = fix
        if not (self._items_left and self._packer.add(frame.WARNING, key, label, text, token)):
            return Verdict(key, 1, *self._omit(self._lack_of_room()), ref)
        self._items_left -= 1
        return Verdict(key, 1, True, "the same error", ref)

    def offer(self, ranked: Ranked, *, is_last: bool) -> list[Verdict]:
        """Its verdict and, if the code has overtaken it, that of the commit which did."""
        verdicts = [ranked.verdict(*self._add(ranked, is_last))]
        while self._replacements:
            verdicts += self.offer(self._replacements.pop(), is_last=is_last)
        return verdicts

    def _add(self, ranked: Ranked, is_last: bool) -> tuple[bool, str]:
        """Whether it was added, and why or why not."""
        if not self._items_left:
            return self._omit("over the limit of items")
        doc = ranked.candidate.docs[-1]
        note = catalog.find(self._workspace.index, doc.key) if doc.kind == "note" else None
        label = (
            labels.label(self._workspace, note) if note else labels.of_history(self._workspace, doc)
        )
        label += f" · {ranked.remark}" if ranked.remark else ""
        room = self._packer.room(frame.WARNING, label)
        room = room if note or is_last else int(room * _HISTORY_SHARE)
        if is_preference := note is not None and _is_preference(note):
            room = min(room, self._preference_room - len(label)) if self._preferences_left else 0
        item = self._note(ranked, note, room) if note else self._history(ranked, room)
        if item.text in self._texts:
            return False, "the same text as another"
        if not item.text and doc.kind == "message" and room >= SMALLEST_EXCERPT:
            barred = (why for other, why in self._screen.barred.items() if other.key == doc.key)
            return False, next(barred, "only questions, another subject, or a report of status")
        if not note and (names := self._names_to_check(ranked, item.text)):
            if removal := self._find_removal(ranked, names):
                return False, removal
            if self._removed_code.is_out_of_time:
                label += _UNCHECKED
                item = self._history(ranked, room - len(_UNCHECKED))
        label += "" if item.is_whole else EXCERPT
        if not (
            item.text
            and self._packer.add(
                frame.WARNING, doc.key, label, item.text, *item.tokens, refs=item.refs
            )
        ):
            why = self._lack_of_room()
            return self._omit("preferences take at most a third" if is_preference else why)
        self._texts.add(item.text)
        self._items_left -= 1
        self._preferences_left -= is_preference
        self._preference_room -= len(frame.item(label, item.text)) * is_preference
        return True, self._reason(ranked, item.text)

    def _names_to_check(self, ranked: Ranked, text: str) -> list[str]:
        """The files and identifiers that history names, if anything was committed since."""
        names, since = code_names(text), ranked.candidate.docs[0].time
        return names if names and commits.has_any_since(self._workspace.index, since) else []

    def _find_removal(self, ranked: Ranked, names: list[str]) -> str:
        """The objection to history that names code which is gone. Else empty."""
        first, workspace = ranked.candidate.docs[0], self._workspace
        for name, commit in self._removed_code.find(names, first.time).items():
            if commit == first.ref:
                continue
            remover = Candidate(tuple(workspace.index.passages(commits.key_of(commit))[:1]))
            is_news = all(map(self._screen.admits, remover.docs)) and not self._screen.was_sent(
                tokens(remover)
            )
            if remover.docs and is_news and has_name(self._query.text, name):
                remark = f"took {name} out of the code"
                self._replacements.append(
                    Ranked(remover, ranked.chance, remark=remark, follows=first.key)
                )
            return f"names {name}, which commit {commit[:12]} took out of the code"
        return ""

    def _lack_of_room(self) -> str:
        return "no room" if self._packer.keys else "too long for the budget"

    def _omit(self, reason: str) -> tuple[bool, str]:
        self.omitted += 1
        return False, reason

    def _note(self, ranked: Ranked, note: catalog.Listed, room: int) -> _Item:
        """Of a long note, the passage that matched and the first, which says what it is about."""
        doc = ranked.candidate.docs[0]
        first = doc if doc.whole else self._workspace.index.first_passage(doc)
        text = "\n".join(passage.text for passage in dict.fromkeys([first, doc]))
        text = labels.titled(note, text)
        fitted = self._fitted(text, room, ranked.closest_line)
        return _Item(fitted, doc.whole and fitted == text, [catalog.token(note)])

    def _history(self, ranked: Ranked, room: int) -> _Item:
        candidate = ranked.candidate
        if candidate.kind == "commit":
            fitted = self._fitted(candidate.text, room)
            is_whole = candidate.docs[0].whole and fitted == candidate.text
            return _Item(fitted, is_whole, tokens(candidate))
        from rememo.recall.prompt import conversation

        if room < SMALLEST_EXCERPT:
            return _Item("", False, [])
        index, admits = self._workspace.index, self._screen.admits
        talk = conversation.thread(index, self._query, candidate, admits)
        text, refs = conversation.settled(talk, self._query, room - len(EXCERPT))
        return _Item(text, False, tokens(talk), refs)

    def _fitted(self, text: str, room: int, keep: str = "") -> str:
        """The text, or as much as fits of what matches the prompt and the line to `keep`."""
        if len(frame.quoted(text)) <= room:
            return text
        from rememo.recall.excerpts import excerpt

        about = f"{self._query.text}\n{keep}"
        return excerpt(text, room - len(EXCERPT), about) if room >= SMALLEST_EXCERPT else ""

    def _reason(self, ranked: Ranked, sent: str) -> str:
        """Why the item was chosen, naming only words that are in the text that was `sent`."""
        query = self._query
        shared, in_when = query.matches([sent, ranked.candidate.docs[0].when_lines])
        named = sorted(shared, key=lambda word: (-query.weights[word], word))[:_NAMED_WORDS]
        reasons = [
            ranked.follows and f"later than {ranked.follows}, and on its subject",
            named and f"shares {', '.join(named)}",
            in_when - shared and "matches a `when` line",
            ranked.is_close and "close in meaning",
        ]
        return "; ".join(str(reason) for reason in reasons if reason) or "the closest match"


def _is_preference(note: catalog.Listed) -> bool:
    return note.type == "user" or (note.type in ("feedback", "slot") and note.scope == "personal")
