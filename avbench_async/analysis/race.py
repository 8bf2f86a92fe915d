"""A race: models are compared after each round, and those that are decided leave it.

A settling run feeds a race as its rounds finish, and its report plays the same rounds again.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

import numpy as np

from avbench_async.analysis.claims import ALPHA, Mean
from avbench_async.analysis.contest import Contest, Pair
from avbench_async.analysis.evidence import Shares
from avbench_async.analysis.index import CaseIndex
from avbench_async.analysis.intervals import Interval
from avbench_async.analysis.question_race import QuestionRace
from avbench_async.analysis.scores import CaseScores, Grades, Layout, Measure
from avbench_async.analysis.sequence import ConfidenceSequences, Floats
from avbench_async.analysis.shortlist import Shortlist
from avbench_async.store.plan import Plan


class Race:
    """The models of a settling plan. The claims about their pairs have a share of the 5%."""

    def __init__(self, plan: Plan, measure: Measure | None = None) -> None:
        """The user's own question is followed only if `measure` is the one that ranks."""
        assert plan.settle
        self._measure = measure or plan.ranks_by
        is_asked = plan.has_question and self._measure == plan.ranks_by
        self.question = QuestionRace(plan) if is_asked else None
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
        shares, rivals = Shares.of(self._plan), len(self.names) - 1
        self._leads = ConfidenceSequences(
            pairs, groups, shares.pairs / pairs / 2 if pairs else ALPHA, *rest
        )
        # A model is wrongly found enough only by its lead over the true best, or over the baseline.
        # So that share is divided over the other models, and not over the pairs.
        self._near = (
            ConfidenceSequences(pairs, groups, shares.enough / rivals, *rest)
            if shares.enough
            else None
        )
        self._own = ConfidenceSequences(len(self.names), groups, ALPHA / 2, *rest)

    def play(self, index: CaseIndex, grades: Mapping[str, Grades], places: slice) -> None:
        """Add the round at `places`. A model was asked it if its grades reach that far."""
        cases = Layout(index.layout.families[places], index.layout.generated)
        present = [name for name, each in grades.items() if len(each.score.counts) >= places.stop]
        measures = {self._measure, *(self.question.measures if self.question else ())}
        results = {m: _bounds([each.on(m) for each in grades.values()], places) for m in measures}
        self.add_round(cases, *results[self._measure], present)
        if self.question:
            inside = {scope: np.array(index.holds(scope, places)) for scope in self.question.scopes}
            costs, _ = _bounds([each.costs for each in grades.values()], places)
            self.question.add_round(cases, inside, results, costs, present)

    def add_round(
        self, cases: Layout, worst: Floats, best: Floats, present: Collection[str]
    ) -> None:
        """Add the claims about pairs for a round, which only the models in `present` were asked."""
        if not self._has_started:
            self._start(cases.families)
        groups = np.array([self._groups.get(family, 0) for family in cases.families], dtype=np.intp)
        is_fixed = np.array([family not in cases.generated for family in cases.families])
        rows, a, b = np.array([name in present for name in self.names]), self._a, self._b
        both = rows[a] & rows[b]
        for leads in filter(None, (self._leads, self._near)):
            leads.add(worst[a] - best[b], best[a] - worst[b], groups, is_fixed, both)
        self._own.add(2 * worst - 1, 2 * best - 1, groups, is_fixed, rows)
        self._left_out += both * (np.isnan(worst[a]) != np.isnan(worst[b])).sum(axis=1)
        self._present = [name for name in self.names if name in present]

    def contest(self, names: Sequence[str] | None = None) -> Contest:
        """Gather the claims about each pair so far, among `names` or else among all models."""
        names = self.names if names is None else names
        return Contest(names, self._by_pair(self._leads), self._settings.margin)

    def shortlist(self) -> Shortlist | None:
        """Say which models answer the user's own question so far, if there is one."""
        if not self.question:
            return None
        near = self._by_pair(self._near) if self._near else {}
        near |= {(b, a): -lead for (a, b), lead in near.items()}
        evidence = self.question.evidence(self.contest(self.question.able), near)
        return Shortlist(self._plan, evidence, self._present)

    def _by_pair(self, leads: ConfidenceSequences) -> dict[Pair, Mean]:
        means = leads.means(self._left_out.tolist())
        return dict(zip(combinations(self.names, 2), means, strict=True))

    def running(self) -> list[str]:
        """List the models to ask in the next round. A model that has left does not come back."""
        if shortlist := self.shortlist():
            return shortlist.running()
        contest = self.contest()
        wanted = contest.to_ask(contest.open_pairs(self._settings.goal), self._present)
        return [name for name in self.names if name in wanted]

    def is_undecided(self, name: str) -> bool:
        """Say whether a model that has left the race has a claim that is still open."""
        if shortlist := self.shortlist():
            return shortlist.statuses[name] == "blocked"
        return any(name in pair for pair in self.contest().open_pairs(self._settings.goal))

    def intervals(self) -> dict[str, Interval]:
        """Give the 95% interval of each model's own mean. It holds whenever the model stopped."""
        return {
            name: ((mean.ci[0] + 1) / 2, (mean.ci[1] + 1) / 2)
            for name, mean in zip(self.names, self._own.means(), strict=True)
            if mean.cases
        }


def _bounds(scores: Sequence[CaseScores], places: slice) -> tuple[Floats, Floats]:
    """Find the lowest and highest mean that each model can have on each case. A skip is NaN."""
    worst, best = np.full((2, len(scores), places.stop - places.start), np.nan)
    for row, each in enumerate(scores):
        totals, missing = np.array(each.totals[places]), np.array(each.missing[places])
        due = np.array(each.counts[places]) + missing
        np.divide(totals, due, out=worst[row, : len(due)], where=due > 0)
        np.divide(totals + missing, due, out=best[row, : len(due)], where=due > 0)
    return worst, best
