"""The stop rule of a settling run, which says when a model need not be asked any more.

Each decision is made at the end of a round, from the results of the finished rounds alone. The
order in which results arrive changes nothing, so a killed run ends as an undisturbed one does.
"""

import numpy as np

from avbench_async.analysis.question_race import Bounds, QuestionRace
from avbench_async.analysis.race import Race, bounds
from avbench_async.analysis.scores import CaseScores, Layout, Mark, Measure, cost_of, mark_of
from avbench_async.case import Case
from avbench_async.results.result import Result
from avbench_async.runner.rounds import Rounds
from avbench_async.store.plan import Plan, is_inside
from avbench_async.store.run import Outcome


class StopRule:
    """The rule collects results, and adds each round to the race as soon as it is whole."""

    def __init__(self, plan: Plan, rounds: Rounds) -> None:
        assert plan.settle
        self._race, self._goal = Race(plan), plan.settle.goal
        self._question = QuestionRace(plan) if plan.has_question else None
        self._measure: Measure = plan.measure or "score"
        self._measures = list(self._question.measures) if self._question else [self._measure]
        self._prefer = plan.settle.prefer
        self._repeats = plan.repeats
        self._rounds = rounds
        self.racing = list(self._race.names)
        self.left_at: dict[str, int] = {}  # by model, the number of cases with which it left
        self.played = 0  # rounds
        self._round: list[Case] = []  # the cases of the next round to play
        self._whole = 0  # how many of the first of them have all their results
        # By model and case, for each repeat: a mark for each of `_measures`, and then the cost.
        self._marks: dict[str, dict[str, list[list[Mark]]]] = {name: {} for name in self.racing}

    def add(self, outcome: Outcome, result: Result) -> list[str]:
        """Take in an outcome with its grading, and return the models that now leave the race."""
        if result["model"] in self.left_at:
            return []
        marks = [
            mark_of(result, measure)
            if measure != "unsafe" or outcome.case.can_be_unsafe
            else "skipped"
            for measure in self._measures
        ]
        marks.append(cost_of(outcome.record, self._prefer))
        self._marks[result["model"]].setdefault(result["case_id"], []).append(marks)
        before = self.racing
        while self.racing and self._is_round_whole():
            self._play()
        return [] if self.racing is before else [n for n in before if n not in self.racing]

    def why_it_left(self, name: str) -> str | None:
        """Return what to tell the user of a model that has left. None if the race ended so."""
        if not self.racing:
            return None
        if self._question:
            is_open = self._question.shortlist(self._race).statuses[name] == "blocked"
        else:
            is_open = any(name in pair for pair in self._race.contest().open_pairs(self._goal))
        why = ", undecided, because results are missing" if is_open else ""
        return f"{name} leaves the race after {self.left_at[name]:,} cases{why}."

    def _is_round_whole(self) -> bool:
        if self.played == len(self._rounds.ends):
            return False
        self._round = self._round or [self._rounds[at] for at in self._rounds.places(self.played)]
        while self._whole < len(self._round):
            case_id = self._round[self._whole].id
            if any(len(self._marks[n].get(case_id, ())) < self._repeats for n in self.racing):
                return False
            self._whole += 1
        return True

    def _play(self) -> None:
        cases, places = self._round, self._rounds.places(self.played)
        marks = {name: [self._marks[name].pop(case.id) for case in cases] for name in self.racing}
        self.racing = self._add_round(cases, marks)
        for place, case in zip(places, cases, strict=True):
            self._rounds.forget(place, case)
        self.played, self._round, self._whole = self.played + 1, [], 0
        for name in marks:
            if name not in self.racing:
                self.left_at[name], self._marks[name] = places.stop, {}

    def _add_round(self, cases: list[Case], marks: dict[str, list[list[list[Mark]]]]) -> list[str]:
        """Add the marks of the models that were asked, and return those to ask next."""
        layout, race, question = Layout.of(cases), self._race, self._question

        def gather(column: int) -> Bounds:
            scores = {name: CaseScores(layout) for name in race.names}
            for name, rows in marks.items():
                for place, repeats in enumerate(rows):
                    for each in repeats:
                        scores[name].add(place, each[column])
            return bounds(list(scores.values()), len(cases))

        results = {measure: gather(column) for column, measure in enumerate(self._measures)}
        race.add_round(layout, *results[self._measure], marks)
        if not question:
            return race.running()
        inside = {s: np.array([is_inside(case, s) for case in cases]) for s in question.scopes}
        question.add_round(layout, inside, results, gather(-1)[0], list(marks))
        return question.shortlist(race).running()
