"""Whether paired differences are more than chance. Nothing here draws a random number."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, islice, repeat
from math import erfc, exp, gcd, lgamma, log, sqrt
from operator import add
from statistics import NormalDist

from avbench_async.analysis.claims import ALPHA

_POWER = 0.8
# Differences are counted in whole parts of this, which holds hundredths and up to twelfths.
_PARTS = 277_200
_MOST_ENUMERATED = 60
_MOST_SUMS = 4_000


def sign_flip_p(differences: Mapping[float, int]) -> float:
    """The two-sided p-value, given how many clusters have each summed difference.

    It is the chance of a total so far from zero if each cluster's sign were random.
    Where all differences have one size, as for pass-or-fail results, that is exact McNemar.
    """
    parts: Counter[int] = Counter()
    for difference, times in differences.items():
        parts[round(difference * _PARTS)] += times
    del parts[0]
    if len({abs(part) for part in parts}) > 1:
        return _uneven_p(parts)
    wins = sum(times for part, times in parts.items() if part > 0)
    return mcnemar_p(wins, parts.total() - wins)


def mcnemar_p(wins: int, losses: int) -> float:
    """The exact two-sided binomial test on the cases where two models differ."""
    fewer, trials = min(wins, losses), wins + losses
    if trials - 2 * fewer <= 1:
        return 1.0
    ways = lgamma(trials + 1) - lgamma(fewer + 1) - lgamma(trials - fewer + 1)
    term, tail = exp(ways - trials * log(2)), 0.0
    for count in range(fewer, -1, -1):
        tail += term
        term *= count / (trials - count + 1)
    return 2 * tail


def _uneven_p(parts: Counter[int]) -> float:
    """Enumerates the signs of the largest differences, and takes the rest's sum as normal."""
    by_size = sorted(parts, key=lambda part: (-abs(part), part))
    every = chain.from_iterable(repeat(part, parts[part]) for part in by_size)
    largest = list(islice(every, _MOST_ENUMERATED))
    rest = parts - Counter(largest)
    # Rounding the sizes to a coarser step keeps the test valid, since it does not depend on signs.
    step = max(gcd(*largest), sum(map(abs, largest)) // _MOST_SUMS)
    steps = [round(part / step) for part in largest]
    observed = abs(sum(steps) * step + sum(part * times for part, times in rest.items()))
    totals = _chances([abs(count) for count in steps])
    if not rest:
        tail = sum(chance for total, chance in totals if total * step >= observed)
    else:
        spread = sqrt(2 * sum(part * part * times for part, times in rest.items()))
        edge = observed - gcd(*parts)  # halfway to the next total that is possible
        tail = sum(chance * erfc((edge - total * step) / spread) / 2 for total, chance in totals)
    return min(2 * tail, 1.0)


def _chances(sizes: list[int]) -> list[tuple[int, float]]:
    """Each total that `sizes` can have under random signs, with its probability."""
    ways = [1.0]  # by the sum of the sizes that are positive
    for size in sorted(sizes):
        padding = [0.0] * size
        ways = list(map(add, ways + padding, padding + ways))
    most, patterns = len(ways) - 1, 2.0 ** len(sizes)
    return [(2 * plus - most, count / patterns) for plus, count in enumerate(ways) if count]


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjustment for making all of these tests at once, in the order given."""
    adjusted = [1.0] * len(p_values)
    floor = 0.0
    for done, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = max(floor, (len(p_values) - done) * p_values[index])
        adjusted[index] = min(floor, 1.0)
    return adjusted


def growth_to_separate(differences: Mapping[float, int], tests: int) -> float | None:
    """How many times the evidence would show a gap like this one, four times in five.

    `None` if there is no gap. `tests` is the number of comparisons that share the 5%.
    """
    total = sum(difference * times for difference, times in differences.items())
    if round(total * _PARTS) == 0:
        return None
    squares = sum(difference**2 * times for difference, times in differences.items())
    quantile = NormalDist().inv_cdf
    needed = quantile(1 - ALPHA / tests / 2) + quantile(_POWER)
    return needed**2 * squares / total**2
