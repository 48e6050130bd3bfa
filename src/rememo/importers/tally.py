"""Counts what an import did."""

from collections import Counter
from collections.abc import Callable
from typing import Literal

from rememo.core.text import encodable
from rememo.importers.base import Problem
from rememo.records import Imported

Outcome = Literal["new", "updated", "unchanged", "forgotten"]


class Tally:
    def __init__(self, redact: Callable[[str], str]) -> None:
        self.outcomes: Counter[Outcome] = Counter()
        self.redacted: set[str] = set()
        self._problems: list[Problem] = []
        self._redact = redact

    def report(self, problem: Problem) -> None:
        self._problems.append(problem)

    def result(self, dry_run: bool) -> Imported:
        counts = self.outcomes
        warnings = (f"{where}: {reason.rstrip('.')}." for where, reason, _ in self._problems)
        return Imported(
            imported=counts["new"] + counts["updated"],
            skipped=counts["unchanged"] + counts["forgotten"],
            updated=counts["updated"],
            forgotten=counts["forgotten"],
            failed=sum(problem.is_loss for problem in self._problems),
            dry_run=dry_run,
            redacted=tuple(sorted(self.redacted)),
            warnings=tuple(self._redact(encodable(warning)) for warning in warnings),
        )
