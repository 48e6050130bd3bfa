"""Turn what someone cites, and what a note's text plainly names, into sealed citations."""

import os
import posixpath
from collections.abc import Iterable, Sequence
from pathlib import Path
from posixpath import basename
from typing import NamedTuple

from rememo.core.citations.source import (
    MAX_PARSED_BYTES,
    SourceFile,
    files_mentioning,
    ignored_by_git,
    last_name,
    list_files,
)
from rememo.core.citations.syntax import SUFFIXES
from rememo.core.citations.verifying import (
    MAX_BYTES,
    Seal,
    locate,
    seal_digest,
    split_citation,
    whole_digest,
)
from rememo.core.language.mentions import find_mentions
from rememo.errors import BadInput

# Limits on the citations that are taken from a note's text, so that `remember` stays quick.
_MAX_TARGETS = 20
_MAX_SEARCHES = 5


class Target(NamedTuple):
    """A file or symbol that exists, ready to be cited."""

    source: SourceFile
    symbol: str = ""

    @property
    def citation(self) -> str:
        return f"{self.source.path}::{self.symbol}" if self.symbol else self.source.path

    def seal(self, worktree: Path) -> Seal:
        source = self.source
        whole = whole_digest(worktree, source.path) if len(source.data) > MAX_BYTES else ""
        return Seal(seal_digest(source.data), whole or source.content_digest(self.symbol))


def cite(worktree: Path, explicit: Sequence[str], text: str) -> dict[str, str]:
    """Seal the explicit citations and those that the text plainly names, as {citation: seal}."""
    targets = [_explicit_target(worktree, citation) for citation in explicit]
    targets += _implicit_targets(worktree, text, targets)
    return {target.citation: str(target.seal(worktree)) for target in targets}


def relative_path(worktree: Path, written: str) -> str:
    """The path as a citation spells it. One that is outside the worktree stays outside."""
    path = posixpath.normpath(written.replace("\\", "/"))
    if os.path.isabs(path) and not path.startswith("//"):
        # The worktree may go by two names, as /tmp and /private/tmp do on macOS.
        try:
            folder = Path(path).parent.resolve().relative_to(worktree.resolve())
        except (OSError, RuntimeError, ValueError):
            return path
        return (folder / Path(path).name).as_posix()
    return path


def _explicit_target(worktree: Path, citation: str) -> Target:
    """What someone asked to cite. Raises with what is wrong, and what they may have meant."""
    written, name = split_citation(citation.strip())
    path = relative_path(worktree, written)
    refusal = f"Cannot cite {citation!r}:"
    if locate(worktree, path) is None:
        raise BadInput(f"{refusal} it is outside the worktree. Cite a file under {worktree}.")
    source = SourceFile.read(worktree, path)
    if source is None:
        hint = _suggest(basename(path), ((basename(file), file) for file in list_files(worktree)))
        raise BadInput(f"{refusal} {path} is not a readable file in {worktree}.{hint}")
    if not name:
        return Target(source)
    targets = _targets_called(source, name)
    if not targets:
        hint = _suggest(last_name(name), ((last_name(known), known) for known in source.symbols))
        raise BadInput(f"{refusal} {path} defines no {name}.{hint or ' Cite the file alone.'}")
    if len(targets) > 1:
        choices = ", ".join(target.symbol for target in targets[:10])
        raise BadInput(f"{refusal} {name} is ambiguous. Choose one of {choices}.")
    return targets[0]


def _suggest(wanted: str, short_and_full_names: Iterable[tuple[str, str]]) -> str:
    from difflib import get_close_matches

    full_names: dict[str, list[str]] = {}
    for short, full in short_and_full_names:
        full_names.setdefault(short, []).append(full)
    close = [full for short in get_close_matches(wanted, full_names) for full in full_names[short]]
    return f" Did you mean {' or '.join(close[:3])}?" if close else ""


def _implicit_targets(worktree: Path, text: str, explicit: Sequence[Target]) -> list[Target]:
    """What the text names. A doubtful name is left out, since it would raise false flags."""
    mentions = find_mentions(text)
    targets = _named_paths(worktree, mentions.paths)
    sources = {target.source.path: target.source for target in targets}
    # A bare name of what is cited already needs no search.
    known = {last_name(target.symbol) for target in (*explicit, *targets)} | set(sources)
    unresolved = []
    for name in mentions.identifiers:
        if name in known or name.endswith(SUFFIXES):
            continue
        found = [target for source in sources.values() for target in _defined_in(source, name)]
        if len(found) == 1:
            targets += found
        elif not found and name in mentions.marked:
            unresolved.append(name)
    for name in unresolved[:_MAX_SEARCHES]:
        targets += _sole_definition(worktree, name)
    narrowed = {target.source.path for target in (*explicit, *targets) if target.symbol}
    precise = [target for target in targets if target.symbol or target.source.path not in narrowed]
    return precise[:_MAX_TARGETS]


def _named_paths(worktree: Path, citations: list[str]) -> list[Target]:
    targets: list[Target] = []
    for written, name in map(split_citation, citations):
        if len(targets) == _MAX_TARGETS:
            break
        if source := SourceFile.read(worktree, relative_path(worktree, written)):
            found = _targets_called(source, name) if name else []
            targets.append(found[0] if len(found) == 1 else Target(source))
    # Logs, build output and .env differ in every checkout.
    local = ignored_by_git(worktree, [target.source.path for target in targets])
    return [target for target in targets if target.source.path not in local]


def _defined_in(source: SourceFile, name: str) -> list[Target]:
    symbols = source.symbols_called(name) if source.mentions(name) else []
    return [Target(source, symbol) for symbol in symbols]


def _sole_definition(worktree: Path, name: str) -> list[Target]:
    found: list[Target] = []
    budget = MAX_PARSED_BYTES
    for path in files_mentioning(worktree, last_name(name)):
        if source := SourceFile.read(worktree, path):
            budget -= len(source.data)
            if budget < 0 or len(found) > 1:
                return []
            found += _defined_in(source, name)
    return found if len(found) == 1 else []


def _targets_called(source: SourceFile, name: str) -> list[Target]:
    symbols = [name] if source.defines(name) else source.symbols_called(name)
    return [Target(source, symbol) for symbol in symbols]
