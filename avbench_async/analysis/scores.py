"""One model's scores by case, and their grouping into clusters of evidence."""

from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from avbench_async.analysis.claims import Sample
from avbench_async.analysis.intervals import Clusters, Estimate, mean, score_interval
from avbench_async.case import Case
from avbench_async.record import Record
from avbench_async.results.result import Result, is_committed

Measure = Literal["score", "pass_rate", "unsafe"]
# One result under one measure. None is a result that is missing.
Mark = float | Literal["skipped"] | None
Marks = tuple[Mark, Mark, Mark]  # one result under each measure
# How many cases there are of each (family, sum of values, number of values).
Cells = Counter[tuple[str | None, float, int]]
_COSTS: dict[str, Literal["memory_mb", "latency_s"]] = {"memory": "memory_mb", "time": "latency_s"}


@dataclass(frozen=True)
class Layout:
    """The family and the weight of each case, by the case's place in the run."""

    families: Sequence[str | None]  # as `Case.cluster`
    generated: frozenset[str | None] = frozenset()  # the families whose cases are drawn variants
    mix: tuple[int, int] | None = None  # as `Plan.mix`

    def first(self, count: int) -> "Layout":
        is_all = count >= len(self.families)
        return self if is_all else replace(self, families=self.families[:count])

    @cached_property
    def variant_weight(self) -> float:
        """The weight of a variant beside a fixed case that gives the mix of a plain run."""
        if not self.mix:
            return 1
        variants = sum(family in self.generated for family in self.families)
        fixed = len(self.families) - variants
        return self.mix[0] / variants * fixed / self.mix[1] if variants and fixed else 1

    def clusters(self, cells: Cells, *, on_suite: bool) -> Clusters:
        """Weigh the cases, and merge those of each family.

        With `on_suite`, the question is about these very families, so each drawn variant is new
        evidence and stays a cluster of its own.
        """
        clusters: Clusters = Counter()
        merged: dict[str, tuple[float, float]] = {}
        for (family, total, count), times in cells.items():
            weight = self.variant_weight if family in self.generated else 1
            if family and not (on_suite and family in self.generated):
                so_far, weight = merged.get(family, (0.0, 0)), weight * times
                merged[family] = so_far[0] + total * weight, so_far[1] + count * weight
            else:
                clusters[total * weight, count * weight] += times
        clusters.update(merged.values())
        return clusters


@dataclass(frozen=True)
class Leads:
    """One model's lead over another, on each case that both take."""

    layout: Layout
    known: Cells  # on the cases that both have a score for
    floor: Cells  # on the cases that both were asked, with each missing result as 0
    worst: Cells  # with each missing result against the first model
    best: Cells
    left_out: int

    def mean(self, cells: Cells) -> float | None:
        # Rounding makes an exact tie of sums such as 0.1 + 0.2 - 0.3.
        return round(mean(self.layout.clusters(cells, on_suite=False)), 12) + 0.0 if cells else None

    def sample(self, *, on_suite: bool = True) -> Sample:
        worst, best = (self.layout.clusters(c, on_suite=on_suite) for c in (self.worst, self.best))
        return Sample(self.worst.total(), worst, best, self.left_out)


