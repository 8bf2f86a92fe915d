"""95% intervals for a mean score over clusters of results."""

from collections import Counter
from math import sqrt

Z = 1.959963984540054
Interval = tuple[float, float]
# How many clusters there are of each (sum of scores, number of scores). Most clusters are alike,
# so this stays small however long the run is.
Clusters = Counter[tuple[float, int]]


def mean(clusters: Clusters) -> float:
    """The mean of all the scores."""
    return sum(total * times for (total, _), times in clusters.items()) / size(clusters)


def size(clusters: Clusters) -> int:
    """The number of scores."""
    return sum(count * times for (_, count), times in clusters.items())


def score_interval(clusters: Clusters) -> Interval:
    """For scores from 0 to 1. For independent pass-or-fail results this is Wilson's interval."""
    pass_or_fail = clusters.keys() <= {(0, 1), (1, 1)}
    return _interval(clusters, correction=0 if pass_or_fail else 0.5)


def difference_interval(clusters: Clusters) -> Interval:
    """For paired differences, which run from -1 to 1."""
    shifted: Clusters = Counter()
    for (total, count), times in clusters.items():
        shifted[(total + count) / 2, count] += times
    low, high = _interval(shifted, correction=0)
    return 2 * low - 1, 2 * high - 1


def _interval(clusters: Clusters, correction: float) -> Interval:
    results = size(clusters)
    # Kish's count: as many equal clusters would give as much evidence as these unequal ones.
    effective = results**2 / sum(count**2 * times for (_, count), times in clusters.items())
    shares = [(total / n, n * times / results) for (total, n), times in clusters.items()]
    shortfalls = [(1 - score, share) for score, share in shares]
    low = _lower_limit(shares, effective, correction)
    return low, 1 - _lower_limit(shortfalls, effective, correction)


def _lower_limit(shares: list[tuple[float, float]], trials: float, correction: float) -> float:
    """The lowest mean that these (score, share of the sample) pairs could have come from.

    A variable that is either 0 or `scale` has the sample's mean and variance, so Wilson's limit
    is taken for that. It allows for zeros that a small sample happened to miss, where a limit
    from the variance alone collapses when the scores are all alike.
    """
    average = sum(score * share for score, share in shares)
    if average <= 0:
        return 0.0
    scale = sum(score * score * share for score, share in shares) / average
    hits = min(trials * average / scale, trials) - correction
    if hits <= 0:
        return 0.0
    margin = Z * sqrt(hits * (1 - hits / trials) + Z * Z / 4)
    return scale * (hits + Z * Z / 2 - margin) / (trials + Z * Z)
