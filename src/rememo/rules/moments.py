"""Whether a tool call is the moment that a rule names."""

import re
from collections.abc import Sequence
from functools import lru_cache

from rememo.core import shell
from rememo.core.events import ToolUse
from rememo.core.format.rule import FINISH, TOOL


@lru_cache(maxsize=64)  # Many rules share a moment.
def is_before(moment: str, call: ToolUse) -> bool:
    if moment.startswith(TOOL):
        return _is_tool(moment.removeprefix(TOOL), call.name)
    wanted = words_of(moment)
    # The first test spares most calls the loading of the shell's parser.
    if moment == FINISH or not wanted or _program(wanted[0]) not in call.command:
        return False
    return any(
        _starts_with(words, wanted)
        for command in shell.commands(call.command)
        for words in {command, shell.without_launcher(command)}
    )


def has_words(command_line: str, written: str) -> bool:
    """Whether one command in the line has these flags, and the other words in this order."""
    wanted = words_of(written)
    for words in shell.commands(command_line, with_variables=True):
        rest = iter([_program(words[0]), *words])
        if _flags(wanted) <= _flags(words) and all(word in rest for word in _operands(wanted)):
            return True
    return False


def words_of(written: str) -> list[str]:
    return [word.strip("'\"") for word in written.split()]


def _starts_with(words: Sequence[str], wanted: Sequence[str]) -> bool:
    """Options are passed over, and so is the value of one, as in `git -C api push`."""
    if _program(words[0]) != _program(wanted[0]) or not _flags(wanted) <= _flags(words):
        return False
    missing, before = _operands(wanted[1:]), ""
    for word in words[1:]:
        if missing and word == missing[0]:
            del missing[0]
        elif missing and not (word.startswith("-") or _may_take_value(before)):
            return False
        before = word
    return not missing


def _may_take_value(word: str) -> bool:
    return word.startswith("-") and "=" not in word and not word.startswith("--no-")


def _operands(words: Sequence[str]) -> list[str]:
    return [word for word in words if not word.startswith("-")]


def _flags(words: Sequence[str]) -> set[str]:
    """`-rf` is `-r` and `-f`, and `--depth=1` is also `--depth`."""
    flags: set[str] = set()
    for word in words:
        if re.fullmatch(r"-[A-Za-z]+", word):
            flags.update(f"-{letter}" for letter in word[1:])
        elif word.startswith("-"):
            flags.update([word, word.partition("=")[0]])
    return flags


def _program(word: str) -> str:
    return re.split(r"[/\\]", word)[-1].removesuffix(".exe")


def _is_tool(wanted: str, called: str) -> bool:
    """Each host joins an MCP server's name to its tool's in its own way."""
    ours, theirs = (re.findall(r"[^\W_]+", name.casefold()) for name in (wanted, called))
    ours = ours[1:] if ours[:1] == ["mcp"] else ours
    return ours == theirs or (len(ours) > 1 and theirs[-len(ours) :] == ours)
