"""What a model earns by answering in a fixed way, without reading the questions."""

from collections import Counter, defaultdict
from collections.abc import Hashable

from avbench_async.case import Case

# A key that is right in fewer cases than this is not a way of answering, only a lucky guess.
_LEAST_CASES = 10
_MOST_KEYS = 5_000


class ChanceTally:
    """Scores two players. One always says that the question cannot be answered.

    The other gives the commonest key of each kind of answer line, or else a random option. It gets
    no number right. Each figure is kept twice: for fixed cases, then for variants.
    """

    def __init__(self, repeats: int) -> None:
        self._repeats = repeats
        self._cases, self._declined, self._guessed = [0, 0], [0, 0], [0.0, 0.0]
        # By (kind of case, answer line, key): how often it is right, the marks that it earns, and
        # those that a random option would earn on the same cases.
        self._counts: Counter[tuple[int, Hashable, Hashable]] = Counter()
        self._marks: defaultdict[tuple[int, Hashable, Hashable], float] = defaultdict(float)
        self._luck: defaultdict[tuple[int, Hashable], float] = defaultdict(float)

    def add(self, case: Case, is_variant: bool) -> None:
        checks, kind = case.checks, is_variant
        if checks:
            self._cases[kind] += 1
        if checks.decline:
            self._declined[kind] += 1
        if not (checks.choice or checks.fields or checks.terms):
            return
        turns = min(self._repeats, len(case.choices)) if case.rotate else 1
        marks = len(checks.numbers) + len(checks.terms) + len(checks.fields) + bool(checks.choice)
        share = 1 / marks / turns
        for turn in range(turns):
            for line, key, chance in _lines(case.at_repeat(turn)):
                self._guessed[kind] += share * chance
                if (kind, line) in self._luck or len(self._counts) < _MOST_KEYS:
                    self._luck[kind, line] += share * chance
                if (kind, line, key) in self._counts or len(self._counts) < _MOST_KEYS:
                    self._counts[kind, line, key] += 1
                    self._marks[kind, line, key] += share

    def score(self, variant_weight: float) -> float | None:
        """Give the better player's score, or None if no case has checks."""
        gains: defaultdict[tuple[int, Hashable], float] = defaultdict(float)
        for (kind, line, key), count in self._counts.items():
            if count >= _LEAST_CASES:
                gain = self._marks[kind, line, key] - self._luck[kind, line]
                gains[kind, line] = max(gains[kind, line], gain)
        guessed = self._guessed[:]
        for (kind, _), gain in gains.items():
            guessed[kind] += gain
        cases, *players = (
            f + v * variant_weight for f, v in (self._cases, self._declined, guessed)
        )
        return round(max(players) / cases, 12) if cases else None


def _lines(case: Case) -> list[tuple[Hashable, Hashable, float]]:
    """List each answer line that needs no number, with its key and a random option's chance."""
    checks = case.checks
    lines: list[tuple[Hashable, Hashable, float]] = [(n, t, 0) for n, t in enumerate(checks.terms)]
    if (choice := checks.choice) and not choice.needs_numbers:
        lines.append((choice.options, choice.answer, 1 / len(choice.options)))
    for field in (field for field in checks.fields if not field.needs_numbers):
        options = field.options if field.kind == "choice" else None
        lines.append(((field.name, options), field.answer, 1 / len(options) if options else 0))
    return lines
