"""The stop rule of a settling run, which says when a model need not be asked any more.

Each decision is made at the end of a round, from the results of the finished rounds alone. The
order in which results arrive changes nothing, so a killed run ends as an undisturbed one does.
"""

import numpy as np

from avbench_async.analysis.settling.race import Race, Skills
from avbench_async.case import Case
from avbench_async.results.result import Result
from avbench_async.runner.rounds import Rounds
from avbench_async.store.plan import Plan

# A model with no score for this many cases in a row is asked no more in this session.
_MOST_UNSCORED = 100


class StopRule:
    """The rule collects results, and adds each round to the race as soon as it is whole."""

    def __init__(self, plan: Plan, rounds: Rounds) -> None:
        assert plan.settle
        self._settings = plan.settle
        self._names = [model.name for model in plan.models]
        self._repeats = plan.repeats
        self._rounds = rounds
        self.racing = list(self._names)
        self.left_at: dict[str, int] = {}  # by model, the number of cases with which it left
        self.played = 0  # rounds
        self._round: list[Case] = []  # the cases of the next round to play
        self._whole = 0  # how many of the first of them have all their results
        self._scores: dict[str, dict[str, list[float | None]]] = {n: {} for n in self._names}
        self._unscored = np.zeros(len(self._names), dtype=int)
        self._race: tuple[Race, Skills] | None = None

    def add(self, result: Result) -> list[str]:
        """Take in a result, and return the models that leave the race because of it."""
        if result["model"] in self.left_at:
            return []
        self._scores[result["model"]].setdefault(result["case_id"], []).append(result["score"])
        before = self.racing
        while self.racing and self._is_round_whole():
            self._play()
        return [] if self.racing is before else [n for n in before if n not in self.racing]

    def why_it_left(self, name: str) -> str | None:
        """Return what to tell the user of a model that has left. None if the race ended so."""
        if self._unscored[self._names.index(name)] >= _MOST_UNSCORED:
            return f"{name} has no score for {_MOST_UNSCORED} cases in a row: set aside."
        return (
            f"{name} leaves the race after {self.left_at[name]:,} cases." if self.racing else None
        )

    def _is_round_whole(self) -> bool:
        if self.played == len(self._rounds.ends):
            return False
        self._round = self._round or [self._rounds[at] for at in self._rounds.places(self.played)]
        while self._whole < len(self._round):
            case_id = self._round[self._whole].id
            if any(len(self._scores[n].get(case_id, ())) < self._repeats for n in self.racing):
                return False
            self._whole += 1
        return True

    def _play(self) -> None:
        cases, places = self._round, self._rounds.places(self.played)
        if self._race is None:
            skills = Skills(cases)
            self._race = Race(len(self._names), skills.count, self._settings), skills
        race, skills = self._race
        scores = np.full((len(self._names), len(cases)), np.nan)
        for name in self.racing:
            row = self._names.index(name)
            scores[row] = [_mean(self._scores[name].pop(case.id)) for case in cases]
            is_unscored = np.isnan(scores[row]).all()
            self._unscored[row] = self._unscored[row] + len(cases) if is_unscored else 0
        race.add_round(scores, skills.of(cases))
        for place, case in zip(places, cases, strict=True):
            self._rounds.forget(place, case)
        self.played, self._round, self._whole = self.played + 1, [], 0
        is_able = self._unscored < _MOST_UNSCORED
        stays = (race.open_pairs() & is_able).any(axis=1) & is_able
        for name in self.racing:
            if not stays[self._names.index(name)]:
                self.left_at[name], self._scores[name] = places.stop, {}
        self.racing = [name for name in self.racing if name not in self.left_at]


def _mean(scores: list[float | None]) -> float:
    known = [score for score in scores if score is not None]
    return sum(known) / len(known) if known else np.nan
