"""Masks the users' text in a note's file, and leaves what rememo wrote around it."""

import re

from rememo.core.format import blocks
from rememo.core.format.exchange import AGENT, PLAN, SUBAGENT, SUMMARY, USER
from rememo.core.format.note import Note
from rememo.core.text import decode, rewritten
from rememo.notes.purge.mask import Mask
from rememo.store.files import authorship

_OWN_FIELDS = {
    *("id", "type", "status", "origin", "created", "updated", "expires", "sources", "seals"),
    *("host", "session", "started", "continues", "conversation", "siblings", "machine", "commit"),
    *("worktree", authorship.FIELD),
}
_KEY_FIELDS = ("supersedes", "supersedes_ids")
_MARKER = r"^<!-- /?rememo:.* -->$"
# A checkpoint's headings, and the labels by which its lines are read back.
_LABELS = (
    rf"^## .*|^- (?:(?:{USER}|{AGENT}|{PLAN}|{SUMMARY}|{SUBAGENT})"
    r"(?:, (?:refusing|answering|unattended))?"
    r"(?=[: ])|commit(?= )|pull request(?= ))|(?<=`): exit .*|(?<=`) fails \(exit.*"
    r"|\(\d+ (?:edits|more left out|more are in the conversation)\)"
)
_BLOCK = r"(?ms)^<!-- rememo:(\S+) -->\n(.*?)^<!-- /rememo:\1 ([0-9a-f ]*)-->$"


def masked_note(data: bytes, mask: Mask, *, is_checkpoint: bool) -> bytes:
    """A note's file, masked. It is the same bytes if it holds no trace."""
    if not mask.may_find(decode(data)):
        return data
    note = Note.parse(data)
    if note.problem:
        return rewritten(data, mask.text)
    fields = {
        name: new
        for name, old in note.fields.items()
        if name not in _OWN_FIELDS and (new := _masked_field(name, old, mask)) != old
    }
    own = f"(?m)({_MARKER}|{_LABELS})" if is_checkpoint else f"(?m)({_MARKER})"
    parts = re.split(own, note.body)
    parts[::2] = map(mask.text, parts[::2])
    body = _with_current_marks(note.body, "".join(parts), mask)
    header = re.sub(
        r"(?m)^\s*#.*", lambda line: mask.text(line[0]), note.with_fields(fields).header
    )
    if (header, body) == (note.header, note.body):
        return data
    return authorship.reworded(note, Note(body, header, crlf=note.crlf)).to_bytes()


def masked_task(data: bytes, mask: Mask) -> bytes:
    """A lesson's file with only its `task` masked, the field that quotes a user's request."""
    note = Note.parse(data)
    task = mask.text(note.text("task"))
    if task == note.text("task"):
        return data
    return (
        rewritten(data, mask.text) if note.problem else note.with_fields({"task": task}).to_bytes()
    )


def _masked_field(name: str, value: object, mask: Mask) -> object:
    if name in _KEY_FIELDS and isinstance(value, list):
        return [mask.key(key) if ":" in key else mask.path(key) for key in map(str, value)]
    return mask.json(value)


def _with_current_marks(old: str, new: str, mask: Mask) -> str:
    """The masked body, with its blocks' line marks made anew.

    Without its new mark, a masked line would pass for one that a person added to the block.
    """
    if old == new:
        return new
    added = {
        mask.text(line)
        for _, lines, marks in re.findall(_BLOCK, old)
        for line in lines.split("\n")
        if blocks.line_mark(line) not in marks.split()
    }

    def marked(block: re.Match[str]) -> str:
        ours = (line for line in block[2].split("\n") if line.strip() and line not in added)
        head = block[0][: block.start(3) - block.start()]
        return f"{head}{' '.join(map(blocks.line_mark, ours))} -->"

    return re.sub(_BLOCK, marked, new)
