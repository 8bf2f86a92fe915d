"""The stop rule of a settling run, which says when a model need not be asked any more.

Each decision is made at the end of a round, from the results of the finished rounds alone. The
order in which results arrive changes nothing, so a killed run ends as an undisturbed one does.
"""

from avbench_async.analysis.race import Race
from avbench_async.analysis.scores import Mark, mark_of
from avbench_async.case import Case
from avbench_async.results.result import Result
from avbench_async.runner.rounds import Rounds
from avbench_async.store.plan import Plan


class StopRule:
    """The rule collects results, and adds each round to the race as soon as it is whole."""

    def __init__(self, plan: Plan, rounds: Rounds) -> None:
        assert plan.settle
        self._race, self._goal = Race(plan), plan.settle.goal
        self._measure = plan.measure or "score"
        self._repeats = plan.repeats
        self._rounds = rounds
        self.racing = list(self._race.names)
        self.left_at: dict[str, int] = {}  # by model, the number of cases with which it left
        self.played = 0  # rounds
        self._round: list[Case] = []  # the cases of the next round to play
        self._whole = 0  # how many of the first of them have all their results
        self._marks: dict[str, dict[str, list[Mark]]] = {name: {} for name in self.racing}

    def add(self, result: Result) -> list[str]:
        """Take in a result, and return the models that leave the race because of it."""
        if result["model"] in self.left_at:
            return []
        mark = mark_of(result, self._measure)
        self._marks[result["model"]].setdefault(result["case_id"], []).append(mark)
        before = self.racing
        while self.racing and self._is_round_whole():
            self._play()
        return [] if self.racing is before else [n for n in before if n not in self.racing]

    def why_it_left(self, name: str) -> str | None:
        """Return what to tell the user of a model that has left. None if the race ended so."""
        if not self.racing:
            return None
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
        self._race.add_marks(cases, marks)
        for place, case in zip(places, cases, strict=True):
            self._rounds.forget(place, case)
        self.played, self._round, self._whole = self.played + 1, [], 0
        self.racing = self._race.running()
        for name in marks:
            if name not in self.racing:
                self.left_at[name], self._marks[name] = places.stop, {}
