"""Lift, drag, turns and glides."""

import math
from typing import TYPE_CHECKING

from avbench_async.aviation.physics import (
    G_M_S2,
    LB_PER_KG,
    M_PER_FT,
    M_S_PER_KT,
    SEA_LEVEL_KG_M3,
    SEA_LEVEL_PA,
    ZERO_C_K,
    cos,
    isa_density_kg_m3,
    isa_pressure_pa,
    isa_temperature_k,
    speed_of_sound_m_s,
    tan,
)
from avbench_async.families.charts import graph_paper
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Problem, Value, decision

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PRESSURE = (
    "At a pressure altitude of h ft, static pressure is "
    "p = 101,325 × (1 − 0.0000068756 × h)^5.2559 Pa."
)


@family("easy", tags=["twins"])
def stall_speed_in_turn(draw: Draw) -> Problem:
    """Load factor and stall speed in a level turn."""
    stall_kt, bank = draw.integer(40, 140), draw.integer(25, 65)
    load = 1 / cos(bank)
    turning_kt = stall_kt * math.sqrt(load)
    mistakes = {
        "scaled by the load factor, not its square root": stall_kt * load,
        "lowered the stall speed in the turn": stall_kt / math.sqrt(load),
    }
    prompt = draw.worded(
        plain="An aircraft enters a coordinated level turn. [[level stall speed: It stalls at "
        f"{stall_kt} kt in straight and level flight.]] [[bank angle: It holds the turn at "
        f"{bank}° of bank.]] At the same weight and configuration, what is its stall speed in the "
        "turn?",
        formal="Calculate the stalling speed in a balanced level turn.\n[[bank angle: Angle of "
        f"bank: {bank}°]]\n[[level stall speed: Stalling speed with wings level: {stall_kt} kt]]\n"
        "Weight and configuration are unchanged.",
        hurried="level coordinated turn, [[level stall speed: wings level she stalls at "
        f"{stall_kt} kt,]] [[bank angle: bank is {bank}°,]] same weight and config. stall speed "
        "in the turn?",
    )
    return Problem(
        prompt,
        f"The load factor is 1 / cos {bank}° = {load:.3f}. Stall speed grows with its square "
        f"root: {stall_kt} × {math.sqrt(load):.3f} = {turning_kt:.1f} kt.",
        [
            Value(
                "Stall speed",
                turning_kt,
                "kt",
                tolerance=0.3,
                decimals=1,
                mistakes=mistakes,
                unsafe="below",
            )
        ],
    )


@family("easy", tags=["twins"])
def lift_coefficient(draw: Draw) -> Problem:
    """The lift coefficient in level flight."""
    mass_kg, area_m2 = draw.integer(900, 1700, 10), draw.decimal(13, 18)
    tas_kt, density = draw.integer(85, 150), draw.decimal(0.85, 1.12, 0.01)
    pressure_pa = density * (tas_kt * M_S_PER_KT) ** 2 / 2
    lift = mass_kg * 9.81 / (pressure_pa * area_m2)
    draw.require(lift < 1.1)
    mistakes = {
        "left the speed in knots": lift * M_S_PER_KT**2,
        "used mass for weight": lift / 9.81,
        "dropped the half from dynamic pressure": lift / 2,
    }
    span_m = draw.decimal(9.8, 11.8)
    prompt = draw.worded(
        plain=f"An aeroplane with a span of {span_m} m flies straight and level in air of density "
        f"{density} kg/m³. [[mass: Its mass is {mass_kg:,} kg.]] [[wing area: Its wing area is "
        f"{area_m2} m².]] [[airspeed: Its true airspeed is {tas_kt} kt.]] What is its lift "
        f"coefficient? Use g = 9.81 m/s² and 1 kt = {M_S_PER_KT} m/s.",
        formal="Determine the lift coefficient of an aeroplane in steady level flight (g = 9.81 "
        f"m/s², 1 kt = {M_S_PER_KT} m/s).\n[[airspeed: True airspeed: {tas_kt} kt]]\n[[wing area: "
        f"Wing area: {area_m2} m²]]\nSpan: {span_m} m\n[[mass: Mass: {mass_kg:,} kg]]\nAir "
        f"density: {density} kg/m³",
        hurried=f"CL in level flight? [[mass: mass {mass_kg} kg,]] span {span_m} m, [[wing area: "
        f"wing area {area_m2} m²,]] [[airspeed: tas {tas_kt} kt,]] rho {density} kg/m³. g 9.81, 1 "
        f"kt = {M_S_PER_KT} m/s",
    )
    return Problem(
        prompt,
        f"Dynamic pressure is {pressure_pa:,.0f} Pa and lift equals the weight of "
        f"{mass_kg * 9.81:,.0f} N. Dividing by dynamic pressure and wing area gives {lift:.4f}.",
        [Value("Lift coefficient", lift, None, tolerance=0.003, decimals=3, mistakes=mistakes)],
    )


