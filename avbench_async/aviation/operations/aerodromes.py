"""Taxi routes, signs and markings, from pictures."""

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from avbench_async.aviation.phrases import numbered
from avbench_async.aviation.radio import call_signs
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem, choice_for_each

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TAXIWAYS = "ABCDEFGHJKLMNPRSTUVW"
_YELLOW = "#ffd400"


class _Airport(NamedTuple):
    """From south to north, a taxiway and a runway three times. Four links cross them all."""

    parallels: list[str]
    runways: list[str]
    links: list[str]
    points: dict[tuple[int, int, int], str]  # by runway, link and side: -1 south, 1 north


def _paint_airport(airport: _Airport, axes: "Axes") -> None:
    axes.set(xlim=(-1.1, 4), ylim=(-1, 5.5), title="Airport diagram (north is up)")
    axes.set_axis_off()
    sign = {"facecolor": _YELLOW, "edgecolor": "black", "pad": 3}
    for n, (taxiway, runway) in enumerate(zip(airport.parallels, airport.runways, strict=True)):
        axes.plot([-0.6, 3], [2 * n] * 2, c="0.75", lw=9)
        axes.text(-0.6, 2 * n, taxiway, ha="center", va="center", weight="bold", bbox=sign)
        axes.plot([-0.9, 3.8], [2 * n + 1] * 2, c="0.1", lw=17, zorder=3, solid_capstyle="butt")
        axes.text(-0.85, 2 * n + 1, f"RWY {runway}", c="white", va="center", zorder=4)
    for x, link in enumerate(airport.links):
        axes.plot([x, x], [-0.6, 5], c="0.75", lw=9)
        axes.text(x, -0.6, link, ha="center", va="center", weight="bold", bbox=sign)
    for (n, x, side), name in airport.points.items():
        y = 2 * n + 1 + 0.45 * side
        axes.plot([x - 0.07, x + 0.07], [y, y], c="red", lw=3)
        axes.text(x + 0.11, y, name, c="darkred", va="center")


@family("hard", tags=["knowledge"])
def taxi_route(draw: Draw) -> Problem:
    """Follow taxi clearances on a diagram, and say where each aircraft must stop."""
    names, number = draw.sample(_TAXIWAYS, 7), draw.integer(8, 10)
    places = [(r, x, side) for r in range(3) for x in range(4) for side in (-1, 1) if r + side < 3]
    points = dict(zip(places, map(str, draw.integers(len(places), 11, 79)), strict=True))
    airport = _Airport(names[:3], [f"{number:02d}{side}" for side in "RCL"], names[3:], points)
    lines, fields = [], []
    for n, flight in enumerate(call_signs(draw, 3), 1):
        links, crossings = draw.integers(3, 0, 3), draw.integer(0, 2)
        pairs = zip(airport.parallels, links, strict=True)
        route = ", ".join(f"{taxiway}, {airport.links[x]}" for taxiway, x in pairs)
        first, second, last = airport.runways
        calls = (
            f'{flight} is told: "Runway {last}, taxi via {route}',
            f', cross runway {first}."' if crossings else '."',
            f' After that crossing it is told: "Cross runway {second}."' if crossings > 1 else "",
        )
        lines.append("".join(calls))
        mistakes = {"crossed without a clearance": points[2, links[2], -1]} if crossings < 2 else {}
        stop = points[crossings, links[crossings], -1]
        # A point on the far side of a runway that the aircraft may not cross.
        beyond = tuple(name for (r, _, side), name in points.items() if (r, side) > (crossings, -1))
        fields.append(
            Field(
                f"Aircraft {n}",
                "choice",
                stop,
                options=[*points.values()],
                unsafe=beyond or None,
                mistakes=mistakes,
                hint="number",
            )
        )
    question = draw.worded(
        "With no further call, at which holding point must each stop?",
        "No further clearance is issued. State the holding point at which each aircraft is "
        "required to stop.",
        "nothing else from ground after that - which holding point does each one have to stop at?",
    )
    return Problem(
        "The diagram shows taxiways in grey with their names in yellow, and numbered holding "
        "points in red. Each aircraft starts at the west end of taxiway "
        f"{airport.parallels[0]}. US rules apply.\n\n{numbered(lines)}\n\n{question}",
        "Each runway needs its own clearance to cross, so an aircraft stops before the first "
        "runway for which it has none.",
        chart=partial(_paint_airport, airport),
        fields=fields,
        convention="A taxi clearance does not allow an aircraft to enter or cross any runway. Each "
        "crossing needs its own clearance.",
    )


class _View(NamedTuple):
    """Signs from left to right, of which one is the location sign, and a holding marking."""

    signs: list[str]
    location: str
    solid_first: bool


def _paint_views(views: list[_View], axes: "Axes") -> None:
    axes.set(xlim=(0, 9), ylim=(0, 6))
    axes.set_axis_off()
    for n, view in enumerate(views):
        left = 3 * n
        axes.text(left + 1.5, 5.7, f"View {n + 1}", ha="center", size=15)
        for place, sign in enumerate(view.signs):
            ink, ground = (_YELLOW, "black") if sign == view.location else ("black", _YELLOW)
            box = {"facecolor": ground, "edgecolor": "black", "pad": 6}
            x = left + 0.65 + 0.85 * place
            axes.text(x, 4.9, sign, c=ink, ha="center", size=19, weight="bold", bbox=box)
        axes.fill_between([left + 0.2, left + 2.8], 0.2, 4.2, color="0.25")
        for line in range(4):
            style = "-" if (line < 2) == view.solid_first else (0, (2.5, 2))
            y = 2.4 + 0.22 * line
            axes.plot([left + 0.3, left + 2.7], [y, y], c=_YELLOW, lw=5, linestyle=style)
        axes.text(left + 1.5, 0.7, "▲\nYou", c="white", ha="center", size=16)


@family("easy", tags=["knowledge"])
def signs_and_markings(draw: Draw) -> Problem:
    """Find your taxiway from its signs, and say whether you may pass a holding line."""
    views = []
    for solid_first in draw.shuffled((True, False, draw.chance(0.5))):
        here, one, other = draw.sample(_TAXIWAYS, 3)
        layouts = (
            [f"←{one}", here, f"{other}→"],
            [f"←{one}", f"↖{other}", here],
            [here, f"{one}↗", f"{other}→"],
        )
        views.append(_View(draw.pick(layouts), here, solid_first))
    actions = ["STOP" if view.solid_first else "CONTINUE" for view in views]
    return Problem(
        "Each view shows a row of signs at a controlled airport. Below the signs is a runway "
        "holding position marking that you will meet later, seen from above as you taxi up the "
        "picture. You have no clearance to enter or cross a runway ahead. For each view, on which "
        "taxiway are you at the signs, and must you stop before the marking or continue over it?",
        "The location sign is yellow on black. You stop if the solid lines are on your side; the "
        "dashed side is the one from which you leave a runway.",
        chart=partial(_paint_views, views),
        fields=[
            *(
                Field(f"Taxiway {n}", "code", v.location, hint="letter")
                for n, v in enumerate(views, 1)
            ),
            *choice_for_each("Marking", ("STOP", "CONTINUE"), actions, unsafe=("CONTINUE",)),
        ],
        convention="A sign with yellow letters on black names the taxiway that you are on. A "
        "runway holding marking needs a clearance from its solid side. From its dashed side you "
        "are leaving the runway, and continue.",
    )
