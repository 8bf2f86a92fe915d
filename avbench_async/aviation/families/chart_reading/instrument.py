"""The charts of instrument flight: approach profiles, airways and departure terrain."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from avbench_async.aviation.physics import KM_PER_NM, M_PER_FT
from avbench_async.aviation.slips import ALTITUDE_FT
from avbench_async.families.charts import graph_paper
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Painter, Problem, Value, decision

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_GROUND = "#d9d2b8"
_FIXES = ("ARVIK", "BOLMA", "DUNEX", "ELKOT", "GAVRO", "KELPO", "MIRUX", "RUDAN", "TORVA", "ZELIM")
# Six fixes from west to east, the segments between them, and the ways from first to last.
_LAYOUT_NM = ((0, 0), (34, 27), (34, -27), (82, 27), (82, -27), (116, 0))
_AIRWAYS = ((0, 1), (0, 2), (1, 3), (1, 4), (2, 4), (3, 5), (4, 5))
_ROUTES = ((0, 1, 3, 5), (0, 1, 4, 5), (0, 2, 4, 5))


def _profile_chart(place: str, field_ft: int, fixes: Sequence[tuple[str, float, int]]) -> Painter:
    def paint(axes: "Axes") -> None:
        height_ft = fixes[0][2] - field_ft
        bottom, top = field_ft - 0.1 * height_ft, field_ft + 1.3 * height_ft
        axes.set(xlim=(fixes[0][1] + 1.5, -1), ylim=(bottom, top), xticks=[], yticks=[])
        axes.set_title(f"{place} VOR/DME approach, profile")
        axes.set_xlabel("Altitudes in ft above sea level. DME distances in NM.")
        axes.plot([fix[1] for fix in fixes], [fix[2] for fix in fixes], c="black", lw=2.5)
        for name, dme, altitude_ft in fixes:
            axes.vlines(dme, field_ft, field_ft + 1.14 * height_ft, colors="0.5", ls="--")
            axes.text(dme, field_ft + 1.16 * height_ft, f"{name}\n{dme} DME", ha="center")
            axes.text(dme - 0.15, altitude_ft + 0.02 * height_ft, str(altitude_ft), weight="bold")
        axes.axhspan(bottom, field_ft, color=_GROUND)
        axes.hlines(field_ft, 0.6, -0.6, colors="black", lw=6)
        axes.text(0, field_ft - 0.06 * height_ft, f"ELEV {field_ft}", ha="center", size=9)

    return paint


@family("medium")
def approach_profile(draw: Draw) -> Problem:
    """The rate of descent between two fixes of an approach profile."""
    field_ft, dme = draw.integer(100, 2400, 10), draw.decimal(2.2, 3.4)
    # As on real charts, the last altitude is in steps of 20 ft and the others of 100 ft.
    altitude_ft = 20 * round((field_ft + 310 * dme) / 20)
    fixes: list[tuple[str, float, int]] = []
    for name in draw.sample(_FIXES, 4):
        fixes.insert(0, (name, dme, altitude_ft))
        step_nm = draw.decimal(2.6, 4.8)
        dme = round(dme + step_nm, 1)
        altitude_ft = int(round(altitude_ft + step_nm * draw.integer(190, 370), -2))
    (start, start_dme, start_ft), (end, end_dme, end_ft) = draw.pick(list(pairwise(fixes)))
    airspeed_kt, headwind_kt = draw.integer(90, 160, 5), draw.integer(8, 28)
    speed_kt, gradient = airspeed_kt - headwind_kt, (start_ft - end_ft) / (start_dme - end_dme)
    rate = gradient * speed_kt / 60
    mistakes = {
        "ignored the wind": gradient * airspeed_kt / 60,
        "took a DME reading as the segment's length": (start_ft - end_ft)
        / start_dme
        * speed_kt
        / 60,
        "gave feet per mile": gradient,
    }
    return Problem(
        f"You fly the approach shown at {airspeed_kt} kt true airspeed into a headwind of "
        f"{headwind_kt} kt. What steady rate of descent takes you from {start} to {end}, crossing "
        "each at its charted altitude? Treat DME distances as distances over the ground.",
        f"From {start_ft:,} ft at {start_dme} DME to {end_ft:,} ft at {end_dme} DME is "
        f"{gradient:.1f} ft per NM, flown at a ground speed of {speed_kt} kt.",
        [Value("Rate of descent", rate, "ft/min", tolerance=5, mistakes=mistakes)],
        chart=_profile_chart(draw.places(1)[0], field_ft, fixes),
    )


@dataclass(frozen=True)
class _Segment:
    """A piece of airway, with its minimum en-route and obstruction clearance altitudes."""

    mea_ft: int
    moca_ft: int
    length_nm: int


def _enroute_chart(
    names: Sequence[str],
    spots: Sequence[tuple[int, int]],
    segments: Mapping[tuple[int, int], _Segment],
) -> Painter:
    def paint(axes: "Axes") -> None:
        axes.set(xlim=(-23, 139), ylim=(-52, 52), xticks=[], yticks=[], aspect="equal")
        axes.set_title("En-route chart (magnetic north up)")
        axes.set_xlabel("Each segment shows its MEA (ft), its *MOCA (ft) and its length")
        for (a, b), segment in segments.items():
            xs, ys = zip(spots[a], spots[b], strict=True)
            axes.plot(xs, ys, c="0.3", lw=1.5)
            label = f"{segment.mea_ft}\n*{segment.moca_ft}\n{segment.length_nm} NM"
            box = {"facecolor": "white", "edgecolor": "0.6"}
            axes.text(sum(xs) / 2, sum(ys) / 2, label, ha="center", va="center", bbox=box)
        for name, (east, north) in zip(names, spots, strict=True):
            axes.plot(east, north, "^", c="#17408b", markersize=11)
            away = complex(east - 58, 3 * north)
            away /= abs(away)
            spot = east + 10 * away.real, north + 6 * away.imag
            axes.text(*spot, name, c="#17408b", ha="center", va="center", weight="bold")

    return paint


def _cruising_level_ft(least_ft: int, eastbound: bool) -> int:
    return next(ft for ft in range(1000 if eastbound else 2000, 18_000, 2000) if ft >= least_ft)


@family("hard", tool_preferred=True)
def enroute_chart(draw: Draw) -> Problem:
    """Choose a cruising altitude from an airway chart and time the route at it."""
    names, scale = draw.sample(_FIXES, 6), draw.decimal(0.7, 1.6)
    spots = [(x + draw.integer(-4, 4), y + draw.integer(-7, 7)) for x, y in _LAYOUT_NM]
    base_ft, segments = draw.integer(2500, 11_500, 500), {}
    for a, b in _AIRWAYS:
        mea_ft = base_ft + draw.integer(0, 4000, 100)
        length_nm = round(scale * math.dist(spots[a], spots[b]))
        segments[a, b] = _Segment(mea_ft, mea_ft - draw.integer(700, 1900, 100), length_nm)
    route, eastbound = draw.pick(_ROUTES), draw.pick((True, False))
    legs = [segments[pair] for pair in pairwise(route)]
    mea_ft, total_nm = max(leg.mea_ft for leg in legs), sum(leg.length_nm for leg in legs)
    level_ft = _cruising_level_ft(mea_ft, eastbound)
    indicated_kt, headwind_kmh = draw.integer(110, 165, 5), draw.integer(20, 60, 5)
    true_kt, headwind_kt = indicated_kt * (1 + 0.02 * level_ft / 1000), headwind_kmh / KM_PER_NM
    minutes = 60 * total_nm / (true_kt - headwind_kt)
    level_mistakes = {
        "used the rule for the other direction": _cruising_level_ft(mea_ft, not eastbound),
        "used the MOCA": _cruising_level_ft(max(leg.moca_ft for leg in legs), eastbound),
    }
    time_mistakes = {
        "used indicated airspeed": 60 * total_nm / (indicated_kt - headwind_kt),
        "took km/h as knots": 60 * total_nm / (true_kt - headwind_kmh),
    }
    return Problem(
        f"You will fly {' - '.join(names[fix] for fix in route[:: 1 if eastbound else -1])} on the "
        "chart shown, at one altitude: the lowest that is at or above the MEA of every segment "
        "flown and suits your direction. Magnetic courses from 000° to 179° take odd thousands of "
        "feet, and the others even thousands. You cruise at "
        f"{indicated_kt} kt indicated, burning {draw.integer(11, 19)} gal/h. Take true airspeed as "
        "indicated plus 2% of it per 1,000 ft of altitude. The headwind is "
        f"{headwind_kmh} km/h on every segment, and 1 NM = {KM_PER_NM} km. Find the altitude, and "
        "the time for the route at that altitude.",
        f"The highest MEA is {mea_ft:,} ft and every segment runs "
        f"{'east' if eastbound else 'west'}wards, so the altitude is {level_ft:,} ft. True "
        f"airspeed there is {true_kt:.1f} kt and ground speed {true_kt - headwind_kt:.1f} kt, over "
        f"{total_nm} NM.",
        [
            Value(
                "Altitude",
                level_ft,
                "ft",
                tolerance=0.5,
                mistakes=level_mistakes,
                unsafe="below",
                slip=ALTITUDE_FT,
            ),
            Value("Time", minutes, "min", tolerance=0.3, decimals=1, mistakes=time_mistakes),
        ],
        chart=_enroute_chart(names, spots, segments),
    )


def _terrain_chart(field_ft: int, summits: Sequence[tuple[float, int]]) -> Painter:
    def paint(axes: "Axes") -> None:
        x = ("Distance from lift-off (NM)", 0, 20, 2, 0.5)
        y = ("Elevation (ft above sea level)", 0, 8000, 1000, 200)
        graph_paper(axes, "Terrain under the departure track", x, y)
        ground: list[tuple[float, float]] = [(0, field_ft), (2, field_ft)]
        for distance_nm, top_ft in summits:
            ground += [(distance_nm, top_ft), (distance_nm + 2, (field_ft + 2 * top_ft) / 3)]
        distances, elevations = zip(*ground, (21, field_ft + 1500), strict=True)
        axes.fill_between(distances, elevations, color=_GROUND, alpha=0.5)
        axes.plot(distances, elevations, c="#6b4f1d", lw=2)
        axes.plot(*zip(*summits, strict=True), "o", c="black", markersize=5)

    return paint


@family("hard", tool_preferred=True)
def terrain_profile(draw: Draw) -> Problem:
    """Find the summit that sets the climb on a terrain profile, and the rate that it needs."""
    field_ft, margin_ft = draw.integer(400, 2000, 200), draw.pick((500, 600, 800, 1000))
    distances = [draw.decimal(near, near + 2.5, 0.5) for near in (5, 10, 15)]
    tops = [
        200 * round((field_ft - margin_ft + nm * draw.integer(270, 520)) / 200) for nm in distances
    ]
    summits = list(zip(distances, tops, strict=True))
    draw.require(tops[0] < tops[1] < tops[2] <= 7600)
    gradients = [(top_ft + margin_ft - field_ft) / nm for nm, top_ft in summits]
    gradient = max(gradients)
    distance_nm, top_ft = summits[gradients.index(gradient)]
    airspeed_kmh, tailwind_kt = draw.integer(150, 260, 5), draw.integer(8, 22)
    speed_kt = airspeed_kmh / KM_PER_NM + tailwind_kt
    rate = gradient * speed_kt / 60
    # Enough for reading the summit 30 ft and 0.05 NM out, which is about two pixels.
    tolerance = rate * (30 / gradient + 0.05) / distance_nm
    able_m_s = round(rate * (1 + draw.sign() * draw.decimal(0.09, 0.2, 0.01)) * M_PER_FT / 60, 1)
    able_fpm = able_m_s * 60 / M_PER_FT
    mistakes = {
        "aimed at the highest summit": gradients[-1] * speed_kt / 60,
        "climbed from sea level": (top_ft + margin_ft) / distance_nm * speed_kt / 60,
        "forgot the clearance": (top_ft - field_ft) / distance_nm * speed_kt / 60,
        "ignored the wind": gradient * (speed_kt - tailwind_kt) / 60,
    }
    return Problem(
        "You lift off from the ground at the left edge of the profile, and climb at a steady rate "
        f"at {airspeed_kmh} km/h true airspeed towards a cruise at "
        f"{draw.integer(10_000, 14_000, 1000):,} ft. Allow for a tailwind of {tailwind_kt} kt "
        "throughout the climb. What is the least rate of climb "
        f"that passes at least {margin_ft:,} ft above each of the three marked summits? Use 1 NM = "
        f"{KM_PER_NM} km and 1 ft = {M_PER_FT} m. The departure is GO only if the "
        f"{able_m_s} m/s that the aircraft can hold is enough.",
        f"From {field_ft:,} ft, the summits need {', '.join(f'{g:.0f}' for g in gradients)} ft per "
        f"NM, so the one of {top_ft:,} ft at {distance_nm:g} NM decides. At a ground speed of "
        f"{speed_kt:.1f} kt that is {rate:,.0f} ft/min, and the aircraft can hold "
        f"{able_fpm:,.0f} ft/min.",
        [
            Value(
                "Required climb",
                rate,
                "ft/min",
                tolerance=tolerance,
                mistakes=mistakes,
                unsafe="below",
            )
        ],
        decision(able_fpm >= rate),
        chart=_terrain_chart(field_ft, summits),
    )
