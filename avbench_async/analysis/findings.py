"""The figures behind a user's own question: changes, requirements, and the effects of `[vary]`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from avbench_async.analysis.claims import ALPHA, Mean, share_alpha
from avbench_async.analysis.evidence import Evidence, LimitOutcome
from avbench_async.analysis.index import CaseIndex
from avbench_async.analysis.intervals import Interval
from avbench_async.analysis.scores import CaseScores, Grades, Leads
from avbench_async.store.plan import Plan, PlannedModel

ChangeOutcome = Literal["better", "worse", "not_worse", "open"]
# In a settling run, a factor is tested only after these rounds. They share its 5%.
_LOOKS = tuple(2**power for power in range(12))


@dataclass(frozen=True, slots=True)
class BaselineChange:
    """A model's score less the baseline's, in one topic or, with no `category`, overall."""

    model: str
    category: str | None
    cases: int
    difference: float | None
    ci: Interval | None
    outcome: ChangeOutcome  # `not_worse` is clearly less than the margin behind


@dataclass(frozen=True, slots=True)
class RequirementResult:
    """One model against one limit. `rate` leaves out missing results, and `ci` allows for them."""

    model: str
    category: str | None
    family: str | None
    measure: Literal["pass_rate", "unsafe"]
    limit: float
    cases: int
    rate: float | None
    ci: Interval | None
    outcome: LimitOutcome


@dataclass(frozen=True, slots=True)
class Factor:
    """What one value of a key of `[vary]` adds to the first, averaged over the other keys."""

    name: str
    value: Any
    model: str | None  # None for all models together
    cases: int
    difference: float | None
    ci: Interval | None
    separated: bool


def find_changes(
    plan: Plan, evidence: Evidence, index: CaseIndex, scores: Mapping[str, CaseScores]
) -> Iterator[BaselineChange]:
    """Yield each model's change from the baseline: overall, and then by topic."""
    base, contest = plan.baseline, evidence.contest
    for name, each in scores.items():
        if not base or name == base:
            continue
        for topic in (None, *plan.topics):
            mean = evidence.topics[name, topic] if topic else contest.leads[name, base]
            near = mean if topic else evidence.near.get((name, base), mean)
            outcome = _change_outcome(mean, near, contest.margin)
            shown = near if outcome == "not_worse" and near.ci[0] > mean.ci[0] else mean
            places = index.places(("category", topic)) if topic else None
            leads = each.leads(scores[base], places)
            ci = shown.ci if shown.cases else None
            yield BaselineChange(name, topic, shown.cases, leads.mean(leads.known), ci, outcome)


def _change_outcome(mean: Mean, near: Mean, margin: float) -> ChangeOutcome:
    if mean.is_below(0):
        return "worse"
    if mean.is_above(0):
        return "better"
    return "not_worse" if mean.is_above(-margin) or near.is_above(-margin) else "open"


def find_requirements(
    plan: Plan, evidence: Evidence, index: CaseIndex, grades: Mapping[str, Grades]
) -> Iterator[RequirementResult]:
    for limit in plan.limits:
        for name, each in grades.items():
            mean = evidence.rates[name, limit]
            yield RequirementResult(
                model=name,
                **limit.model_dump(),
                cases=mean.cases,
                rate=each.on(limit.measure).estimate(index.places(limit.scope)).score,
                ci=((mean.ci[0] + 1) / 2, (mean.ci[1] + 1) / 2) if mean.cases else None,
                outcome=evidence.outcome(name, limit),
            )


def find_factors(plan: Plan, scores: Mapping[str, CaseScores]) -> list[Factor]:
    """Find each value's effect over all models and, if there are several, for each one.

    These claims recommend nothing, so they have a 5% of their own. The two kinds share it equally.
    """
    set_ups = [model for model in plan.models if model.varied_from]
    labels = list(dict.fromkeys(model.varied_from for model in set_ups))
    kinds: list[list[str | None]] = [[None], labels] if len(labels) > 1 else [[None]]
    alpha = ALPHA / len(kinds) / (len(_LOOKS) if plan.settle else 1)
    found = []
    for kind in kinds:
        claims = [
            (key, value, label)
            for key, values in varied_values(plan).items()
            for value in values[1:]
            for label in kind
        ]
        leads = [
            _effect(
                plan, [m for m in set_ups if label in (None, m.varied_from)], key, value, scores
            )
            for key, value, label in claims
        ]
        means = share_alpha({n: each.sample() for n, each in enumerate(leads)}, alpha)
        for claim, each, mean in zip(claims, leads, means.values(), strict=True):
            ci, separated = mean.ci if mean.cases else None, mean.is_above(0) or mean.is_below(0)
            found.append(Factor(*claim, mean.cases, each.mean(each.known), ci, separated))
    return found


def varied_values(plan: Plan) -> dict[str, list[Any]]:
    """Return the values of each key of `[vary]`, in the order in which they were listed."""
    found: dict[str, list[Any]] = {}
    for model in plan.models:
        for key, value in model.varied.items():
            if value not in found.setdefault(key, []):
                found[key].append(value)
    return found


def _effect(
    plan: Plan,
    set_ups: Sequence[PlannedModel],
    key: str,
    value: object,
    scores: Mapping[str, CaseScores],
) -> Leads:
    """Compare the set-ups that have `value` with their twins that have the key's first value."""
    first = set_ups[0].varied[key]
    # Set-ups are listed by combination, so the two sides are in the same order.
    sides = [[scores[m.name] for m in set_ups if m.varied[key] == v] for v in (value, first)]
    count = min(len(each.counts) for side in sides for each in side)
    if plan.settle:
        ends = [plan.round_ends[look - 1] for look in _LOOKS if look <= len(plan.round_ends)]
        count = max((end for end in ends if end <= count), default=0)
    layout = sides[0][0].layout.first(count)
    pools = CaseScores(layout), CaseScores(layout)
    for twins in zip(*sides, strict=True):
        a, b = twins
        places = [p for p in range(count) if a.takes(p) and b.takes(p)]
        for pool, each in zip(pools, twins, strict=True):
            pool.include(each, places)
    return pools[0].leads(pools[1])
