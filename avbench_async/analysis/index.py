"""What the figures need to know of a run's cases, gathered in one pass over them."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence

from avbench_async.analysis.chance import ChanceTally
from avbench_async.analysis.scores import Layout
from avbench_async.case import Case
from avbench_async.store.plan import Plan, Scope

# The fields of a case by which scores and incidents are broken down.
FACETS = ("category", "mode", "difficulty", "family", "wording")


class CaseIndex:
    """The layout of the cases, and the places of those with each facet's value or named mistake."""

    def __init__(self, cases: Iterable[Case], plan: Plan) -> None:
        self.groups = {facet: _places() for facet in FACETS}
        self.mistakes = _places()
        chance = ChanceTally(plan.repeats)

        def note(place: int, case: Case) -> Case:
            for facet, places in self.groups.items():
                if value := getattr(case, facet):
                    places[value].append(place)
            checks = case.checks
            named = [n.mistakes for n in checks.numbers] + [f.mistakes for f in checks.fields]
            for name in {name for mistakes in named for name in mistakes or ()}:
                self.mistakes[name].append(place)
            chance.add(case)
            return case

        self.layout = Layout.of((note(*each) for each in enumerate(cases)), plan.mix)
        self.chance_score = chance.score(self.layout.variant_weight)

    def places(self, scope: Scope) -> Sequence[int] | None:
        """Return the places of the cases in `scope`, or None for all."""
        return self.groups[scope[0]].get(scope[1], ()) if scope else None


def _places() -> "defaultdict[str, array[int]]":
    return defaultdict(lambda: array("I"))