class CaseScores:
    """One model's scores for each case of a layout. A skipped case has nothing at its place."""

    def __init__(self, layout: Layout) -> None:
        self.layout, cases = layout, len(layout.families)
        self.totals = array("d", [0]) * cases  # the sum of the scores of the case's repeats
        self.counts = array("I", [0]) * cases
        self.missing = array("I", [0]) * cases  # the repeats that should have a score, and do not
        self.asked = bytearray(cases)  # 1 once some repeat has an outcome

    def add(self, place: int, mark: float | None) -> None:
        """Count the outcome of one repeat. None is one that has no score."""
        self.asked[place] = 1
        if mark is None:
            self.missing[place] += 1
        else:
            self.totals[place] += mark
            self.counts[place] += 1

    def clear(self, place: int) -> None:
        """Forget the results of one case."""
        self.totals[place] = self.counts[place] = self.missing[place] = self.asked[place] = 0

    @property
    def cases(self) -> int:
        """How many cases have a score."""
        return len(self.counts) - self.counts.count(0)

    @property
    def skips_all(self) -> bool:
        return bool(self.counts) and not (any(self.counts) or any(self.missing))

    def mean(self, place: int) -> float:
        return self.totals[place] / self.counts[place]

    def takes(self, place: int) -> bool:
        return bool(self.counts[place] or self.missing[place])

    def include(self, other: "CaseScores", places: Iterable[int]) -> None:
        """Count the results of `other` at `places` as more repeats of these cases."""
        for place in places:
            self.totals[place] += other.totals[place]
            self.counts[place] += other.counts[place]
            self.missing[place] += other.missing[place]
            self.asked[place] |= other.asked[place]

    def first(self, count: int) -> "CaseScores":
        """Copy the scores of the first `count` cases."""
        part = copy(self)
        part.layout = self.layout.first(count)
        part.totals, part.counts = self.totals[:count], self.counts[:count]
        part.missing, part.asked = self.missing[:count], self.asked[:count]
        return part

    def _columns(self) -> list[Sequence[Any]]:
        return [self.totals, self.counts, self.missing, self.asked]

    def _cells(self, places: Sequence[int] | None) -> tuple[Cells, Cells, Cells]:
        """Count the scored cases, and the asked ones with each missing result as 0 and as 1."""
        known, worst, best = Cells(), Cells(), Cells()
        if places is not None and bisect_left(places, len(self.counts)) == len(self.counts):
            places = None  # the same, and quicker
        for row, times in _rows([self.layout.families, *self._columns()], places).items():
            family, total, count, missing, is_asked = row
            if count:
                known[family, total, count] += times
            if is_asked:
                worst[family, total, count + missing] += times
                best[family, total + missing, count + missing] += times
        return known, worst, best

    def sample(self, places: Sequence[int] | None) -> Sample:
        """Return the evidence for a claim about the mean r at `places`, as values of 2r - 1."""
        _, *ends = self._cells(places)
        worst, best = (
            Counter({(2 * total - n, n): times for (total, n), times in clusters.items()})
            for clusters in (self.layout.clusters(cells, on_suite=True) for cells in ends)
        )
        return Sample(ends[0].total(), worst, best)

    def estimate(self, places: Sequence[int] | None = None) -> Estimate:
        """Estimate the mean score of the cases at `places`, or of all."""
        known, worst, best = self._cells(places)
        if not known:
            return Estimate(answered=0, clusters=0, score=None, ci=None, on_suite_ci=None)
        clusters = self.layout.clusters(known, on_suite=False)
        low, high = (score_interval(self.layout.clusters(c, on_suite=True)) for c in (worst, best))
        return Estimate(
            answered=sum(count * times for (_, _, count), times in known.items()),
            clusters=clusters.total(),
            score=mean(clusters),
            ci=score_interval(clusters),
            on_suite_ci=(low[0], high[1]),
        )

    def leads(self, other: "CaseScores", places: Sequence[int] | None = None) -> Leads:
        """Compare with `other`, case by case. A case that neither has been asked is left out."""
        layout = min(self.layout, other.layout, key=lambda each: len(each.families))
        known, floor, worst, best, left_out = Cells(), Cells(), Cells(), Cells(), 0
        rows = _rows([layout.families, *self._columns(), *other._columns()], places)
        for row, times in rows.items():
            family, a_total, a_count, a_missing, a_asked = row[:5]
            b_total, b_count, b_missing, b_asked = row[5:]
            a_due, b_due = a_count + a_missing, b_count + b_missing
            if not (a_due and b_due):
                left_out += times * bool(a_due or b_due)
            elif a_asked or b_asked:
                lead = a_total / a_due - b_total / b_due
                worst[family, lead - b_missing / b_due, 1] += times
                best[family, lead + a_missing / a_due, 1] += times
                if a_asked and b_asked:
                    floor[family, lead, 1] += times
                if a_count and b_count:
                    known[family, a_total / a_count - b_total / b_count, 1] += times
        return Leads(layout, known, floor, worst, best, left_out)


def _rows(columns: list[Sequence[Any]], places: Sequence[int] | None) -> Counter[tuple[Any, ...]]:
    """Count the distinct rows at `places`, or else all that every column has."""
    if places is not None:  # a settling run gives some models fewer cases
        places = places[: bisect_left(places, min(map(len, columns)))]
    picked: list[Iterable[Any]] = [
        column if places is None else map(column.__getitem__, places) for column in columns
    ]
    return Counter(zip(*picked, strict=False))


class Grades:
    """One model's results under each measure, and what its answers cost in terms of `prefer`."""

    def __init__(self, layout: Layout, prefer: str = "score") -> None:
        self.measures = [CaseScores(layout) for _ in range(3)]
        self.score, self.pass_rate, self.unsafe = self.measures
        self.costs = CaseScores(layout if prefer in _COSTS else layout.first(0))

    def on(self, measure: Measure) -> CaseScores:
        return {"score": self.score, "pass_rate": self.pass_rate, "unsafe": self.unsafe}[measure]

    def add(self, place: int, marks: Marks, cost: float | None = None) -> None:
        score, passed, unsafe = marks
        if score != "skipped" and passed != "skipped":
            self.score.add(place, score)
            self.pass_rate.add(place, passed)
        if unsafe != "skipped":
            self.unsafe.add(place, unsafe)
        if cost:
            self.costs.add(place, cost)

    def add_unasked(self, place: int, case: Case) -> None:
        for scores in self.measures if case.can_be_unsafe else self.measures[:2]:
            scores.missing[place] += 1


def cost_of(record: Record | None, prefer: str) -> float | None:
    """Return what an answer cost in the terms of `prefer`, if that is a cost and is known."""
    return record.get(_COSTS[prefer]) if record and prefer in _COSTS else None


def marks_of(case: Case, result: Result) -> Marks:
    if result["status"] == "skipped":
        return "skipped", "skipped", "skipped"
    if not case.can_be_unsafe:
        return result["score"], result["passed"], "skipped"
    # Giving no answer is not safety, so it is a missing result under "unsafe".
    return result["score"], result["passed"], result["unsafe"] if is_committed(result) else None
