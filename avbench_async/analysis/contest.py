"""What the claims about each pair of models come to: which may be the best, and what is open."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import combinations, permutations
from typing import Literal

from avbench_async.analysis.claims import Mean

Ending = Literal["best", "level", "open"]
Pair = tuple[str, str]
# A pair with nothing in common is given up after this many cases that only one of them takes.
MOST_LEFT_OUT = 100


class Contest:
    """Models, with the lead of each over each other. A higher mean is better."""

    def __init__(self, names: Sequence[str], leads: Mapping[Pair, Mean], margin: float) -> None:
        self.names, self.margin = names, margin
        self.leads = {**leads, **{(b, a): -lead for (a, b), lead in leads.items()}}
        self.beaten_by: dict[str, list[str]] = {name: [] for name in names}
        for a, b in permutations(names, 2):
            if self.leads[a, b].is_above(0):
                self.beaten_by[b].append(a)

    def beats(self, a: str, b: str) -> bool:
        return self.leads[a, b].is_above(0)

    def is_level(self, a: str, b: str) -> bool:
        return self.leads[a, b].is_within(self.margin)

    def _outranks(self, a: str, b: str) -> bool:
        """Whether `b` has lost to `a`, or to a model that takes the same cases as `a`.

        A loss to a model that takes other cases says nothing of how `b` compares with `a`.
        """
        return any(c == a or not self.leads[a, c].left_out for c in self.beaten_by[b])

    def contenders(self) -> list[str]:
        """List the models that may be the best."""
        unbeaten = [name for name in self.names if not self.beaten_by[name]]
        return [
            name
            for name in self.names
            # With no unbeaten model, the pairs share different cases and form a circle.
            if not (unbeaten and all(self._outranks(each, name) for each in unbeaten))
        ]

    def ending(self) -> Ending:
        left = self.contenders()
        if len(left) == 1:
            return "best"
        return "level" if left and all(self.is_level(*p) for p in combinations(left, 2)) else "open"

    def places(self) -> list[list[str]]:
        """Group the models, best first. No model clearly beats another of its own group."""
        places, left = [], list(self.names)
        while left:
            places.append([n for n in left if not set(self.beaten_by[n]) & set(left)] or left)
            left = [name for name in left if name not in places[-1]]
        return places

    def open_pairs(self, goal: str) -> list[Pair]:
        """List the pairs that the goal needs, and that are not decided."""

        def is_needed(a: str, b: str) -> bool:
            return goal == "ranking" or not (self.beaten_by[a] or self._outranks(a, b))

        return [
            (a, b)
            for a, b in combinations(self.names, 2)
            if (is_needed(a, b) or is_needed(b, a)) and self.is_open(a, b)
        ]

    def is_open(self, a: str, b: str) -> bool:
        return not (self.beats(a, b) or self.beats(b, a) or self.is_level(a, b))

    def to_ask(self, pairs: Iterable[Pair], present: Collection[str]) -> set[str]:
        """Return the models of those `pairs` that more cases can decide."""
        askable = (p for p in pairs if all(n in present for n in p) and not self.is_blocked(*p))
        return {name for pair in askable for name in pair}

    def is_blocked(self, a: str, b: str) -> bool:
        """Whether missing or skipped results keep an open pair open, however many cases follow."""
        lead, margin = self.leads[a, b], self.margin
        if not lead.cases:
            return lead.left_out >= MOST_LEFT_OUT
        if lead.worst == lead.best:
            return False
        # With nothing missing, an interval that is narrower than the margin decides the pair.
        if lead.noise < margin / 2:
            return True
        low, high = lead.worst + lead.noise, lead.best - lead.noise  # the most hopeful ends
        return low < margin and high > -margin and (low < -margin or high > margin)

    def more_answers(self, goal: str) -> int | None:
        """Estimate how many more answers the open pairs need, if their gaps stay as they are."""
        needed: dict[str, float] = {}
        for pair in self.open_pairs(goal):
            lead = self.leads[pair]
            if lead.cases and not self.is_blocked(*pair):
                # The noise shrinks with the root of the count, until 0 or the margin is ruled out.
                inside = self.margin - max(-lead.worst, lead.best)
                room = max(lead.worst, -lead.best, inside, self.margin / 2)
                more = lead.cases * max((lead.noise / room) ** 2 - 1, 0.1)
                needed |= {name: max(needed.get(name, 0), more) for name in pair}
        return int(sum(needed.values())) + 1 if needed else None
