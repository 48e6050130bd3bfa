"""Finds the rules that are due at an event, and words them for the agent.

This runs before every tool call. So the index is asked first, and only a rule that matches there
has its file read, and the session's work looked at.
"""

from collections.abc import Callable, Iterable, Iterator

from rememo.core import frame, globs
from rememo.core.events import Event
from rememo.core.format.rule import FINISH, HEADING, Rule, Trigger
from rememo.recall.packer import Packed, Packer
from rememo.recall.tool.files import touched
from rememo.rules import moments
from rememo.rules.work import Work
from rememo.store import refresh
from rememo.store.index import catalog
from rememo.store.state.sessions import Window
from rememo.store.workspace import Workspace

# The brief records a rule as sent under its token. Its moment is recorded with this added.
_REMINDED = " again"
_HELD_ONCE = (
    "This call did not run: it was sent back once, to remind you of these. Do what they still "
    "require, if anything. Then you may make the call again, and it will go through."
)
_HELD_ALWAYS = (
    "This call did not run, and the user has chosen to have it sent back each time. Do the work "
    "in a way that keeps to these, or ask the user."
)
_AT_THE_FINISH = (
    "You are asked this once, before you finish. If your work keeps to these, say so in a line. "
    "Otherwise put that right first."
)
_NEW = "The user has added or changed these since this session began."
_WITH_FILES = "They hold for the files that you have just opened."


def before_call(workspace: Workspace, window: Window, event: Event, work: Work) -> Packed:
    call = event.tool
    named = _matching(workspace, lambda t: any(moments.is_before(m, call) for m in t.on))
    due = {
        token: rule
        for token, rule in named
        if (rule.trigger.strict or not window.holds(token + _REMINDED))
        and not any(moments.has_words(call.command, words) for words in rule.trigger.unless)
        and (not rule.trigger.paths or _covers(rule.trigger, work.edited_in_session))
        and not _has_unless_passed(rule, work)
    }
    is_strict = any(rule.trigger.strict for rule in due.values())
    return _pack(
        due, _HELD_ALWAYS if is_strict else _HELD_ONCE, lambda rule: not rule.trigger.strict
    )


def at_finish(workspace: Workspace, window: Window, work: Work) -> Packed:
    due = {
        token: rule
        for token, rule in _unsent(workspace, window, lambda t: FINISH in t.on)
        if work.edited_in_turn
        and (not rule.trigger.paths or _covers(rule.trigger, work.edited_in_turn))
        and not _has_unless_passed(rule, work)
    }
    return _pack(due, _AT_THE_FINISH)


def with_files(workspace: Workspace, window: Window, event: Event) -> Packed:
    if not (files := touched(event.tool, workspace.worktree)):
        return Packed()
    due = _unsent(workspace, window, lambda t: t.is_for_files_only and _covers(t, files))
    return _pack(dict(due), _WITH_FILES)


def newly_accepted(workspace: Workspace, window: Window, notes: Iterable[catalog.Listed]) -> Packed:
    """Those of the rules that came, or were reworded, after the window had its brief."""
    unsent = {catalog.token(note): note for note in notes if not window.holds(catalog.token(note))}
    rules = {token: _rule_of(workspace, note) for token, note in unsent.items()}
    due = {t: rule for t, rule in rules.items() if rule and not rule.trigger.is_for_files_only}
    return _pack(due, _NEW, lambda _: False)


def _unsent(
    workspace: Workspace, window: Window, matches: Callable[[Trigger], bool]
) -> Iterator[tuple[str, Rule]]:
    found = _matching(workspace, matches)
    return ((token, rule) for token, rule in found if not window.holds(token + _REMINDED))


def _matching(
    workspace: Workspace, matches: Callable[[Trigger], bool]
) -> Iterator[tuple[str, Rule]]:
    """The matching rules, each after its note's token."""
    refresh.files_briefly(workspace)
    notes = _rule_notes(workspace)
    if refresh.recheck(workspace, [note.key for note in notes], trusts_watcher=True):
        notes = _rule_notes(workspace)  # Some were edited in place.
    for note in notes:
        indexed = Trigger(tuple(note.fields.get("on", ())), tuple(note.fields.get("paths", ())))
        if matches(indexed) and (rule := _rule_of(workspace, note)):
            yield catalog.token(note), rule


def _rule_of(workspace: Workspace, note: catalog.Listed) -> Rule | None:
    from rememo.store.pins import rule_in

    stored = workspace.files.usable(note.key)
    return stored and rule_in(workspace, stored)


def _rule_notes(workspace: Workspace) -> list[catalog.Listed]:
    """Newest first. Asking for the pinned notes spares the index a look at all the others."""
    rules = (note for note in catalog.pinned(workspace.index) if note.kind == "rule")
    return sorted(rules, key=lambda note: note.date, reverse=True)


def _covers(trigger: Trigger, files: Iterable[str]) -> bool:
    return any(globs.matches(file, glob) for file in files for glob in trigger.paths)


def _has_unless_passed(rule: Rule, work: Work) -> bool:
    unless = rule.trigger.unless
    return any(
        moments.has_words(line, words) for words in unless for line in work.passed_since_edit
    )


def _pack(
    due: dict[str, Rule], advice: str, is_last_time: Callable[[Rule], bool] = lambda _: True
) -> Packed:
    """`is_last_time` says whether a rule's moment is then used up in this window."""
    if not due:
        return Packed()
    packer = Packer(frame.HOST_BYTE_CAP, [HEADING], footer_room=len(advice))
    for token, rule in due.items():
        tokens = [token, token + _REMINDED] if is_last_time(rule) else [token]
        packer.add(HEADING, rule.key, "", rule.text, *tokens)
    return packer.packed(1, advice)._replace(omitted=0)
