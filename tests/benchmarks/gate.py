"""Simulate the gate: its false alarms, and how often it finds a fall.

    python -m tests.benchmarks.gate [nights]

Four models score 85% on 70 families in ten topics, with four variants each. Between two nights
some of the answers are drawn again, and the first model may fall.
"""

import sys

import numpy as np

from avbench_async.analysis.changes import Pairing, find_changes
from avbench_async.analysis.past_runs import CaseLabel, CaseNumbers, Entry, PastModel
from tests.analysis.worlds import chances_for
from tests.support.runs import model

MODELS, CASES, SCORE = 4, 280, 0.85
NUMBERS = CaseNumbers()
NUMBERS.labels = [CaseLabel(f"c{n}", f"t{n // 28}", f"f{n // 4}", True) for n in range(CASES)]


def entries(passed, origin):
    return {n: Entry(float(score), 1, 0, 0, origin) for n, score in enumerate(passed.tolist())}


def status(rng, redrawn, fall, cases=CASES):
    """Give one night's exit status. The first model loses `fall` of the first `cases` cases."""
    chances = chances_for(rng, [SCORE] * MODELS, CASES // 4).repeat(4, axis=1)
    before, again = rng.random((2, *chances.shape)) < chances
    after = np.where(rng.random(chances.shape) < redrawn, again, before)
    after[0, :cases] &= rng.random(cases) >= fall / SCORE
    pairings = [
        Pairing.of(
            PastModel(model("m"), range(CASES), entries(new, 2)), entries(old, 1), NUMBERS, None
        )
        for old, new in zip(before, after, strict=True)
    ]
    outcomes = {claim.outcome for _, claims in find_changes(pairings, 0.03) for claim in claims}
    return 3 if "worse" in outcomes else int("unsure" in outcomes)


def main(nights):
    falls = {f"{100 * fall:.0f} points": (fall, CASES) for fall in (0, 0.03, 0.05, 0.1)}
    print("| Fall | Answers drawn again | Exit 3 | Exit 1 |")
    for redrawn in (0.1, 1):
        for name, how in (falls | {"One topic, by 50 points": (0.5, 28)}).items():
            rng = np.random.default_rng(1)
            found = np.array(
                [status(rng, redrawn, *how) for _ in range(nights if how[0] else 4 * nights)]
            )
            failed, unsure = np.mean(found == 3), np.mean(found == 1)
            print(f"| {name} | {redrawn:.0%} | {failed:.1%} | {unsure:.1%} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 400)
