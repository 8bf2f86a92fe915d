"""The scores of a run while it goes on, graded as the reports will grade them."""

import time
from collections import Counter, defaultdict

from avbench_async.results.reader import ResultReader
from avbench_async.results.result import Result
from avbench_async.store.run import Outcome

# The reports grade every answer again, so a plain run grades only this many for its display.
_FIRST_GRADED, _GRADED_A_SECOND = 100, 40
_WARM_UP = 5  # the first grades also pay for imports and for compiling patterns


class LiveScores:
    """`LiveScores` keeps each model's mean score so far, and measures how long grading takes."""

    def __init__(self, reader: ResultReader) -> None:
        self._reader = reader
        self._began = time.monotonic()
        self._graded: Counter[str] = Counter()
        self._scored: Counter[str] = Counter()
        self._totals: defaultdict[str, float] = defaultdict(float)
        self._count = 0
        self._spent_s = 0.0

    def grade(self, outcome: Outcome) -> Result:
        """Grade and count a finished outcome."""
        began = time.thread_time()
        result, name = self._reader.grade(outcome), outcome.model.name
        assert result
        self._count += 1
        if self._count > _WARM_UP:
            self._spent_s += time.thread_time() - began
        self._graded[name] += 1
        if result["score"] is not None:
            self._scored[name] += 1
            self._totals[name] += result["score"]
        return result

    def sample(self, outcome: Outcome) -> None:
        """Grade and count an outcome, unless its model's outcomes come too fast for that."""
        allowed = _FIRST_GRADED + _GRADED_A_SECOND * (time.monotonic() - self._began)
        if self._graded[outcome.model.name] < allowed:
            self.grade(outcome)

    def score(self, model: str) -> float | None:
        return self._totals[model] / self._scored[model] if self._scored[model] else None

    @property
    def grading_s(self) -> float:
        """The mean time that grading one outcome has taken."""
        return self._spent_s / max(self._count - _WARM_UP, 1)
