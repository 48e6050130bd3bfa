"""The one parser of links: `[[target]]`, `[label](path.md)` and `[label]: path.md`.

All three are one kind of link, to a target. A target is a name, or a path from the linking note's
folder, which starts with `./` or `../`. A Markdown link to anything but a Markdown file is none.
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from rememo.core.format.keys import Key

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

SUFFIXES = (".md", ".markdown", ".mdx", ".mdc")
PLAIN = "links_to"  # the relation of a link that names none

# Every repeat is bounded or possessive, so that no text costs more than its length.
_ADDRESS = r"(?:<(?P<angled>[^<>\n]{1,500})>|(?P<address>%s{1,500}+))"
_TITLE = r"""(?:[ ]++(?:"[^"\n]{0,500}+"|'[^'\n]{0,500}+'|\([^()\n]{0,500}+\)))?[ ]*+"""
_IN_PARENTHESES = r"""(?:[^\s()<>]|[ ](?=[^\s"')])|\([^()\n]{0,100}+\))"""
# In a Markdown table, the bar before a link's label is written `\|`.
_WIKI = re.compile(
    r"\[\[ *+(?P<name>[^\[\]|\n#](?:[^\[\]|\n\\]|\\(?!\|)){0,400}+)"
    r"(?:\\?\|(?P<label>[^\[\]\n]{0,200}+))?\]\]"
)
_INLINE = re.compile(
    r"\[(?P<label>(?:[^\[\]]|\[[^\[\]]{0,300}+\]){0,300}+)\]"
    rf"\([ ]*+{_ADDRESS % _IN_PARENTHESES}{_TITLE}\)"
)
_DEFINITION = re.compile(
    r"(?m)^ {0,3}\[(?!\^)(?P<label>[^\[\]\n]{1,200}+)\]:[ ]*+" + _ADDRESS % r"\S" + _TITLE + "$"
)
_CODE_OR_BRACKET = re.compile(r"\\[\\`\[]|(?<!`)(`++)[^\n]{1,1000}?(?<!`)\1(?!`)|(?P<bracket>\[)")
_RELATION = re.compile(r' {0,8}[-*] "?([A-Za-z][\w -]{0,40}?)"? \[\[[^\[\]]+\]\](?: \(.*\))? *$')
_LONGEST_RELATION = 1000  # characters of its line
_MEDIA = re.compile(r"(?i).*\.(png|jpe?g|gif|svg|webp|avif|bmp|pdf|mp[34]|mov|webm)(#.*)?")
_ABSOLUTE = re.compile(r"~?/|[A-Za-z]:/")
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:|//")


class WrittenLink(NamedTuple):
    """A link as it stands in a text. Each span is a start and an end in that text."""

    target: str  # A name keeps its `#heading`, since a title may hold a `#` too.
    span: tuple[int, int]
    target_span: tuple[int, int]
    label_span: tuple[int, int]
    is_wiki: bool
    relation: str = PLAIN


def find(text: str) -> Iterator[WrittenLink]:
    """The links outside code, in order."""
    if "[[" not in text and not ("[" in text and re.search(r"(?i)\.(md|markdown)", text)):
        return
    prose, position = _without_code_blocks(text), 0
    while found := _CODE_OR_BRACKET.search(prose, position):
        start, position = found.span()
        if found["bracket"] and (link := starting_at(prose, start) or _defined_at(prose, start)):
            position = link.span[1]
            yield link._replace(relation=_relation(prose, link))


def starting_at(text: str, start: int) -> WrittenLink | None:
    """The `[[link]]` or `[label](link)` that starts just there."""
    if not (wiki := _WIKI.match(text, start)):
        return _to_file(_INLINE.match(text, start))
    name = wiki["name"].strip()
    if not name or (_MEDIA.fullmatch(name) and text.endswith("!", 0, start)):
        return None
    target_span = wiki.start("name"), wiki.start("name") + len(name)
    label_span = wiki.span("label") if wiki["label"] else target_span
    return WrittenLink(name, wiki.span(), target_span, label_span, is_wiki=True)


def definitions(text: str) -> dict[str, str]:
    """The target of each line such as `[label]: path.md`, by its label."""
    found = (
        link for link in find(text) if not link.is_wiki and text[link.label_span[1] + 1] == ":"
    )
    return {text[slice(*link.label_span)]: link.target for link in found}


def readings(target: str) -> list[str]:
    """What a target may name: all of it, or what stands before a `#heading`."""
    headings = [found.start() for found in re.finditer(r"#(?=\S)", target)]
    return [target, *(target[:start].rstrip() for start in reversed(headings))]


def is_path(target: str) -> bool:
    return target.startswith(("./", "../")) or _ABSOLUTE.match(target) is not None


def key_at(source: Key, path: str) -> Key | None:
    """The key that a path leads to from a note. None if it leads out of the note's scope."""
    found = posixpath.normpath(posixpath.join(posixpath.dirname(source.path), path))
    if _ABSOLUTE.match(path) or found.partition("/")[0] == "..":
        return None
    stem, suffix = posixpath.splitext(found)
    return Key(source.scope, stem if suffix.lower() in SUFFIXES else found)


def path_between(source: Key, key: Key) -> str:
    """The target that leads from one note to another in its scope."""
    return _as_path(posixpath.relpath(f"/{key.path}.md", posixpath.dirname(f"/{source.path}")))


def retarget(text: str, new_target: Callable[[str], str | None]) -> str:
    """The text with each link aimed where `new_target` says. Labels and headings stay."""
    from urllib.parse import quote

    parts, position = [], 0
    for link in find(text):
        start, end = link.target_span
        for old in readings(link.target) if link.is_wiki else [link.target]:
            if new := new_target(old):
                written = new if link.is_wiki else quote(new.removeprefix("./"))
                parts += [text[position:start], written]
                position = start + len(old) if link.is_wiki else end
                break
    return "".join([*parts, text[position:]])


def _defined_at(text: str, start: int) -> WrittenLink | None:
    line = text.rfind("\n", max(start - len("\n   "), 0), start) + 1
    found = _DEFINITION.match(text, line) if start - line <= len("   ") else None
    return _to_file(found) if found and found.start("label") == start + 1 else None


def _to_file(found: re.Match[str] | None) -> WrittenLink | None:
    """The link, if its address is the path of a Markdown file."""
    if not found:
        return None
    from urllib.parse import unquote

    group = "angled" if found["angled"] else "address"
    written = re.split("[#?]", found[group])[0]
    path = unquote(re.sub(r"\\(?=[ ()_])", "", written)).replace("\\", "/")
    if _URL.match(written) or not path.lower().endswith(SUFFIXES):
        return None
    span = found.start(group), found.start(group) + len(written)
    return WrittenLink(_as_path(path), found.span(), span, found.span("label"), is_wiki=False)


def _as_path(path: str) -> str:
    return path if is_path(path) else f"./{path}"


def _relation(text: str, link: WrittenLink) -> str:
    """The word before a link that is a list item of its own, as in `- needs [[broker]]`."""
    start, end = link.span
    before = text[max(start - _LONGEST_RELATION, 0) : start].rpartition("\n")[2]
    after = text[end : end + _LONGEST_RELATION].partition("\n")[0]
    found = link.is_wiki and _RELATION.match(before + text[start:end] + after)
    return found[1] if found else PLAIN


def _without_code_blocks(text: str) -> str:
    """The text with its code blocks blanked, and all else in its place."""
    if not re.search(r"```|~~~|^(?:[ >]*\t|[ >]{4})", text, re.M):
        return text
    lines = text.split("\n")
    for token in _block_parser().parse(text):
        if token.type in ("fence", "code_block") and token.map:
            first, end = token.map
            lines[first:end] = [" " * len(line) for line in lines[first:end]]
    return "\n".join(lines)


@cache
def _block_parser() -> "MarkdownIt":
    """Imported late, since a hook indexes notes too."""
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable(["code", "fence", "blockquote", "list", "heading", "hr"])
