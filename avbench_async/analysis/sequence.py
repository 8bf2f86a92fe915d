"""Confidence sequences: intervals for a mean that hold at every look at once.

Take values x in [-1, 1] with unknown expectations m, and for each a guess g that is made from
earlier values. For a bet b below 1/2, the product of

    (1 + b * (x - g)) * exp(-b * (m - g))

has an expectation of at most 1, because 1 + y <= exp(y). So has its average over several bets.
By Ville's inequality, the chance that this average ever reaches 1 / alpha is at most alpha. That
rules out every mean of m that is too low. The same holds for -x, and gives the upper end.

Nothing is assumed about how the expectations differ from case to case. Good guesses make the
interval narrower, and bad ones cannot make it wrong.

The mean is that of a plain run, however the rounds mix drawn variants and fixed cases. Each bet is
scaled by the number of a plain run's cases that its case stands for. A fixed case that has been
answered stands for itself alone, and enters every later round as a known term.
"""

from math import log

import numpy as np
from numpy.typing import NDArray

from avbench_async.analysis.claims import Mean

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

# The best bet is about the gap over the variance. These suit gaps from 2 points to 50.
_BETS = (0.04, 0.08, 0.14, 0.22, 0.33, 0.49)
# A group's guess is its mean so far, as if it had begun with this many of the first guess.
_PRIOR_VALUES = 6
_NEWTON_STEPS = 3


class ConfidenceSequences:
    """`size` sequences, which grow together. Each end of each is wrong with chance `alpha`.

    An array with a first axis of two holds a figure for x at its worst, then for -x at its worst.
    """

    def __init__(
        self,
        size: int,
        groups: int,
        alpha: float,
        margin: float,
        mix: tuple[int, int] | None,
        guess: float = 0.0,
    ) -> None:
        """`guess` is the first guess at each value, before its group has any."""
        self._prior = _PRIOR_VALUES * np.array([guess, -guess])[:, None, None]
        bets = list(_BETS)
        while bets[0] > 2 * margin:  # a larger bet loses money on so small a gap
            bets.insert(0, bets[0] / 2)
        self._bets = np.array(bets)
        self._enough = log(len(bets) / alpha)
        self._mix = mix
        self._seen = np.zeros(2)  # variants, then fixed cases. These are the two kinds
        self._kind_counts, self._kind_totals = np.zeros((size, 2)), np.zeros((2, size, 2))
        self._group_counts, self._group_totals = (
            np.zeros((size, groups)),
            np.zeros((2, size, groups)),
        )
        self._logs = np.zeros((2, size, len(bets)))  # each product, without its terms in m
        self._staked = np.zeros(size)  # how many terms in m there are, weighted
        self._means = np.zeros((2, size))
        self._ends = np.full((2, size), -1.0)

    def add(
        self, worst: Floats, best: Floats, groups: NDArray[np.intp], is_fixed: Flags, rows: Flags
    ) -> None:
        """Add a round, with a column for each case, to the sequences in `rows`. NaN is left out."""
        is_taken = ~np.isnan(worst) & rows[:, None]
        values = np.where(is_taken, np.stack([worst, -best]), 0.0)
        kinds = np.stack([~is_fixed, is_fixed], axis=1).astype(float)
        stakes, known = self._weigh(kinds.sum(axis=0))
        self._logs += (self._kind_totals @ known * rows)[..., None] * self._bets
        self._staked += self._kind_counts @ known * rows + is_taken @ kinds @ stakes
        guesses = (self._group_totals[..., groups] + self._prior) / (
            self._group_counts[:, groups] + _PRIOR_VALUES
        )
        guesses *= is_taken
        bets = (kinds @ stakes)[:, None] * self._bets
        self._logs += np.log1p((values - guesses)[..., None] * bets).sum(axis=2) + guesses @ bets
        np.add.at(self._group_counts.T, groups, is_taken.T)
        np.add.at(self._group_totals.T, groups, values.T)
        self._seen += kinds.sum(axis=0)
        self._kind_counts += is_taken @ kinds
        self._kind_totals += values @ kinds
        self._update(rows & (self._staked > 0))

    def _weigh(self, sizes: Floats) -> tuple[Floats, Floats]:
        """For each kind, find the stake on a case of this round, and that on an earlier case."""
        if not self._mix:
            return np.ones(2), np.zeros(2)
        unknown = np.maximum(np.subtract(self._mix, (0, self._seen[1])), 0) * (sizes > 0)
        stakes = unknown / np.maximum(sizes, 1)
        known = (self._mix - unknown) / np.maximum(self._seen, 1)
        scale = stakes.max() or np.inf
        return stakes / scale, known / scale

    def _update(self, rows: Flags) -> None:
        weights = self._mix / np.maximum(self._seen, 1) if self._mix else np.ones(2)
        totals, counts = self._kind_totals[:, rows] @ weights, self._kind_counts[rows] @ weights
        self._means[:, rows] = totals / counts
        logs, slopes = self._logs[:, rows] - self._enough, self._staked[rows, None] * self._bets
        # The evidence against a mean is convex, so Newton's steps never pass the true end.
        ends = (logs / slopes).max(axis=-1)
        for _ in range(_NEWTON_STEPS):
            products = np.exp(logs - slopes * ends[..., None])
            total = products.sum(axis=-1)
            ends += np.log(total) * total / (products * slopes).sum(axis=-1)
        # What was ruled out once stays ruled out, so no claim is ever taken back.
        before = self._ends[:, rows]
        self._ends[:, rows] = np.clip(ends, before, -before[::-1])

    def means(self, left_out: list[int] | None = None) -> list[Mean]:
        counts = self._kind_counts.sum(axis=1).astype(int).tolist()
        columns = counts, *self._means.tolist(), *self._ends.tolist(), left_out or [0] * len(counts)
        return [
            Mean(count, worst, -best, (low, -high), uneven)
            for count, worst, best, low, high, uneven in zip(*columns, strict=True)
        ]
