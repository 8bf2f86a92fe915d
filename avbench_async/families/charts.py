"""Turn a family's painter into the same PNG on every run."""

from io import BytesIO
from typing import TYPE_CHECKING

from avbench_async.families.problem import Painter

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SIZE_IN = (9.0, 6.75)
_DOTS_PER_IN = 100


def render(paint: Painter) -> bytes:
    """A 900 by 675 pixel chart, untouched by the user's matplotlibrc."""
    from matplotlib import style
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    png = BytesIO()
    with style.context(["default", {"font.size": 11}]):
        figure = Figure(figsize=_SIZE_IN, dpi=_DOTS_PER_IN)
        FigureCanvasAgg(figure)
        # Fixed margins: automatic layout would draw everything twice.
        figure.subplots_adjust(left=0.1, right=0.96, bottom=0.1, top=0.92)
        figure.text(0.99, 0.008, "Fictional data. Not for flight.", ha="right", size=8, c="0.4")
        paint(figure.add_subplot())
        figure.savefig(png, format="png", metadata={"Software": None})
    return png.getvalue()


def graph_paper(
    axes: "Axes",
    title: str,
    x: tuple[str, float, float, float, float],
    y: tuple[str, float, float, float, float],
) -> None:
    """Rule the axes for reading values off. Each is (label, low, high, major step, minor step)."""
    axes.set_title(title)
    axes.set(xlabel=x[0], xlim=x[1:3], ylabel=y[0], ylim=y[1:3])
    for axis, (_, low, high, major, minor) in ((axes.xaxis, x), (axes.yaxis, y)):
        axis.set_ticks(_multiples(major, low, high))
        # Minor lines are one collection, since a tick apiece takes most of a chart's time.
        if axis is axes.xaxis:
            axes.vlines(_multiples(minor, low, high), *y[1:3], colors="0.87", lw=0.6, zorder=0)
        else:
            axes.hlines(_multiples(minor, low, high), *x[1:3], colors="0.87", lw=0.6, zorder=0)
    axes.grid(color="0.6", linewidth=0.8)
    axes.set_axisbelow(True)
    axes.ticklabel_format(style="plain", useOffset=False)


def _multiples(step: float, low: float, high: float) -> list[float]:
    nearby = (round(n * step, 10) for n in range(round(low / step), round(high / step) + 1))
    return [value for value in nearby if low <= value <= high]
