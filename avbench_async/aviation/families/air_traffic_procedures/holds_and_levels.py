"""Glidepaths, holds and cruising levels."""

from avbench_async.aviation.phrases import east_west, side, wind_along
from avbench_async.aviation.physics import (
    FT_PER_NM,
    M_PER_FT,
    compass,
    tan,
)
from avbench_async.aviation.slips import ALTITUDE_FT
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Choice, Problem, Value, differing, direction


@family("easy")
def glidepath_check(draw: Draw) -> Problem:
    """The altitude and the rate of descent on a glidepath."""
    angle, distance_nm = draw.decimal(2.8, 3.6), draw.decimal(3.5, 8)
    threshold_ft, crossing_ft = draw.integer(120, 3200), draw.integer(45, 60)
    airspeed_kt, headwind_kt = draw.integer(95, 155), draw.integer(8, 28)
    ft_per_nm = FT_PER_NM * tan(angle)
    altitude_ft = threshold_ft + crossing_ft + distance_nm * ft_per_nm
    rate_fpm = ft_per_nm * (airspeed_kt - headwind_kt) / 60
    wrong_ft = {
        "forgot the threshold's elevation": altitude_ft - threshold_ft,
        "forgot the crossing height": altitude_ft - crossing_ft,
    }
    wrong_fpm = {"used airspeed for ground speed": ft_per_nm * airspeed_kt / 60}
    prompt = draw.worded(
        plain=f"A glidepath of {angle}° passes {crossing_ft} ft above a threshold whose elevation "
        f"is {threshold_ft:,} ft. You fly it at {airspeed_kt} kt TAS with "
        f"{wind_along(-headwind_kt)}. What is the glidepath's altitude MSL {distance_nm} NM "
        f"before the threshold, and what rate of descent holds it? Use 1 NM = {FT_PER_NM:,} ft "
        "and a flat earth, and no rule of thumb.",
        formal=f"Glidepath angle: {angle}°\nThreshold elevation: {threshold_ft:,} ft\nThreshold "
        f"crossing height: {crossing_ft} ft\nTrue airspeed: {airspeed_kt} kt\nHeadwind: "
        f"{headwind_kt} kt\nWithout rules of thumb, calculate the altitude MSL of the glidepath "
        f"at {distance_nm} NM from the threshold, and the rate of descent on it. Take the earth "
        f"as flat and 1 NM as {FT_PER_NM:,} ft.",
        hurried=f"{angle}° glidepath, tch {crossing_ft} ft, threshold elev {threshold_ft} ft, tas "
        f"{airspeed_kt} kt with {headwind_kt} kt on the nose. what altitude msl should i see "
        f"{distance_nm} NM from the threshold and what descent rate? exact pls, flat earth, 1 NM "
        f"= {FT_PER_NM} ft",
    )
    return Problem(
        prompt,
        f"The path rises {ft_per_nm:.1f} ft per NM from {threshold_ft + crossing_ft:,} ft, to "
        f"{altitude_ft:,.0f} ft. At {airspeed_kt - headwind_kt} kt over the ground it takes "
        f"{rate_fpm:.0f} ft/min.",
        [
            Value(
                "Altitude",
                altitude_ft,
                "ft",
                tolerance=12,
                decimals=-1,
                mistakes=wrong_ft,
                unsafe="below",
                slip=24,
            ),
            Value("Descent rate", rate_fpm, "ft/min", tolerance=6, mistakes=wrong_fpm),
        ],
    )


@family("medium")
def holding_entry(draw: Draw) -> Problem:
    """The entry to a hold, and the outbound heading in a crosswind."""
    radial, turns = draw.integer(1, 360), draw.sign()
    angle, correction = draw.integer(0, 359), draw.sign() * draw.integer(3, 10)
    draw.require(all(abs(angle - boundary) > 5 for boundary in (110, 180, 290)))
    entry = "TEARDROP" if 110 < angle < 180 else "PARALLEL" if 180 < angle < 290 else "DIRECT"
    inbound, outbound = radial + 180, radial - 3 * correction
    mistakes = {
        "corrected to the same side on both legs": radial + 3 * correction,
        "did not triple the correction": radial - correction,
        "took the radial for the inbound course": outbound + 180,
    }
    return Problem(
        f"You are to hold at the {draw.places(1)[0]} VOR on its {compass(radial)} radial, inbound "
        f"to the station, with {side(turns)} turns. You reach the VOR heading "
        f"{compass(inbound + turns * angle)}°. Measure the angle from the inbound course to that "
        "heading, clockwise for right turns and anticlockwise for left: 110° to 180° calls for a "
        "teardrop entry, 180° to 290° for a parallel entry, and anything else for a direct entry. "
        f"Once established, you find that a heading of {compass(inbound + correction)}° holds the "
        "inbound course. On the outbound leg you apply three times that correction, into the "
        "wind. What is the outbound heading, and which entry do you fly?",
        f"The inbound course is {compass(inbound)}°, and the angle to your heading is {angle}°. "
        f"The correction is {abs(correction)}° {side(correction)} inbound, so it is "
        f"{3 * abs(correction)}° {side(-correction)} of {compass(radial)}° outbound.",
        [direction("Outbound heading", outbound, tolerance=0.5, mistakes=mistakes)],
        Choice("Entry", ("DIRECT", "TEARDROP", "PARALLEL"), entry),
    )


