"""Runs compared on the cases that they share unchanged. Nothing is written."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from avbench_async.analysis.intervals import Estimate, estimate
from avbench_async.analysis.ranking import Comparison, compare_pairs, rank
from avbench_async.analysis.scores import CaseScores
from avbench_async.analysis.summary import start_time
from avbench_async.aviation import SUITES
from avbench_async.case import UNDRAWN, Case
from avbench_async.config import Families
from avbench_async.errors import UsageError
from avbench_async.results.reader import ResultReader
from avbench_async.results.reviews import Reviews
from avbench_async.store.plan import PlannedModel, PlannedScorer
from avbench_async.store.run import StoredRun
from avbench_async.suites import load_cases
from avbench_async.text import counted, well_formed


@dataclass(frozen=True, kw_only=True)
class Entrant(Estimate):
    """One model in one run, on the shared cases."""

    run: int  # from 1, in the order given
    model: str
    planned: int

    @property
    def label(self) -> str:
        return f"{self.model} (run {self.run})"


@dataclass(frozen=True, slots=True)
class CaseChange:
    case_id: str
    before: float
    after: float


@dataclass(frozen=True, slots=True)
class ModelChange:
    """A later entrant, `test.a`, against an earlier one, `test.b`. The largest moves come first."""

    test: Comparison
    is_same_model: bool  # whether the two have one name
    better: list[CaseChange]
    worse: list[CaseChange]

    @property
    def is_regression(self) -> bool:
        """Whether a model is clearly worse than it was."""
        return self.is_same_model and self.test.separated and self.test.lead_of(self.test.a) < 0


@dataclass(frozen=True, slots=True)
class ComparedRun:
    folder: str
    started: str | None


@dataclass(frozen=True, slots=True)
class RunComparison:
    runs: list[ComparedRun]
    shared_cases: int
    entrants: list[Entrant]
    changes: list[ModelChange]
    notes: list[str]  # what was left out, and what limits the comparison


@dataclass(frozen=True, slots=True)
class _Scored:
    scores: CaseScores
    origins: list[int]  # for each case, a hash that only the very same requests share
    missing: int  # results with no score that were not skipped
    planned: int


def compare_runs(folders: Sequence[Path]) -> RunComparison:
    """Test each later run's models against their namesakes in the earliest run that has them.

    A model with no namesake is tested against the leader of the first run.
    """
    if len(folders) < 2:
        raise UsageError("Give two or more run folders to compare, the older first.")
    with ExitStack() as stack:
        runs = [stack.enter_context(StoredRun(folder)) for folder in folders]
        compared = [ComparedRun(well_formed(str(run.folder)), start_time(run)) for run in runs]
        shared, notes = _shared_cases(runs)
        scorers = _shared_scorers(runs, notes)
        families = [case.family for case in shared[-1]]
        entrants, scored = [], {}
        for number, (run, cases) in enumerate(zip(runs, shared, strict=True), 1):
            plan = run.plan.model_copy(update={"scorers": scorers or run.plan.scorers})
            reader = ResultReader(plan, run, Reviews(run).in_force)
            for model in run.plan.models:
                found = _score(run, reader, model, cases)
                figures = vars(estimate(found.scores.clusters(families)))
                entrant = Entrant(**figures, run=number, model=model.name, planned=found.planned)
                entrants.append(entrant)
                scored[entrant.label] = found
                if found.missing:
                    notes.append(
                        f"Partial: {entrant.label} lacks {counted(found.missing, 'score')}."
                    )
    if (starts := [run.started for run in compared if run.started]) != sorted(starts):
        notes.append("The runs are not given oldest first, so better and worse may be reversed.")
    scores = {label: found.scores for label, found in scored.items()}
    pairs = []
    for later, earlier in _pairs(entrants, scores, families):
        scores[later], same = _without_same_answers(scored[later], scored[earlier])
        if same:
            count = counted(same, "case")
            notes.append(f"Left out: {count} on which {later} reuses the answers of {earlier}.")
        if scores[later].cases or not same:
            pairs.append((later, earlier))
    models = {entrant.label: entrant.model for entrant in entrants}
    changes = [
        ModelChange(
            test,
            models[test.a] == models[test.b],
            *_moves(scores[test.a], scores[test.b], shared[0]),
        )
        for test in compare_pairs(scores, families, pairs)
    ]
    return RunComparison(compared, len(families), entrants, changes, notes)


def _essence(case: Case, is_judged: bool) -> object:
    """What a case's score depends on. A rule that has checks ignores the reference."""
    checks, choice = case.checks, case.checks.choice
    numbers = [(n.value, n.tolerance, n.name, n.unit, n.modulo) for n in checks.numbers]
    fields = [(field.name, field.kind, field.answer) for field in checks.fields]
    expected = (
        numbers,
        checks.terms,
        choice and (choice.options, choice.answer),
        fields,
        checks.plan,
    )
    asked = case.question, case.messages, case.episode and case.episode.version
    return asked, expected, (is_judged or not checks) and case.reference


def _is_unchanged(versions: list[Case], is_judged: bool) -> bool:
    images = {case.image for case in versions if not (case.image or "").startswith(UNDRAWN)}
    first = _essence(versions[0], is_judged)
    return len(images) <= 1 and all(_essence(case, is_judged) == first for case in versions[1:])


