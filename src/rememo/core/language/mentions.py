"""Picks out of prose the words that could name code. Nothing here touches the disk."""

import re
from typing import NamedTuple

_MOST_CHARACTERS = 20_000  # A long document is about its opening, not every file that it lists.

_WORD = r"(`?)([\w$@~+./\\:-]+)(\((?!e?s\))|`)?"  # "file(s)" is not a call
_LINE_NUMBER = r"(?::\d+(?:-\d+)?)+$"
_IDENTIFIER = r"(?!\d)[\w$]+(?:\.(?!\d)[\w$]+)*"
_CODE_LIKE = r"_|[a-z0-9][A-Z]|[A-Z]{2}[a-z]|\w\w\.\w\w"
_PATH_LIKE = r"[./\\]|^[A-Z][a-z]+file$"
_FILE = r"\w\w\.[a-z]\w{0,5}$"


class Mentions(NamedTuple):
    paths: list[str]  # each perhaps with `::symbol`
    identifiers: list[str]  # look like code, or are marked as code
    marked: list[str]  # in backticks, or written as a call


def find_mentions(text: str) -> Mentions:
    paths, identifiers, marked = [], [], []
    for before, word, after in re.findall(_WORD, text[:_MOST_CHARACTERS]):
        is_marked = after == "(" or bool(before and after)
        word = word.rstrip(".:-")
        if not is_marked and word.isalpha() and word.islower():
            continue
        if after != "(" or "::" in word:
            path = re.sub(_LINE_NUMBER, "", word)
            if (is_marked or re.search(_PATH_LIKE, path)) and "://" not in path:
                paths.append(path)
        name = word.replace("::", ".").removeprefix("self.").removeprefix("this.")
        if re.fullmatch(_IDENTIFIER, name) and (is_marked or re.search(_CODE_LIKE, name)):
            identifiers.append(name)
            if is_marked:
                marked.append(name)
    return Mentions(_distinct(paths), _distinct(identifiers), _distinct(marked))


def code_names(text: str) -> list[str]:
    """The files and identifiers that the text names."""
    found = find_mentions(text)
    return _distinct(
        [*(path for path in found.paths if re.search(_FILE, path)), *found.identifiers]
    )


def has_name(text: str, name: str) -> bool:
    """Whether the text holds the name whole: `load_all` does not hold `load`."""
    return name in text and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) is not None


def _distinct(words: list[str]) -> list[str]:
    return list(dict.fromkeys(words))
