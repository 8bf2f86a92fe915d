"""Models compared in pairs, and the order that follows."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import ceil

from avbench_async.analysis.claims import ALPHA, Mean, share_alpha
from avbench_async.analysis.contest import Contest, Pair
from avbench_async.analysis.intervals import Clusters, Interval, difference_interval, mean
from avbench_async.analysis.scores import CaseScores, Leads
from avbench_async.analysis.significance import growth_to_separate, holm, sign_flip_p

# In a settling run, the test over families may be made only after these rounds. They share its 5%.
_LOOKS = (1, 4, 16, 64)


@dataclass(frozen=True, slots=True)
class OnSuite:
    """The claims about one model's lead over another, on the skills that were asked."""

    cases: int
    difference: float | None
    ci: Interval | None
    separated: bool
    level: bool  # the gap is clearly within the margin


@dataclass(frozen=True, slots=True)
class Comparison:
    """`a` against `b`. Outside `on_suite`, the figures count each family as one piece of evidence.

    With no scored case in common, `difference` and `ci` are None.
    """

    a: str
    b: str
    difference: float | None  # a's score less b's
    ci: Interval | None
    p_value: float
    p_adjusted: float
    separated: bool
    cases: int
    clusters: int
    # If not separated: about how many more cases would show a gap of this size.
    more_cases: int | None
    wins: int  # the cases on which a scored above b
    losses: int
    on_suite: OnSuite

    def lead_of(self, name: str) -> float:
        """Give how far `name`, one of the two, is ahead of the other."""
        return (self.difference or 0.0) * (1 if name == self.a else -1)

    def record_of(self, name: str) -> tuple[int, int]:
        """Count the cases that `name`, one of the two, won and lost."""
        return (self.wins, self.losses) if name == self.a else (self.losses, self.wins)

    def rival_of(self, name: str) -> str:
        return self.b if name == self.a else self.a

    @property
    def winner(self) -> str | None:
        """The model that is shown to be better on these skills, if one is."""
        if not (self.on_suite.separated and self.on_suite.ci):
            return None
        return self.a if self.on_suite.ci[0] > 0 else self.b


@dataclass(frozen=True, slots=True)
class Standing:
    """A place in the ranking, and the best and worst places that the evidence allows."""

    rank: int
    rank_range: tuple[int, int]


@dataclass(frozen=True, slots=True)
class Ranking:
    contest: Contest
    standings: dict[str, Standing]  # of the models that have a score, best first
    comparisons: list[Comparison]


def plain_contest(
    scores: Mapping[str, CaseScores],
    margin: float,
    leads: Mapping[Pair, Leads] | None = None,
    alpha: float = ALPHA,
) -> Contest:
    """Decide the claims about each pair, on cases that were fixed beforehand."""
    means = share_alpha(
        {pair: each.sample() for pair, each in (leads or _leads(scores)).items()}, alpha
    )
    return Contest([name for name, each in scores.items() if not each.skips_all], means, margin)


def _leads(scores: Mapping[str, CaseScores]) -> dict[Pair, Leads]:
    return {(a, b): scores[a].leads(scores[b]) for a, b in combinations(scores, 2)}


def rank(scores: Mapping[str, CaseScores], margin: float, alpha: float = ALPHA) -> Ranking:
    """Rank models on cases that were fixed beforehand. The claims about pairs share `alpha`."""
    leads = _leads(scores)
    contest = plain_contest(scores, margin, leads, alpha)
    comparisons = compare_pairs(leads, contest.leads, margin)
    return Ranking(contest, _standings(scores, leads, contest), comparisons)


def rank_race(scores: Mapping[str, CaseScores], race: Contest, ends: Sequence[int]) -> Ranking:
    """Rank the models of a settling run, whose finished rounds end at `ends`."""
    leads, p_values = _leads(scores), {}
    for (a, b), each in leads.items():
        rounds = bisect_right(ends, len(each.layout.families))
        cases = max((ends[look - 1] for look in _LOOKS if look <= rounds), default=0)
        p_value = _over_families(scores[a].first(cases).leads(scores[b].first(cases)))
        p_values[a, b] = min(p_value * len(_LOOKS), 1.0)
    comparisons = compare_pairs(leads, race.leads, race.margin, p_values)
    return Ranking(race, _standings(scores, leads, race), comparisons)


