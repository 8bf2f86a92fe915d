"""Simulated nights that look for a model that is enough, or that meets a requirement."""

from dataclasses import dataclass

import numpy as np

from avbench_async.analysis.race import Race
from avbench_async.config import Settle
from avbench_async.store.plan import Limit
from tests.analysis.worlds import IN_FLIGHT, Night, World

TOPICS = 10


@dataclass
class Question(World):
    """Each model takes less memory than the one before it."""

    goal: str = "enough"
    prefer: str = "score"
    baseline: str | None = None
    pass_rate: float | None = None

    def plan(self):
        question = {
            "settle": Settle(margin=self.margin, goal=self.goal, prefer=self.prefer),
            "baseline": self.baseline,
            "topics": [f"t{n}" for n in range(TOPICS)] if self.baseline else [],
            "limits": [Limit(measure="pass_rate", limit=self.pass_rate)] if self.pass_rate else [],
        }
        return super().plan().model_copy(update=question)


class QuestionNight(Night):
    def choose(self):
        """Run to the end, and note what was `chosen` and whether the outcome `is_wrong`."""
        world, plan = self.world, self.world.plan()
        race, running = Race(plan), world.names
        inside = {
            ("category", f"t{n}"): np.arange(world.families) % TOPICS == n for n in range(TOPICS)
        }
        inside[None] = np.ones(world.families, dtype=bool)
        costs = np.arange(len(running), 0.0, -1)[:, None]
        while running:
            layout, *ends = self.draw_round(slice(0))
            race.add_round(layout, *ends, running)
            results = {"score": ends, "pass_rate": ends}
            race.question.add_round(layout, inside, results, costs, running)
            shortlist = race.shortlist()
            before, running = len(running), shortlist.running()
            self.answers += before * world.families + (before - len(running)) * IN_FLIGHT // before
        fit = [] if "blocked" in shortlist.ahead().values() else shortlist.fit(world.names)
        self.chosen = next(iter(fit), None)
        self.is_wrong = any(not self._will_do(name) for name in fit) or (
            not fit
            and any(
                self._will_do(name) and shortlist.meets[name] == "missed" for name in world.names
            )
        )
        return self

    def _will_do(self, name):
        world = self.world
        score = world.scores[world.names.index(name)]
        if world.pass_rate:
            return score >= world.pass_rate
        target = (
            world.scores[world.names.index(world.baseline)] if world.baseline else max(world.scores)
        )
        return score >= target - world.margin
