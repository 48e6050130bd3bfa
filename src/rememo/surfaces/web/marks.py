"""Text as HTML, with the words of a search marked."""

import re

from markupsafe import Markup

MOST_WORDS = 8  # of a query, that are looked for letter by letter and marked
_ANYWHERE = 4  # letters; a shorter word would light up all over, so it must start a word


def marked(text: str, query: str) -> Markup:
    words = sorted(query.split()[:MOST_WORDS], key=len, reverse=True)
    pattern = "|".join(r"(?<![a-z])" * (len(w) < _ANYWHERE) + re.escape(w) for w in words)
    pieces = re.split(f"({pattern})", text, flags=re.I) if words else [text]
    return Markup().join(
        Markup("<mark>{}</mark>").format(piece) if i % 2 else piece
        for i, piece in enumerate(pieces)
    )
