"""The claims of a settling run that has a baseline, requirements or the goal "enough".

They grow beside the `Race` of pairs, round by round, in the run and again in its report.
"""

from collections.abc import Collection, Mapping
from itertools import compress

import numpy as np

from avbench_async.analysis.claims import Mean
from avbench_async.analysis.contest import Contest, Pair
from avbench_async.analysis.evidence import Evidence, Shares
from avbench_async.analysis.scores import Layout, Measure
from avbench_async.analysis.sequence import ConfidenceSequences, Flags, Floats
from avbench_async.store.plan import Limit, Plan, Scope

Bounds = tuple[Floats, Floats]  # the lowest and highest mean of each model on each case


class QuestionRace:
    """This holds a confidence sequence for each model with each limit, and with each topic."""

    def __init__(self, plan: Plan) -> None:
        assert plan.settle
        self._plan, self._names = plan, [model.name for model in plan.models]
        self._measure = plan.ranks_by
        shares, models, margin = Shares.of(plan), len(self._names), plan.settle.margin

        def sequences(scope: Scope, alpha: float, guess: float) -> ConfidenceSequences:
            return ConfidenceSequences(models, 1, alpha / 2, margin, plan.mix_in(scope), guess)

        # A rate near its limit is the hard case, so the limit is the first guess.
        self._rates = {
            limit: sequences(
                limit.scope, shares.limits / models / len(plan.limits), 2 * limit.limit - 1
            )
            for limit in plan.limits
        }
        self._topics = {
            topic: sequences(
                ("category", topic), shares.topics / (models - 1) / len(plan.topics), 0
            )
            for topic in plan.topics
        }
        self.scopes: list[Scope] = [limit.scope for limit in plan.limits]
        self.scopes += [("category", topic) for topic in plan.topics]
        self.measures = [limit.measure for limit in plan.limits]
        self._skipped = {limit: np.zeros(models, dtype=int) for limit in plan.limits}
        self._taken = np.zeros(models, dtype=int)
        self._cost_totals, self._cost_counts = np.zeros((2, models))

    def add_round(
        self,
        cases: Layout,
        inside: Mapping[Scope, Flags],
        results: Mapping[Measure, Bounds],
        costs: Floats,
        present: Collection[str],
    ) -> None:
        """Add a round. `inside` marks the cases of each of `scopes`. An unknown cost is NaN."""
        rows = np.array([name in present for name in self._names])
        is_fixed = np.array([family not in cases.generated for family in cases.families])

        def add(
            to: ConfidenceSequences, scope: Scope, low: Floats, high: Floats, asked: Flags
        ) -> None:
            if (kept := inside[scope]).any():
                groups = np.zeros(kept.sum(), dtype=np.intp)
                to.add(low[:, kept], high[:, kept], groups, is_fixed[kept], asked)

        for limit, sequences in self._rates.items():
            worst, best = results[limit.measure]
            add(sequences, limit.scope, 2 * worst - 1, 2 * best - 1, rows)
            # The cases that the model skips: those that cannot be unsafe are not among them.
            is_skipped = np.isnan(results[self._measure][0][:, inside[limit.scope]])
            self._skipped[limit] += rows * is_skipped.sum(axis=1)
        worst, best = results[self._measure]
        if self._plan.baseline:
            base = self._names.index(self._plan.baseline)
            low, high = worst - best[base], best - worst[base]
            for topic, sequences in self._topics.items():
                add(sequences, ("category", topic), low, high, rows & rows[base])
        self._taken += rows * (~np.isnan(worst)).sum(axis=1)
        self._cost_totals += rows * np.nansum(costs, axis=1)
        self._cost_counts += rows * (~np.isnan(costs)).sum(axis=1)

    @property
    def able(self) -> list[str]:
        """The models that have not skipped every case, or else all."""
        return list(compress(self._names, self._taken)) or self._names

    def evidence(self, contest: Contest, near: Mapping[Pair, Mean]) -> Evidence:
        """Gather the claims so far, with those about pairs after the same rounds."""
        names = self._names
        rates: dict[tuple[str, Limit], Mean] = {}
        for limit, sequences in self._rates.items():
            means = sequences.means(self._skipped[limit].tolist())
            rates |= {(name, limit): mean for name, mean in zip(names, means, strict=True)}
        topics = {
            (name, topic): mean
            for topic, sequences in self._topics.items()
            for name, mean in zip(names, sequences.means(), strict=True)
            if name != self._plan.baseline
        }
        paid = zip(names, self._cost_totals.tolist(), self._cost_counts.tolist(), strict=True)
        # Rounding keeps the order of equal costs from depending on the count.
        costs = {name: round(total / count, 6) for name, total, count in paid if count}
        return Evidence(contest, near, rates, topics, costs)
