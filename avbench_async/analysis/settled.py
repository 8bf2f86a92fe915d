"""What a settling run has shown. Its rounds are played again from the stored results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from avbench_async.analysis.contest import Contest, Ending
from avbench_async.analysis.index import CaseIndex
from avbench_async.analysis.intervals import Interval
from avbench_async.analysis.scores import Grades, Measure
from avbench_async.analysis.verdict import Verdict
from avbench_async.store.plan import Plan

GapPoint = tuple[int, float, float, float]  # cases so far, difference, low end, high end
_MOST_POINTS = 40


@dataclass(frozen=True, slots=True)
class Gap:
    """The lead of `a` over `b` as the run went on."""

    a: str
    b: str
    points: list[GapPoint]


@dataclass(frozen=True, slots=True)
class Settled:
    """The figures of a settling run, as results.json holds them."""

    outcome: Ending | Literal["enough", "none"]  # with "none", no model will do
    models: list[str]  # the best, those that are level, or those that may still be the best
    margin: float
    goal: str
    is_finished: bool  # whether the goal is reached
    more_answers: int | None  # if it is not, about how many more it would take
    places: list[list[str]]  # for the goal "ranking": groups of models, best first
    dropped: list[str]  # those that were asked fewer cases than the rest
    gaps: list[Gap]  # the leader against each other model


class Replay:
    """The race of a stored run, on one measure."""

    def __init__(
        self, plan: Plan, index: CaseIndex, grades: Mapping[str, Grades], measure: Measure
    ) -> None:
        from avbench_async.analysis.race import Race  # a plain run never imports numpy

        race, rounds = Race(plan, measure), len(plan.round_ends)
        drawn = {round(rounds ** (n / (_MOST_POINTS - 1))) for n in range(_MOST_POINTS)}
        self._plan, self._cases = plan, len(index.layout.families)
        self._looks: list[Contest] = []
        for number, ends in enumerate(pairwise([0, *plan.round_ends]), 1):
            race.play(index, grades, slice(*ends))
            if number in drawn:
                self._looks.append(race.contest())
        self.contest = race.contest([n for n, g in grades.items() if not g.on(measure).skips_all])
        self.shortlist, self._intervals = race.shortlist(), race.intervals()

    def widened(self, name: str, ci: Interval | None) -> Interval | None:
        """Widen a model's interval, so that it holds although the data chose when to stop."""
        if not (ci and (own := self._intervals.get(name))):
            return ci
        return min(ci[0], own[0]), max(ci[1], own[1])

    def settled(self, order: Sequence[str], verdict: Verdict) -> Settled:
        """Gather the figures. `order` has every model, best first."""
        plan, shortlist = self._plan, self.shortlist
        contest = shortlist.contest() if shortlist else self.contest
        goal, models = plan.goal, sorted(contest.contenders(), key=order.index)
        more = shortlist.more_answers() if shortlist else None
        outcome: Ending | Literal["enough", "none"] = contest.ending()
        if verdict.choice:
            outcome, models = verdict.choice.outcome, verdict.models
            is_finished = outcome != "open"
        else:
            more = max(more or 0, contest.more_answers(goal) or 0) or None
            is_finished = outcome != "open" and not contest.open_pairs(goal)
            if shortlist:
                is_finished &= all(shortlist.meets[name] == "met" for name in models)
        return Settled(
            outcome=outcome,
            models=models,
            margin=contest.margin,
            goal=goal,
            is_finished=is_finished,
            more_answers=more and more * plan.repeats,
            places=[sorted(p, key=order.index) for p in contest.places() if goal == "ranking"],
            dropped=[m.name for m in plan.models if m.case_count not in (None, self._cases)],
            gaps=[self._gap(a, b) for a in models[:1] for b in contest.names if b != a],
        )

    def _gap(self, a: str, b: str) -> Gap:
        leads = {look.leads[a, b].cases: look.leads[a, b] for look in self._looks}
        points = [
            (n, round((lead.worst + lead.best) / 2, 4), round(lead.ci[0], 4), round(lead.ci[1], 4))
            for n, lead in leads.items()
            if n
        ]
        return Gap(a, b, points)
