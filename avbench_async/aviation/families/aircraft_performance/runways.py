"""Takeoff and landing performance, from tables, graphs and first principles."""

from typing import TYPE_CHECKING

from avbench_async.aviation.phrases import table
from avbench_async.aviation.physics import (
    LB_PER_KG,
    M_PER_FT,
    M_S_PER_KT,
    compass,
    interpolate,
    sin,
    wind_components,
)
from avbench_async.families.charts import graph_paper
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Problem, Value, decision

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@family("easy")
def crosswind_limit(draw: Draw) -> Problem:
    """The crosswind in a gust, against a limit."""
    heading, steady_kt = draw.integer(1, 360), draw.integer(10, 28)
    wind_from = round(heading + draw.sign() * draw.integer(20, 75), -1)
    gust_kt, limit_kt = steady_kt + draw.integer(6, 14), draw.integer(12, 30)
    angle = abs(wind_from - heading)
    crosswind_kt = gust_kt * sin(angle)
    draw.require(0.8 < abs(crosswind_kt - limit_kt) < 5)
    mistakes = {
        "ignored the gust": steady_kt * sin(angle),
        "gave the headwind": wind_components(heading, wind_from, gust_kt)[0],
    }
    prompt = draw.worded(
        plain=f"The runway heading is {compass(heading)}° magnetic. The tower reports wind from "
        f"{compass(wind_from)}° magnetic at {steady_kt} kt, gusting to {gust_kt} kt. Your "
        f"operator allows a crosswind component of at most {limit_kt} kt, gusts included. What is "
        "the crosswind component for that rule, and is the takeoff GO?",
        formal="An operations manual permits takeoff with a crosswind component, gusts included, "
        f"not exceeding {limit_kt} kt.\nWind: from {compass(wind_from)}° magnetic, {steady_kt} "
        f"kt, gusts {gust_kt} kt\nRunway heading: {compass(heading)}° magnetic\nCalculate the "
        "component to be compared with the limit, and give the decision.",
        hurried=f"rwy hdg {compass(heading)}, wind {compass(wind_from)} at {steady_kt} kt gusting "
        f"{gust_kt} (all magnetic). our xwind limit is {limit_kt} kt incl gusts. whats the "
        "crosswind, can we go?",
    )
    return Problem(
        prompt,
        f"The wind is {angle}° off the runway: {gust_kt} × sin {angle}° = {crosswind_kt:.1f} kt, "
        f"against a limit of {limit_kt} kt.",
        [
            Value(
                "Crosswind",
                crosswind_kt,
                "kt",
                tolerance=0.2,
                decimals=1,
                mistakes=mistakes,
                unsafe="below",
            )
        ],
        decision(crosswind_kt <= limit_kt),
    )


@family("medium", tool_preferred=True, tags=["twins"])
def takeoff_table(draw: Draw) -> Problem:
    """Interpolate a takeoff table in two directions and apply its notes."""
    altitudes, temperatures = range(0, 6001, 2000), range(0, 41, 10)
    base_ft, growth = draw.integer(1050, 1900, 10), draw.decimal(1.08, 1.11, 0.005)
    rows = [
        [5 * round(base_ft * growth ** (ft / 1000) * 1.0075**c / 5) for c in temperatures]
        for ft in altitudes
    ]
    altitude_ft, celsius = draw.integer(300, 5700, 100), draw.integer(2, 38)
    draw.require(altitude_ft % 2000 != 0 and celsius % 10 != 0)
    headwind_kt, grass = draw.integer(4, 16), draw.integer(12, 25)
    column = [interpolate(celsius, temperatures, row) for row in rows]
    table_ft = interpolate(altitude_ft, altitudes, column)
    wind_factor, grass_factor = 1 - headwind_kt / 100, 1 + grass / 100
    distance_ft = table_ft * wind_factor * grass_factor
    nearest_ft = rows[round(altitude_ft / 2000)][round(celsius / 10)]
    mistakes = {
        "ignored the wind": table_ft * grass_factor,
        "forgot the grass": table_ft * wind_factor,
        "took the nearest entry": nearest_ft * wind_factor * grass_factor,
    }
    header = ["Pressure altitude (ft)", *(f"{c} °C" for c in temperatures)]
    grid = table(header, *([ft, *row] for ft, row in zip(altitudes, rows, strict=True)))
    prompt = draw.worded(
        plain="This table gives takeoff distance in feet, on a paved runway in calm air.\n\n"
        f"{grid}\n\nInterpolate linearly. Reduce the distance by 1% of the table's value for each "
        f"knot of headwind, then increase the result by {grass}% on grass. [[pressure altitude: "
        f"The airfield is at {altitude_ft:,} ft pressure altitude.]] [[temperature: The air is at "
        f"{celsius} °C.]] What is the takeoff distance on grass, with a headwind of {headwind_kt} "
        "kt?",
        formal=f"Takeoff distance in feet (paved runway, no wind):\n\n{grid}\n\nNotes: "
        "interpolate linearly. Subtract 1% of the tabulated value per knot of headwind. For "
        f"grass, add {grass}% to the result.\n[[temperature: Outside air: {celsius} °C]]\n"
        f"[[pressure altitude: Pressure altitude: {altitude_ft:,} ft]]\nDetermine the takeoff "
        f"distance from a grass runway with {headwind_kt} kt of headwind.",
        hurried=f"takeoff distance pls, grass strip, [[pressure altitude: PA {altitude_ft} ft,]] "
        f"[[temperature: oat {celsius} °C,]] {headwind_kt} kt headwind. table is ft for paved/no "
        "wind, interpolate linearly, take off 1% of the table figure per kt headwind then add "
        f"{grass}% to that for grass\n{grid}",
    )
    return Problem(
        prompt,
        f"The table gives {table_ft:,.0f} ft. The wind multiplies that by {wind_factor:.2f} and "
        f"the grass by {grass_factor:.2f}.",
        [Value("Distance", distance_ft, "ft", tolerance=5, mistakes=mistakes, unsafe="below")],
    )


