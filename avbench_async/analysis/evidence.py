"""The claims that a user's question adds to those about pairs, and their shares of the 5%."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal

from avbench_async.analysis.claims import ALPHA, Mean, share_alpha
from avbench_async.analysis.contest import Contest, Pair
from avbench_async.analysis.index import CaseIndex
from avbench_async.analysis.scores import Grades
from avbench_async.store.plan import Limit, Plan

LimitOutcome = Literal["met", "missed", "open"]
# The claims that a goal waits for get this many times the share of any other kind.
_GOAL_WEIGHT = 3


@dataclass(frozen=True, slots=True)
class Shares:
    """Each kind of claim that can lead to "Use" has a share of the 5%. They add up to `ALPHA`."""

    pairs: float  # one model is better than another, or more than the margin behind it
    enough: float  # a model is within the margin of the best, or of the baseline
    limits: float  # a model meets or misses a requirement
    topics: float  # a model differs from the baseline in a topic

    @classmethod
    def of(cls, plan: Plan) -> "Shares":
        weights = (
            len(plan.models) > 1,
            _GOAL_WEIGHT * (plan.goal == "enough"),
            bool(plan.limits) * (_GOAL_WEIGHT if plan.goal == "require" else 1),
            bool(plan.topics),
        )
        return cls(*(ALPHA * weight / max(sum(weights), 1) for weight in weights))


@dataclass(frozen=True)
class Evidence:
    """What the results show about each claim of a run."""

    contest: Contest
    near: Mapping[Pair, Mean] = field(default_factory=dict)  # leads, for the goal "enough"
    # By model and limit: its rate r, as the mean 2r - 1.
    rates: Mapping[tuple[str, Limit], Mean] = field(default_factory=dict)
    # By model and topic: its lead over the baseline.
    topics: Mapping[tuple[str, str], Mean] = field(default_factory=dict)
    costs: Mapping[str, float] = field(default_factory=dict)  # what `prefer` orders by, if known

    def claim(self, name: str, limit: Limit) -> tuple[Mean, float]:
        """Return a mean, and the threshold that it must be above for a model to meet `limit`."""
        rate, threshold = self.rates[name, limit], 2 * limit.limit - 1
        return (-rate, -threshold) if limit.measure == "unsafe" else (rate, threshold)

    def outcome(self, name: str, limit: Limit) -> LimitOutcome:
        mean, threshold = self.claim(name, limit)
        if mean.is_above(threshold):
            return "met"
        return "missed" if mean.is_below(threshold) else "open"


def of_all(outcomes: Collection[LimitOutcome]) -> LimitOutcome:
    """Say whether a model meets every limit, from its outcome on each."""
    return "missed" if "missed" in outcomes else "open" if "open" in outcomes else "met"


def plain_evidence(
    plan: Plan, contest: Contest, index: CaseIndex, grades: Mapping[str, Grades]
) -> Evidence:
    """Decide the claims on cases that were fixed beforehand."""
    shares, measure = Shares.of(plan), plan.ranks_by
    alpha = shares.limits / max(len(grades) * len(plan.limits), 1) / 2
    rates = {
        (name, limit): each.on(limit.measure).sample(index.places(limit.scope)).mean(alpha)
        for name, each in grades.items()
        for limit in plan.limits
    }
    samples = {
        (name, topic): each.on(measure)
        .leads(grades[plan.baseline].on(measure), index.places(("category", topic)))
        .sample()
        for name, each in grades.items()
        if plan.baseline and name != plan.baseline
        for topic in plan.topics
    }
    return Evidence(contest, rates=rates, topics=share_alpha(samples, shares.topics))
