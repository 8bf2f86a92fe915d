"""Claims, of which every verdict is made. A claim says that a true mean is above a threshold.

A claim is shown when the mean's whole interval is above the threshold. The low end of an interval
is found with every missing result at its worst, and the high end with each at its best, so no
missing result can decide a claim. The interval comes from a `Sample` if the cases were fixed
beforehand, and from `sequence.ConfidenceSequences` if the data chose when to stop.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from math import erfc, log, log1p, sqrt
from typing import TypeVar

from avbench_async.analysis.intervals import Clusters, Interval, mean, size

ALPHA = 0.05
_BISECTIONS = 20
_Key = TypeVar("_Key")


@dataclass(frozen=True, slots=True)
class Mean:
    """What the results show about a true mean from -1 to 1, such as one model's lead."""

    cases: int = 0
    worst: float = 0.0  # the mean of the results, with each missing one at its lowest
    best: float = 0.0  # and at its highest
    ci: Interval = (-1.0, 1.0)  # each end is wrong with at most its share of the 5%
    left_out: int = 0  # in a lead: the cases that only one of the two models takes

    def __neg__(self) -> "Mean":
        return Mean(self.cases, -self.best, -self.worst, (-self.ci[1], -self.ci[0]), self.left_out)

    def is_above(self, threshold: float) -> bool:
        """Whether the claim that the mean is above `threshold` is shown."""
        return self.ci[0] > threshold

    def is_below(self, threshold: float) -> bool:
        """Whether that claim is refuted. If it is neither shown nor refuted, it is open."""
        return self.ci[1] < threshold

    def is_within(self, margin: float) -> bool:
        return self.is_above(-margin) and self.is_below(margin)

    @property
    def noise(self) -> float:
        """The part of the interval's half-width that more cases would shrink."""
        return (self.ci[1] - self.ci[0] - (self.best - self.worst)) / 2


@dataclass(frozen=True, slots=True)
class Sample:
    """Independent clusters of values from -1 to 1, with each missing one at its worst and best."""

    cases: int
    worst: Clusters
    best: Clusters
    left_out: int = 0

    def mean(self, alpha: float) -> Mean:
        """Estimate the true mean. Each end of the interval is wrong with chance `alpha`."""
        if not self.cases:
            return Mean(left_out=self.left_out)
        ci = _low_end(self.worst, alpha), -_low_end(_negated(self.best), alpha)
        return Mean(self.cases, mean(self.worst), mean(self.best), ci, self.left_out)

    def p_value(self) -> float:
        """Test whether the true mean differs from zero, in the likelier direction."""
        return min(p_value_above(self.worst, 0), p_value_above(_negated(self.best), 0))


def share_alpha(samples: Mapping[_Key, Sample], alpha: float = ALPHA) -> dict[_Key, Mean]:
    """Estimate several means, so that the chance of any false claim about them is `alpha`.

    Each end of each interval has an equal share. A mean that is shown to differ from zero passes
    its share on to the rest, which is Holm's method.
    """
    means = {key: Mean(left_out=sample.left_out) for key, sample in samples.items()}
    tested = [key for key, sample in samples.items() if sample.cases]
    sharing = len(tested)
    for key in sorted(tested, key=lambda key: samples[key].p_value()):
        means[key] = samples[key].mean(alpha / sharing / 2)
        sharing -= means[key].is_above(0) or means[key].is_below(0)
    return means


def p_value_above(clusters: Clusters, threshold: float) -> float:
    """Test whether the true mean is above `threshold`, by Gaffke's test. A result of 0.5 means no.

    One more cluster is added, at the lowest value. The p-value is the chance that the mean is at
    most `threshold` when each cluster has a random, exponential weight. For wins and losses
    that is McNemar's exact test, and for passes and fails it is Clopper and Pearson's. The chance
    is computed by the saddlepoint approximation.
    """
    typical = sum(count * count * times for (_, count), times in clusters.items()) / size(clusters)
    excesses = [(total - threshold * count, times) for (total, count), times in clusters.items()]
    excesses.append(((-1 - threshold) * typical, 1))
    if sum(excess * times for excess, times in excesses) <= 0:
        return 0.5
    tilt, curvature = _saddlepoint(excesses)
    z = sqrt(max(2 * sum(log1p(tilt * excess) * times for excess, times in excesses), 0))
    if z < 0.1:
        return 0.5
    return erfc((z + log(tilt * sqrt(curvature) / z) / z) / sqrt(2)) / 2


def _saddlepoint(excesses: list[tuple[float, int]]) -> tuple[float, float]:
    """Maximise the sum of log(1 + tilt * excess). Returns the tilt, and the curvature there."""
    low, high = 0.0, -1 / min(excesses)[0]
    tilt = 0.0
    while True:
        terms = [(excess / (1 + tilt * excess), times) for excess, times in excesses]
        slope = sum([term * times for term, times in terms])
        curvature = sum([term * term * times for term, times in terms])
        if slope * slope < 1e-10 * curvature or high - low < 1e-13 * high:
            return tilt, curvature
        low, high = (tilt, high) if slope > 0 else (low, tilt)
        newton = tilt + slope / curvature
        tilt = newton if low < newton < high else (low + high) / 2


def _low_end(clusters: Clusters, alpha: float) -> float:
    low, high = -1.0, 1.0
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if p_value_above(clusters, middle) < alpha else (low, middle)
    return low


def _negated(clusters: Clusters) -> Clusters:
    return Counter({(-total, count): times for (total, count), times in clusters.items()})
