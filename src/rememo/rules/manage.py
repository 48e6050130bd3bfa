"""`rule add`, `rule set`, `rule list` and `rule export`."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from rememo.core import disk
from rememo.core.format import blocks
from rememo.core.format.keys import Key
from rememo.core.format.note import MAX_BYTES, Note, one_of
from rememo.core.format.rule import FINISH, TOOL, Rule, Trigger
from rememo.core.text import encodable, fingerprint, one_line, unix_newlines
from rememo.errors import BadInput, BrokenFile, ReadOnly
from rememo.learn import new_notes
from rememo.learn.consolidation import rule_that_covers
from rememo.records import RuleAdded, RuleList, RulesExported, RuleUse
from rememo.sessions.sources import message_at, sessions_among
from rememo.store import pins
from rememo.store.fields import checked_glob
from rememo.store.files import validate
from rememo.store.files.rules import is_rule
from rememo.store.state import injections, proposals
from rememo.store.state.proposals import ProposedEdit
from rememo.store.workspace import Workspace

EXPORTED_BLOCK = "rules"  # the name of the exported part of a file
_EXPORT_HEADING = "## Rules"
OneOrMany = str | Iterable[str]
_GUIDE_SUFFIXES = ("", ".md", ".mdc", ".mdx", ".markdown", ".txt")  # `.cursorrules` has none.


def add(
    workspace: Workspace,
    text: str,
    on: OneOrMany,
    paths: OneOrMany,
    unless: OneOrMany,
    strict: bool,
    scope: str | None,
) -> RuleAdded:
    """Saves the user's rule. Anyone else's is proposed."""
    validate.check_size(len(text))
    if not (text := unix_newlines(encodable(text)).strip()):
        raise BadInput("The rule has no text.")
    scope = one_of("scope", scope, ("project", "personal")) or "project"
    workspace.files.path(Key(scope, "rule"))  # This raises if the scope is out of reach.
    given = check_trigger(workspace, on, paths, unless, strict)
    actor = workspace.actor
    edit = new_notes.propose_rule(workspace, text, given, {actor.source: []}, scope)
    moment = Trigger.of(edit.note).in_words()
    redacted = tuple(workspace.redaction("\n".join([text, *given.on, *given.unless])).kinds)
    with workspace.locked():
        if twin := _same_rule(workspace, edit):
            return RuleAdded(twin, moment, repeat=True)
        if actor.origin != "user":
            return RuleAdded(edit.key, moment, _propose(workspace, edit), redacted=redacted)
        written = new_notes.save(workspace, edit._replace(sources={}), "user", action="remember")
    return RuleAdded(str(written.key), moment, redacted=redacted, warnings=written.warnings)


def set_moment(
    workspace: Workspace,
    wanted: str,
    on: OneOrMany,
    paths: OneOrMany,
    unless: OneOrMany,
    strict: bool,
    if_version: str | None,
) -> RuleAdded:
    """Gives a rule this moment in place of the one that it has."""
    key = workspace.files.resolve(wanted)
    trigger = check_trigger(workspace, on, paths, unless, strict)

    def edit(old: Note | None) -> Note:
        note = old or workspace.files.require(key).note
        if key.is_slot or not is_rule(key, note):
            raise BadInput(f"{key} is no rule of its own. Save its text with `rememo rule add`.")
        return trigger.set_on(note)

    written = workspace.writer.change(key, edit, "write", if_version=if_version)
    return RuleAdded(str(key), workspace.redact(trigger.in_words()), warnings=written.warnings)


def check_trigger(
    workspace: Workspace, on: OneOrMany, paths: OneOrMany, unless: OneOrMany, strict: bool
) -> Trigger:
    """The trigger as it is stored. Raises if it could never fire as meant."""
    on, unless = _distinct(on), _distinct(unless)
    for moment in on:
        if moment == TOOL or moment.startswith("-") or _has_operator(moment):
            raise BadInput(
                f"Bad moment {moment!r}. Give the first words of one command, such as 'git push', "
                f"or {TOOL}NAME, or {FINISH}."
            )
    if bad := next(filter(_has_operator, unless), ""):
        raise BadInput(f"Bad `unless` {bad!r}. Give words of one command, such as 'make lint'.")
    if (unless or strict) and not on:
        raise BadInput("`unless` and `strict` need a moment. Give one with `on`.")
    paths = _distinct(checked_glob(workspace, glob) for glob in _distinct(paths))
    return Trigger(on, paths, unless, strict)


def listing(workspace: Workspace) -> RuleList:
    usage = injections.usage(workspace.state, workspace.project.id)
    waiting = proposals.with_status(workspace.state, workspace.project.id, "waiting")
    return RuleList(
        tuple(_use_of(workspace, rule, usage) for rule in pins.standing_rules(workspace)),
        sum(edit.kind == "rule" for edit in waiting),
    )


def export(workspace: Workspace, file: str | Path) -> RulesExported:
    """Rewrites the marked part of the file, and leaves every other byte as it is."""
    path = (workspace.directory / Path(file).expanduser()).resolve()
    is_usable = not path.exists() or (path.is_file() and path.stat().st_size <= MAX_BYTES)
    if not is_usable or path.suffix.lower() not in _GUIDE_SUFFIXES:
        raise BadInput(f"{path} is no Markdown file. Name one, such as AGENTS.md.")
    data = path.read_bytes() if path.exists() else b""
    if (old := data.decode(errors="replace")).encode() != data or "\0" in old:
        raise BrokenFile(f"{path} is not in UTF-8, so it was left alone. Convert it.")
    rules = [rule for rule in pins.standing_rules(workspace) if rule.key.startswith("project:")]
    block = "\n".join([_EXPORT_HEADING, "", *map(_as_markdown, rules)]) if rules else ""
    is_crlf = old.count("\r\n") == old.count("\n") > 0 or f"{EXPORTED_BLOCK} -->\r\n" in old
    newline = "\r\n" if is_crlf else "\n"
    body = old.replace(newline, "\n").removesuffix("\n")
    if (new := blocks.replace(body, EXPORTED_BLOCK, block)) != body:
        new = f"{new if body else new.lstrip()}\n".replace("\n", newline)
        disk.save(path, new.encode(), private=False)
    return RulesExported(str(path), len(rules))


def _distinct(values: OneOrMany) -> tuple[str, ...]:
    values = [values] if isinstance(values, str) else values
    return tuple(dict.fromkeys(filter(None, (one_line(encodable(value)) for value in values))))


def _has_operator(words: str) -> bool:
    return bool(set("|&;<>") & set(re.sub(r"""(["']).*?\1""", "", words)))


