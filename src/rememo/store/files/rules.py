"""The user's rules: pinned text that they wrote or accepted. Nobody else may change what stands.

Others may add lines beside a rule, which are marked as theirs. Any other change that would alter
the standing instructions is not made, and waits for review. So does an agent's retiring,
forgetting or overwriting of any note that the user wrote or imported.
"""

from typing import NamedTuple

from rememo.core.database import Database
from rememo.core.events import Actor
from rememo.core.format import blocks
from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.format.rule import Trigger
from rememo.core.text import digest, fingerprint, headline
from rememo.errors import BadInput, Proposed, ReadOnly
from rememo.store.files import authorship, slots
from rememo.store.files.journal import RELAYS, Journal
from rememo.store.files.reader import Files
from rememo.store.index import successions
from rememo.store.index.documents import Index
from rememo.store.state import proposals
from rememo.store.state.proposals import ProposedEdit

NO_NOTE = "/dev/null"  # as unified diffs name a missing side
_CONTEXT = 3  # lines
_BOOKKEEPING = (
    *("id", "origin", "created", "updated", "sources", "branch", "commit", "seals"),
    *("supersedes_ids", authorship.FIELD),
)
_LONGEST_QUOTED = 200  # characters
_SHORTEST_REFUSED = 12  # characters; a shorter line of a rejected passage may be used again


class Edit(NamedTuple):
    """One note before and after a change. None is a note that does not exist, or does not count."""

    key: Key
    old: Note | None
    new: Note | None


class Guard:
    """Stops anyone but the user from changing the user's rules. Use it under the write lock."""

    def __init__(self, files: Files, index: Index, journal: Journal) -> None:
        self._files, self._index, self._journal = files, index, journal
        self._state: Database = journal.state

    def check(self, edit: Edit, actor: Actor, action: str) -> None:
        """Raise unless the actor may make the edit, whose lines are already marked."""
        key, old, new = edit
        effects = side_effects(self._files, self._index, edit)
        on_rules = [other for other in effects if is_rule(other.key, other.old or other.new)]
        if key.scope == "team" and (retired := [other.key for other in on_rules if other.old]):
            raise BadInput(f"No team note can supersede your pinned {retired[0]}. Unpin it first.")
        if actor.origin == "user":
            return
        if on_rules or _instructions_in(key, old) != _instructions_in(key, new):
            self._propose(
                [edit, *effects], actor, action, "change the user's standing instructions"
            )
        if actor.origin == "agent" and (effects or _ends_users_note(edit, action)):
            self._propose([edit, *effects], actor, action, "retire a note of the user's")
        if new and may_hold_rules(key) and slots.is_pinned(key, new):
            self._check_not_refused(key, old, new)

    def _propose(self, edits: list[Edit], actor: Actor, action: str, effect: str) -> None:
        """Keep the change as a proposal and raise `Proposed`, unless it was rejected before."""
        key, old, new = edits[0]
        touched = [str(edit.key) for edit in (edits if old else edits[1:])]  # A new key is random.
        changed = [line for edit in edits for line in _hunks(edit, 0) if line[0] != "@"]
        owner, project = self._journal.owner(key), self._journal.project
        name = digest("\n".join([owner, *touched, *changed]), 8)
        subject = f"This would {effect} ({', '.join(touched)})"
        if name in proposals.rejected_marks(self._state, project):
            raise ReadOnly(f"{subject}, and they have rejected it before. Nothing was changed.")
        asker = source_of(actor.agent, actor.session, action)
        change = ProposedEdit("change", str(key), self._text(new), {asker: []}, self._text(old))
        proposals.put(self._state, project, change._replace(id=name), "waiting")
        raise Proposed(
            f"{subject}, so nothing was changed. It waits as proposal {name}, which the user can "
            "accept with `rememo review`. Do not try again."
        )

    def _text(self, note: Note | None) -> str | None:
        return self._journal.redact(note.to_bytes().decode()) if note else None

    def _check_not_refused(self, key: Key, old: Note | None, new: Note) -> None:
        """Raise if the edit pins a line that the user has rejected in review."""
        had = set(old.body.split("\n")) if old else set()
        lines = "\n".join(authorship.additions(new).values()).split("\n")
        added = [line for line in lines if line.strip() and line not in had]
        refused = proposals.rejected_marks(self._state, self._journal.project) if added else set()
        for text in [*added, "\n".join(added)]:
            if _fingerprint(text) in refused:
                raise ReadOnly(
                    f"The user has rejected {headline(text, _LONGEST_QUOTED)!r} in review, "
                    f"so {key} was not changed. Leave that text out."
                )


def may_hold_rules(key: Key) -> bool:
    """False for notes that other people write (team, host) or that programs rewrite."""
    return key.scope != "team" and not key.is_mounted and not key.is_rewritten


