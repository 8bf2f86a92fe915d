"""Which results the filters select. script/filters.js does the same for report.html."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from avbench_async.analysis.summary import Summary
from avbench_async.report.filters import FACET_FILTERS
from avbench_async.report.page import deciding_models
from avbench_async.report.viewer.index import BITS, COLUMNS, Index, searchable

Mask = NDArray[np.bool_]
_TIE = 1e-9
_FIRST = 4  # the priority of a case whose id is searched for; those of a review are from 1 to 3


@dataclass(frozen=True, slots=True)
class Selection:
    """The cases that have a result which fits the filters, and how many results do."""

    results: int
    places: NDArray[np.int64]  # in the list's order
    # For each, a number that grows down the list. It stays the same as other cases come and go.
    orders: NDArray[np.int64]


class ResultTable:
    """The columns of an index. A row is a result."""

    def __init__(self, index: Index, models: Sequence[str]) -> None:
        self._index, self._models = index, list(models)
        self.place, self.model, self.repeat, self.bits, self.score = (
            np.frombuffer(index.columns[name], code) for name, code in COLUMNS.items()
        )
        self.cases = int(np.count_nonzero(np.bincount(self.place)))  # those that have a result
        self._latest_search: tuple[str, Mask] | None = None

    @cached_property
    def places(self) -> dict[str, int]:
        """The place of each case, by its id."""
        return {case_id: place for place, case_id in enumerate(self._index.ids)}

    def rows_of(self, place: int) -> range:
        return range(*np.searchsorted(self.place, np.array([place, place + 1], self.place.dtype)))

    def select(self, filters: Mapping[str, str], summary: Summary) -> Selection:
        priority = np.ones(len(self.place), np.int8)
        if (outcome := filters.get("outcome")) == "review":
            priority = self._worth_of_review(deciding_models(summary))
        elif outcome:
            priority *= self._with_outcome(outcome, filters.get("rival"))
        elif rival := filters.get("rival"):
            is_scored = ~np.isnan(self.score)
            priority *= self._beside(is_scored, is_scored, rival)
        if model := filters.get("model"):
            priority *= self._of_model(model)
        if mistake := filters.get("mistake"):
            priority *= _mask(len(self.place), self._index.mistakes.get(mistake, []))
        for name, facet in FACET_FILTERS.items():
            if value := filters.get(name):
                priority *= self._of_cases(self._index.facets[facet].get(value, []))
        if case_id := filters.get("case"):
            priority *= self.place == self.places.get(case_id, -1)
        if phrase := filters.get("search", "").strip().lower():
            priority *= self._with_text(phrase) | self._with_note(phrase, summary)
            named = [at for at, each in enumerate(self._index.ids) if each.lower() == phrase]
            priority[self._of_cases(named) & (priority > 0)] = _FIRST
        best = np.zeros(len(self._index.ids), np.int64)
        for level in range(1, _FIRST + 1):
            best[self.place[priority == level]] = level
        places = np.flatnonzero(best)
        orders = np.sort(((_FIRST - best[places]) << 32) + places)
        return Selection(int(np.count_nonzero(priority)), orders & 0xFFFFFFFF, orders)

    def _has(self, name: str) -> Mask:
        return np.asarray(self.bits & BITS.get(name, 0) > 0)

    def _of_model(self, name: str) -> Mask:
        return np.asarray(self.model == (self._models.index(name) if name in self._models else -1))

    def _of_cases(self, places: Sequence[int]) -> Mask:
        return np.asarray(_mask(len(self._index.ids), places)[self.place])

    def _with_outcome(self, outcome: str, rival: str | None) -> Mask:
        if outcome == "missed":
            return self._of_cases(self._index.missed)
        if outcome in ("won", "lost"):
            means = self._mean_scores() * (1 if outcome == "won" else -1)
            return self._is_above(means, means, rival)
        if outcome in ("beat", "beaten"):
            own, other = ("passed", "failed") if outcome == "beat" else ("failed", "passed")
            return self._beside(self._has(own), self._has(other), rival)
        return self._has(outcome)

    def _beside(self, own: Mask, others: Mask, rival: str | None) -> Mask:
        """Find the cases in which a model has one of `own`, and its rival has one of `others`."""
        has_own, has_other = self._sums(own), self._sums(others)
        return self._is_above(np.where(has_own, 1, np.nan), np.where(has_other, 0, np.nan), rival)

    def _is_above(self, own: NDArray[Any], others: NDArray[Any], rival: str | None) -> Mask:
        """Find the results whose model's value is above the rival's, or else any other model's."""
        found = np.zeros(own.shape, bool)
        for number, name in enumerate(self._models):
            if not rival or name == rival:
                is_above = own - others[:, [number]] > _TIE
                is_above[:, number] = False
                found |= is_above
        return np.asarray(found[self.place, self.model])

    def _sums(self, values: NDArray[Any]) -> NDArray[Any]:
        """Add up a value of each result, in a table with a row for a case and a column a model."""
        cases, models = len(self._index.ids), len(self._models)
        cells = self.place.astype(np.int64) * models + self.model
        return np.bincount(cells, values, cases * models).reshape(cases, models)

    def _mean_scores(self) -> NDArray[Any]:
        counts = self._sums(~np.isnan(self.score))
        return np.asarray(self._sums(np.nan_to_num(self.score)) / np.where(counts, counts, np.nan))

    def _worth_of_review(self, deciding: list[str]) -> NDArray[np.int8]:
        """Give 2 to an answer that was read from prose, and 1 more if the verdict turns on it."""
        turns = np.zeros(len(self.place), bool)
        if deciding:
            leader, rival = (self._mean_scores()[:, self._models.index(name)] for name in deciding)
            is_theirs = self._of_model(deciding[0]) | self._of_model(deciding[1])
            turns = is_theirs & ((abs(leader - rival) > _TIE)[self.place] | self._has("unsafe"))
        is_open = self._has("answer") & ~self._has("reviewed")
        return np.asarray((2 * self._has("prose") + turns) * is_open, np.int8)

    def _with_text(self, phrase: str) -> Mask:
        if not self._latest_search or self._latest_search[0] != phrase:
            with self._index.lines() as lines:
                places = map(bytes.find, lines, repeat(searchable(phrase)))
                found = np.fromiter(places, np.int64) >= 0
            case_lines = np.searchsorted(self.place, self.place) + self.place
            result_lines = np.arange(len(self.place)) + self.place + 1
            self._latest_search = phrase, found[case_lines] | found[result_lines]
        return self._latest_search[1]

    def _with_note(self, phrase: str, summary: Summary) -> Mask:
        rows = [
            row
            for review in summary.reviews
            if phrase in review.note.lower()
            for row in self.rows_of(self.places[review.case_id])
            if (self._models[self.model[row]], self.repeat[row]) == (review.model, review.repeat)
        ]
        return _mask(len(self.place), rows)


def _mask(size: int, chosen: Sequence[int]) -> Mask:
    mask = np.zeros(size, bool)
    mask[np.array(chosen, np.int64)] = True
    return mask
