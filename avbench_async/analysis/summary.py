"""The figures of a run. Every report is written from these, and results.json holds them."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache

from avbench_async.analysis.agreement import Agreement, measure_agreement
from avbench_async.analysis.contest import Contest
from avbench_async.analysis.copies import identical_pairs
from avbench_async.analysis.evidence import Evidence, LimitOutcome, Shares, of_all, plain_evidence
from avbench_async.analysis.findings import (
    BaselineChange,
    Factor,
    RequirementResult,
    find_changes,
    find_factors,
    find_requirements,
)
from avbench_async.analysis.model_summary import ModelSummary, summarise_model
from avbench_async.analysis.ranking import Comparison, plain_contest, rank, rank_race
from avbench_async.analysis.scores import CaseScores, Grades, Measure
from avbench_async.analysis.settled import Replay, Settled
from avbench_async.analysis.shortlist import Shortlist
from avbench_async.analysis.speed import Tokens
from avbench_async.analysis.tally import Disagreement, RunTally
from avbench_async.analysis.verdict import Verdict, answer_question, decide
from avbench_async.config import Settle
from avbench_async.results.reviews import Review, Reviews, UnusedReview
from avbench_async.store.journal import Journal
from avbench_async.store.plan import Plan
from avbench_async.store.run import StoredRun
from avbench_async.text import well_formed

_MOST_MISSED = 200


@dataclass(frozen=True, kw_only=True)
class Summary:
    """A run. `models` is in the plan's order, and `ranked` in the ranking's."""

    verdict: Verdict
    chance_score: float | None
    folder: str  # its name, not its path
    complete: bool
    started: str | None
    duration_s: float
    sessions: int
    cases: int
    shared_cases: int
    models: list[ModelSummary]
    comparisons: list[Comparison]
    settled: Settled | None  # in a settling run
    changes: list[BaselineChange]
    requirements: list[RequirementResult]
    factors: list[Factor]
    identical: list[tuple[str, str]]  # the pairs of models whose replies are the same text
    agreement: list[Agreement]
    judge_tokens: Tokens
    missed_by_all: int
    missed_cases: list[str]  # the ids of the first of them
    disagreements: list[Disagreement]  # the first of each model's
    reviews: list[Review]
    unused_reviews: list[UnusedReview]
    reviews_error: str | None  # why reviews.csv could not be read
    plan: Plan

    @property
    def meets(self) -> dict[str, LimitOutcome]:
        """For each model, whether it meets every requirement. Empty if there is none."""
        outcomes: dict[str, list[LimitOutcome]] = {}
        for each in self.requirements:
            outcomes.setdefault(each.model, []).append(each.outcome)
        return {name: of_all(each) for name, each in outcomes.items()}

    @property
    def ranked(self) -> list[ModelSummary]:
        return _best_first(self.models)


def _best_first(models: list[ModelSummary]) -> list[ModelSummary]:
    return sorted(models, key=lambda model: model.rank or len(models) + 1)


def summarise_run(run: StoredRun) -> Summary:
    """Summarise a run without writing its reports."""
    tally, reviews = RunTally(run), Reviews(run)
    deque(tally.add_all(run, reviews), maxlen=0)
    return summarise(run, tally, reviews)


def summarise(run: StoredRun, tally: RunTally, reviews: Reviews) -> Summary:
    plan, shared = run.plan, tally.shared_places()
    grades = {each.model.name: each.grades for each in tally.models}
    scores = {name: each.on(plan.ranks_by) for name, each in grades.items()}
    models, comparisons, settled, verdict, evidence = _compare(plan, tally, grades, shared)
    has_more = plan.has_more_cases and not (settled and settled.is_finished)
    missed = tally.missed_by_all()
    judged = [each.judge_tokens for each in tally.models]
    return Summary(
        verdict=verdict,
        chance_score=tally.index.chance_score,
        folder=well_formed(run.folder.resolve().name),
        complete=not (has_more or any(model.missing for model in models)),
        started=start_time(run),
        duration_s=round(run.duration_s, 3),
        sessions=len(run.sessions),
        cases=max(model.cases for model in models),
        shared_cases=len(shared),
        models=models,
        comparisons=comparisons,
        settled=settled,
        changes=list(find_changes(plan, evidence, tally.index, scores)),
        requirements=list(find_requirements(plan, evidence, tally.index, grades)),
        factors=find_factors(plan, scores),
        identical=identical_pairs({each.model.name: each.replies for each in tally.models}),
        agreement=[measure_agreement(j, tally.rule, n) for j, n in tally.judged.items() if n],
        judge_tokens=Tokens(sum(t.input for t in judged), sum(t.output for t in judged)),
        missed_by_all=len(missed),
        missed_cases=[run.cases[place].id for place in missed[:_MOST_MISSED]],
        disagreements=[found for each in tally.models for found in each.disagreements],
        reviews=reviews.in_force,
        unused_reviews=reviews.unused,
        reviews_error=reviews.file_error,
        plan=plan,
    )


def _compare(
    plan: Plan, tally: RunTally, grades: Mapping[str, Grades], shared: Sequence[int]
) -> tuple[list[ModelSummary], list[Comparison], Settled | None, Verdict, Evidence]:
    """Decide the claims: on the whole sample in a plain run, and by replay in a settling run."""
    measure, margin = plan.ranks_by, (plan.settle or Settle()).margin

    def scores(on: Measure) -> dict[str, CaseScores]:
        return {name: each.on(on) for name, each in grades.items()}

    @cache
    def replay(on: Measure) -> Replay:
        return Replay(plan, tally.index, grades, on)

    def contest(on: Measure) -> Contest:
        return replay(on).contest if plan.settle else plain_contest(scores(on), margin)

    if plan.settle:
        ranking = rank_race(scores(measure), contest(measure), plan.round_ends)
        shortlist = replay(measure).shortlist
    else:
        ranking = rank(scores(measure), margin, Shares.of(plan).pairs)
        evidence = plain_evidence(plan, ranking.contest, tally.index, grades)
        shortlist = Shortlist(plan, evidence, list(grades)) if plan.has_question else None
    models = [
        summarise_model(each, tally.index, shared, ranking.standings.get(each.model.name))
        for each in tally.models
    ]
    if plan.settle:
        models = [_widened(model, replay("score"), replay("unsafe")) for model in models]
    may_disagree = not plan.measure and any(model.pass_rate != model.score for model in models)
    passes = contest("pass_rate") if may_disagree else None
    ranked = _best_first(models)
    if shortlist:
        verdict = answer_question(plan.goal, ranked, shortlist, contest("unsafe"), passes)
    else:
        verdict = decide(ranked, ranking.contest, contest("unsafe"), passes)
    order = [model.name for model in ranked]
    settled = replay(measure).settled(order, verdict) if plan.settle else None
    evidence = shortlist.evidence if shortlist else Evidence(ranking.contest)
    return models, ranking.comparisons, settled, verdict, evidence


def _widened(model: ModelSummary, score: Replay, unsafe: Replay) -> ModelSummary:
    return replace(
        model,
        ci=score.widened(model.name, model.ci),
        on_suite_ci=score.widened(model.name, model.on_suite_ci),
        unsafe_on_suite_ci=unsafe.widened(model.name, model.unsafe_on_suite_ci),
    )


def start_time(run: Journal) -> str | None:
    """Give the time at which the run first started, in ISO 8601 and UTC."""
    if not run.sessions:
        return None
    return datetime.fromtimestamp(run.sessions[0][0], UTC).isoformat(timespec="seconds")