def _same_rule(workspace: Workspace, edit: ProposedEdit) -> str:
    """The key of a rule that makes this one needless. The user's must be the very same."""
    if workspace.actor.origin != "user":
        return rule_that_covers(workspace, edit)
    wanted = (edit.scope, fingerprint(edit.note.body), Trigger.of(edit.note))
    for rule in pins.standing_rules(workspace):
        if (Key.parse(rule.key).scope, fingerprint(rule.text), rule.trigger) == wanted:
            return rule.key
    return ""


def _propose(workspace: Workspace, edit: ProposedEdit) -> str:
    """Returns the proposal's id. One with the same text is replaced, but lends its moment."""
    state, project, said = workspace.state, workspace.project.id, fingerprint(edit.gist)
    if said in proposals.rejected_marks(state, project):
        raise ReadOnly("The user has rejected this rule before. Nothing was saved.")
    with state.transaction():
        for other in proposals.with_status(state, project, "waiting"):
            if (other.kind, other.fingerprint) == ("rule", said):
                proposals.drop(state, other.id)
                kept = other if Trigger.of(edit.note) == Trigger() else edit
                edit = kept._replace(sources=other.sources | edit.sources)
        return proposals.put(state, project, edit, "waiting")


def _use_of(workspace: Workspace, rule: Rule, usage: Sequence[injections.Usage]) -> RuleUse:
    stored = workspace.files.usable(rule.key)
    note = stored.note if stored else Note()
    sources, since = note.items("sources"), note.text("created")
    messages = {
        s: message_at(workspace.state, workspace.project.id, s) for s in sources if "#" in s
    }
    again = [source for source, message in messages.items() if message and message.time > since]
    sendings = [use for use in usage if use.key == rule.key]
    return RuleUse(
        rule.key,
        rule.text,
        *rule.trigger,
        moment=rule.trigger.in_words(),
        said=sessions_among(sources),
        sent=len({(use.host, use.session) for use in sendings}),
        held=sum(use.action == "hold" for use in sendings),
        said_again=sessions_among(again),
        version=stored.version if stored else "",
    )


def _as_markdown(rule: Rule) -> str:
    when = f" ({rule.trigger.in_words()})" if rule.trigger != Trigger() else ""
    if "\n" in rule.text and not when:
        return rule.text
    return f"- {rule.text.removeprefix('- ')}{when}".replace("\n", "\n  ")
