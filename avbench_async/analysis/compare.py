"""Runs compared on the cases that they share unchanged, and the gate that follows from that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from avbench_async.analysis.changes import Change, Difference, Pairing, differences, find_changes
from avbench_async.analysis.intervals import Estimate
from avbench_async.analysis.past_runs import (
    CaseNumbers,
    PastModel,
    PastRun,
    read_past_run,
    scorer_identity,
    scores_of,
)
from avbench_async.analysis.ranking import Comparison, compare_pairs, rank
from avbench_async.analysis.scores import CaseScores
from avbench_async.results.reviews import reviews_in
from avbench_async.store.plan import Plan, PlannedScorer, read_plan
from avbench_async.store.run import StoredRun
from avbench_async.text import well_formed

Gate = Literal["passed", "failed", "unsure"]


@dataclass(frozen=True, kw_only=True)
class Entrant(Estimate):
    """One model in one run, on the shared cases."""

    run: int  # from 1, in the order given
    model: str
    planned: int
    missing: int  # results with no score that were not skipped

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
    is_same_model: bool  # whether the two have one name. Only then does the gate apply
    claims: list[Change]  # the overall one, then one for each topic
    differences: list[Difference]
    copied: int  # cases whose answers were reused from the earlier entrant
    failed: int  # cases that count as failed because of an error or a skip
    better: list[CaseChange]
    worse: list[CaseChange]

    def gate(self, claim: Change) -> Gate:
        if not self.is_same_model:
            return "passed"
        if claim.outcome == "worse":
            return "failed"
        return "unsure" if claim.outcome in ("unsure", "too_few") else "passed"


@dataclass(frozen=True, slots=True)
class ComparedRun:
    folder: str
    started: str | None


@dataclass(frozen=True, kw_only=True)
class RunComparison:
    runs: list[ComparedRun]
    margin: float
    shared_cases: int
    changed_cases: int  # left out, because they have one id and are not the same case
    unshared_cases: int  # left out, because some run lacks their id
    # Those that graded every run, if the runs' scorers differ. It is empty if they share none.
    scorers: list[str] | None
    entrants: list[Entrant]
    changes: list[ModelChange]

    @property
    def gate(self) -> Gate:
        gates = {change.gate(claim) for change in self.changes for claim in change.claims}
        return "failed" if "failed" in gates else "unsure" if "unsure" in gates else "passed"


def compare_runs(folders: Sequence[Path], margin: float) -> RunComparison:
    """Test each later run's models against their namesakes in the earliest run that has them.

    A model with no namesake is tested against the leader of the first run.
    """
    plans, numbers, reviews = list(map(read_plan, folders)), CaseNumbers(), reviews_in(folders)
    scorers, runs = _shared_scorers(plans), []
    for folder in folders:
        with StoredRun(folder) as run:
            runs.append(read_past_run(run, numbers, reviews, scorers or run.plan.scorers))
    shared = sorted(set(runs[0].cases).intersection(*(run.cases for run in runs)))
    ids = [{numbers.labels[number].id for number in run.cases} for run in runs]
    common = len(ids[0].intersection(*ids))
    layout = numbers.layout(shared, plans[-1].mix)
    entrants: list[tuple[Entrant, PastModel, CaseScores]] = []
    for count, past in enumerate(runs, 1):
        for model in past.models:
            scores = scores_of(map(model.entries.get, shared), layout)
            entrants.append((_entrant(count, past, model, scores, shared), model, scores))
    is_alike = all(_identities(plan) == _identities(plans[0]) for plan in plans)
    return RunComparison(
        runs=[ComparedRun(well_formed(str(run.folder)), run.started) for run in runs],
        margin=margin,
        shared_cases=len(shared),
        changed_cases=common - len(shared),
        unshared_cases=len(ids[0].union(*ids)) - common,
        scorers=None if is_alike else [scorer.name for scorer in scorers],
        entrants=[entrant for entrant, _, _ in entrants],
        changes=_changes(entrants, numbers, plans[-1].mix, margin),
    )


def _identities(plan: Plan) -> list[object]:
    return list(map(scorer_identity, plan.scorers))


def _shared_scorers(plans: list[Plan]) -> list[PlannedScorer]:
    """Find the scorers that every run has, so that a change of scorer is not taken for progress."""
    return [s for s in plans[0].scorers if all(scorer_identity(s) in _identities(p) for p in plans)]


def _entrant(
    count: int, run: PastRun, model: PastModel, scores: CaseScores, shared: list[int]
) -> Entrant:
    planned = set(model.cases).intersection(shared)
    pending = len(planned - model.entries.keys()) * run.plan.repeats
    return Entrant(
        **vars(scores.estimate()),
        run=count,
        model=model.planned.name,
        planned=len(planned) * run.plan.repeats,
        missing=sum(scores.missing) + pending,
    )


def _changes(
    entrants: list[tuple[Entrant, PastModel, CaseScores]],
    numbers: CaseNumbers,
    mix: tuple[int, int] | None,
    margin: float,
) -> list[ModelChange]:
    first_run = {entrant.label: scores for entrant, _, scores in entrants if entrant.run == 1}
    leader = next(iter(rank(first_run, margin).standings or first_run))
    models = {entrant.label: model for entrant, model, _ in entrants}
    earliest: dict[str, str] = {}
    namesakes, newcomers = [], []
    for entrant, _, _ in entrants:
        if earlier := earliest.get(entrant.model):
            namesakes.append((entrant.label, earlier))
        elif entrant.run > 1:
            newcomers.append((entrant.label, leader))
        earliest.setdefault(entrant.model, entrant.label)
    changes = []
    for pairs in (namesakes, newcomers):  # a new model takes nothing from the gate's 5%
        pairings = {
            (a, b): Pairing.of(models[a], models[b].entries, numbers, mix) for a, b in pairs
        }
        if pairs is newcomers:
            pairings = {pair: replace(each, by_topic={}) for pair, each in pairings.items()}
        found = dict(zip(pairs, find_changes(list(pairings.values()), margin), strict=True))
        leads = {pair: each.leads for pair, each in pairings.items()}
        for test in compare_pairs(leads, {pair: found[pair][0] for pair in pairs}, margin):
            pairing, is_same = pairings[test.a, test.b], pairs is namesakes
            moves = [CaseChange(numbers.labels[n].id, *scores) for n, *scores in pairing.moves]
            moves.sort(key=lambda move: -abs(move.after - move.before))
            change = ModelChange(
                test,
                is_same,
                found[test.a, test.b][1],
                differences(models[test.b].planned, models[test.a].planned) if is_same else [],
                pairing.copied,
                pairing.failed,
                better=[move for move in moves if move.after > move.before],
                worse=[move for move in moves if move.after < move.before],
            )
            changes.append(change)
    return changes
