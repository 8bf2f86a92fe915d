"""What the figures need to know of a run's cases, gathered in one pass over them."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter
from sys import intern
from typing import Any

from avbench_async.analysis.chance import ChanceTally
from avbench_async.analysis.scores import Layout
from avbench_async.case import Case
from avbench_async.store.plan import Plan, Scope

# The fields of a case by which scores and incidents are broken down.
FACETS = ("category", "mode", "difficulty", "family", "wording")
facets_of = attrgetter(*FACETS)


class CaseIndex:
    """The layout of the cases, and the places of those with each facet's value or named mistake."""

    def __init__(self, cases: Iterable[Case], plan: Plan) -> None:
        self.groups = {facet: _places() for facet in FACETS}
        self.mistakes = _places()
        chance, alike = ChanceTally(plan.repeats), _places()
        clusters: list[str | None] = []
        generated: set[str | None] = set()
        for place, case in enumerate(cases):
            alike[facets_of(case)].append(place)
            clusters.append(cluster := case.cluster and intern(case.cluster))
            if is_variant := case.is_variant:
                generated.add(cluster)
            chance.add(case, is_variant)
            for name in case.checks.mistakes:
                self.mistakes[name].append(place)
        for values, places in alike.items():
            for groups, value in zip(self.groups.values(), values, strict=True):
                if value:
                    groups[value] += places
        for groups in self.groups.values():
            groups.update({value: array("I", sorted(places)) for value, places in groups.items()})
        self.layout = Layout(clusters, frozenset(generated), plan.mix)
        self.chance_score = chance.score(self.layout.variant_weight)

    def places(self, scope: Scope) -> Sequence[int] | None:
        """Return the places of the cases in `scope`, or None for all."""
        return self.groups[scope[0]].get(scope[1], ()) if scope else None

    def holds(self, scope: Scope, part: slice) -> list[bool]:
        """Say of each case in `part` whether it is in `scope`."""
        if (places := self.places(scope)) is None:
            return [True] * (part.stop - part.start)
        inside = set(places[bisect_left(places, part.start) : bisect_left(places, part.stop)])
        return [place in inside for place in range(part.start, part.stop)]


def _places() -> "defaultdict[Any, array[int]]":
    return defaultdict(lambda: array("I"))
