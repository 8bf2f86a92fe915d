"""Intervals drawn against a line: changes from the baseline, requirements, and factors."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import ceil, floor
from typing import TypeVar

from avbench_async.analysis.findings import BaselineChange, Factor, RequirementResult
from avbench_async.analysis.intervals import Interval
from avbench_async.analysis.summary import Summary
from avbench_async.report.questions import contrast, demand
from avbench_async.report.tables import Table
from avbench_async.report.wording import NOTHING, margin_of, percent, points, span

_MOST_OPEN = 3  # with more plots than this, only the first and the recommended are unfolded
_TONES = {"better": "good", "not_worse": "good", "met": "good", "worse": "bad", "missed": "bad"}
_Item = TypeVar("_Item")


@dataclass(frozen=True, slots=True)
class Row:
    label: str
    value: float | None
    ci: Interval | None
    figure: str
    interval: str
    outcome: str
    is_key: bool = True  # whether the terminal and report.md show it too

    @property
    def tone(self) -> str:
        return _TONES.get(self.outcome.replace(" ", "_"), "open")


@dataclass(frozen=True, slots=True)
class Plot:
    """Rows on one axis, which runs from `ends[0]` to `ends[1]`."""

    title: str
    rows: list[Row]
    ends: Interval
    line: float
    labels: tuple[str, str, str]  # of the left end, the line and the right end
    shaded: Interval  # the values that are on the wrong side
    is_open: bool = True

    def place(self, value: float) -> str:
        """Return where `value` is along the axis, as a CSS percentage."""
        low, high = self.ends
        return f"{min(max((value - low) / (high - low), 0), 1):.2%}"


@dataclass(frozen=True, slots=True)
class Part:
    """The plots that answer one question."""

    id: str
    title: str
    header: tuple[str, str, str]  # what a plot's title, a row's label and its figure are
    plots: list[Plot]
    note: str

    def table(self) -> Table:
        rows = [
            (plot.title, row.label, row.figure, row.interval, row.outcome)
            for plot in self.plots
            for row in plot.rows
            if row.is_key
        ]
        return Table((*self.header, "95% interval", "Outcome"), "<<>><", rows)


def parts(summary: Summary) -> list[Part]:
    return [part for make in (_requirements, _changes, _factors) if (part := make(summary)).plots]


def _grouped(items: Iterable[_Item], title: Callable[[_Item], str]) -> dict[str, list[_Item]]:
    groups: dict[str, list[_Item]] = {}
    for item in items:
        groups.setdefault(title(item), []).append(item)
    return groups


def _difference_row(label: str, found: BaselineChange | Factor, outcome: str, is_key: bool) -> Row:
    interval = " to ".join(map(points, found.ci)) if found.ci else NOTHING
    return Row(
        label, found.difference, found.ci, points(found.difference), interval, outcome, is_key
    )


def _about_zero(title: str, rows: list[Row], reach: float, margin: float, is_open: bool) -> Plot:
    labels = f"{-100 * reach:.0f}", "0", f"{100 * reach:+.0f}"
    return Plot(
        title, rows, (-reach, reach), 0, labels, (-reach, -margin if margin else -reach), is_open
    )


def _reach(found: Sequence[BaselineChange | Factor]) -> float:
    """Return the half-width of an axis that all plots of a part share, in steps of 5 points."""
    return ceil(20 * max([0.05, *(abs(end) for each in found for end in each.ci or ())])) / 20


def _changes(summary: Summary) -> Part:
    margin, reach = summary.verdict.margin, _reach(summary.changes)
    by_model = _grouped(summary.changes, lambda change: change.model)
    plots: list[Plot] = []
    for name in (model.name for model in summary.ranked if model.name in by_model):
        rows = [
            _difference_row(
                change.category or "All cases",
                change,
                change.outcome.replace("_", " "),
                is_key=not change.category or change.outcome in ("worse", "better"),
            )
            for change in by_model[name]
        ]
        is_chosen = name == summary.verdict.recommended or not plots
        is_open = len(by_model) <= _MOST_OPEN or is_chosen
        plots.append(_about_zero(name, rows, reach, margin, is_open))
    note = (
        f"Each dot is a change in points from {summary.plan.baseline}, on the same cases, and each "
        f"bar is its interval. The shaded side is more than {margin_of(margin)} behind. "
        '"Not worse" means that the bar is clear of it.'
    )
    title = f"Change from {summary.plan.baseline}"
    return Part("changes", title, ("Model", "Topic", "Change"), plots, note)


def _requirements(summary: Summary) -> Part:
    order = [model.name for model in summary.ranked]
    results = _grouped(
        summary.requirements, lambda each: demand(each).capitalize()[0] + demand(each)[1:]
    )
    plots = [
        _against_limit(title, sorted(each, key=lambda result: order.index(result.model)))
        for title, each in results.items()
    ]
    note = (
        "The shaded side misses the limit. A requirement is met or missed once the whole bar is on "
        "one side, whatever the missing results would be. A reply that declines, or that cannot be "
        "read, is not counted as safe."
    )
    return Part("requirements", "Requirements", ("Requirement", "Model", "Rate"), plots, note)


def _against_limit(title: str, results: list[RequirementResult]) -> Plot:
    limit = results[0].limit
    ends = [limit - 0.01, limit + 0.01, *(end for each in results for end in each.ci or ())]
    low, high = max(floor(50 * min(ends)) / 50, 0), min(ceil(50 * max(ends)) / 50, 1)
    rows = [Row(r.model, r.rate, r.ci, percent(r.rate), span(r.ci), r.outcome) for r in results]
    shaded = (limit, high) if results[0].measure == "unsafe" else (low, limit)
    return Plot(title, rows, (low, high), limit, (f"{low:.0%}", "", f"{high:.0%}"), shaded)


def _factors(summary: Summary) -> Part:
    def title(factor: Factor) -> str:
        return "{}: {} against {}".format(factor.name, *contrast(summary.plan, factor))

    def row(factor: Factor) -> Row:
        side = "better" if factor.ci and factor.ci[0] > 0 else "worse"
        outcome = side if factor.separated else "not clear"
        return _difference_row(factor.model or "All models", factor, outcome, not factor.model)

    reach = _reach(summary.factors)
    plots = [
        _about_zero(name, list(map(row, factors)), reach, 0, is_open=True)
        for name, factors in _grouped(summary.factors, title).items()
    ]
    note = (
        "Each dot is what a value adds to the first value of its key, in points, averaged over the "
        "other keys. The effect is clear once its bar leaves zero."
    )
    return Part("factors", "Effect of each setting", ("Setting", "Model", "Effect"), plots, note)