def is_rule(key: Key, note: Note | None) -> bool:
    return _instructions_in(key, note) is not None


def bears_on_rules(files: Files, index: Index, edit: Edit) -> bool:
    """Whether the edit changes which instructions stand."""
    key, old, new = edit
    effects = side_effects(files, index, edit)
    on_others = any(is_rule(other.key, other.old or other.new) for other in effects)
    return on_others or _instructions_in(key, old) != _instructions_in(key, new)


def side_effects(files: Files, index: Index, edit: Edit) -> list[Edit]:
    """The rules that an edit would supersede or bring back, and the user's notes it supersedes."""
    before, after = (
        successions.predecessors(index, edit.key, note) for note in (edit.old, edit.new)
    )
    effects = []
    for name in sorted((before ^ after) - {str(edit.key)}):
        others = set(successions.successors(index, name)) - {str(edit.key)}
        # Another successor keeps it retired, unless that is the note on its way to the team.
        stored = None if others and edit.key.scope != "team" else files.usable(name)
        if not stored or stored.key.is_slot:
            continue
        is_replaced = name in after and edit.key.scope != "team"
        if is_rule(stored.key, stored.note) or (
            is_replaced and is_by_user(stored.key, stored.note)
        ):
            sides = (stored.note, None) if name in after else (None, stored.note)
            effects.append(Edit(stored.key, *sides))
    return effects


def diff(edit: Edit) -> str:
    """A unified diff of the text, and of the fields that the edit changes."""
    key, before, after = edit
    if before and after and slots.is_pinned(key, after) and not slots.is_pinned(key, before):
        edit = Edit(key, None, after)  # All of its text is new to the brief.
    hunks = _hunks(edit, _CONTEXT)
    old, new = (edit.key if note else NO_NOTE for note in (edit.old, edit.new))
    return "\n".join([f"--- {old}", f"+++ {new}", *hunks]) if hunks else ""


def changed_fields(old: Note, new: Note) -> list[str]:
    names = {**old.fields, **new.fields}
    return [name for name in names if old.fields.get(name) != new.fields.get(name)]


def source_of(agent: str, session: str, action: str) -> str:
    """Who asked for a change: `host:session`, an agent's name, or a command such as `import`."""
    return action if action in RELAYS else Actor(agent, session=session).source


def refusal_marks(lines: list[str]) -> set[str]:
    """The fingerprints that stop these lines from being pinned, proposed or recalled again."""
    lines = [line for line in lines if line.strip()]
    telling = [line for line in lines if len(authorship.wording(line)) >= _SHORTEST_REFUSED]
    return {_fingerprint(text) for text in [*telling, "\n".join(lines)] if text}


def _ends_users_note(edit: Edit, action: str) -> bool:
    """Whether it retires or forgets a note of the user's, or writes over every line of it."""
    key, old, new = edit
    if not (old and is_by_user(key, old)):
        return False
    if not new:
        return action == "forget"
    lines = set(filter(str.strip, old.body.split("\n")))
    is_overwritten = action == "write" and lines and not any(line in new.body for line in lines)
    return new.has_ended or bool(is_overwritten)


def is_by_user(key: Key, note: Note | None) -> bool:
    """Whether the user wrote or imported this current note. Hand-written ones have no origin."""
    if not note or note.has_ended or key.is_rewritten:
        return False
    return note.text("origin").lower() in ("", "user", "imported")


def _instructions_in(key: Key, note: Note | None) -> tuple[object, ...] | None:
    """Everything about a note that decides which instructions stand. None if it gives none."""
    if not note or not may_hold_rules(key) or not slots.is_pinned(key, note):
        return None
    if note.status == "retired" and not key.is_slot:
        return None
    lines = [line.rstrip() for line in authorship.split(note)[0].split("\n") if line.strip()]
    settings = note.expires, note.flag("read_only"), note.text("id"), Trigger.of(note)
    return (lines, *settings) if lines else None


def _hunks(edit: Edit, context: int) -> list[str]:
    import difflib

    changed = changed_fields(edit.old or Note(), edit.new or Note()) if edit.new else []
    shown = [name for name in changed if name not in _BOOKKEEPING]
    old, new = (_as_shown(note, shown) for note in (edit.old, edit.new))
    return list(difflib.unified_diff(old, new, n=context, lineterm=""))[2:]


def _as_shown(note: Note | None, fields: list[str]) -> list[str]:
    if not note:
        return []
    values = {name: ", ".join(note.items(name)) or note.fields.get(name) for name in fields}
    header = [f"{name}: {value}" for name, value in values.items() if value]
    return [*header, *(blocks.without_markers(note.body).split("\n") if note.body else [])]


def _fingerprint(text: str) -> str:
    return fingerprint("\n".join(map(authorship.wording, text.split("\n"))))
