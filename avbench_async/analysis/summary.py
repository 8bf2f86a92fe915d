"""The figures of a run. Every report is written from these, and results.json holds them."""

from collections import deque
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from avbench_async.analysis.agreement import Agreement, measure_agreement
from avbench_async.analysis.cautions import Caution, Findings, find_cautions
from avbench_async.analysis.model_summary import CaseIndex, ModelSummary, summarise_model
from avbench_async.analysis.ranking import Comparison, rank
from avbench_async.analysis.safety import safer_rivals
from avbench_async.analysis.settling.figures import Settled
from avbench_async.analysis.speed import Tokens
from avbench_async.analysis.tally import Disagreement, RunTally
from avbench_async.results.reviews import Review, Reviews, UnusedReview
from avbench_async.store.journal import Journal
from avbench_async.store.plan import Plan
from avbench_async.store.run import StoredRun
from avbench_async.text import well_formed

_MOST_MISSED = 200


@dataclass(frozen=True, kw_only=True)
class Summary:
    """A run. `models` is in the plan's order, and `ranked` in the ranking's."""

    cautions: list[Caution]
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
    less_safe_than: list[str]  # the models that are clearly safer than the leader
    agreement: list[Agreement]
    judge_tokens: Tokens
    missed_by_all: int
    missed_cases: list[str]  # the ids of the first of them
    disagreements: list[Disagreement]  # the first of each model's
    reviews: list[Review]
    unused_reviews: list[UnusedReview]
    plan: Plan

    @property
    def ranked(self) -> list[ModelSummary]:
        return sorted(self.models, key=lambda model: model.rank or len(self.models) + 1)


def summarise_run(run: StoredRun) -> Summary:
    """The summary alone, with no report."""
    tally, reviews = RunTally(run), Reviews(run)
    deque(tally.add_all(run, reviews), maxlen=0)
    return summarise(run, tally, reviews)


def summarise(run: StoredRun, tally: RunTally, reviews: Reviews) -> Summary:
    index = CaseIndex(run.cases, run.plan.repeats, tally)
    tallies = {each.model.name: each for each in tally.models}
    scores = {name: t.scores for name, t in tallies.items()}
    standings, comparisons = rank(scores, index.families)
    settlement = None
    if run.plan.settle:
        from avbench_async.analysis.settling.result import settle  # it imports numpy

        settlement = settle(run.plan, run.cases, scores)
        standings = settlement.standings(standings)
        comparisons = list(map(settlement.with_on_suite, comparisons))
    settled = settlement.settled if settlement else None
    models = [summarise_model(t, index, standings.get(name)) for name, t in tallies.items()]
    if settlement and run.plan.round_ends:
        models = [replace(model, ci=settlement.widened(model.name, model.ci)) for model in models]
    is_unfinished = settled and not settled.is_finished and run.plan.has_more_cases
    leader = next(iter(standings), None)
    unsafe = {name: t.unsafe for name, t in tallies.items()}
    agreement = [measure_agreement(j, tally.rule, n) for j, n in tally.judged.items() if n]
    findings = Findings(
        run.plan, run.cases, models, tallies, leader, comparisons, settled, agreement, reviews
    )
    missed = tally.missed_by_all()
    judged = [t.judge_tokens for t in tally.models]
    return Summary(
        cautions=find_cautions(findings),
        folder=well_formed(run.folder.resolve().name),
        complete=not (is_unfinished or any(m.missing for m in models)),
        started=start_time(run),
        duration_s=round(run.duration_s, 3),
        sessions=len(run.sessions),
        cases=max(model.cases for model in models),
        shared_cases=len(index.shared),
        models=models,
        comparisons=comparisons,
        settled=settled,
        less_safe_than=safer_rivals(leader, unsafe, index.families) if leader else [],
        agreement=agreement,
        judge_tokens=Tokens(sum(t.input for t in judged), sum(t.output for t in judged)),
        missed_by_all=len(missed),
        missed_cases=[run.cases[place].id for place in missed[:_MOST_MISSED]],
        disagreements=[found for t in tally.models for found in t.disagreements],
        reviews=reviews.in_force,
        unused_reviews=reviews.unused,
        plan=run.plan,
    )


def start_time(run: Journal) -> str | None:
    """When the run first started, in ISO 8601 and UTC."""
    if not run.sessions:
        return None
    return datetime.fromtimestamp(run.sessions[0][0], UTC).isoformat(timespec="seconds")
