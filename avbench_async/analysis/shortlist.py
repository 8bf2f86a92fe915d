"""Which models answer the user's question, and which must be asked more to find that out."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import inf
from typing import Literal

from avbench_async.analysis.claims import Mean
from avbench_async.analysis.contest import MOST_LEFT_OUT, Contest
from avbench_async.analysis.evidence import Evidence, LimitOutcome, of_all
from avbench_async.store.plan import Plan

# `close` is too near a threshold to tell, and `blocked` is kept open by missing results.
Status = Literal["fit", "unfit", "open", "close", "blocked"]


@dataclass(frozen=True, slots=True)
class _OpenClaim:
    """A claim, not yet decided, that `mean` is above `threshold`."""

    mean: Mean
    threshold: float
    least_noise: float  # once the noise is below this, the claim is given up
    rival: str | None = None  # the other model that it needs

    @property
    def status(self) -> Status:
        mean = self.mean
        if not mean.cases:
            return "blocked" if mean.left_out >= MOST_LEFT_OUT else "open"
        if (
            mean.best > mean.worst
            and mean.worst + mean.noise < self.threshold < mean.best - mean.noise
        ):
            return "blocked"
        if mean.noise < self.least_noise:
            return "blocked" if mean.best - mean.worst > mean.noise else "close"
        return "open"

    @property
    def more_cases(self) -> float:
        """About how many more cases would decide it, if the mean stays as it is."""
        mean = self.mean
        room = max(mean.worst - self.threshold, self.threshold - mean.best, self.least_noise)
        return mean.cases * max((mean.noise / room) ** 2 - 1, 0.1)


class Shortlist:
    """A model is fit if it meets every requirement and, for the goal "enough", is enough.

    One that is clearly worse than the baseline in a topic is never fit. `present` has the models
    that may still be asked.
    """

    def __init__(self, plan: Plan, evidence: Evidence, present: Collection[str]) -> None:
        self._plan, self.evidence, self._present = plan, evidence, present
        self._contest = contest = evidence.contest
        self._prefer = plan.settle.prefer if plan.settle else "score"
        # The baseline is always within the margin of itself.
        self._last_resort = plan.baseline if plan.goal == "enough" else None
        self.meets = {model.name: self._meets(model.name) for model in plan.models}
        self.eligible = [name for name in contest.names if self.meets[name] != "missed"]
        # A model that has lost to one that meets the requirements is not the best of those.
        self._standing = [b for b in self.eligible if not self._has_lost(b)] or self.eligible

    def _meets(self, name: str) -> LimitOutcome:
        return of_all([self.evidence.outcome(name, limit) for limit in self._plan.limits])

    def _has_lost(self, name: str) -> bool:
        return any(
            self.meets[winner] == "met" and not self._contest.leads[winner, name].left_out
            for winner in self._contest.beaten_by[name]
        )

    def lost_topics(self, name: str) -> list[str]:
        """List the topics in which a model is clearly worse than the baseline."""
        leads = self.evidence.topics
        return [t for t in self._plan.topics if leads.get((name, t), Mean()).is_below(0)]

    def rivals(self, name: str) -> list[str]:
        """List the models of which `name` must be within the margin."""
        plan = self._plan
        if plan.goal != "enough":
            return []
        return [b for b in ([plan.baseline] if plan.baseline else self._standing) if b != name]

    def lead(self, name: str, rival: str) -> Mean:
        """Return the lead by which `name` is shown to be enough, or is nearest to that."""
        leads = self.evidence.near[name, rival], self._contest.leads[name, rival]
        return max(leads, key=lambda lead: lead.ci[0])

    def _open_claims(self, name: str) -> Iterator[_OpenClaim]:
        evidence, margin = self.evidence, self._contest.margin
        for limit in self._plan.limits:
            if evidence.outcome(name, limit) == "open":
                # A rate is doubled in its mean, so this is a quarter of the room in the rate.
                room = min(margin, limit.limit, 1 - limit.limit)
                yield _OpenClaim(*evidence.claim(name, limit), room / 2)
        for rival in self.rivals(name):
            if not self.lead(name, rival).is_above(-margin):
                yield _OpenClaim(evidence.near[name, rival], -margin, margin / 2, rival)

    def _is_unfit(self, name: str) -> bool:
        plan, contest = self._plan, self._contest
        if name not in self.eligible or self.lost_topics(name):
            return True
        if plan.goal != "enough":
            return False
        if not plan.baseline and self._prefer == "score" and name not in self._standing:
            return True
        met = (
            [plan.baseline]
            if plan.baseline
            else [n for n in self.eligible if self.meets[n] == "met"]
        )
        return any(contest.leads[name, b].is_below(-contest.margin) for b in met if b != name)

    def _status(self, name: str) -> Status:
        if self._is_unfit(name):
            return "unfit"
        claims = list(self._open_claims(name))
        statuses = {claim.status for claim in claims}
        if not claims or "blocked" in statuses:
            return "blocked" if claims else "fit"
        needed = {name, *(claim.rival for claim in claims if claim.rival)}
        is_gone = not needed.issubset(self._present)
        return "close" if "close" in statuses or is_gone else "open"

    @cached_property
    def statuses(self) -> dict[str, Status]:
        """The status of each model, in the order of preference."""
        found = {model.name: self._status(model.name) for model in self._plan.models}
        last = self._last_resort

        def place(name: str) -> tuple[float, bool]:
            if self._prefer in ("memory", "time"):
                return self.evidence.costs.get(name, inf), name == last
            return name == last, self._prefer == "score" and found[name] != "fit"

        return {name: found[name] for name in sorted(found, key=place)}

    def ahead(self) -> dict[str, Status]:
        """Return the models that are preferred to the first fit one, with their statuses."""
        names = list(self.statuses)
        end = next((at for at, n in enumerate(names) if self.statuses[n] == "fit"), len(names))
        return {name: self.statuses[name] for name in names[:end]}

    def fit(self, ranked: Sequence[str]) -> list[str]:
        """List the fit models, in the order of preference. `ranked` has all models, best first."""
        names = [name for name, status in self.statuses.items() if status == "fit"]
        if self._prefer == "score":
            names.sort(key=lambda name: (name == self._last_resort, ranked.index(name)))
        return names

    def contest(self) -> Contest:
        """Return the contest of the models that have not missed a requirement."""
        return Contest(self.eligible, self._contest.leads, self._contest.margin)

    def _waited_for(self) -> Iterator[tuple[str, _OpenClaim]]:
        if self._plan.goal in ("enough", "require"):
            names = [name for name, status in self.ahead().items() if status == "open"]
        else:
            names = [name for name in self._pool() if name in self._present]
        for name in names:
            yield from ((name, c) for c in self._open_claims(name) if c.status == "open")

    def _pool(self) -> list[str]:
        return self.eligible if self._plan.goal == "ranking" else self._standing

    def running(self) -> list[str]:
        """List the models to ask in the next round."""
        plan, contest = self._plan, self._contest
        wanted = {each for name, claim in self._waited_for() for each in (name, claim.rival)}
        if plan.goal in ("best", "ranking"):
            pairs = contest.open_pairs(plan.goal)
            if plan.limits:  # a loss to a model that may yet miss a requirement decides nothing
                pairs = [p for p in combinations(self._pool(), 2) if contest.is_open(*p)]
            wanted.update(contest.to_ask(pairs, self._present))
        if wanted:
            wanted.add(plan.baseline)
        return [m.name for m in plan.models if m.name in wanted and m.name in self._present]

    def more_answers(self) -> int | None:
        """Estimate how many more answers the open claims need, other than those about pairs."""
        needed: dict[str, float] = {}
        for name, claim in self._waited_for():
            for each in filter(None, (name, claim.rival)):
                needed[each] = max(needed.get(each, 0), claim.more_cases)
        return int(sum(needed.values())) or None
