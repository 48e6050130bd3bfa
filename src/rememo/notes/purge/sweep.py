"""Masks every row of the state and every file of the home that a purge reaches.

Each table and column is taken to hold users' text unless it is listed here as rememo's own, so one
that a later migration adds is covered from the start.
"""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from rememo.core import disk
from rememo.core.format.keys import CHECKPOINTS, INDEX_NAME, Key, is_key
from rememo.core.format.note import MAX_BYTES, Note
from rememo.core.secrets.phrases import clues_in, lower
from rememo.core.secrets.scan import MARK
from rememo.core.text import decode, is_unicode, one_line
from rememo.notes.edit import draft_paths
from rememo.notes.purge.mask import IN_A_NAME, Mask
from rememo.notes.purge.traces import Traces
from rememo.records import Masked
from rememo.store.files import slots
from rememo.store.index.sweep import Progress
from rememo.store.state import versions
from rememo.store.workspace import Workspace

_ROWS_AT_ONCE = 100  # in one transaction, so that no hook waits for long
_LARGEST_READ = 16 * MAX_BYTES
_MOST_EXAMPLES = 3  # for each place
_CONTEXT = 40  # characters on either side of a change, in an example
_COMMON = 1000  # uses from which a word is not rare
_MOST_NAMED = 12  # rare words in a report


class _TablePolicy(NamedTuple):
    place: str  # what its rows are called in a report
    own: str = ""  # further columns that hold no users' text; `*` for all
    project: str = "NULL"  # SQL for a row's project, if it has no such column


_OWN_EVERYWHERE = "id project host session time status action version agent directory updated"
_OF_SESSION = "(SELECT project FROM sessions WHERE sessions.id = session)"
_LOG = "lines of the log"
_TABLES = {
    "entries": _TablePolicy(
        "messages", "branch kind", "(SELECT project FROM conversations c WHERE c.id = conversation)"
    ),
    "conversations": _TablePolicy("session digests", "captured"),
    "versions": _TablePolicy("old versions", "owner note_id", "owner"),
    "proposals": _TablePolicy("proposals", "batch fingerprint kind sources"),
    "audit": _TablePolicy(_LOG),
    "injected_items": _TablePolicy(
        _LOG, "ref addon lender", "(SELECT project FROM audit WHERE audit.id = entry)"
    ),
    **dict.fromkeys(["sent", "memos", "calls"], _TablePolicy(_LOG, project=_OF_SESSION)),
    "agents": _TablePolicy("agent records", "permission parent reply_to"),
    "agent_lines": _TablePolicy(
        "agent records", "role", "(SELECT project FROM agents WHERE agents.id = agent)"
    ),
    "mail": _TablePolicy("agent records", project=_OF_SESSION),
    "jobs": _TablePolicy("job records", "kind payload receipt"),
    "marks": _TablePolicy("job records", "name"),
    **dict.fromkeys(["sessions", "anchors", "receipts", "injections"], _TablePolicy("", "*")),
    **dict.fromkeys(["pauses", "paused_entries", "purged"], _TablePolicy("", "*")),
}
_JSON = ("conversations.outline", "conversations.position", "marks.value", "memos.memo")
_TEXT_IN_A_CONVERSATION = ("memo", "masked", "words")  # of its position and its outline


class _Row(NamedTuple):
    table: str
    identity: Any  # the values of its primary key
    project: str | None
    texts: dict[str, Any]  # by column, those that may hold users' text


class PurgeTally:
    """What a purge changed, or would change, and what it saw and left."""

    def __init__(self, rare_words: Iterable[str]) -> None:
        self.counts = Counter[str]()  # by place, such as `notes`
        self.elsewhere = 0  # messages of other projects that hold a trace
        self.holders: set[str] = set()  # the notes, commits and files that were left as they are
        self.unread: set[str] = set()  # files, each with the reason
        self.left: list[str] = []  # texts in the state that still hold a trace
        self._examples: dict[str, dict[str, None]] = {}
        self._uses = dict.fromkeys(rare_words, 0)
        self._spellings: dict[str, dict[str, None]] = {}

    def add(self, place: str, example: str = "") -> None:
        self.counts[place] += 1
        examples = self._examples.setdefault(place, {})
        if example and len(examples) < _MOST_EXAMPLES:
            examples[example] = None

    def count_rare_words(self, text: str) -> None:
        """Count the rare words in a text that remains after the purge."""
        for word in clues_in(self._uses, lowered := lower(text) if self._uses else ""):
            start = lowered.index(word)
            self._spellings.setdefault(word, {})[text[start : start + len(word)]] = None
            self._uses[word] += lowered.count(word)
            if self._uses[word] >= _COMMON:
                del self._uses[word]

    def masked(self) -> tuple[Masked, ...]:
        return tuple(Masked(at, n, tuple(self._examples[at])) for at, n in self.counts.items())

    def remaining(self) -> tuple[str, ...]:
        """The rare words that remain, rarest first, as they are spelled there."""
        rarest = sorted(filter(self._uses.get, self._uses), key=self._uses.__getitem__)
        return tuple(
            spelling for word in rarest[:_MOST_NAMED] for spelling in self._spellings[word]
        )


