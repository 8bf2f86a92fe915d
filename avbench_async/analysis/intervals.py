"""95% intervals for a mean score over clusters of results."""

from collections import Counter
from dataclasses import dataclass
from math import sqrt

Z = 1.959963984540054
Interval = tuple[float, float]
# How many clusters there are of each (sum of scores, number of scores), both weighted. Most
# clusters are alike, so this stays small however long the run is.
Clusters = Counter[tuple[float, float]]


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """A mean score with its intervals and its denominator. With no result, they are None."""

    answered: int
    clusters: int
    score: float | None
    ci: Interval | None  # for other skills too
    on_suite_ci: Interval | None  # for these very skills, with missing results at either extreme


def mean(clusters: Clusters) -> float:
    """Average all the scores, by weight."""
    return sum(total * times for (total, _), times in clusters.items()) / size(clusters)


def size(clusters: Clusters) -> float:
    """Count the scores, by weight."""
    return sum(count * times for (_, count), times in clusters.items())


def score_interval(clusters: Clusters) -> Interval:
    """For scores from 0 to 1. For independent pass-or-fail results this is Wilson's interval."""
    trials, shares = _weigh(clusters)
    correction = 0 if clusters.keys() <= {(0, 1), (1, 1)} else 0.5
    shortfalls = [(1 - score, share) for score, share in shares]
    low = _lower_limit(shares, trials, correction)
    return low, 1 - _lower_limit(shortfalls, trials, correction)


def difference_interval(clusters: Clusters) -> Interval:
    """For paired differences from -1 to 1: after Bonett and Price.

    It adds one outright win and one outright loss, so that a run of ties does not look certain.
    """
    trials, shares = _weigh(clusters)
    padded = trials + 2
    centre = trials * mean(clusters) / padded
    square = (trials * sum(lead * lead * share for lead, share in shares) + 2) / padded
    margin = Z * sqrt((square - centre * centre) / (padded - 1))
    return max(centre - margin, -1.0), min(centre + margin, 1.0)


def _weigh(clusters: Clusters) -> tuple[float, list[tuple[float, float]]]:
    """Kish's effective number of clusters, and each cluster mean with its share of the results."""
    results = size(clusters)
    trials = results**2 / sum(count**2 * times for (_, count), times in clusters.items())
    return trials, [(total / n, n * times / results) for (total, n), times in clusters.items()]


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
