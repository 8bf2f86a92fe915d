"""The geometry of the page's charts of score against time and memory, in the units of their SVG."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from math import ceil, dist, floor, log10

from avbench_async.analysis.model_summary import ModelSummary
from avbench_async.analysis.summary import Summary

WIDTH, HEIGHT = 500, 260
_DOT = 21  # the diameter of a numbered dot, with a gap
_MOST_TICKS = 7
_QUICKEST_S = 0.001

Position = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Point:
    """A model's place, and that of its numbered dot, which moves aside if another is there."""

    model: ModelSummary
    place: Position
    dot: Position
    interval: list[float]  # the heights of its two ends


@dataclass(frozen=True, slots=True)
class Scatter:
    """The cost is on a logarithmic scale, since models differ by factors."""

    cost: str  # what is across, in words
    points: list[Point]
    ticks: list[tuple[float, str]]
    levels: list[tuple[float, str]]
    width: int = WIDTH
    height: int = HEIGHT


def score_against_costs(summary: Summary) -> list[Scatter]:
    """Chart the score against time and against memory, where some model has such a figure."""

    def seconds(tick: float) -> str:
        return f"{tick:g} s" if tick >= 0.1 else f"{tick * 1000:g} ms"

    def size(tick: float) -> str:
        return f"{tick / 1000:g} GB" if tick >= 1000 else f"{tick:g} MB"

    scored = [model for model in summary.ranked if model.on_suite_ci]
    timed = [
        (m, max(s, _QUICKEST_S)) for m in scored if (s := m.speed.median_latency_s) is not None
    ]
    sized = [(m, float(m.memory_mb)) for m in scored if m.memory_mb]
    charts = ("the median latency", timed, seconds), ("the memory", sized, size)
    return [_scatter(*chart) for chart in charts if chart[1]]


def _scatter(
    cost: str, costs: list[tuple[ModelSummary, float]], label: Callable[[float], str]
) -> Scatter:
    # The margin keeps points and labels off the frame.
    left, right = log10(min(c for _, c in costs) / 1.5), log10(max(c for _, c in costs) * 1.5)
    # Near-equal models are the usual case, so the height spans only their intervals, in percent.
    ends = [100 * end for model, _ in costs for end in model.on_suite_ci or ()]
    step = next(step for step in (2, 5, 10, 25) if max(ends) - min(ends) <= 4 * step)
    bottom = min(floor(min(ends) / step) * step, 100 - step)
    top = max(ceil(max(ends) / step) * step, bottom + step)

    def across(value: float) -> float:
        return round(WIDTH * (log10(value) - left) / (right - left), 1)

    def down(share: float) -> float:
        return round(HEIGHT * (top - 100 * share) / (top - bottom), 1)

    def ticks_at(*multiples: int) -> list[float]:
        every = [m * 10.0**power for power in range(floor(left), ceil(right)) for m in multiples]
        return [tick for tick in every if _DOT <= across(tick) <= WIDTH - _DOT]

    choices = ticks_at(1, 2, 3, 4, 6), ticks_at(1, 2, 5)
    ticks = next((each for each in choices if len(each) <= _MOST_TICKS), ticks_at(1))
    places = [(across(value), down(model.score or 0)) for model, value in costs]
    points = [
        Point(model, place, dot, [down(end) for end in model.on_suite_ci or ()])
        for (model, _), place, dot in zip(costs, places, _spread(places), strict=True)
    ]
    levels = [(down(level / 100), f"{level}%") for level in range(bottom, top + 1, step)]
    return Scatter(cost, points, [(across(tick), label(tick)) for tick in ticks], levels)


def _spread(places: list[Position]) -> list[Position]:
    """For each place, the nearest position at which a dot covers no earlier one."""
    free: list[Position] = list(product(range(_DOT // 2, WIDTH, 7), range(0, HEIGHT + 1, 7)))
    dots: list[Position] = []
    for place in places:
        is_covered = any(dist(place, dot) < _DOT for dot in dots)
        dot = min(free, key=lambda spot: dist(spot, place), default=place) if is_covered else place
        dots.append(dot)
        free = [spot for spot in free if dist(spot, dot) >= _DOT]
    return dots
