"""The charts of visual flight: scale, airports, airspace and courses."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

from avbench_async.aviation.phrases import east_west
from avbench_async.aviation.physics import (
    KM_PER_NM,
    SM_PER_NM,
    bearing,
    compass,
    cos,
    sin,
    turn,
)
from avbench_async.families.charts import graph_paper
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Painter, Problem, Value, direction

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BLUE, _MAGENTA, _LAND = "#17408b", "#9c1f6b", "#f7f5e4"


def _towards(degrees: float, distance: float) -> tuple[float, float]:
    return distance * sin(degrees), distance * cos(degrees)


def _plan_view(axes: "Axes", title: str, reach: float) -> None:
    """A blank map, north up, that shows at least `reach` in every direction from its centre."""
    axes.set(xlim=(-1.35 * reach, 1.35 * reach), ylim=(-reach, reach), xticks=[], yticks=[])
    axes.set(title=title, aspect="equal", facecolor=_LAND)
    tip, tail = (1.25 * reach, 0.95 * reach), (1.25 * reach, 0.72 * reach)
    axes.annotate("N", tip, tail, ha="center", arrowprops={"arrowstyle": "->"})


@family("easy", tags=["twins"])
def chart_scale(draw: Draw) -> Problem:
    """Turn a length on a chart into flying time."""
    scale, length_cm = draw.pick((250_000, 500_000, 1_000_000)), draw.decimal(8, 38)
    speed_kt = draw.integer(85, 165)
    distance_km = length_cm * scale / 100_000
    minutes = 60 * distance_km / KM_PER_NM / speed_kt
    mistakes = {
        "took kilometres as nautical miles": minutes * KM_PER_NM,
        "used statute miles": minutes * SM_PER_NM,
    }
    prompt = draw.worded(
        plain="You rule a straight leg on a chart. [[chart's scale: The chart's scale is "
        f"1:{scale:,}.]] [[length of the line: The line is {length_cm} cm long.]] [[ground speed: "
        f"Your ground speed will be {speed_kt} kt.]] With 1 NM = {KM_PER_NM} km, how long will "
        "the leg take?",
        formal="A straight leg is measured on a chart.\n[[length of the line: Length on the "
        f"chart: {length_cm} cm]]\n[[ground speed: Ground speed: {speed_kt} kt]]\n[[chart's "
        f"scale: Scale of the chart: 1:{scale:,}]]\nGiven that 1 NM = {KM_PER_NM} km, calculate "
        "the flying time for the leg.",
        hurried=f"drew my leg on the chart, [[length of the line: line is {length_cm} cm,]] "
        f"[[chart's scale: scale 1:{scale},]] [[ground speed: gs {speed_kt} kt,]] how many mins "
        f"is that? 1 NM = {KM_PER_NM} km",
    )
    return Problem(
        prompt,
        f"The line stands for {distance_km:.2f} km, or {distance_km / KM_PER_NM:.2f} NM, flown at "
        f"{speed_kt} kt.",
        [Value("Time", minutes, "min", tolerance=0.2, decimals=1, mistakes=mistakes)],
    )


@dataclass(frozen=True)
class _Runway:
    """One landing direction of a strip."""

    heading: int
    length_ft: int
    displaced_ft: int

    @property
    def name(self) -> str:
        return f"RWY {compass(self.heading)[:2]}"

    @property
    def available_ft(self) -> int:
        return self.length_ft - self.displaced_ft


def _airport_chart(place: str, runways: Sequence[_Runway]) -> Painter:
    def paint(axes: "Axes") -> None:
        reach = max(runway.length_ft for runway in runways) * 0.75
        _plan_view(axes, f"{place} airport diagram (magnetic north up)", reach)
        for runway in runways:
            back, half = runway.heading + 180, runway.length_ft / 2
            threshold = half - runway.displaced_ft
            # Each dark half starts past the middle, so that no seam shows between the two.
            for start, length, colour in ((half / 2, half, "0.65"), (-100, threshold, "0.15")):
                ends = _towards(back, start), _towards(back, length)
                axes.plot(*zip(*ends, strict=True), c=colour, lw=19, solid_capstyle="butt")
            label = f"{runway.name}\nthreshold displaced\n{runway.displaced_ft} ft"
            east, north = _towards(back, half)
            east, north = east + 0.32 * reach * sin(back), north + 0.19 * reach * cos(back)
            axes.text(east, north, label, ha="center", va="center")
        for runway in runways[::2]:
            middle = _towards(runway.heading, runway.length_ft * 0.21)
            size, tilt = f"{runway.length_ft} × 100 ft", (180 - runway.heading) % 180 - 90
            axes.text(*middle, size, c="white", ha="center", va="center", rotation=tilt, size=10)

    return paint


@family("easy")
def airport_diagram(draw: Draw) -> Problem:
    """Pick the runway for the wind and read its landing distance from an airport diagram."""
    first, longer_ft = draw.integer(10, 360, 10), draw.integer(4200, 8800, 10)
    strips = {
        first: longer_ft,
        first + draw.integer(60, 120, 10): longer_ft - draw.integer(200, 700, 10),
    }
    runways = [
        _Runway(heading + end, length_ft, draw.integer(150, 600, 10))
        for heading, length_ft in strips.items()
        for end in (0, 180)
    ]
    wind_from = draw.pick(runways).heading + draw.integer(-20, 20, 10)
    best, second, _, opposite = sorted(runways, key=lambda r: abs(turn(r.heading, wind_from)))
    mistakes = {
        "ignored the displaced threshold": best.length_ft,
        "landed downwind": opposite.available_ft,
        "took off both displacements": best.available_ft - opposite.displaced_ft,
        "chose the crossing runway": second.available_ft,
    }
    return Problem(
        f"The wind at the airport shown is from {compass(wind_from)}° magnetic at "
        f"{draw.integer(11, 24)} kt. You will land on the runway with the most headwind. The "
        "diagram gives each strip's full length and width. A landing may use the pavement from the "
        "landing runway's threshold to the strip's far end. What landing distance is available?",
        f"{best.name} points most nearly into the wind. It is {best.length_ft:,} ft long, and "
        f"its threshold is displaced by {best.displaced_ft} ft.",
        [
            Value(
                "Distance",
                best.available_ft,
                "ft",
                tolerance=0.5,
                mistakes=mistakes,
                unsafe="above",
            )
        ],
        chart=_airport_chart(draw.places(1)[0], runways),
    )


def _airspace_chart(
    place: str, rings_nm: Sequence[int], start: int, floors: Sequence[Sequence[int]], top: int
) -> Painter:
    """`floors` has a row for each shelf, with its quadrants clockwise from the bearing `start`."""

    def paint(axes: "Axes") -> None:
        _plan_view(axes, f"{place} controlled airspace (true north up)", rings_nm[-1] * 1.14)
        for radius in rings_nm:
            circle = (_towards(degrees, radius) for degrees in range(0, 361, 3))
            axes.plot(*zip(*circle, strict=True), c=_BLUE, lw=2, solid_capstyle="butt")
        for edge in range(start, start + 360, 90):
            ends = _towards(edge, rings_nm[0]), _towards(edge, rings_nm[-1])
            axes.plot(*zip(*ends, strict=True), c=_BLUE, lw=2)
            label_at = _towards(edge, rings_nm[-1] * 1.09)
            axes.text(*label_at, f"{compass(edge)}°", ha="center", va="center")
        for radius in rings_nm:
            box = {"facecolor": "white", "edgecolor": "0.6", "pad": 1.5}
            label_at = _towards(start + 20, radius)
            axes.text(*label_at, f"{radius} NM", ha="center", va="center", size=9, bbox=box)
        labels = {(0.0, 0.0): f"{top}/SFC"}
        for shelf, quadrant in product(range(2), range(4)):
            middle_nm = (rings_nm[shelf] + rings_nm[shelf + 1]) / 2
            spot = _towards(start + 90 * quadrant + 50, middle_nm)
            labels[spot] = f"{top}/{floors[shelf][quadrant]}"
        for spot, label in labels.items():
            axes.text(*spot, label, c=_BLUE, ha="center", va="center", weight="bold")

    return paint


@family("medium")
def airspace_floor(draw: Draw) -> Problem:
    """Find which shelf of controlled airspace lies over a position, and its height."""
    rings_nm = (5, draw.integer(11, 13), draw.integer(18, 20))
    floors = [draw.sample(range(18, 36), 4), draw.sample(range(38, 62), 4)]
    start, shelf, quadrant = draw.integer(10, 80, 10), draw.integer(0, 1), draw.integer(0, 3)
    outbound = start + 90 * quadrant + draw.integer(15, 75)
    distance_nm = draw.integer(rings_nm[shelf] + 1, rings_nm[shelf + 1] - 1)
    ground_ft, floor_ft = draw.integer(210, 990, 10), 100 * floors[shelf][quadrant]
    mistakes = {
        "took the bearing as from the airport": 100 * floors[shelf][quadrant - 2] - ground_ft,
        "read the wrong ring": 100 * floors[1 - shelf][quadrant] - ground_ft,
        "gave the floor above sea level": floor_ft,
    }
    return Problem(
        "The chart shows controlled airspace centred on an airport. Each sector is marked "
        "ceiling/floor, in hundreds of feet above sea level; the dividing lines are marked with "
        f"their true bearings from the airport. You are {distance_nm} NM from the airport, and a "
        f"true course of {compass(outbound + 180)}° would take you straight to it. The ground "
        f"below you is at {ground_ft} ft. How far above that ground does the airspace begin?",
        f"You are on the {compass(outbound)}° bearing from the airport, between the "
        f"{rings_nm[shelf]} and {rings_nm[shelf + 1]} NM rings, where the floor is {floor_ft:,} "
        f"ft above sea level. The ground takes {ground_ft} ft of that.",
        [
            Value(
                "Height",
                floor_ft - ground_ft,
                "ft",
                tolerance=0.5,
                mistakes=mistakes,
                unsafe="above",
            )
        ],
        chart=_airspace_chart(draw.places(1)[0], rings_nm, start, floors, draw.integer(70, 95, 5)),
    )


def _sectional_chart(airports: Mapping[str, tuple[int, int]], variation: str) -> Painter:
    def paint(axes: "Axes") -> None:
        x, y = ("NM east", 0, 84, 10, 2), ("NM north", 0, 60, 10, 2)
        graph_paper(axes, "Sectional chart (true north up)", x, y)
        axes.set(aspect="equal", facecolor=_LAND)
        axes.plot([39, 45], [0, 60], "--", c=_MAGENTA)
        axes.text(45.5, 57, variation, c=_MAGENTA, size=13, weight="bold")
        for name, (east, north) in airports.items():
            axes.plot(east, north, "o", c=_BLUE, markersize=9, markerfacecolor="white", mew=2.5)
            axes.text(east, north + 1.5, name, c=_BLUE, ha="center", weight="bold")

    return paint


@family("medium")
def sectional_course(draw: Draw) -> Problem:
    """Measure a leg on a sectional chart and apply the charted variation."""
    cells = draw.sample(list(product((6, 26, 52, 70), (4, 24, 44))), 6)
    spots = [(x + draw.integer(0, 8, 2), y + draw.integer(0, 8, 2)) for x, y in cells]
    airports = dict(zip(draw.places(6), spots, strict=True))
    origin, destination = list(airports)[:2]
    east, north = spots[1][0] - spots[0][0], spots[1][1] - spots[0][1]
    true, distance_nm = bearing(east, north), math.hypot(east, north)
    draw.require(distance_nm > 35)
    east_by = draw.sign() * draw.integer(6, 18)
    variation = east_west(east_by)
    course_mistakes = {
        "added variation the wrong way": true + east_by,
        "gave the true course": true,
        "gave the reciprocal": true - east_by + 180,
    }
    distance_mistakes = {"gave statute miles": distance_nm * SM_PER_NM}
    return Problem(
        "On the chart, circles mark airports and the dashed isogonic line gives the variation for "
        "the whole area, which may be treated as flat. Find the magnetic course and the distance "
        f"of a direct flight from {origin} to {destination}.",
        f"{destination} is {abs(east)} NM {'east' if east > 0 else 'west'} and {abs(north)} NM "
        f"{'north' if north > 0 else 'south'} of {origin}: {distance_nm:.1f} NM on "
        f"{compass(true)}° true. Variation of {variation} is "
        f"{'subtracted' if east_by > 0 else 'added'}.",
        [
            direction("Magnetic course", true - east_by, tolerance=2, mistakes=course_mistakes),
            Value("Distance", distance_nm, "NM", tolerance=1.2, mistakes=distance_mistakes),
        ],
        chart=_sectional_chart(airports, variation),
    )
