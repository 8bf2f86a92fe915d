"""Simulate settling runs: how many answers they take, and how often they end wrongly.

    python -m tests.benchmarks.settling [runs]

Each of 70 families has a difficulty, and each model has its own strength in each family.
"""

import sys
from statistics import NormalDist

import numpy as np

from avbench_async.analysis.settling.race import Race
from avbench_async.config import Settle

FAMILIES = 70
IN_FLIGHT = 8  # four slots, and the part that is added for them
WEAKER = [0.66, 0.62, 0.55, 0.50, 0.40, 0.30]
WORLDS = [
    ("Two, 10 points apart", [0.75, 0.65], 0.02),
    ("Two, 5 points apart", [0.75, 0.70], 0.02),
    ("Eight, the top two 3 points apart", [0.75, 0.72, *WEAKER], 0.02),
    ("Two equal, margin 3 points", [0.70, 0.70], 0.03),
    ("Two, 3.1 points apart, margin 3", [0.731, 0.70], 0.03),
    ("Eight equal, margin 3 points", [0.70] * 8, 0.03),
]


def chances_for(rng, scores):
    """Each model's chance on each family. Its mean is the model's score."""
    logits = rng.normal(0, 1.2, FAMILIES) + rng.normal(0, 0.7, (len(scores), FAMILIES))
    shift = np.zeros((len(scores), 1))
    for _ in range(60):
        chances = 1 / (1 + np.exp(-logits - shift))
        shift += 4 * (np.array(scores) - chances.mean(axis=1))[:, None]
    return chances


def run_race(rng, chances, settings):
    """The finished race, and the answers that it took. Those asked after a decision count too."""
    race, answers = Race(len(chances), FAMILIES, settings), 0
    while running := race.running():
        scores = np.full(chances.shape, np.nan)
        scores[running] = rng.random((len(running), FAMILIES)) < chances[running]
        race.add_round(scores, np.arange(FAMILIES))
        answers += len(running) * FAMILIES
        answers += (len(running) - len(race.running())) * IN_FLIGHT // len(running)
    return race, answers


def is_wrong(race, scores, margin):
    """Whether the winner is not better than all, or a level model is far from the best."""
    left = race.unbeaten()
    if race.ending() == "best":
        return any(score >= scores[left[0]] for n, score in enumerate(scores) if n != left[0])
    return max(scores) - min(scores[n] for n in left) > margin


def fixed_design(chances, scores, margin, power):
    """The answers that one paired z-test needs for this power, if the gap is known beforehand."""
    models, z = len(scores), NormalDist().inv_cdf
    variance = (chances[:2] * (1 - chances[:2])).sum(axis=0).mean()
    gap, missed = scores[0] - scores[1], 1 - power
    if not gap:  # both ends of the interval must lie within the margin
        gap, missed = margin, missed / 2
    return models * variance * ((z(1 - 0.05 / (models * (models - 1))) + z(1 - missed)) / gap) ** 2


def main(runs):
    print("| Models | Median answers | Mean | Wrong | Right outcome | Fixed design |")
    for name, scores, margin in WORLDS:
        rng = np.random.default_rng(1)
        worlds = [chances_for(rng, scores) for _ in range(runs)]
        races, answers = zip(
            *(run_race(rng, w, Settle(margin=margin)) for w in worlds), strict=True
        )
        wrong = np.mean([is_wrong(race, scores, margin) for race in races])
        hoped = [0] if scores[0] > scores[1] else list(range(len(scores)))
        right = np.mean([race.unbeaten() == hoped for race in races])
        power = min(right, 1 - 1 / runs)
        fixed = np.median([fixed_design(w, scores, margin, power) for w in worlds])
        print(
            f"| {name} | {np.median(answers):,.0f} | {np.mean(answers):,.0f} | {wrong:.1%} "
            f"| {right:.1%} | {fixed:,.0f} |"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
