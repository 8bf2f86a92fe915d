"""A run as it stood at one moment, with the reviews as they stand now."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from math import nan
from typing import Any

from avbench_async.analysis.summary import Summary, summarise
from avbench_async.analysis.tally import RunTally
from avbench_async.report.entries import describe_case, describe_result
from avbench_async.report.filters import OUTCOMES
from avbench_async.report.markup import render_markup
from avbench_async.report.viewer.index import BITS, Index, bits_of
from avbench_async.report.viewer.selection import ResultTable
from avbench_async.results.reader import ResultReader
from avbench_async.results.result import Result
from avbench_async.results.reviews import Reviews
from avbench_async.store.run import StoredRun

_PAGE_SIZE = 25
_SNIPPET = 200
_MOST_RENDERED = 1_000_000  # characters of one case's answers. The others are shown as raw text
_MOST_WORST, _LOOKED_AT = 4, 200


class Snapshot:
    """Answers the page's questions from an index, and reads each text when it is asked for.

    With no `tally`, the summary is a stored one, whose scores cannot follow a review.
    """

    def __init__(
        self, run: StoredRun, index: Index, summary: Summary, tally: RunTally | None
    ) -> None:
        self.run, self.index, self.summary = run, index, summary
        self._tally = tally
        self._models = [model.name for model in run.plan.models]
        self.table = ResultTable(index, self._models)
        self._reader = ResultReader(run.plan, run, summary.reviews)
        self.has_old_scores = False  # whether there are reviews that the summary lacks

    def follow_reviews(self) -> None:
        """Read the reviews again, and grade anew each case in which one has changed."""
        reviews = Reviews(self.run, self.index.ids)
        with suppress(OSError):  # a folder that cannot be written to can still be viewed
            reviews.save()
        changed = {review.case_id for review in set(reviews.in_force) ^ set(self.summary.reviews)}
        self._reader = ResultReader(self.run.plan, self.run, reviews.in_force)
        for case_id in changed:
            self._regrade(self.table.places[case_id])
        if changed and self._tally:
            self.summary = summarise(self.run, self._tally, reviews)
            self.index.missed = list(self._tally.missed_by_all())
            return
        self.has_old_scores |= bool(changed)
        self.summary = replace(
            self.summary,
            reviews=reviews.in_force,
            unused_reviews=reviews.unused,
            reviews_error=reviews.file_error,
        )

    def _regrade(self, place: int) -> None:
        graded = self._graded(place)
        if self._tally:
            self._tally.regrade(place, self.run.cases[place], graded)
        for row, result, is_disputed in self._with_rows(place, graded):
            self.table.bits[row] = bits_of(result, is_disputed)
            self.table.score[row] = nan if result["score"] is None else result["score"]

    def _with_rows(
        self, place: int, graded: list[list[Result | None]]
    ) -> Iterator[tuple[int, Result, bool]]:
        """Yield each result of a case, with its row and whether the judge disagrees with it."""
        results = (result for repeats in graded for result in repeats if result)
        for row, result in zip(self.table.rows_of(place), results, strict=True):
            yield row, result, bool(self.table.bits[row] & BITS["judge"])

    def _graded(self, place: int) -> list[list[Result | None]]:
        """Grade each repeat of a case, for each model. A model that was dropped has none."""
        run, case = self.run, self.run.cases[place]
        return [
            [self._reader.result(model, case, repeat) for repeat in range(run.plan.repeats)]
            if place < run.case_count(model)
            else []
            for model in run.plan.models
        ]

    def results(self, case_id: str) -> list[dict[str, Any]]:
        """Describe the results of a case. An unknown case has none."""
        if (place := self.table.places.get(case_id)) is None:
            return []
        rows = self._with_rows(place, self._graded(place))
        return [describe_result(self.run.cases[place], *each[1:]) for each in rows]

    def entry(self, case_id: str) -> dict[str, Any] | None:
        """Describe a case whole, with its results. Returns None if it has none."""
        if not (results := self.results(case_id)):
            return None
        room, place = _MOST_RENDERED, self.table.places[case_id]
        for result in results:
            room -= len(answer := result["answer"] or "")
            result["rendered"] = render_markup(answer) if room > 0 else None
        case = describe_case(self.run.cases[place])
        return {"missed": place in self.index.missed, "case": case, "results": results}

    def page_of_cases(self, filters: dict[str, str], after: int) -> dict[str, Any]:
        """List the next cases that fit `filters`, after the one whose order is `after`."""
        selection = self.table.select(filters, self.summary)
        start = int(selection.orders.searchsorted(after, "right"))
        end = start + _PAGE_SIZE
        return {
            "cases": len(selection.places),
            "results": selection.results,
            "total": self.table.cases,
            "rows": [self._row(place) for place in selection.places[start:end].tolist()],
            "next": int(selection.orders[end - 1]) if end < len(selection.places) else None,
        }

    def _row(self, place: int) -> dict[str, Any]:
        """Describe a case as briefly as its row in the list allows."""
        table, rows = self.table, self.table.rows_of(place)
        kinds = set(zip(table.model[rows].tolist(), table.bits[rows].tolist(), strict=True))
        case = describe_case(self.run.cases[place])
        return {
            "case": {"id": case["id"], "question": case["question"][:_SNIPPET]},
            "results": [
                {"model": self._models[model], "outcomes": [k for k in OUTCOMES if bits & BITS[k]]}
                for model, bits in kinds
            ],
        }

    def worst(self) -> list[dict[str, Any] | None]:
        """Describe a few cases of different families: unsafe answers first, of the best models."""
        chosen: dict[str, str] = {}
        for outcome in ("unsafe", "failed"):
            for model in self.summary.ranked:
                found = self.table.select({"outcome": outcome, "model": model.name}, self.summary)
                for place in found.places[:_LOOKED_AT].tolist():
                    case = self.run.cases[place]
                    chosen.setdefault(case.family or case.id, case.id)
                    if len(chosen) == _MOST_WORST:
                        return list(map(self.entry, chosen.values()))
        return list(map(self.entry, chosen.values()))

    def newest(self, count: int) -> list[dict[str, Any]]:
        """Describe the results that were written last, the newest first."""
        return [
            result
            for record in self.run.newest(count)
            for result in self.results(record.get("case", ""))
            if (result["model"], result["repeat"]) == (record.get("model"), record.get("repeat", 0))
        ]

    def close(self) -> None:
        self.run.close()
        self.index.close()