def _cases_by_id(run: StoredRun, latest: StoredRun) -> dict[str, Case]:
    """Checks of `core` are corrected between releases, so the latest run's grade them all."""
    cases = {case.id: case for case in run.cases}
    if run.plan.versions != latest.plan.versions and "core" in set(run.plan.sources) & set(
        latest.plan.sources
    ):
        core = {
            case.id
            for case in load_cases(
                ["core"], Path(), Families(), SUITES, needs_checks=False
            ).suite.cases
        }
        for case in latest.cases:
            if case.id in core and case.id in cases:
                cases[case.id] = replace(cases[case.id], checks=case.checks)
    return cases


def _shared_cases(runs: list[StoredRun]) -> tuple[list[list[Case]], list[str]]:
    """Each run's own copies of the shared cases, all in one order; and what was left out."""
    by_id = [_cases_by_id(run, runs[-1]) for run in runs]
    common = [case_id for case_id in by_id[0] if all(case_id in cases for cases in by_id)]
    is_judged = all(any(scorer.method for scorer in run.plan.scorers) for run in runs)
    same = [each for each in common if _is_unchanged([cases[each] for cases in by_id], is_judged)]
    changed, unshared = len(common) - len(same), len(set().union(*by_id)) - len(common)
    notes = []
    if changed:
        parts = "prompt, image, checks or reference" if is_judged else "prompt, image or checks"
        notes.append(f"Left out: {counted(changed, 'case')} whose {parts} changed.")
    if unshared:
        notes.append(f"Left out: {counted(unshared, 'case')} not in every run.")
    if not same:
        raise UsageError(
            f"{', '.join(str(run.folder) for run in runs)}: these runs share no unchanged case. "
            "Compare runs of the same cases, with the same seed for families and for --limit.",
            *notes,
        )
    return [[cases[case_id] for case_id in same] for cases in by_id], notes


def _shared_scorers(runs: list[StoredRun], notes: list[str]) -> list[PlannedScorer]:
    """The scorers that every run has, so that a change of scorer is not taken for progress."""

    def identity(scorer: PlannedScorer) -> object:
        return scorer.name, scorer.method, scorer.judge and scorer.judge.model

    used = [[identity(scorer) for scorer in run.plan.scorers] for run in runs]
    shared = [s for s in runs[0].plan.scorers if all(identity(s) in each for each in used)]
    if not shared:
        notes.append("The runs have no scorer in common, so a change may be the scorer's doing.")
    elif any(each != used[0] for each in used):
        names = ", ".join(scorer.name for scorer in shared)
        notes.append(f"The runs' scorers differ, so all are graded here with: {names}.")
    return shared


def _score(run: StoredRun, reader: ResultReader, model: PlannedModel, cases: list[Case]) -> _Scored:
    scores, origins, missing, planned = CaseScores(len(cases)), [0] * len(cases), 0, 0
    asked = {case.id for case in run.cases[: run.case_count(model)]}
    for place, case in enumerate(cases):
        for repeat in range(run.plan.repeats if case.id in asked else 0):
            outcome = reader.outcome(model, case, repeat)
            result, record = reader.grade(outcome), outcome.record
            planned += 1
            if record and result and result["score"] is not None:
                scores.add(place, result["score"])
                origin = origins[place], record["key"], record.get("asked_at", record["at"])
                origins[place] = hash(origin)
            elif not result or result["status"] != "skipped":
                missing += 1
    return _Scored(scores, origins, missing, planned)


def _without_same_answers(later: _Scored, earlier: _Scored) -> tuple[CaseScores, int]:
    """The later scores less those of copied answers, and how many cases those were."""
    scores = later.scores.plus({})
    same = [p for p, origin in enumerate(later.origins) if origin and origin == earlier.origins[p]]
    for place in same:
        scores.totals[place] = scores.counts[place] = 0
    return scores, len(same)


def _pairs(
    entrants: list[Entrant], scores: dict[str, CaseScores], families: list[str | None]
) -> list[tuple[str, str]]:
    first_run = {entrant.label: scores[entrant.label] for entrant in entrants if entrant.run == 1}
    standings, _ = rank(first_run, families)
    leader = next(iter(standings or first_run))
    earliest: dict[str, str] = {}
    pairs = []
    for entrant in entrants:
        if entrant.run > 1:
            pairs.append((entrant.label, earliest.get(entrant.model, leader)))
        earliest.setdefault(entrant.model, entrant.label)
    return pairs


def _moves(
    after: CaseScores, before: CaseScores, cases: list[Case]
) -> tuple[list[CaseChange], list[CaseChange]]:
    """The cases that got better, and those that got worse."""
    moves = [
        CaseChange(case.id, before.mean(place), after.mean(place))
        for place, case in enumerate(cases)
        if before.counts[place]
        and after.counts[place]
        and round(after.mean(place) - before.mean(place), 9)
    ]
    moves.sort(key=lambda move: -abs(move.after - move.before))
    better = [move for move in moves if move.after > move.before]
    return better, [move for move in moves if move.after < move.before]
