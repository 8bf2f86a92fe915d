"""Simulated nights: models of known skill on generated families and fixed cases, with faults.

The tests use small worlds, and tests/benchmarks/settling.py uses large ones.
"""

from array import array
from dataclasses import dataclass, field

import numpy as np

from avbench_async.analysis.race import Race
from avbench_async.analysis.ranking import plain_contest
from avbench_async.analysis.scores import CaseScores, Layout
from avbench_async.config import Settle
from avbench_async.store.plan import Plan
from tests.support.runs import FINAL, model

VARIANTS = 4
IN_FLIGHT = 8  # four slots, and the part that is added for them


def chances_for(rng, scores, families):
    """Give each model its chance on each family, so that its mean is the model's score."""
    logits = rng.normal(0, 1.2, families) + rng.normal(0, 0.7, (len(scores), families))
    shift = np.zeros((len(scores), 1))
    for _ in range(60):
        chances = 1 / (1 + np.exp(-logits - shift))
        shift += 4 * (np.array(scores) - chances.mean(axis=1))[:, None]
    return chances


@dataclass
class World:
    """Model 0 is the one with the faults. A cut-off of ours is an error as far as claims go."""

    scores: list  # on the families
    margin: float = 0.03
    families: int = 70
    hidden: float = 0.0  # the share of its wrong answers that are errors
    errors: float = 0.0  # the share of everybody's results that are errors
    skipped: int = 0  # the families that it skips
    own: list = field(default_factory=list)  # each model's share of the fixed cases
    fixed: int = 0

    @property
    def names(self):
        return [f"m{n}" for n in range(len(self.scores))]

    @property
    def mix(self):
        return (VARIANTS * self.families, self.fixed) if self.fixed else None

    def plan(self):
        models, settle = list(map(model, self.names)), Settle(margin=self.margin)
        return Plan(name="n", models=models, scorers=[FINAL], settle=settle, mix=self.mix)


class Night:
    """One draw of a world. The same seed gives the same answers, whatever the faults are."""

    def __init__(self, world, seed):
        self.world, self._rng = world, np.random.default_rng(seed)
        self.chances = chances_for(self._rng, world.scores, world.families)
        places = [self._rng.permutation(world.fixed) for _ in world.scores]
        self._own = np.array(places) < world.fixed * np.array(world.own or [0])[:, None]
        self._families = [f"f{n}" for n in range(world.families)]
        self.answers = 0
        self.rounds = []  # each has its layout, its bounds, and the models that were asked

    def lead(self, a, b):
        """Give the true lead of one model over another, on the cases that both take."""
        a, b = map(self.world.names.index, (a, b))
        gaps = (self.chances[a] - self.chances[b])[self.world.skipped * (0 in (a, b)) :]
        total = VARIANTS * gaps.sum() + self._own[a].sum() - self._own[b].sum()
        return round(total / (VARIANTS * len(gaps) + self.world.fixed), 6)

    def draw_round(self, fixed):
        world, rng = self.world, self._rng
        right = np.hstack([rng.random(self.chances.shape) < self.chances, self._own[:, fixed]])
        is_missing = rng.random(right.shape) < world.errors
        is_missing[0] |= ~right[0] & (rng.random(right.shape[1]) < world.hidden)
        worst, best = 1.0 * (right & ~is_missing), 1.0 * (right | is_missing)
        worst[0, : world.skipped] = best[0, : world.skipped] = np.nan
        families = self._families + [None] * (right.shape[1] - world.families)
        return Layout(families, frozenset(self._families)), worst, best

    def settle(self):
        """Run the race to its end, and return its contest. Answers after a decision count too."""
        world, race = self.world, Race(self.world.plan())
        share, running = min(-(-world.fixed // VARIANTS), max(40, world.families)), world.names
        while running:
            start = len(self.rounds) * share
            self.rounds.append((*self.draw_round(slice(start, start + share)), running))
            race.add_round(*self.rounds[-1])
            before, running = len(running), race.running()
            self.answers += before * len(self.rounds[-1][0].families)
            self.answers += (before - len(running)) * IN_FLIGHT // before
        return race.contest()

    def plain(self):
        """Ask every fixed case and each variant once, and return the contest."""
        parts = [slice(None)] + [slice(0)] * (VARIANTS - 1)
        self.rounds = [(*self.draw_round(part), self.world.names) for part in parts]
        self.answers = len(self.world.names) * sum(len(each[0].families) for each in self.rounds)
        return plain_contest(self.scores(), self.world.margin)

    def scores(self):
        """Arrange what each model was asked as a report does."""
        found = {}
        for row, name in enumerate(self.world.names):
            asked = [each for each in self.rounds if name in each[3]]
            families = [family for each in asked for family in each[0].families]
            worst, best = (np.hstack([each[n][row] for each in asked]) for n in (1, 2))
            found[name] = scores = CaseScores(
                Layout(families, asked[0][0].generated, self.world.mix)
            )
            scores.totals = array("d", np.nan_to_num(worst))
            scores.counts, scores.missing = (
                array("I", n.tolist()) for n in (worst == best, worst < best)
            )
            scores.asked = bytearray((worst <= best).tobytes())
        return found

    def is_false(self, contest):
        """Say whether a winner is not better than all, or level models are far apart."""
        left = contest.contenders()
        if contest.ending() == "best":
            return any(self.lead(left[0], name) <= 0 for name in contest.names if name != left[0])
        leads = [self.lead(a, b) for a in contest.names for b in left]
        return contest.ending() == "level" and max(leads) > self.world.margin
