"""Splits a shell command line into its simple commands, with tree-sitter's grammar of bash."""

import os
import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Language, Node

Words = tuple[str, ...]

_OPERATORS = {"&&": "&&", "||": "||", "|": "|", "|&": "|"}
_SIMPLE_COMMANDS = ("command", "declaration_command", "unset_command")
_ONLY_SET_THE_STATUS = ("variable_assignment", "test_command", "done", "fi")
_STARTS_A_SCRIPT = (
    r"(?:\S*/)?(?:ba|da|z)?sh(?:\.exe)?(?: (?:-[a-z]*o \w+|--?[a-z]+))* -[a-z]*c[a-z]*"
)
# These take all their other words as the script.
_JOINS_A_SCRIPT = (
    r"(?i)eval|(?:\S*[/\\])?"
    r"(?:cmd(?:\.exe)?(?: /\w)* //?c|(?:pwsh|powershell)(?:\.exe)?(?: \S+)* -c(?:ommand)?)"
)
_MOST_WORDS_BEFORE_A_SCRIPT = 8


class Step(NamedTuple):
    words: Words  # empty for what runs no program but sets the exit status, such as `X=1`
    operator: str  # the one before it: `&&`, `||`, `|` or `;`
    variables: Words = ()  # the `NAME=value` words before the program


@lru_cache(maxsize=256)
def parse(command: str) -> tuple[Step, ...]:
    """The steps in the order that they start, also those of `$(...)` and of `bash -c SCRIPT`.

    Quoted text, comments and here-documents hold none. A line that is not bash gives what it can.
    """
    steps: list[Step] = []
    operator = ";"
    pending: list[Node | Step] = [_tree_of(command)]
    while pending:
        item = pending.pop()
        if isinstance(item, Step):
            steps.append(item)
            operator = ";"
        elif item.type in _OPERATORS:
            operator = _OPERATORS[item.type]
        else:
            pending += reversed(_parts_of(item, operator))
    return tuple(steps)


def _parts_of(node: "Node", operator: str) -> "list[Node | Step]":
    """What is inside the node, and then the step that it is itself, if any."""
    if node.type == "heredoc_body":
        return []
    if node.type in _ONLY_SET_THE_STATUS and "$(" not in _text(node):
        return [Step((), operator)]
    if node.type not in _SIMPLE_COMMANDS:
        return [*node.children]
    parts = [child for child in node.children if not child.type.endswith("_redirect")]
    start = next((i for i, part in enumerate(parts) if part.type != "variable_assignment"), 0)
    variables, words = (tuple(map(_unquoted, some)) for some in (parts[:start], parts[start:]))
    inside = [inner for child in node.children for inner in child.children]
    script = _script_in(words)
    return [*inside, _tree_of(script) if script else Step(words, operator, variables)]


def _script_in(words: Words) -> str:
    """The script of a command such as `bash -lc SCRIPT`; empty for any other."""
    for place, word in enumerate(words[:_MOST_WORDS_BEFORE_A_SCRIPT]):
        before = " ".join(words[:place])
        if re.fullmatch(_STARTS_A_SCRIPT, before):
            return word
        if re.fullmatch(_JOINS_A_SCRIPT, before):
            return " ".join(words[place:])
    return ""


def _unquoted(node: "Node") -> str:
    """A word as the program gets it, except that variables and substitutions stay as written."""
    if node.type in ("command_name", "concatenation", "variable_assignment"):
        return "".join(map(_unquoted, node.children))
    text = _text(node)
    if node.type == "raw_string":
        return text[1:-1]
    if node.type == "string":
        return re.sub(r'\\([$`"\\])', r"\1", text[1:-1])
    # On Windows a backslash separates the parts of a path.
    return re.sub(r"\\(.)", r"\1", text) if node.type == "word" and os.name != "nt" else text


def _text(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")


def _tree_of(script: str) -> "Node":
    from tree_sitter import Parser  # Imported late, since most prompts parse no command.

    return Parser(_bash()).parse(script.encode(errors="replace")).root_node


@cache
def _bash() -> "Language":
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())
