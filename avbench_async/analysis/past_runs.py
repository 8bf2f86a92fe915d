"""A stored run, reduced to the few numbers for each case that comparing it with others needs."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from sys import intern
from typing import NamedTuple

from avbench_async.analysis.scores import CaseScores, Layout
from avbench_async.analysis.summary import start_time
from avbench_async.case import Case
from avbench_async.results.reader import ResultReader
from avbench_async.results.reviews import Review
from avbench_async.store.plan import Plan, PlannedModel, PlannedScorer
from avbench_async.store.run import StoredRun


class Entry(NamedTuple):
    """One model's results on one case, over its repeats."""

    total: float  # of the scores
    scored: int
    failed: int  # errors. A skipped case has 0 in all three counts
    missing: int  # answers that have no score
    origin: int  # a hash that only the very same answers share, even when they were copied


@dataclass(frozen=True, slots=True)
class CaseLabel:
    id: str
    category: str
    cluster: str | None
    is_variant: bool


class CaseNumbers:
    """Gives a case the same number in every run that asks it and grades it in the same way."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[bytes, object], int] = {}
        self.labels: list[CaseLabel] = []  # by number, as the latest run has it

    def of(self, case: Case, grading: object, *, is_judged: bool) -> int:
        key = case.identity(is_judged=is_judged), grading
        cluster = case.cluster and intern(case.cluster)
        label = CaseLabel(case.id, intern(case.category), cluster, case.is_variant)
        number = self._numbers.setdefault(key, len(self.labels))
        self.labels[number : number + 1] = [label]
        return number

    def layout(self, numbers: Iterable[int], mix: tuple[int, int] | None) -> Layout:
        labels = [self.labels[number] for number in numbers]
        generated = frozenset(label.cluster for label in labels if label.is_variant)
        return Layout([label.cluster for label in labels], generated, mix)


@dataclass
class PastModel:
    """One model in one run."""

    planned: PlannedModel
    cases: Sequence[int]  # the numbers of those that it was planned
    entries: dict[int, Entry] = field(default_factory=dict)  # by number, for those it was asked
    counts: Counter[str] = field(default_factory=Counter)  # results by status, and "reused"


@dataclass(frozen=True)
class PastRun:
    folder: Path
    started: str | None
    plan: Plan
    cases: Sequence[int]
    models: list[PastModel]


def scorer_identity(scorer: PlannedScorer) -> object:
    return scorer.name, scorer.method, scorer.judge and scorer.judge.model


def read_past_run(
    run: StoredRun,
    numbers: CaseNumbers,
    reviews: Iterable[Review],
    scorers: Sequence[PlannedScorer],
    grading: object = None,
) -> PastRun:
    """Grade a run with `scorers`. Its cases match only those of runs with the same `grading`."""
    plan = run.plan.model_copy(update={"scorers": list(scorers)})
    reader, is_judged = ResultReader(plan, run, reviews), bool(scorers[0].method)
    models, cases = [PastModel(model, ()) for model in plan.models], array("I")
    for place, case in enumerate(run.cases):
        cases.append(numbers.of(case, grading, is_judged=is_judged))
        for model in models:
            if place < run.case_count(model.planned):
                _read_case(reader, model, case, cases[-1], plan.repeats)
    for model in models:
        model.cases = cases[: run.case_count(model.planned)]
    return PastRun(run.folder, start_time(run), run.plan, cases, models)


def _read_case(
    reader: ResultReader, model: PastModel, case: Case, number: int, repeats: int
) -> None:
    total, scored, failed, missing, origin = 0.0, 0, 0, 0, 0
    for repeat in range(repeats):
        outcome = reader.outcome(model.planned, case, repeat)
        result, record = reader.grade(outcome), outcome.record
        model.counts[result["status"] if result else "pending"] += 1
        if record and result and (score := result["score"]) is not None:
            total, scored = total + score, scored + 1
            origin = hash((origin, record["key"], record.get("asked_at", record.get("at"))))
            model.counts["reused"] += "reused_from" in record
        elif result:
            failed += result["status"] == "error"
            missing += result["status"] == "ungraded"
    if result or scored or failed or missing:
        model.entries[number] = Entry(total, scored, failed, missing, origin)


def scores_of(entries: Iterable[Entry | None], layout: Layout) -> CaseScores:
    """Arrange the entries of the cases of `layout`. None is a case that was not asked."""
    scores = CaseScores(layout)
    for place, entry in enumerate(entries):
        if entry and (entry.scored or entry.failed or entry.missing):
            scores.totals[place], scores.counts[place] = entry.total, entry.scored
            scores.missing[place], scores.asked[place] = entry.failed + entry.missing, 1
    return scores