class PurgeSweep:
    """One pass over a home. The purge of a note leaves other notes; that of a text masks them."""

    def __init__(
        self, workspace: Workspace, traces: Traces, *, all_projects: bool, dry_run: bool
    ) -> None:
        self.workspace, self.traces, self.all_projects = workspace, traces, all_projects
        self._dry_run, self._state = dry_run, workspace.state
        self._own = (workspace.project.id, "personal", None)  # as rows name their project
        self.tally = PurgeTally(traces.rare_words)
        patterns = workspace.secret_patterns if traces.secrets else {}
        self.mask = Mask(traces, patterns)  # for this project and the personal scope
        self.mask_elsewhere = Mask(traces, patterns, at_home=False)
        # Whether a personal note is masked, now or by a purge that was killed.
        self.touches_personal = traces.key.startswith("personal:")

    def folders(self) -> list[Path]:
        others = sorted(self.workspace.home.projects.glob("*")) if self.all_projects else []
        return list(dict.fromkeys([self.workspace.folder, self.workspace.home.personal, *others]))

    def mask_rows(self, progress: Progress | None = None) -> None:
        """Reports its progress through the messages, which are nearly all of the work."""
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        for name in self._state.column(query):
            if (table := _TABLES.get(name, _TablePolicy(name))).own != "*":
                self._mask_table(name, table, progress if name == "entries" else None)

    def mask_files(self) -> None:
        home, key = self.workspace.home, self.traces.key
        for folder in self.folders():
            for path in self._files_in(folder):
                if (data := self._read(path)) is not None:
                    self._mask_among_notes(folder, path, data)
        of_note = draft_paths(home, Key.parse(key)) if key else []
        for path in draft_paths(home):
            if path in of_note:
                self._delete(path)
            elif data := self._read(path):
                self._rewrite(path, data, "drafts", self.mask)
        for path in home.state.iterdir():
            is_own = path.name.startswith(("state.db", "projects.json")) or path.suffix == ".lock"
            if path.is_file() and not is_own and self.mask.finds(decode(self._read(path) or b"")):
                self._delete(path)

    def _mask_table(self, name: str, table: _TablePolicy, progress: Progress | None) -> None:
        described = self._state.rows("SELECT name, type, pk FROM pragma_table_info(?)", [name])
        own = f"{_OWN_EVERYWHERE} {table.own}".split()
        columns = [
            c for c, kind, _ in described if c not in own and kind not in ("INTEGER", "REAL")
        ]
        keys = [f'"{column}"' for column, _, is_key in described if is_key] or ["rowid"]
        project = "project" if any(c == "project" for c, _, _ in described) else table.project
        quoted, size = [f'"{column}"' for column in columns], len(keys)
        select = f"SELECT {', '.join([*keys, project, *quoted])} FROM {name}"
        where = " AND ".join(f"{key} = ?" for key in keys)
        update = f"UPDATE OR REPLACE {name} SET {' = ?, '.join(quoted)} = ? WHERE {where}"

        def parse(row: Any) -> _Row:
            texts = dict(zip(columns, row[size + 1 :], strict=True))
            return _Row(name, row[:size], row[size], texts)

        # This only reads, so it stops no writer.
        rows = map(parse, self._rows_to_check(name, select, size, progress) if columns else ())
        found = [row.identity for row in rows if self._tally_row(row)]
        for start in range(0, 0 if self._dry_run else len(found), _ROWS_AT_ONCE):
            with self._state.transaction():  # Each row is read again: a hook may have changed it.
                for identity in found[start : start + _ROWS_AT_ONCE]:
                    # A masked proposal is not what was proposed.
                    if name == "proposals" or self._repeats_a_file(name, identity):
                        self._state.run(f"DELETE FROM {name} WHERE {where}", identity)
                    elif row := self._state.row(f"{select} WHERE {where}", identity):
                        self._state.run(update, [*self._masked_row(parse(row)).values(), *identity])

    def _rows_to_check(
        self, name: str, select: str, at: int, progress: Progress | None
    ) -> Iterator[Any]:
        """The rows that may hold a trace. Most messages do not, and are ruled out in groups."""
        rows, done = self._state.run(select), 0
        total = self._state.value(f"SELECT count(*) FROM {name}") if progress else 0
        while group := rows.fetchmany(16):
            is_alike = name == "entries" and len({row[at] for row in group}) == 1
            text = "\n".join([v for row in group for v in row[at + 1 :] if v]) if is_alike else ""
            if not is_alike or self.mask.may_find(text):
                yield from group
            elif self._covers(group[0][at]):
                self.tally.count_rare_words(text)
            if progress:
                progress(done := min(done + len(group), total), total)

    def _tally_row(self, row: _Row) -> bool:
        """Enters the row in the tally, and returns whether it is to be masked."""
        name, identity, project, old = row
        new, tally, is_covered = self._masked_row(row), self.tally, self._covers(project)
        if name == "entries" and is_covered:
            tally.count_rare_words(_joined(new.values()))
        if new == old or (is_covered and self._repeats_a_file(name, identity)):
            return new != old
        key = self.traces.key
        if name == "versions" and key:
            is_purged = old["key"] == key and project in self._own
            may_change = is_purged or (is_covered and f":{CHECKPOINTS}" in old["key"])
        else:  # A personal note's key is listed wherever the note was sent.
            lists_keys = name in ("sent", "audit", "injected_items") and key.startswith("personal:")
            may_change = is_covered or lists_keys
        if not may_change:
            tally.left.append(_joined(old.values()))
            tally.holders |= {f"the history of {old['key']}"} if is_covered else set()
            tally.elsewhere += name == "entries"
        # The purge itself adds rows that hold only the note's key.
        elif any(old[column] != new[column] for column in old.keys() - {"key", "item", "reason"}):
            is_prose = name in ("entries", "proposals")
            shown = _example(_joined(old.values()), _joined(new.values())) if is_prose else ""
            tally.add(_TABLES.get(name, _TablePolicy(name)).place, shown)
        return may_change

    def _masked_row(self, row: _Row) -> dict[str, Any]:
        name, _, project, texts = row
        mask = self.mask if project in self._own else self.mask_elsewhere
        masked = {c: _masked_value(f"{name}.{c}", value, mask) for c, value in texts.items()}
        if name == "versions":
            is_checkpoint = f":{CHECKPOINTS}" in texts["key"]
            masked["key"] = mask.key(texts["key"])
            masked["content"] = mask.note(texts["content"] or b"", is_checkpoint=is_checkpoint)
        return masked

    def _covers(self, project: str | None) -> bool:
        return self.all_projects or project in self._own

    def _repeats_a_file(self, name: str, identity: Any) -> bool:
        """Whether the row is a note's current version, which the pass over the files deals with."""
        query = "SELECT action FROM versions WHERE id = ?"
        return name == "versions" and self._state.value(query, identity) == versions.CURRENT

    def _files_in(self, folder: Path) -> Iterator[Path]:
        """The notes, and the copies of them that editors and file-sync tools have left."""
        for parent, folders, names in os.walk(folder, onerror=self._report_unread):
            folders[:] = [name for name in folders if name not in (".history", ".git")]
            for path in (Path(parent, name) for name in names):
                is_text = ".md" in path.name.lower() or path.name.endswith(disk.TEMPORARY_SUFFIX)
                if is_text and not path.is_symlink() and os.path.isfile(path):
                    yield from [path] if path != folder / f"{INDEX_NAME}.md" else []

    def _read(self, path: Path) -> bytes | None:
        """None for a file that cannot be read, which the report then names."""
        try:
            if path.stat().st_size <= _LARGEST_READ:
                return path.read_bytes()
            self.tally.unread.add(f"{path}, which is too large to read")
        except OSError as error:
            self._report_unread(error)
        return None

    def _report_unread(self, error: OSError) -> None:
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            self.tally.unread.add(f"{error.filename}, which cannot be read")

    def _mask_among_notes(self, folder: Path, path: Path, data: bytes) -> None:
        is_personal = folder == self.workspace.home.personal
        is_own = is_personal or folder == self.workspace.folder
        mask, name = self.mask if is_own else self.mask_elsewhere, path.relative_to(folder)
        key = Key("personal" if is_personal else "project", name.as_posix().removesuffix(".md"))
        is_note = path.suffix == ".md" and not any(part[0] == "." for part in name.parts)
        if path.name.endswith(disk.TEMPORARY_SUFFIX):
            if mask.finds(decode(data)):
                self._delete(path)
        elif is_note and key.is_checkpoint:
            self._rewrite(path, data, "checkpoints", mask)
        elif is_note and not self.traces.key:
            self._mask_note(folder, key, data, mask)
        elif not (is_own and is_note and str(key) == self.traces.key):  # the purged note
            self.tally.count_rare_words(decode(data))
            is_named = is_own and is_note and is_key(key)
            if self._is_readable(path, data, mask) and mask.note(data) != data:
                self.tally.holders.add(str(key if is_named else path))

    def _mask_note(self, folder: Path, key: Key, data: bytes, mask: Mask) -> None:
        """Mask a note's text, and its file name if that holds a trace."""
        path, renamed = (folder / f"{name}.md" for name in (key.path, mask.path(key.path)))
        holds_trace = renamed != path or mask.note(data) != data
        if key.scope == "personal":
            was_masked = any(mark in f"{key} {decode(data)}" for mark in (IN_A_NAME, MARK))
            self.touches_personal |= holds_trace or was_masked
        is_agent = self.workspace.actor.origin != "user"
        if holds_trace and is_agent and slots.is_pinned(key, Note.parse(data)):
            self.tally.holders.add(f"{key}, which only the user can change")
            return
        self._rewrite(path, data, "notes", mask, mask.key(str(key)))
        if renamed != path:
            self.tally.add("file names", mask.key(str(key)))
            if not self._dry_run:
                with self.workspace.locked():
                    _rename(path, renamed, folder)

    def _is_readable(self, path: Path, data: bytes, mask: Mask) -> bool:
        """False for a file that is not Unicode. It is named unless it surely holds no trace."""
        if is_unicode(data):
            return True
        is_ascii = "".join(map("".join, self.traces[:4])).isascii()
        if not is_ascii or mask.finds(data.decode("latin1")):
            self.tally.unread.add(f"{path}, which is not in UTF-8. Save it as that, and repeat")
        return False

    def _rewrite(self, path: Path, old: bytes, place: str, mask: Mask, label: str = "") -> None:
        """Edit one file under the lock, without the writer, which would keep the old version."""
        is_checkpoint = place == "checkpoints"
        new = mask.note(old, is_checkpoint=is_checkpoint)
        if self._is_readable(path, old, mask) and new != old:
            shown = _example(*(Note.parse(data).body for data in (old, new)))
            self.tally.add(place, f"{label}  {shown}".strip())
            if not self._dry_run:
                with self.workspace.locked(), suppress(FileNotFoundError):
                    disk.save(path, mask.note(path.read_bytes(), is_checkpoint=is_checkpoint))

    def _delete(self, path: Path) -> None:
        self.tally.add("working files")
        if not self._dry_run:
            disk.unlink(path)