def compare_pairs(
    leads: Mapping[Pair, Leads],
    means: Mapping[Pair, Mean],
    margin: float,
    stopped: Mapping[Pair, float] | None = None,
) -> list[Comparison]:
    """Describe each pair. `stopped` has the p-values over families of a settling run."""
    p_values = stopped or {pair: _over_families(each) for pair, each in leads.items()}
    tested = [pair for pair, each in leads.items() if each.known]
    adjusted = dict(zip(tested, holm([p_values[pair] for pair in tested]), strict=True))
    comparisons = []
    for pair, each in leads.items():
        lead, difference = means[pair], each.mean(each.known)
        is_decided, p_adjusted = lead.is_above(0) or lead.is_below(0), adjusted.get(pair, 1.0)
        separated = is_decided and p_adjusted < ALPHA
        clusters, cases = each.layout.clusters(each.known, on_suite=False), each.known.total()
        growth = None if separated or stopped else growth_to_separate(_sums(clusters), len(tested))
        ci = lead.ci if lead.cases else None
        comparison = Comparison(
            *pair,
            difference=difference,
            ci=difference_interval(clusters) if cases else None,
            p_value=p_values[pair],
            p_adjusted=p_adjusted,
            separated=separated,
            cases=cases,
            clusters=clusters.total(),
            more_cases=_roughly(cases * (growth - 1)) if growth and growth > 1 else None,
            wins=sum(times for (_, gap, _), times in each.known.items() if round(gap, 9) > 0),
            losses=sum(times for (_, gap, _), times in each.known.items() if round(gap, 9) < 0),
            on_suite=OnSuite(lead.cases, difference, ci, is_decided, lead.is_within(margin)),
        )
        comparisons.append(comparison)
    return comparisons


def _over_families(leads: Leads) -> float:
    """Test whether a lead would hold on other families too, with missing results against it."""
    sample = leads.sample(on_suite=False)
    if sample.cases and mean(sample.worst) > 0:
        return sign_flip_p(_sums(sample.worst))
    return sign_flip_p(_sums(sample.best)) if sample.cases and mean(sample.best) < 0 else 1.0


def _sums(clusters: Clusters) -> Counter[float]:
    sums: Counter[float] = Counter()
    for (total, _), times in clusters.items():
        sums[total] += times
    return sums


def _roughly(count: float) -> int:
    """Round up to two significant figures."""
    whole = ceil(count)
    step: int = 10 ** max(len(str(whole)) - 2, 0)
    return ceil(whole / step) * step


def _standings(
    scores: Mapping[str, CaseScores], leads: Mapping[Pair, Leads], contest: Contest
) -> dict[str, Standing]:
    """Order the models by pairs, with a missing result as 0, so that failing gains nothing.

    Pairs on different cases can form a circle. So the models that were asked most are placed first,
    and each other goes below the last that it does not beat.
    """
    asked = {name: each.asked.count(1) for name, each in scores.items() if each.cases}

    def wins(a: str, b: str) -> bool:
        """Whether `a`, which was asked no more cases than `b`, goes above it."""
        if contest.beats(a, b) or contest.beats(b, a) or 2 * asked[a] < asked[b]:
            return contest.beats(a, b)
        each, sign = (leads[a, b], 1) if (a, b) in leads else (leads[b, a], -1)
        return sign * (each.mean(each.floor) or 0) > 0

    order: list[str] = []
    for name in sorted(asked, key=lambda name: -asked[name]):
        at = len(order)
        while at and wins(name, order[at - 1]):
            at -= 1
        order.insert(at, name)
    contenders = contest.contenders()
    order.sort(key=lambda name: [name] != contenders)
    standings = {}
    for place, name in enumerate(order, 1):
        above = len(contest.beaten_by[name])
        below = sum(name in contest.beaten_by[other] for other in order)
        standings[name] = Standing(place, (min(place, 1 + above), max(place, len(order) - below)))
    return standings
