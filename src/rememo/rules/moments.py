"""Whether a tool call is the moment that a rule names."""

import re
import shlex
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from rememo.core import shell
from rememo.core.events import ToolUse
from rememo.core.format.rule import FINISH, TOOL

_INTERPRETERS = r"(?:ba|da|z)?sh|source|\.|python[\d.]*|node|ruby"
_MOST_JOINED_FLAGS = 3  # as in `-fdx`; a longer one, such as `-race`, is a name


def is_before(moment: str, call: ToolUse) -> bool:
    if moment.startswith(TOOL):
        return _is_tool(moment.removeprefix(TOOL), call.name)
    wanted = _words_of(moment)
    # The first test spares most calls the loading of the shell's parser.
    if moment == FINISH or not wanted or _program(wanted[0]) not in call.command.lower():
        return False
    return any(_starts_with(words, wanted) for words in _launches(call.command))


def has_words(command_line: str, written: str) -> bool:
    """Whether one command in the line has these flags, and the other words in this order."""
    wanted = _words_of(written)
    return any(
        _has_all(words, wanted) or _starts_with(words, wanted) for words in _launches(command_line)
    )


@lru_cache(maxsize=512)
def _words_of(written: str) -> list[str]:
    """Quotes hold words together. A backslash is no escape, since Windows has it in paths."""
    words = re.findall(r"""(?:"[^"]*"|'[^']*'|\S)+""", written)
    return [re.sub(r"""(["'])(.*?)\1""", r"\2", word) for word in words]


@lru_cache(maxsize=16)  # Every rule asks about the same line.
def _launches(command_line: str) -> list[shell.Words]:
    """Each command in the line, and each that it starts: `sudo uv run pytest` gives three."""
    found: list[shell.Words] = []
    for words in shell.commands(command_line, with_variables=True):
        last = shell.without_launcher(words)
        inner = (words[at:] for at in range(len(words) - len(last) + 1))
        found += [one for one in inner if shell.without_launcher(one) == last]
        if last != words:  # It may be a shell with a script, as in `sudo sh -c SCRIPT`.
            found += shell.commands(shlex.join(last))
        if len(last) > 1 and re.fullmatch(_INTERPRETERS, _program(last[0])):
            found.append(last[1:])
    return found


def _starts_with(words: Sequence[str], wanted: Sequence[str]) -> bool:
    """Options are passed over, and so is the value of one, as in `git -C api push`."""
    if not wanted or _program(words[0]) != _program(wanted[0]):
        return False
    missing, before = list(takewhile(lambda word: not word.startswith("-"), wanted[1:])), ""
    options = wanted[1 + len(missing) :]
    for word in words[1:]:
        if missing and word == missing[0]:
            del missing[0]
        elif missing and not (word.startswith("-") or _may_take_value(before)):
            return False
        before = word
    return not missing and _has_all(words[1:], options)


def _may_take_value(word: str) -> bool:
    return word.startswith("-") and "=" not in word and not word.startswith("--no-")


def _has_all(words: Sequence[str], wanted: Sequence[str]) -> bool:
    """Flags count in any order, joined or apart, and other words in the wanted order."""
    words = _with_values_apart(words)
    flags, rest = {*words, *(flag for word in words for flag in _joined_in(word))}, iter(words)
    for word in _with_values_apart(wanted):
        joined = _joined_in(word) if len(word) <= 1 + _MOST_JOINED_FLAGS else set()
        if not ((joined or {word}) <= flags if word.startswith("-") else word in rest):
            return False
    return True


def _with_values_apart(words: Sequence[str]) -> list[str]:
    """`--depth=1` is `--depth 1`."""
    return [part for word in words for part in word.split("=", word.startswith("-"))]


def _joined_in(word: str) -> set[str]:
    """`-rf` is `-r` and `-f`."""
    return {f"-{letter}" for letter in word[1:]} if re.fullmatch(r"-[A-Za-z]+", word) else set()


def _program(word: str) -> str:
    """Its name, whichever way Windows spells it."""
    return re.sub(r".*[/\\]|\.(?:exe|cmd|bat)$", "", word.lower())


def _is_tool(wanted: str, called: str) -> bool:
    """Each host joins the words of a tool's name, and an MCP server's to it, in its own way."""
    ours, theirs = (re.findall(r"[^\W_]+", name.casefold()) for name in (wanted, called))
    ours = ours[1:] if ours[:1] == ["mcp"] else ours
    return "".join(ours) == "".join(theirs) or (len(ours) > 1 and theirs[-len(ours) :] == ours)
