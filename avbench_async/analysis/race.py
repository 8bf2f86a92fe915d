"""A race: models are compared after each round, and those that are decided leave it.

A settling run feeds a race as its rounds finish, and its report plays the same rounds again.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

import numpy as np

from avbench_async.analysis.claims import ALPHA
from avbench_async.analysis.contest import Contest
from avbench_async.analysis.intervals import Interval
from avbench_async.analysis.scores import CaseScores, Layout, Mark
from avbench_async.analysis.sequence import ConfidenceSequences, Floats
from avbench_async.case import Case
from avbench_async.store.plan import Plan


class Race:
    """The models of a settling plan. The chance that any claim about a pair is false is `ALPHA`."""

    def __init__(self, plan: Plan) -> None:
        assert plan.settle
        self._plan, self._settings = plan, plan.settle
        self.names = [model.name for model in plan.models]
        self._present = self.names  # in the last round
        self._a, self._b = np.triu_indices(len(self.names), 1)
        self._left_out = np.zeros(len(self._a), dtype=int)
        self._start([])

    def _start(self, first_round: Sequence[str | None]) -> None:
        # Each family gets its own guess. Other cases share the number 0.
        families = dict.fromkeys(filter(None, first_round))
        self._groups: dict[str | None, int] = {name: n for n, name in enumerate(families, 1)}
        self._has_started = bool(first_round)
        groups, pairs = len(families) + 1, len(self._a)
        rest = self._settings.margin, self._plan.mix
        self._leads = ConfidenceSequences(pairs, groups, ALPHA / max(pairs, 1) / 2, *rest)
        self._own = ConfidenceSequences(len(self.names), groups, ALPHA / 2, *rest)

    def add_marks(self, cases: Sequence[Case], marks: Mapping[str, Sequence[list[Mark]]]) -> None:
        """Add a finished round. Each model that was asked has each case's marks, by repeat."""
        layout = Layout.of(cases)
        scores = {name: CaseScores(layout) for name in self.names}
        for name, rows in marks.items():
            for place, repeats in enumerate(rows):
                for mark in repeats:
                    scores[name].add(place, mark)
        self.add_round(layout, *bounds(list(scores.values()), len(cases)), marks)

    def add_round(
        self, cases: Layout, worst: Floats, best: Floats, present: Collection[str]
    ) -> None:
        """Add a round as `bounds` gives it. Only the models in `present` were asked it."""
        if not self._has_started:
            self._start(cases.families)
        groups = np.array([self._groups.get(family, 0) for family in cases.families], dtype=np.intp)
        is_fixed = np.array([family not in cases.generated for family in cases.families])
        rows, a, b = np.array([name in present for name in self.names]), self._a, self._b
        both = rows[a] & rows[b]
        self._leads.add(worst[a] - best[b], best[a] - worst[b], groups, is_fixed, both)
        self._own.add(2 * worst - 1, 2 * best - 1, groups, is_fixed, rows)
        self._left_out += both * (np.isnan(worst[a]) != np.isnan(worst[b])).sum(axis=1)
        self._present = [name for name in self.names if name in present]

    def contest(self, names: Sequence[str] | None = None) -> Contest:
        """Gather the claims about each pair so far, among `names` or else among all models."""
        means = self._leads.means(self._left_out.tolist())
        leads = dict(zip(combinations(self.names, 2), means, strict=True))
        return Contest(self.names if names is None else names, leads, self._settings.margin)

    def running(self) -> list[str]:
        """List the models to ask in the next round. A model that has left does not come back."""
        contest, present = self.contest(), set(self._present)
        wanted = {
            name
            for pair in contest.open_pairs(self._settings.goal)
            if present.issuperset(pair) and not contest.is_blocked(*pair)
            for name in pair
        }
        return [name for name in self.names if name in wanted]

    def intervals(self) -> dict[str, Interval]:
        """Give the 95% interval of each model's own mean. It holds whenever the model stopped."""
        return {
            name: ((mean.ci[0] + 1) / 2, (mean.ci[1] + 1) / 2)
            for name, mean in zip(self.names, self._own.means(), strict=True)
            if mean.cases
        }


def bounds(scores: Sequence[CaseScores], cases: int) -> tuple[Floats, Floats]:
    """Find the lowest and highest mean that each model can have on each case. A skip is NaN."""
    worst, best = np.full((2, len(scores), cases), np.nan)
    for row, each in enumerate(scores):
        totals, missing = np.array(each.totals), np.array(each.missing)
        due = np.array(each.counts) + missing
        np.divide(totals, due, out=worst[row, : len(due)], where=due > 0)
        np.divide(totals + missing, due, out=best[row, : len(due)], where=due > 0)
    return worst, best
