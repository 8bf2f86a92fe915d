"""The time to climb, and the clearance of an obstacle after takeoff."""

from itertools import accumulate
from typing import TYPE_CHECKING

from avbench_async.aviation.phrases import table
from avbench_async.aviation.physics import (
    FT_PER_NM,
    LB_PER_KG,
    M_PER_FT,
    interpolate,
)
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Problem, Value, decision

if TYPE_CHECKING:
    pass


@family("easy", tags=["twins"])
def climb_table(draw: Draw) -> Problem:
    """Time to climb between two altitudes, from a cumulative table."""
    altitudes = range(0, 12_001, 2000)
    sea_level_fpm, ceiling_ft = draw.integer(650, 1150, 10), draw.integer(15_000, 20_000, 500)
    steps = (2000 / (sea_level_fpm * (1 - (ft - 1000) / ceiling_ft)) for ft in altitudes[1:])
    times = [round(total, 1) for total in accumulate(steps, initial=0.0)]
    flow_gph = draw.integer(11, 18)
    fuel = [round(minutes * flow_gph / 60, 1) for minutes in times]
    field_ft, cruise_ft = draw.integer(1000, 5000, 500), draw.integer(7500, 11_500, 1000)
    start, end = (interpolate(ft, altitudes, times) for ft in (field_ft, cruise_ft))
    mistakes = {
        "climbed from sea level": end,
        "looked up the height gained": interpolate(cruise_ft - field_ft, altitudes, times),
    }
    header = ("Pressure altitude (ft)", "Time (min)", "Fuel (gal)")
    rows = table(header, *zip(altitudes, times, fuel, strict=True))
    prompt = draw.worded(
        plain=f"This table gives an aircraft's time and fuel to climb from sea level.\n\n{rows}\n"
        "\nThe aircraft leaves an upland airfield. [[starting altitude: The climb is from "
        f"{field_ft:,} ft pressure altitude.]] [[final altitude: The climb ends at "
        f"{cruise_ft:,} ft pressure altitude.]] Interpolating linearly, how long is the climb?",
        formal=f"Cumulative time and fuel to climb from sea level:\n\n{rows}\n\n[[final altitude: "
        f"Pressure altitude of the cruise: {cruise_ft:,} ft]]\n[[starting altitude: Pressure "
        f"altitude of the airfield: {field_ft:,} ft]]\nBy linear interpolation, determine the "
        "time to climb from this mountain airfield to the cruise.",
        hurried=f"climb table, counts from sea level:\n{rows}\nleaving a strip up in the hills, "
        f"[[starting altitude: strip is at {field_ft} ft PA,]] [[final altitude: cruise is "
        f"{cruise_ft} ft PA,]] how longs the climb? interpolate linearly",
    )
    return Problem(
        prompt,
        f"From sea level it takes {end:.2f} min to {cruise_ft:,} ft and {start:.2f} min to "
        f"{field_ft:,} ft. The climb takes the difference.",
        [
            Value(
                "Time",
                end - start,
                "min",
                tolerance=0.1,
                decimals=1,
                mistakes=mistakes,
                unsafe="below",
            )
        ],
    )


@family("hard", tool_preferred=True)
def engine_out_obstacle(draw: Draw) -> Problem:
    """Height over an obstacle on the net flight path with one engine failed."""
    engines, penalty = draw.pick(((2, 0.8), (3, 0.9), (4, 1.0)))
    mass_kg, lift_to_drag = engines * draw.integer(16_000, 38_000, 100), draw.decimal(9, 12.5)
    weight_lb = mass_kg * LB_PER_KG
    needed_lb = weight_lb * (1 / lift_to_drag + draw.decimal(0.031, 0.048, 0.001))
    thrust_lb = int(round(needed_lb / (engines - 1), -2))
    gross = (engines - 1) * thrust_lb / weight_lb - 1 / lift_to_drag
    net = gross - penalty / 100
    takeoff_m, spare_m = draw.integer(1700, 2600, 10), draw.integer(200, 700, 10)
    beyond_nm, field_ft = draw.decimal(0.6, 1.8), draw.integer(200, 2400, 10)
    climb_ft = spare_m / M_PER_FT + beyond_nm * FT_PER_NM
    height_ft = 35 + net * climb_ft
    top_ft = round(field_ft + height_ft - 35 + draw.sign() * draw.integer(10, 32))
    mistakes = {
        "used the gross gradient": 35 + gross * climb_ft,
        "counted the failed engine": height_ft + thrust_lb / weight_lb * climb_ft,
        "started the climb at the runway's end": 35 + net * beyond_nm * FT_PER_NM,
        "started the climb from the ground": net * climb_ft,
    }
    return Problem(
        f"A jet of {mass_kg:,} kg has {engines} engines, each giving {thrust_lb:,} lbf in the "
        f"climb. It takes off from a level runway {takeoff_m + spare_m:,} m long, at {field_ft:,} "
        f"ft elevation. One engine fails, and the jet reaches a height of 35 ft at {takeoff_m:,} m "
        "from the runway's start. From there it climbs straight ahead in calm air at "
        f"{draw.integer(138, 165)} kt, with a lift-to-drag ratio of {lift_to_drag} that includes "
        "the failed engine's drag. Take lift as equal to weight and the gross gradient as "
        f"(thrust − drag) / weight. The net gradient is {penalty} percentage points less. An "
        f"obstacle with its top at {top_ft:,} ft above sea level stands {beyond_nm} NM beyond the "
        f"runway's far end. Use 1 kg = {LB_PER_KG} lb, 1 ft = {M_PER_FT} m and 1 NM = "
        f"{FT_PER_NM:,} ft. How high above the runway is the net flight path at the obstacle? The "
        "takeoff is GO only if that path clears the top by at least 35 ft.",
        f"The gross gradient is {(engines - 1) * thrust_lb:,} / {weight_lb:,.0f} − 1 / "
        f"{lift_to_drag} = {gross:.2%}, and the net {net:.2%}. Over {climb_ft:,.0f} ft of ground "
        f"the path rises from 35 ft to {height_ft:.0f} ft. The obstacle stands "
        f"{top_ft - field_ft} ft above the runway and needs {top_ft - field_ft + 35} ft.",
        [Value("Net height", height_ft, "ft", tolerance=2, mistakes=mistakes, unsafe="above")],
        decision(field_ft + height_ft - top_ft >= 35),
    )
