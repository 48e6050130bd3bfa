"""What a purge changed, or would change, and where the text is left."""

from collections import Counter, defaultdict

from rememo.core.secrets.phrases import clues_in
from rememo.core.secrets.scan import lower
from rememo.core.text import one_line
from rememo.notes.purge.traces import Traces
from rememo.records import Forgotten, Masked

_MOST_EXAMPLES = 3  # for each place
_CONTEXT = 40  # characters on either side of a change, in an example
_MOST_HOLDERS, _MOST_WORDS = 20, 12
_COMMON = 1000  # texts with a word, from which it is not rare


class Report:
    def __init__(self, traces: Traces, *, dry_run: bool) -> None:
        self.traces, self.dry_run = traces, dry_run
        self.holders: set[str] = set()  # the notes, commits and files that were left as they are
        self.unread: set[str] = set()  # files, each with the reason
        self.elsewhere = 0  # messages of other projects that hold a trace
        self.remarks: list[str] = []
        self._changes = defaultdict[str, list[str]](list)  # by place, each with its example
        self._rare_words = Counter[str]()  # as they are spelled

    def add(self, place: str, example: str = "") -> None:
        self._changes[place].append(example)

    def count_rare_words(self, remaining_text: str) -> None:
        if self.traces.rare_words:
            for word in clues_in(self.traces.rare_words, lowered := lower(remaining_text)):
                start = lowered.index(word)
                self._rare_words[remaining_text[start : start + len(word)]] += 1

    def masked(self) -> tuple[Masked, ...]:
        return tuple(
            Masked(place, len(shown), tuple(filter(None, dict.fromkeys(shown)))[:_MOST_EXAMPLES])
            for place, shown in self._changes.items()
        )

    def remaining(self) -> tuple[str, ...]:
        """The rare words that remain, rarest first."""
        rarest = reversed(self._rare_words.most_common())
        return tuple(word for word, uses in rarest if uses < _COMMON)[:_MOST_WORDS]

    def warnings(self) -> tuple[str, ...]:
        holders = sorted(self.holders)
        warnings = [f"The text is left in {holder}." for holder in holders[:_MOST_HOLDERS]]
        if more := holders[_MOST_HOLDERS:]:
            warnings.append(f"The text is left in {len(more):,} more notes, commits or files.")
        warnings += [f"The text may be left in {file}." for file in sorted(self.unread)]
        if self.elsewhere:
            warnings.append(
                f"The text is left in other projects' messages ({self.elsewhere:,}). "
                "--all-projects reaches them."
            )
        return (*warnings, *self.remarks)

    def forgotten(self) -> Forgotten:
        key, warnings = self.traces.key, self.warnings()
        return Forgotten(key, True, warnings, self.dry_run, self.masked(), self.remaining())


def example(old: str, new: str) -> str:
    """The new text around its first change. It never shows what was masked."""
    at = next((i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), 0)
    start = new.rfind("\n", 0, at) + 1
    if start < at - _CONTEXT:  # Begin at a word, in scripts that have spaces.
        start = new.find(" ", at - _CONTEXT, at) + 1 or at - _CONTEXT
    return one_line(new[start : at + 2 * _CONTEXT].partition("\n")[0])