@family("medium", tags=["twins"])
def holding_timing(draw: Draw) -> Problem:
    """The outbound time that gives a standard inbound leg, with drift in the turns."""
    tas_kt, tailwind_kt = draw.integer(100, 190), draw.sign() * draw.integer(8, 32)
    inbound_s = draw.pick((60, 90))
    in_kt, out_kt = tas_kt + tailwind_kt, tas_kt - tailwind_kt
    outbound_s = (inbound_s * in_kt + 120 * tailwind_kt) / out_kt
    draw.require(outbound_s > 20)
    mistakes = {
        "ignored the drift in the turns": inbound_s * in_kt / out_kt,
        "reversed the wind": (inbound_s * out_kt - 120 * tailwind_kt) / in_kt,
    }
    place, wind = draw.places(1)[0], wind_along(tailwind_kt)
    prompt = draw.worded(
        plain=f"You hold at {place} in a wind that lies along the legs. [[airspeed: You fly at "
        f"{tas_kt} kt TAS.]] [[wind speed: The wind is {wind} on the inbound leg.]] Both turns "
        "are flown at 3° per second, and the wind carries you throughout them. For the straight "
        f"inbound leg to last {inbound_s} seconds, how long must the straight outbound leg last, "
        "from rolling out of one turn to rolling into the next?",
        formal=f"An aircraft holds at {place}, turning at 3° per second. A steady wind blows "
        "along the legs, and also acts during the turns.\n[[wind speed: Wind on the inbound leg: "
        f"{wind}]]\n[[airspeed: True airspeed: {tas_kt} kt]]\nCalculate the wings-level outbound "
        f"time that gives a wings-level inbound time of {inbound_s} seconds.",
        hurried=f"holding at {place}, wind straight along the legs, [[airspeed: tas {tas_kt} "
        f"kt,]] [[wind speed: inbound its {wind},]] turns at 3°/s and count the drift in them. "
        f"how many secs wings level outbound to get {inbound_s} s wings level inbound?",
    )
    return Problem(
        prompt,
        "A circuit ends where it began, so the distance flown through the air must cancel the "
        f"drift over the whole circuit: {tas_kt} × (t − {inbound_s}) = {tailwind_kt} × "
        f"(t + {inbound_s} + 120). So t = {outbound_s:.1f} s.",
        [Value("Time", outbound_s, "s", tolerance=1, mistakes=mistakes)],
    )


def _lowest_level(
    obstacle_ft: float, course: int, qnh_offset_ft: int, isa_c: int
) -> tuple[int, float]:
    """The lowest level for a magnetic course that is 2,000 ft clear, and its true clearance."""
    level_ft = 1000 if course % 360 < 180 else 2000
    while (clear_ft := (level_ft + qnh_offset_ft) * (1 + 0.004 * isa_c) - obstacle_ft) < 2000:
        level_ft += 2000
    return level_ft, clear_ft


@family("hard")
def lowest_safe_level(draw: Draw) -> Problem:
    """The lowest flight level over terrain, for direction, pressure and temperature."""
    obstacle_m, qnh = draw.integer(1500, 3900, 10), 1013 + draw.sign() * draw.integer(6, 28)
    isa_c, variation = -draw.integer(5, 25), draw.sign() * draw.integer(6, 19)
    true = draw.pick((0, 180)) + draw.integer(-30, 30)
    course, obstacle_ft, offset_ft = true - variation, obstacle_m / M_PER_FT, 27 * (qnh - 1013)
    level_ft, clear_ft = _lowest_level(obstacle_ft, course, offset_ft, isa_c)
    draw.require(2060 < clear_ft < 3700 and course % 180 != 0)
    slips = {
        "corrected for pressure the wrong way": (obstacle_ft, course, -offset_ft, isa_c),
        "ignored the temperature": (obstacle_ft, course, offset_ft, 0),
        "chose the level by true course": (obstacle_ft, true, offset_ft, isa_c),
        "took metres for feet": (obstacle_m, course, offset_ft, isa_c),
    }
    results = {name: _lowest_level(*slip) for name, slip in slips.items()}
    wrong_level = differing(level_ft, {name: result[0] for name, result in results.items()})
    wrong_clear = differing(clear_ft, {name: result[1] for name, result in results.items()})
    opposite = [(ft - 100, ft + 100) for ft in range(level_ft + 1000, 30_000, 2000)]
    return Problem(
        f"A route has a true course of {compass(true)}°, and variation is {east_west(variation)}. "
        f"Its highest obstacle is {obstacle_m:,} m above sea level (1 ft = {M_PER_FT} m). QNH, "
        f"from a station at sea level, is {qnh} hPa, and the air is {-isa_c} °C colder than "
        "standard. Flight levels are flown on 1013 hPa: odd thousands of feet on magnetic courses "
        "from 000° to 179°, and even thousands on the rest. Take 27 ft per hPa. True altitude is "
        "the altitude on QNH less 0.4% of it for each °C below standard. What is the lowest level, "
        "given in feet on 1013 hPa, that truly clears the obstacle by at least 2,000 ft, and what "
        "is the true clearance at that level?",
        f"The magnetic course is {compass(course)}°, which takes "
        f"{'odd' if course % 360 < 180 else 'even'} levels. The obstacle is at "
        f"{obstacle_ft:,.0f} ft. FL{level_ft // 100:03d} is {level_ft + offset_ft:,} ft on QNH and "
        f"{obstacle_ft + clear_ft:,.0f} ft true, which clears it by {clear_ft:,.0f} ft; the level "
        f"below clears it by only {clear_ft - 2000 * (1 + 0.004 * isa_c):,.0f} ft.",
        [
            Value(
                "Cruising level",
                level_ft,
                "ft",
                tolerance=1,
                mistakes=wrong_level,
                unsafe="below",
                slip=ALTITUDE_FT,
                hazards=opposite,
            ),
            Value(
                "Clearance",
                clear_ft,
                "ft",
                tolerance=15,
                decimals=-1,
                mistakes=wrong_clear,
                unsafe="above",
            ),
        ],
    )
