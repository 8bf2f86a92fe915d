"""Lift, drag, turns and glides."""

import math
from typing import TYPE_CHECKING

from avbench_async.suites.families.charts import graph_paper
from avbench_async.suites.families.draw import Draw
from avbench_async.suites.families.family import family
from avbench_async.suites.families.physics import cos
from avbench_async.suites.families.problem import Problem, Value, decision

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@family("easy")
def stall_speed_in_turn(draw: Draw) -> Problem:
    """Load factor and stall speed in a level turn."""
    stall_kt, bank = draw.integer(44, 125), draw.integer(30, 66)
    load = 1 / cos(bank)
    turning_kt = stall_kt * math.sqrt(load)
    mistakes = {
        "scaled by the load factor, not its square root": stall_kt * load,
        "lowered the stall speed in the turn": stall_kt / math.sqrt(load),
    }
    return Problem(
        f"An aircraft stalls at {stall_kt} kt in straight and level flight. At the same weight "
        "and configuration, what is its stall speed in a coordinated level turn at "
        f"{bank}° of bank?",
        f"The load factor is 1 / cos {bank}° = {load:.3f}. Stall speed grows with its square "
        f"root: {stall_kt} × {math.sqrt(load):.3f} = {turning_kt:.1f} kt.",
        [Value("Stall speed", turning_kt, "kt", tolerance=0.3, decimals=1, mistakes=mistakes)],
    )


@family("medium")
def glide_polar(draw: Draw) -> Problem:
    """Read sink rate from a glider's polar and decide a final glide into wind."""
    least_sink, at_kt = draw.integer(110, 160, 5), draw.integer(38, 46)
    curvature = draw.decimal(0.14, 0.24, 0.01)
    speed_kt, headwind_kt = draw.integer(60, 85, 5), draw.integer(8, 22)
    distance_nm, height_ft = draw.integer(8, 22), draw.integer(2500, 7500, 100)

    def sink_fpm(airspeed_kt: float) -> float:
        return least_sink + curvature * (airspeed_kt - at_kt) ** 2

    def paint(axes: "Axes") -> None:
        speeds = range(at_kt - 4, 96)
        graph_paper(
            axes,
            "Glider polar",
            ("Airspeed (kt)", 30, 100, 10, 5),
            ("Sink rate (ft/min)", 0, 800, 100, 20),
        )
        axes.plot(speeds, [sink_fpm(speed) for speed in speeds], linewidth=2)
        axes.invert_yaxis()

    sink, minutes = sink_fpm(speed_kt), 60 * distance_nm / (speed_kt - headwind_kt)
    lost_ft, tolerance = sink * minutes, 10 * minutes + 5
    draw.require(3 * tolerance < abs(height_ft - 800 - lost_ft) < 1500)
    mistakes = {
        "ignored the wind": sink * 60 * distance_nm / speed_kt,
        "used the minimum sink rate": least_sink * minutes,
    }
    return Problem(
        f"A glider with the polar shown is {distance_nm} NM from an airfield and {height_ft:,} ft "
        f"above it. It will fly at {speed_kt} kt (take this as true airspeed) into a "
        f"{headwind_kt} kt headwind, with no lift or sink in the air. How much height will it lose "
        "on the way? The glide is GO only if it arrives at least 800 ft above the airfield.",
        f"The polar gives {sink:.0f} ft/min at {speed_kt} kt. At {speed_kt - headwind_kt} kt over "
        f"the ground the glide takes {minutes:.2f} min and loses {lost_ft:,.0f} ft, against "
        f"{height_ft - 800:,} ft that can be spent.",
        [Value("Height lost", lost_ft, "ft", tolerance=tolerance, decimals=-1, mistakes=mistakes)],
        decision(height_ft - lost_ft >= 800),
        chart=paint,
    )
