"""A conversation's outline: its turns, with only the entries that its checkpoint needs.

It stays small however long the session runs, so that a turn's end costs only what is new. It is
stored as JSON. In `turns`, an entry is `[seq, times]`. Where conversations are not kept, it is
`[0, times, id, kind, exit_status]`, and the next item of `words` has its text, detail and error.
"""

from collections import Counter
from collections.abc import Iterator

from rememo.core.entries import Entry
from rememo.sessions import checks, outcome, turns
from rememo.sessions.turns import LONGEST_QUOTE, Turn
from rememo.store.state.conversations import Conversation

MOST_MADE, MOST_STEPS = 12, 30  # commits and pull requests; steps of todo lists
_ROOM = 150_000  # characters, for all messages
_LEAST_COST = 1200  # characters that even a short message counts as
_RECENT = 20  # messages, which always stay


class Outline:
    def __init__(self, kept: list[Turn], left_out: int = 0) -> None:
        self.turns = kept or [Turn([])]
        self.left_out = left_out  # messages

    @classmethod
    def of(cls, conversation: Conversation) -> "Outline":
        if not conversation.outline:
            return cls.derive(conversation)
        return cls(turns.link(_load(conversation)), conversation.outline["left_out"])

    @classmethod
    def derive(cls, conversation: Conversation) -> "Outline":
        """Builds the outline again from all entries, keeping words that only the old one has."""
        held = {e.id: e for turn in _load(conversation) for e in turn if not e.seq}
        outline = cls(turns.divide(held.get(e.id, e) for e in conversation.entries()))
        outline._prune()
        return outline

    def add(self, entry: Entry) -> None:
        """An entry without a `seq` is stored nowhere else, so the outline keeps its words."""
        turns.extend(self.turns, [entry])

    def put_into(self, conversation: Conversation) -> None:
        self._prune()
        held = (entry for entry in turns.entries_of(self.turns) if not entry.seq)
        conversation.outline = {
            "turns": [list(map(_reference, turn.entries)) for turn in self.turns],
            "words": [[turns.quotable(entry.text), entry.detail, entry.error] for entry in held],
            "left_out": self.left_out,
        }

    def _prune(self) -> None:
        entries = list(turns.entries_of(self.turns))
        messages = self._messages_that_fit()
        last_of_its_kind = {e.kind: e for e in entries if e.kind not in turns.SPEAKERS}.values()
        needed = {
            *messages,
            *last_of_its_kind,
            *[entry for entry in entries if outcome.commits_and_pull_requests(entry)][-MOST_MADE:],
            *list(turns.last_mentions(entries).values())[-MOST_STEPS:],
        }
        runs = {run.entry: run.as_entry() for run in checks.runs_in(entries)}
        pruned: list[list[Entry]] = []
        for turn in self.turns:
            kept = [runs.get(e, e) for e in turn.entries if e in needed or e in runs or _is_edit(e)]
            if pruned and turn is not self.turns[-1] and messages.isdisjoint(kept):
                kept = pruned.pop() + kept
            pruned.append(_with_edits_merged(kept))
        self.turns = turns.link(pruned)

    def _messages_that_fit(self) -> set[Entry]:
        """Old answers go first, then the user's shortest prompts. The first message stays."""
        said = turns.said_in(self.turns)
        kept, excess = set(said), sum(map(_cost, said)) - _ROOM
        for message in sorted(said[1:-_RECENT], key=_worth):
            if excess > 0:
                kept.remove(message)
                excess -= _cost(message)
                self.left_out += 1
        return kept


def _cost(message: Entry) -> int:
    return max(_LEAST_COST, min(len(message.text), LONGEST_QUOTE))


def _worth(message: Entry) -> int:
    return 0 if message.kind in ("assistant", "report") else len(message.text)


def _is_edit(entry: Entry) -> bool:
    return entry.kind == "edit"


def _with_edits_merged(entries: list[Entry]) -> list[Entry]:
    """The entries with each file's last edit standing for all of its edits."""
    counts, last = Counter[str](), {}
    for place, entry in enumerate(entries):
        if _is_edit(entry):
            counts[entry.text] += entry.times
            last[entry.text] = place
    return [
        entry._replace(times=counts[entry.text]) if _is_edit(entry) else entry
        for place, entry in enumerate(entries)
        if not _is_edit(entry) or last[entry.text] == place
    ]


def _reference(entry: Entry) -> list[object]:
    facts = () if entry.seq else (entry.id, entry.kind, entry.exit_status)
    return [entry.seq, entry.times, *facts]


def _load(conversation: Conversation) -> Iterator[list[Entry]]:
    """The entries of each turn in the stored outline."""
    stored = conversation.outline.get("turns", ())
    words = iter(conversation.outline.get("words", ()))
    found = conversation.entries_at([seq for turn in stored for seq, *_ in turn])
    for turn in stored:
        entries = []
        for seq, times, *facts in turn:
            if facts:
                (id_, kind, status), (text, detail, error) = facts, next(words)
                entry = Entry(id_, kind, text, exit_status=status, detail=detail, error=error)
                entries.append(entry._replace(times=times))
            elif seq in found:  # A repair of the state may have lost it.
                entries.append(found[seq]._replace(times=times))
        yield entries
