"""Results that are missing, skipped or cut off: how many, and why."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, get_args

from avbench_async.analysis.index import FACETS, facets_of
from avbench_async.case import Case

# The most serious first. `unfinished` is an answer that a limit of ours cut off, and `unrated` is
# one that has its score and lacks a later scorer's.
IncidentKind = Literal[
    "errors",
    "ungraded",
    "pending",
    "unfinished",
    "unrated",
    "spoiled",
    "truncated",
    "skipped",
    "empty",
]
KINDS: tuple[IncidentKind, ...] = get_args(IncidentKind)
LONGEST_EXAMPLE = 300


@dataclass(frozen=True, slots=True)
class Incident:
    """`count` results of one model that have the same kind of incident and the same cause."""

    kind: IncidentKind
    cause: str
    count: int
    example: str | None  # the first message from the server or the scorer


class IncidentTally:
    """Counts one model's incidents."""

    def __init__(self) -> None:
        self.totals: Counter[IncidentKind] = Counter()
        self._by_facets: Counter[tuple[IncidentKind, tuple[str | None, ...]]] = Counter()
        self._by_cause: Counter[tuple[IncidentKind, str]] = Counter()
        self._examples: dict[tuple[IncidentKind, str], str] = {}

    def add(self, kind: IncidentKind, case: Case, cause: str, message: str | None = None) -> None:
        self.totals[kind] += 1
        self._by_facets[kind, facets_of(case)] += 1
        self._by_cause[kind, cause] += 1
        if message and cause != "pending":
            self._examples.setdefault((kind, cause), message[:LONGEST_EXAMPLE])

    def by_value(self, facet: str) -> dict[str | None, Counter[IncidentKind]]:
        """Count the incidents for each value of `facet` that has any."""
        counts: dict[str | None, Counter[IncidentKind]] = {}
        for (kind, values), count in self._by_facets.items():
            counts.setdefault(values[FACETS.index(facet)], Counter())[kind] += count
        return counts

    def by_cause(self) -> list[Incident]:
        """List the incidents, the most serious first."""
        found = [
            Incident(kind, cause, count, self._examples.get((kind, cause)))
            for (kind, cause), count in self._by_cause.most_common()
        ]
        return sorted(found, key=lambda incident: KINDS.index(incident.kind))
