"""The notes whose `when` lines name a command's error."""

from rememo.core.error_signature import signature
from rememo.core.language.vocabulary import content_words
from rememo.core.text import both_ends, one_line
from rememo.store.index.documents import Index
from rememo.store.index.query import Query

_CANDIDATES = 20
_SEARCHED = 8000  # characters from each end of the output
_LAST_WORDS = 400  # characters that stand for an error whose shape is not known
_SHORTEST_QUOTE = 8  # characters
_FEWEST_WORDS, _SHARE = 3, 0.75  # of a line that words the error in its own way


def notes_for(index: Index, command: str, output: str) -> list[str]:
    """The keys of notes, current or not, with a `when` line that names this failure."""
    error = signature(output) or output[-_LAST_WORDS:]
    docs = [doc for doc, _ in Query(index, error).ranked(_CANDIDATES) if doc.when_lines]
    flat = one_line(both_ends(output, _SEARCHED)).lower() if docs else ""
    of_error, of_command = _words(error), _words(command)

    def names_it(line: str) -> bool:
        if (
            len(quote := one_line(line).lower().strip("`'\".…")) >= _SHORTEST_QUOTE
            and quote in flat
        ):
            return True
        words = _words(line)
        is_covered = len(words & (of_error | of_command)) >= _SHARE * len(words)
        return is_covered and len(words & of_error) >= _FEWEST_WORDS

    return [doc.key for doc in docs if any(map(names_it, doc.when_lines.split("\n")))]


def _words(text: str) -> set[str]:
    """Whole words only: the parts of `OSError` are not three pieces of evidence."""
    return set(content_words(text.lower()))
