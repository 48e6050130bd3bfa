"""Text as HTML: a note's Markdown, and the words of a search marked.

A note's own HTML stays text, and no image is fetched.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup

from rememo.core.format import blocks, links
from rememo.store.index.selection import ANYWHERE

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
MOST_WORDS = 8  # of a query, that are looked for letter by letter and marked


def render(
    body: str, url: Callable[..., str], keys: Mapping[str, str] | None = None, query: str = ""
) -> Markup:
    """`keys` has what each link's target leads to, or "". The words of `query` are marked."""
    references = {
        normalizeReference(label): {"href": target, "title": ""}
        for label, target in links.definitions(body).items()
    }
    env = {"url": url, "keys": keys or {}, "query": query, "references": references}
    return Markup(_PARSER.render(blocks.without_markers(body), env))


def marked(text: str, query: str) -> Markup:
    words = sorted(query.split()[:MOST_WORDS], key=len, reverse=True)
    pattern = "|".join(r"(?<![a-z])" * (len(w) < ANYWHERE) + re.escape(w) for w in words)
    pieces = re.split(f"({pattern})", text, flags=re.I) if words else [text]
    return Markup().join(
        Markup("<mark>{}</mark>").format(piece) if i % 2 else piece
        for i, piece in enumerate(pieces)
    )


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


def _note_link(state: StateInline, silent: bool) -> bool:
    link, end = links.starting_at(state.src, state.pos), state.posMax
    if not link or link.span[1] > end:
        return False
    if not silent:
        state.push("link_open", "a", 1).meta["target"] = link.target
        if link.is_wiki:
            state.push("text", "", 0).content = state.src[slice(*link.label_span)]
        else:
            state.pos, state.posMax = link.label_span
            state.md.inline.tokenize(state)
        state.push("link_close", "a", -1)
    state.pos, state.posMax = link.span[1], end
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
    target = link.meta.get("target") or unquote(address)
    # Outside a note's own page, a name is resolved when it is followed.
    is_name = "target" in link.meta and not links.is_path(target)
    key = state.env["keys"].get(target, target if is_name else None)
    if key:
        link.attrs = {"href": state.env["url"]("note", key=key)}
    elif key is None:
        link.attrs = {"title": target.removeprefix("./")}
    else:
        link.attrs = {"class": "missing", "title": "No note has this name"}


# This preset has raw HTML off. `&lt;` and a line such as `[1]: see below` are shown as written.
_PARSER = MarkdownIt("js-default", {"breaks": True}).disable(["image", "entity", "reference"])
_PARSER.inline.ruler.before("link", "note_link", _note_link)
_PARSER.inline.ruler.before("escape", "literal", _literal)
_PARSER.core.ruler.push("adjust", _adjust)
for _kind in _FRAMES:
    _PARSER.add_render_rule(_kind, _with_marks)
