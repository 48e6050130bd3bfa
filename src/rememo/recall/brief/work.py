"""The part of a brief that hands work over: one checkpoint in full, and others in short."""

from rememo.core import frame
from rememo.core.format.checkpoint import Checkpoint
from rememo.core.format.exchange import USER
from rememo.core.period import local_day
from rememo.recall.brief import changes, handoff
from rememo.recall.brief.offer import Offer
from rememo.recall.brief.outdated import Outdated
from rememo.recall.brief.repeats import NewsPacker
from rememo.recall.brief.saved import SavedCheckpoint
from rememo.store.index import catalog, messages
from rememo.store.workspace import Workspace

OWN = "### This session so far"
EARLIER = "### Earlier work here, by another session; the user may want something else now"
OTHERS = "### Other sessions"
_OLDER = "None lately. The last was on {date}; to go on with that work, read {key}."

# Shares of the brief's budget for the checkpoint that is given in full: as a rule, and at most.
_FULL_SHARE, _LONG_SHARE = 0.59, 0.76
# Shares for all that comes before the index of notes. After a compaction, others matter less.
_SHARE_AFTER_COMPACTION, _SHARE_AT_START = 0.78, 0.88
_ANCESTOR_ROOM = 600  # characters
_TYPED = 500  # characters of a message that count as typed; a longer one is mostly pasted
_MOST_OTHERS = 8


class Work:
    def __init__(self, workspace: Workspace, packer: NewsPacker, offer: Offer) -> None:
        self._workspace, self._packer, self._offer = workspace, packer, offer
        self._outdated = Outdated(workspace)
        share = _SHARE_AFTER_COMPACTION if offer.is_own else _SHARE_AT_START
        self._kept_free = int(packer.budget * (1 - share))

    def add_checkpoint(self, saved: SavedCheckpoint, reserved: int) -> bool:
        """False if it did not fit. `reserved` is room that other parts of the brief need.

        A resumed session that holds its own checkpoint has seen the turns since, and gets neither.
        """
        checkpoint, token = self._checked(saved), f"checkpoint {saved.key}"
        moved = changes.moved_since(self._workspace, saved)
        if self._offer.is_own and token in self._packer.held:
            checkpoint = Checkpoint(focus=checkpoint.focus, remarks=checkpoint.remarks)
            if not (moved or checkpoint.focus or checkpoint.remarks):
                return True
        heading = OWN if self._offer.is_own else EARLIER
        label = f"{saved.key} · {saved.date} · {saved.host or 'file'}"
        tail = f"\nSince this checkpoint: {moved}" if moved else ""
        free = self._packer.room(heading, label) - len(tail)
        room = min(max(free - reserved, free // 2), self._room_for(checkpoint))
        while room > 0:  # Text that is not ASCII reaches the hosts' cap in bytes first.
            text = handoff.full(checkpoint, room, handoff_is_current=saved.has_current_handoff)
            if self._add(heading, saved, label, f"Checkpoint\n{text}{tail}", token):
                return True
            room = room * 4 // 5
        return False

    def add_others(self) -> int:
        """Adds the other sessions, newest first, while the room lasts. Returns how many did not."""
        full, _, chain, others = self._offer
        if not (chain or others):
            self._point_to_older()
        ancestors = [saved for saved in chain if saved is not full]
        shown = 0
        for saved in sorted(
            [*ancestors, *others[:_MOST_OTHERS]], key=lambda s: s.date, reverse=True
        ):
            heading, text = self._in_short(saved)
            where = changes.whereabouts(self._workspace, saved)
            label = f"{saved.key} · {local_day(saved.date)} · {where}"
            fits = self._packer.room(heading, label) - len(text) >= self._kept_free
            shown += fits and self._add(heading, saved, label, text)
        return len(ancestors) + len(others) - shown

    def _point_to_older(self) -> None:
        """Work that is no longer recent is not handed over, but the agent should know of it."""
        for note in catalog.checkpoints(self._workspace.index, limit=1):
            self._packer.add_line(
                OTHERS, frame.quoted(_OLDER.format(date=local_day(note.date), key=note.key))
            )

    def _room_for(self, checkpoint: Checkpoint) -> int:
        """The usual share of the budget, or more once the user's words would fill half of it."""
        usual, most = (int(self._packer.budget * share) for share in (_FULL_SHARE, _LONG_SHARE))
        words = sum(min(len(m.text), _TYPED) for m in checkpoint.exchange if m.role == USER)
        return min(max(usual, usual // 2 + words), most)

    def _in_short(self, saved: SavedCheckpoint) -> tuple[str, str]:
        """(heading, text): a few lines for a part of the work that is handed over, or else one."""
        chain, checkpoint = self._offer.chain, self._checked(saved)
        if not saved.has_current_handoff:
            checkpoint = checkpoint._replace(handoff="")
        later = chain[: chain.index(saved)] if saved in chain else ()
        is_before = self._offer.full in later
        if saved not in chain or (saved.is_scripted and not is_before):
            return OTHERS, handoff.line(checkpoint)
        lines = handoff.earlier(checkpoint, [other.content for other in later], _ANCESTOR_ROOM)
        return EARLIER, "\n".join(["Before that:" if is_before else "After that:", *lines])

    def _checked(self, saved: SavedCheckpoint) -> Checkpoint:
        """Its content, with what has since been forgotten or superseded marked."""
        return self._outdated.marked(saved.content, messages.key_of(saved.host, saved.session))

    def _add(self, heading: str, saved: SavedCheckpoint, label: str, text: str, *sent: str) -> bool:
        return self._packer.add(heading, saved.key, label, self._workspace.redact(text), *sent)
