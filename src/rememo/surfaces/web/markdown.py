"""A note's Markdown as HTML. Its own HTML stays text, and no image is fetched."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup

from rememo.core.format import blocks
from rememo.surfaces.web.marks import marked

_WIKI_LINK = re.compile(r"\[\[([^\[\]|#\n]{1,200})(?:#[^\[\]|\n]*)?(?:\|([^\[\]\n]{1,200}))?\]\]")
_WEB_ADDRESS = re.compile(r"(?i)https?://|mailto:")
# Programmers seldom put these in backticks, and Markdown would swallow their punctuation.
_LITERAL = re.compile(
    r"""__\w{1,80}__ | _\w{1,80}_(?=\.\w|[/(])                      # __init__, _version_.py
    | (?<=/)\*(?!\*) | (?<=/)\*\*(?=/|\.\w) | \*\*(?=/\*) | \*(?=[._]\w)  # src/**/*.py, *_test.go
    | (?<=[A-Za-z0-9])\*{1,2}(?=[A-Za-z0-9])                        # 2*3, 2**8
    | \\(?![*_`\[\]|#<>~])                                          # C:\Users\me\.config
    """,
    re.X,
)
_FRAMES = {"text": "{}", "code_inline": "<code>{}</code>", "fence": "<pre><code>{}</code></pre>\n"}


def render(
    body: str, url: Callable[..., str], missing: Collection[str] = (), query: str = ""
) -> Markup:
    """`missing` are the link targets that name no note. The words of `query` are marked."""
    env = {"url": url, "missing": missing, "query": query}
    return Markup(_PARSER.render(blocks.without_markers(body), env))


def _literal(state: StateInline, silent: bool) -> bool:
    if not (found := _LITERAL.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending += found[0]
    state.pos = found.end()
    return True


def _with_marks(_: object, tokens: Sequence[Token], place: int, __: object, env: Any) -> str:
    """Renders a text or code token with the words of the query marked."""
    token = tokens[place]
    return _FRAMES[token.type].format(marked(token.content, env["query"]))


def _wiki_link(state: StateInline, silent: bool) -> bool:
    found = _WIKI_LINK.match(state.src, state.pos, state.posMax)
    if not found or not found[1].strip():
        return False
    if not silent:
        opening = state.push("link_open", "a", 1)
        opening.meta["target"] = found[1].strip()
        state.push("text", "", 0).content = found[2] or found[1]
        state.push("link_close", "a", -1)
    state.pos = found.end()
    return True


def _adjust(state: StateCore) -> None:
    for block in state.tokens:
        block.attrs.pop("style", None)  # The content security policy allows no inline style.
        for token in block.children or ():
            if token.type == "link_open":
                _aim(token, state)


def _aim(link: Token, state: StateCore) -> None:
    """Let a link lead to the web or to a note. Any other loses its address."""
    address = str(link.attrs.get("href", ""))
    if _WEB_ADDRESS.match(address):
        link.attrs |= {"rel": "noreferrer", "target": "_blank"}
        return
    target = link.meta.get("target") or unquote(address).partition("#")[0].lstrip("./")
    if target in state.env["missing"]:
        link.attrs = {"class": "missing", "title": "No note has this name"}
    elif "target" in link.meta or target.endswith(".md"):
        link.attrs = {"href": state.env["url"]("note", key=target)}
    else:
        link.attrs = {"title": unquote(address)}


# This preset has raw HTML off. `&lt;` and a line such as `[1]: see below` are shown as written.
_PARSER = MarkdownIt("js-default", {"breaks": True}).disable(["image", "entity", "reference"])
_PARSER.inline.ruler.before("link", "wiki_link", _wiki_link)
_PARSER.inline.ruler.before("escape", "literal", _literal)
_PARSER.core.ruler.push("adjust", _adjust)
for _kind in _FRAMES:
    _PARSER.add_render_rule(_kind, _with_marks)