@family("medium")
def takeoff_mass_graph(draw: Draw) -> Problem:
    """Read a runway-limited takeoff mass between the curves of a graph."""
    base_kg, loss = draw.integer(15_000, 28_000, 100), draw.decimal(0.0028, 0.0036, 0.0002)
    runway_m, celsius = draw.integer(1600, 2400, 50), draw.pick((5, 10, 15, 25, 30, 35))
    wind, m_per_kt = draw.pick((("headwind", 10), ("tailwind", -30)))
    wind_kt = draw.integer(10, 20, 5) if m_per_kt > 0 else draw.integer(4, 10, 2)
    corrected_m = runway_m + m_per_kt * wind_kt
    draw.require(1450 < corrected_m < 2550)

    def mass_kg(length_m: float, air_c: float) -> float:
        return float(base_kg * (length_m / 2000) ** 0.4 * (1 - loss * air_c))

    def paint(axes: "Axes") -> None:
        x = ("Corrected runway length (m)", 1400, 2600, 200, 50)
        middle_kg = round((mass_kg(1400, 40) + mass_kg(2600, 0)) / 2, -3)
        y = ("Mass (kg)", middle_kg - 6000, middle_kg + 6000, 1000, 200)
        graph_paper(axes, "Runway-limited takeoff mass", x, y)
        lengths = range(1400, 2601, 50)
        for air_c, style in ((0, "-"), (20, "--"), (40, "-.")):
            masses = [mass_kg(length_m, air_c) for length_m in lengths]
            axes.plot(lengths, masses, style, linewidth=2, label=f"{air_c} °C")
        axes.legend(title="Outside air", loc="upper left", framealpha=1)

    limit_kg = mass_kg(corrected_m, celsius)
    planned_kg = int(round(limit_kg + draw.sign() * draw.integer(350, 900), -2))
    mistakes = {
        "ignored the wind": mass_kg(runway_m, celsius),
        "read the nearest curve": mass_kg(corrected_m, 20 * round(celsius / 20)),
    }
    return Problem(
        f"The runway is {runway_m:,} m long, the air is at {celsius} °C, and there is a {wind} "
        f"of {wind_kt} kt. For the graph's corrected length, add 10 m for each knot of headwind or "
        "subtract 30 m for each knot of tailwind. Interpolating between the curves, what is the "
        f"mass limit? A takeoff at {planned_kg:,} kg is GO only if it is within that limit.",
        f"The corrected length is {corrected_m:,} m. There the curves give "
        + ", ".join(f"{mass_kg(corrected_m, c):,.0f} kg at {c} °C" for c in (0, 20, 40))
        + f", so the limit at {celsius} °C is {limit_kg:,.0f} kg.",
        [
            Value(
                "Mass limit",
                limit_kg,
                "kg",
                tolerance=120,
                decimals=-1,
                mistakes=mistakes,
                unsafe="above",
            )
        ],
        decision(planned_kg <= limit_kg),
        chart=paint,
    )