def _masked_value(column: str, value: Any, mask: Mask) -> Any:
    if not isinstance(value, str):
        return value
    if column not in _JSON:
        return mask.text(value)
    old = json.loads(value)
    if column.startswith("conversations."):
        new = old | {name: mask.json(old[name]) for name in _TEXT_IN_A_CONVERSATION if name in old}
    else:  # A mark with no spaces in its strings holds dates, digests and keys.
        is_own = column == "marks.value" and " " not in json.dumps(old, separators=(",", ":"))
        new = old if is_own else mask.json(old)
    return value if new == old else json.dumps(new)


def _joined(values: Iterable[Any]) -> str:
    return "\n".join(decode(v) if isinstance(v, bytes) else str(v) for v in values if v)


def _example(old: str, new: str) -> str:
    """The new text around its first change. It never shows what was masked."""
    at = next((i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), 0)
    start = new.rfind("\n", 0, at) + 1
    if start < at - _CONTEXT:  # Begin at a word, in scripts that have spaces.
        start = new.find(" ", at - _CONTEXT, at) + 1 or at - _CONTEXT
    return one_line(new[start : at + 2 * _CONTEXT].partition("\n")[0])


def _rename(path: Path, renamed: Path, folder: Path) -> None:
    if renamed.exists():
        renamed = renamed.with_stem(f"{renamed.stem}-{os.urandom(3).hex()}")
    disk.make_folder(renamed.parent)
    disk.patiently(lambda: path.rename(renamed))
    for parent in path.relative_to(folder).parents[:-1]:
        with suppress(OSError):  # Only empty folders go.
            (folder / parent).rmdir()
