"""Codex's memories. A model writes them, for all projects together, so they are read leniently."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from rememo import hosts
from rememo.importers import dates, folders
from rememo.importers.base import (
    Destination,
    Importer,
    Problems,
    SourceNote,
    note_of,
    of_this_project,
)

_FOLDERS = ("memories", "memories_v2")
_WORKING_FILES = ("raw_memories.md", "phase2_workspace_diff.md", "instructions.md")
_FIELD = re.compile(r"(?i)(thread_id|updated_at|rollout_path|cwd|git_branch): *(.*)")
_TOPIC = "codex"
_SAYS_SOMETHING = re.compile(r"(?m)^ *[^#\s]")  # a line that is no heading


def read(source: Path, into: Destination, problems: Problems) -> list[SourceNote]:
    roots = [source / name for name in _FOLDERS if (source / name).is_dir()] or [source]
    found = [(r.note.text("cwd"), r) for root in roots for r in _records(root, problems)]
    return of_this_project(found, partial(_is_ours, into), source, into, problems)


def _records(root: Path, problems: Problems) -> Iterator[SourceNote]:
    """Codex's own kinds of file are split into records. Any other is plain Markdown."""
    readers = {"memory.md": _task_groups, "memory_summary.md": _summary}
    split = set()
    for file in folders.files(root, Problems()):  # `records` reports what is passed over.
        if file.parent.name.lower() == "rollout_summaries":
            yield from folders.read_file(file, partial(_rollout, file, problems), problems)
        elif reader := readers.get(file.name.lower()):
            yield from folders.read_file(file, partial(reader, file), problems)
        else:
            continue
        split.add(file)
    yield from folders.records(
        root, _TOPIC, problems, lambda f: f not in split and f.name.lower() not in _WORKING_FILES
    )


def _task_groups(file: Path, text: str) -> Iterator[SourceNote]:
    before, *groups = re.split(r"(?im)^ {0,3}#{1,2} *task group *:", text)
    if _SAYS_SOMETHING.search(before):
        yield SourceNote(file, note_of(before), "", (_TOPIC,))
    for group in groups:
        title, _, body = group.partition("\n")
        scope = re.search(r"(?im)^\W{0,4}scope\W{0,2}: *(.*)", body)
        cwd = re.search(r"(?im)^\W{0,4}applies_to\W{0,2}:.*?cwd *= *([^;\n]*)", body)
        folder = cwd[1].strip("`'\" ") if cwd else ""
        note = note_of(
            body if body.strip() else title,
            name=title.strip(),
            description=scope and scope[1].strip(),
            cwd=folder if re.search(r"[/\\]", folder) else "",  # It may say "any".
        )
        yield SourceNote(file, note, f"{title.strip()} {folder}".strip(), (_TOPIC,))


def _summary(file: Path, text: str) -> Iterator[SourceNote]:
    before, *sections = re.split(r"(?m)^ {0,3}## +", re.sub(r"(?i)\A\s*v\d+\s*\n", "", text))
    if _SAYS_SOMETHING.search(before):
        yield SourceNote(file, note_of(before), "", (_TOPIC,))
    for title, _, body in (section.partition("\n") for section in sections):
        if body.strip() and not re.match(r"(?i)what.s in memory", title):  # only an index
            kind = "user" if title.lower().startswith("user") else "lesson"
            note = note_of(body, name=title.strip(), type=kind)
            yield SourceNote(file, note, title.strip(), (_TOPIC,))


def _rollout(file: Path, problems: Problems, text: str) -> Iterator[SourceNote]:
    lines, fields = text.split("\n")[::-1], dict[str, str]()
    while lines and ((field := _FIELD.fullmatch(lines[-1].strip())) or not lines[-1].strip()):
        fields |= {field[1].lower(): field[2]} if field else {}
        lines.pop()
    note = note_of(
        "\n".join(reversed(lines)),
        status="done",
        created=dates.parse_or_warn(fields.get("updated_at", ""), file, problems),
        cwd=fields.get("cwd"),
        branch=fields.get("git_branch"),
        sources=[f"codex:{fields['thread_id']}"] if fields.get("thread_id") else None,
    )
    if note.body.strip():
        yield SourceNote(file, note, "", (_TOPIC, "sessions"), file.stem)


def _is_ours(into: Destination, cwd: str) -> bool:
    """Whether a memory's `cwd` names this project.

    It may list several folders, or be from another machine, where only the names can be compared.
    """
    for written in {cwd, *re.split(r",|\s(?:and|or)\s", cwd)}:
        path = Path(os.path.expanduser(written.strip("`'\" ").replace("\\", "/").replace("\0", "")))
        if into.from_project:
            is_ours = into.from_project in (written, path.name)
        elif path.is_absolute() and os.path.exists(path):
            is_ours = any(map(path.resolve().is_relative_to, into.folders))
        else:
            is_inside = any(map(path.is_relative_to, into.folders))
            is_ours = is_inside or path.name in (into.name, into.repository.name)
        if is_ours:
            return True
    return False


def find(into: Destination) -> list[Path]:
    home = hosts.get("codex").folder()
    return [home] if any((home / name).is_dir() for name in _FOLDERS) else []


IMPORTER = Importer(read, "Codex's memories folder", find)
