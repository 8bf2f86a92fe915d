"""The geometry of the page's charts of a lead and its interval, as a settling run went on."""

from dataclasses import dataclass

from avbench_async.analysis.settled import Gap, Settled

WIDTH, HEIGHT = 300, 130
_MOST_CHARTS = 12
_REACHES = (0.05, 0.1, 0.2, 0.3, 0.5, 1.0)


@dataclass(frozen=True, slots=True)
class GapChart:
    """Across is the number of cases. The lead goes from `-reach` at the bottom to `reach`."""

    gap: Gap
    band: str  # the corners of the interval's area
    line: str
    reach: float
    margin_height: float
    width: int = WIDTH
    height: int = HEIGHT


def gap_charts(settled: Settled | None) -> list[GapChart]:
    if not settled:
        return []
    drawn = [gap for gap in settled.gaps if len(gap.points) > 1]
    return [_chart(gap, settled.margin) for gap in drawn[:_MOST_CHARTS]]


def _chart(gap: Gap, margin: float) -> GapChart:
    cases, _, low, high = gap.points[-1]
    reach = next((each for each in _REACHES if each >= 1.6 * max(-low, high, margin)), 1.0)

    def corner(count: int, lead: float) -> str:
        shown = min(max(lead / reach, -1.0), 1.0)
        return f"{WIDTH * count / cases:.1f},{HEIGHT * (1 - shown) / 2:.1f}"

    tops = [corner(point[0], point[3]) for point in gap.points]
    bottoms = [corner(point[0], point[2]) for point in reversed(gap.points)]
    line = " ".join(corner(point[0], point[1]) for point in gap.points)
    return GapChart(gap, " ".join(tops + bottoms), line, reach, round(HEIGHT * margin / reach, 1))