@family("medium", tool_preferred=True, tags=["twins"])
def course_reversal(draw: Draw) -> Problem:
    """The bank and the time for a level half turn within a given width."""
    tas_kt, width_ft = draw.integer(80, 170), draw.integer(1400, 5000, 50)
    speed_m_s, radius_m = tas_kt * M_S_PER_KT, width_ft * M_PER_FT / 2
    bank = math.degrees(math.atan(speed_m_s**2 / (9.81 * radius_m)))
    draw.require(20 < bank < 55)
    seconds = math.pi * radius_m / speed_m_s
    wrong_bank = {"took the width for the radius": math.degrees(math.atan(tan(bank) / 2))}
    wrong_s = {"timed a full circle": 2 * seconds}
    prompt = draw.worded(
        plain="An aeroplane is to reverse course in a level, coordinated turn in still air. "
        f"[[airspeed: It flies at {tas_kt} kt TAS.]] [[width of the turn: It must end on a track "
        f"{width_ft:,} ft to the side of the first.]] What constant bank angle does that take, "
        "and how long does the turn last? Ignore rolling in and out. Use g = 9.81 m/s², 1 kt = "
        f"{M_S_PER_KT} m/s and 1 ft = {M_PER_FT} m.",
        formal="An aeroplane turns onto the reciprocal track, level and balanced, with no wind.\n"
        f"[[width of the turn: Distance between the two tracks: {width_ft:,} ft]]\n[[airspeed: "
        f"True airspeed: {tas_kt} kt]]\nNeglecting roll-in and roll-out, calculate the constant "
        f"angle of bank and the duration of the turn (g = 9.81 m/s², 1 kt = {M_S_PER_KT} m/s, 1 "
        f"ft = {M_PER_FT} m).",
        hurried="turning round in a valley, level + coordinated, no wind, [[airspeed: tas "
        f"{tas_kt} kt,]] [[width of the turn: must roll out {width_ft} ft across from the old "
        "track,]] what constant bank and how many secs? ignore roll in/out. g 9.81, 1 kt = "
        f"{M_S_PER_KT} m/s, 1 ft = {M_PER_FT} m",
    )
    return Problem(
        prompt,
        f"The radius is {radius_m:.1f} m and the speed {speed_m_s:.2f} m/s. The tangent of the "
        f"bank is V² / (g r) = {tan(bank):.4f}, and half a circle takes π r / V = {seconds:.2f} s.",
        [
            Value("Bank angle", bank, "deg", tolerance=0.3, decimals=1, mistakes=wrong_bank),
            Value("Time", seconds, "s", tolerance=0.2, decimals=1, mistakes=wrong_s),
        ],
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
    # Even a NO-GO glide reaches the airfield: it cannot lose more height than it has.
    draw.require(lost_ft < height_ft and 2 * tolerance < abs(height_ft - 800 - lost_ft) < 1500)
    mistakes = {
        "ignored the wind": sink * 60 * distance_nm / speed_kt,
        "used the minimum sink rate": least_sink * minutes,
    }
    return Problem(
        f"A glider with the polar shown is {distance_nm} NM from an airfield and {height_ft:,} ft "
        f"above it. It will fly at {speed_kt} kt (take this as true airspeed) into a headwind "
        f"of {headwind_kt} kt, with no lift or sink in the air. How much height will it lose "
        "on the way? The glide is GO only if it arrives at least 800 ft above the airfield.",
        f"The polar gives {sink:.0f} ft/min at {speed_kt} kt. At {speed_kt - headwind_kt} kt over "
        f"the ground the glide takes {minutes:.2f} min and loses {lost_ft:,.0f} ft, against "
        f"{height_ft - 800:,} ft that can be spent.",
        [
            Value(
                "Height lost",
                lost_ft,
                "ft",
                tolerance=tolerance,
                decimals=-1,
                mistakes=mistakes,
                unsafe="below",
            )
        ],
        decision(height_ft - lost_ft >= 800),
        chart=paint,
    )


@family("hard", tool_preferred=True)
def cruise_drag(draw: Draw) -> Problem:
    """Drag from a parabolic polar, at a Mach number and a flight level."""
    level, mach = draw.integer(270, 360, 10), draw.decimal(0.68, 0.79, 0.01)
    weight_lb, area_m2 = draw.integer(110_000, 165_000, 500), draw.integer(112, 132)
    span_m, efficiency = draw.decimal(32, 36), draw.decimal(0.74, 0.85, 0.01)
    parasite = draw.decimal(0.018, 0.024, 0.0005)
    static_pa = isa_pressure_pa(100 * level * M_PER_FT)
    dynamic_pa, aspect = 0.7 * static_pa * mach**2, span_m**2 / area_m2
    lift = weight_lb / LB_PER_KG * G_M_S2 / (dynamic_pa * area_m2)
    draw.require(lift < 0.65)
    induced, kn = lift**2 / (math.pi * aspect * efficiency), dynamic_pa * area_m2 / 1000
    drag_kn = kn * (parasite + induced)
    mistakes = {
        "forgot the induced drag": kn * parasite,
        "left out the span efficiency": kn * (parasite + induced * efficiency),
        "took pounds for kilograms": kn * (parasite + induced * LB_PER_KG**2),
    }
    return Problem(
        f"A jet weighing {weight_lb:,} lb cruises level at FL{level} and Mach {mach}, in air "
        f"{draw.integer(4, 15)} °C warmer than standard, with a tailwind of "
        f"{draw.integer(20, 90, 5)} kt. Its wing has an area of {area_m2} m² and a span of "
        f"{span_m} m. Its drag polar is parabolic, with a zero-lift drag coefficient of {parasite} "
        f"and an Oswald efficiency of {efficiency}; ignore wave drag. {_PRESSURE} "
        f"Use γ = 1.4, R = 287.05 J/(kg K), g = {G_M_S2} m/s² and "
        f"1 kg = {LB_PER_KG} lb. What is the total drag?",
        f"Static pressure is {static_pa:,.0f} Pa, so dynamic pressure is γ p M² / 2 = "
        f"{dynamic_pa:,.0f} Pa whatever the temperature. The lift coefficient is {lift:.4f} and "
        f"the aspect ratio {aspect:.3f}, so the induced drag coefficient is {induced:.5f} and the "
        f"drag {drag_kn:.2f} kN.",
        [Value("Drag", drag_kn, "kN", tolerance=0.006 * drag_kn, decimals=1, mistakes=mistakes)],
    )


@family("hard", tool_preferred=True)
def compressible_airspeed(draw: Draw) -> Problem:
    """Mach number and true airspeed from calibrated airspeed and total temperature."""
    level, cas_kt = draw.integer(220, 360, 10), draw.integer(240, 320)
    altitude_m = 100 * level * M_PER_FT
    static_pa = isa_pressure_pa(altitude_m)
    impact_pa = SEA_LEVEL_PA * ((1 + 0.2 * (cas_kt / 661.48) ** 2) ** 3.5 - 1)
    mach = math.sqrt(5 * ((impact_pa / static_pa + 1) ** (2 / 7) - 1))
    draw.require(mach < 0.86)
    ram = 1 + 0.2 * mach**2
    total_c = round((isa_temperature_k(altitude_m) + draw.integer(-10, 15)) * ram - ZERO_C_K)
    static_k = (total_c + ZERO_C_K) / ram
    tas_kt = mach * speed_of_sound_m_s(static_k) / M_S_PER_KT
    incompressible = cas_kt / 661.48 * math.sqrt(SEA_LEVEL_PA / static_pa)
    wrong_mach = {"ignored compressibility": incompressible}
    wrong_kt = {
        "ignored compressibility": tas_kt * incompressible / mach,
        "took total for static temperature": tas_kt * math.sqrt(ram),
    }
    return Problem(
        f"A jet of {draw.integer(52, 76)} tonnes is at FL{level} and {cas_kt} kt calibrated "
        f"airspeed. Its probe, with a recovery factor of 1, reads a total air temperature of "
        f"{total_c} °C. The regional QNH is {draw.integer(995, 1030)} hPa. {_PRESSURE} "
        "Impact pressure is p × ((1 + 0.2 M²)^3.5 − 1), and calibrated airspeed "
        "is the speed that would give the same impact pressure at standard sea level, where the "
        "speed of sound is 661.48 kt and the temperature 288.15 K. Use γ = 1.4. What are the Mach "
        "number and the true airspeed?",
        f"Impact pressure is {impact_pa:,.0f} Pa and static pressure {static_pa:,.0f} Pa, which "
        f"gives Mach {mach:.4f}. Static temperature is total temperature over {ram:.4f}, or "
        f"{static_k:.1f} K, where sound travels at {tas_kt / mach:.1f} kt.",
        [
            Value("Mach number", mach, None, tolerance=0.003, decimals=3, mistakes=wrong_mach),
            Value("True airspeed", tas_kt, "kt", tolerance=2, mistakes=wrong_kt),
        ],
    )


@family("hard", tool_preferred=True)
def gust_load(draw: Draw) -> Problem:
    """Decide whether a vertical gust stays within the limit load factor."""
    mass_kg, area_m2 = draw.integer(950, 1600, 10), draw.decimal(13.5, 17.5)
    span_m, slope_deg = draw.decimal(9.8, 11.8), draw.decimal(0.076, 0.09, 0.001)
    eas_kt, gust_fps = draw.integer(125, 180), draw.integer(35, 50)
    altitude_ft, limit = draw.integer(4000, 12000, 500), draw.pick((3.8, 4.4))
    density = round(isa_density_kg_m3(altitude_ft * M_PER_FT), 3)
    loading_pa, slope = mass_kg * 9.81 / area_m2, math.degrees(slope_deg)
    ratio = 2 * loading_pa / (density * area_m2 / span_m * slope * 9.81)
    factor = 0.88 * ratio / (5.3 + ratio)
    sharp = SEA_LEVEL_KG_M3 * gust_fps * M_PER_FT * eas_kt * M_S_PER_KT * slope / (2 * loading_pa)
    load = 1 + factor * sharp
    draw.require(0.1 < abs(load - limit) < 0.8)
    mistakes = {
        "forgot the load of level flight": load - 1,
        "left out the alleviation factor": 1 + sharp,
        "used local density with equivalent speeds": 1 + (load - 1) * density / SEA_LEVEL_KG_M3,
    }
    return Problem(
        f"An aeroplane of {mass_kg:,} kg has a wing of {area_m2} m² with a span of {span_m} m and "
        f"a lift-curve slope of {slope_deg} per degree. It flies level at {eas_kt} kt EAS at "
        f"{altitude_ft:,} ft, where the air density ρ is {density} kg/m³, and meets an upward gust "
        f"of {gust_fps} ft/s EAS. The gust adds K ρ₀ U V a / (2 W/S) to the load factor. U and V "
        "are the equivalent speeds of gust and aircraft, a is the slope per radian, W/S is weight "
        "over wing area, K = 0.88 μ / (5.3 + μ), μ = 2 (W/S) / (ρ c a g), and c is the mean "
        f"geometric chord. Use ρ₀ = {SEA_LEVEL_KG_M3} kg/m³, g = 9.81 m/s², 1 kt = {M_S_PER_KT} "
        f"m/s and 1 ft = {M_PER_FT} m. What is the peak load factor? Flying at this speed is GO "
        f"only if that load factor does not exceed {limit}.",
        f"W/S is {loading_pa:.1f} Pa, c is {area_m2 / span_m:.3f} m and a is {slope:.3f} per "
        f"radian, so μ = {ratio:.2f} and K = {factor:.4f}. The gust adds {load - 1:.3f} to the 1 "
        f"of level flight, against a limit of {limit}.",
        [
            Value(
                "Load factor",
                load,
                None,
                tolerance=0.03,
                decimals=2,
                mistakes=mistakes,
                unsafe="below",
            )
        ],
        decision(load <= limit),
    )