@family("medium", tool_preferred=True, tags=["twins"])
def accelerate_stop(draw: Draw) -> Problem:
    """The runway used by a rejected takeoff."""
    speed_kt, delay_s = draw.integer(95, 155), draw.decimal(1.5, 3)
    gain, braking = draw.decimal(1.6, 2.6, 0.05), draw.decimal(2.8, 4.2, 0.05)
    speed = speed_kt * M_S_PER_KT
    run_m, delay_m, stop_m = speed**2 / (2 * gain), speed * delay_s, speed**2 / (2 * braking)
    mistakes = {
        "forgot the reaction time": run_m + stop_m,
        "left out the acceleration run": delay_m + stop_m,
        "left out the half in v²/2a": 2 * (run_m + stop_m) + delay_m,
    }
    prompt = draw.worded(
        plain="A jet starts its takeoff from rest on a level runway in calm air. [[reject speed: "
        f"The takeoff is rejected at {speed_kt} kt.]] [[acceleration: Until the reject it "
        f"accelerates at a steady {gain} m/s².]] [[braking rate: Once braking, it slows at a "
        f"steady {braking} m/s².]] Between the reject and the start of braking it holds its speed "
        f"for {delay_s} s. With 1 kt = {M_S_PER_KT} m/s, how far from its starting point does it "
        "stop?",
        formal="Calculate the accelerate-stop distance of a jet from a standing start, on a level "
        f"runway with no wind (1 kt = {M_S_PER_KT} m/s).\n[[acceleration: Uniform acceleration: "
        f"{gain} m/s²]]\n[[reject speed: Speed at the reject: {speed_kt} kt]]\n[[braking rate: "
        f"Uniform deceleration under braking: {braking} m/s²]]\nDelay before braking, at constant "
        f"speed: {delay_s} s",
        hurried="rejected takeoff from standstill, flat rwy no wind, [[acceleration: accel a "
        f"steady {gain} m/s²,]] [[reject speed: abort at {speed_kt} kt,]] {delay_s} s at that "
        f"speed before the brakes bite, [[braking rate: braking a steady {braking} m/s²,]] total "
        f"runway used? (1 kt = {M_S_PER_KT} m/s)",
    )
    return Problem(
        prompt,
        f"At {speed:.2f} m/s, v²/2a gives {run_m:,.0f} m to accelerate and {stop_m:,.0f} m to "
        f"stop. The reaction time adds {delay_m:.0f} m.",
        [
            Value(
                "Distance",
                run_m + delay_m + stop_m,
                "m",
                tolerance=6,
                mistakes=mistakes,
                unsafe="below",
            )
        ],
    )


@family("hard", tool_preferred=True)
def landing_distance(draw: Draw) -> Problem:
    """Build a landing distance from its corrections and compare it with the runway available."""
    base_m, per_tonne, per_kft = draw.integer(1150, 1600, 10), draw.integer(18, 30), 40
    weight_lb, field_ft = draw.integer(115_000, 142_000, 500), draw.integer(800, 4800, 10)
    qnh, heading, wind_kt = draw.integer(985, 1035), draw.integer(10, 360, 10), draw.integer(8, 20)
    wind_from = heading + draw.sign() * draw.pick((20, 30, 40, 50, 110, 120, 130, 140))
    headwind_kt = wind_components(heading, wind_from, wind_kt)[0]
    altitude_ft, mass_kg = field_ft + 27 * (1013 - qnh), weight_lb / LB_PER_KG
    draw.require(headwind_kt > -10 and altitude_ft > 0)
    mass_m, altitude_m = per_tonne * (mass_kg - 50_000) / 1000, per_kft * altitude_ft / 1000
    wind_m = -headwind_kt * (6 if headwind_kt > 0 else 22)
    dry_m = base_m + mass_m + altitude_m + wind_m
    wet, displaced_ft = draw.integer(20, 35, 5), draw.integer(400, 1100, 50)
    factor = (1 + wet / 100) * 1.15
    required_m = dry_m * factor
    runway_ft = int(round(required_m / M_PER_FT + draw.sign() * draw.integer(120, 380), -1))
    runway_ft += displaced_ft
    available_m = (runway_ft - displaced_ft) * M_PER_FT
    mistakes = {
        "ignored the wind": (dry_m - wind_m) * factor,
        "used elevation for pressure altitude": required_m
        + per_kft * (field_ft - altitude_ft) / 1000 * factor,
        "forgot the safety margin": required_m / 1.15,
        "added the two percentages": dry_m * (1.15 + wet / 100),
    }
    return Problem(
        f"A jet's dry landing distance is {base_m:,} m at 50,000 kg, at sea level in calm air. "
        f"Pro rata, add {per_tonne} m per 1,000 kg above that mass, {per_kft} m per 1,000 ft of "
        "pressure altitude and 22 m per knot of tailwind component; subtract 6 m per knot of "
        f"headwind component. Increase the total by {wet}% if the runway is wet, and that result "
        "by a 15% margin to get the required distance.\n"
        f"It will land at {weight_lb:,} lb on a wet runway {runway_ft:,} ft long and 150 ft wide, "
        f"heading {compass(heading)}° magnetic, whose landing threshold is displaced by "
        f"{displaced_ft:,} ft. Elevation is {field_ft:,} ft, QNH {qnh} hPa, visibility "
        f"{draw.integer(4, 9)} km, and the wind is from {compass(wind_from)}° magnetic at "
        f"{wind_kt} kt. Use 1013 hPa as standard, 27 ft per hPa, 1 kg = {LB_PER_KG} lb and 1 ft = "
        f"{M_PER_FT} m. What distance is required? The landing is GO only if that much is "
        "available.",
        f"The mass of {mass_kg:,.0f} kg adds {mass_m:.0f} m, the pressure altitude of "
        f"{altitude_ft:,} ft adds {altitude_m:.0f} m, and a headwind component of "
        f"{headwind_kt:+.1f} kt gives {wind_m:+.0f} m: {dry_m:,.0f} m dry. Wet and with the margin "
        f"that is {required_m:,.0f} m, and {available_m:,.0f} m lies beyond the threshold.",
        [
            Value(
                "Required distance", required_m, "m", tolerance=5, mistakes=mistakes, unsafe="below"
            )
        ],
        decision(required_m <= available_m),
    )
