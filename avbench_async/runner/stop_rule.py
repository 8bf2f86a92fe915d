"""The stop rule of a settling run, which says when a model need not be asked any more.

Each decision is made at the end of a round, from the results of the finished rounds alone. The
order in which results arrive changes nothing, so a killed run ends as an undisturbed one does.
"""

from collections import defaultdict

from avbench_async.analysis.index import CaseIndex
from avbench_async.analysis.race import Race
from avbench_async.analysis.scores import Grades, Marks, cost_of, marks_of
from avbench_async.case import Case
from avbench_async.results.result import Result
from avbench_async.runner.rounds import Rounds
from avbench_async.store.plan import Plan
from avbench_async.store.run import Outcome


class StopRule:
    """The rule collects results, and adds each round to the race as soon as it is whole."""

    def __init__(self, plan: Plan, rounds: Rounds) -> None:
        assert plan.settle
        self._plan, self._prefer = plan, plan.settle.prefer
        self._race = Race(plan)
        self._rounds = rounds
        self.racing = list(self._race.names)
        self.left_at: dict[str, int] = {}  # by model, the number of cases with which it left
        self.played = 0  # rounds
        self._round: list[Case] = []  # the cases of the next round to play
        self._whole = 0  # how many of the first of them have all their results
        # By model and case, the marks and the cost of each repeat.
        self._marks: dict[str, dict[str, list[tuple[Marks, float | None]]]] = defaultdict(dict)

    def add(self, outcome: Outcome, result: Result) -> list[str]:
        """Take in an outcome with its grading, and return the models that now leave the race."""
        if result["model"] in self.left_at:
            return []
        marks = marks_of(outcome.case, result), cost_of(outcome.record, self._prefer)
        self._marks[result["model"]].setdefault(result["case_id"], []).append(marks)
        before = self.racing
        while self.racing and self._is_round_whole():
            self._play()
        return [] if self.racing is before else [n for n in before if n not in self.racing]

    def why_it_left(self, name: str) -> str | None:
        """Return what to tell the user of a model that has left. None if the race ended so."""
        if not self.racing:
            return None
        why = ", undecided, because results are missing" if self._race.is_undecided(name) else ""
        return f"{name} leaves the race after {self.left_at[name]:,} cases{why}."

    def _is_round_whole(self) -> bool:
        if self.played == len(self._rounds.ends):
            return False
        self._round = self._round or [self._rounds[at] for at in self._rounds.places(self.played)]
        while self._whole < len(self._round):
            case_id = self._round[self._whole].id
            if any(len(self._marks[n].get(case_id, ())) < self._plan.repeats for n in self.racing):
                return False
            self._whole += 1
        return True

    def _play(self) -> None:
        cases, places = self._round, self._rounds.places(self.played)
        index, grades = CaseIndex(cases, self._plan), {}
        for name in self._race.names:
            asked = cases if name in self.racing else []
            grades[name] = Grades(index.layout.first(len(asked)), self._prefer)
            for place, case in enumerate(asked):
                for marks, cost in self._marks[name].pop(case.id):
                    grades[name].add(place, marks, cost)
        self._race.play(index, grades, slice(0, len(cases)))
        before, self.racing = self.racing, self._race.running()
        for place, case in zip(places, cases, strict=True):
            self._rounds.forget(place, case)
        self.played, self._round, self._whole = self.played + 1, [], 0
        for name in set(before).difference(self.racing):
            self.left_at[name], self._marks[name] = places.stop, {}
