"""Where to descend or turn back, and when a flight arrives."""

from avbench_async.aviation.phrases import clock, wind_along
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Problem, Value, decision


@family("easy", tags=["twins"])
def top_of_descent(draw: Draw) -> Problem:
    """Where to start down to reach circuit height short of the airfield."""
    cruise_ft, field_ft = draw.integer(7500, 17500, 1000), draw.integer(300, 3500, 10)
    rate_fpm, speed_kt = draw.integer(500, 1000, 50), draw.integer(120, 210)
    short_nm = draw.integer(2, 6)
    nm_per_ft = speed_kt / 60 / rate_fpm
    lose_ft = cruise_ft - field_ft - 1000
    start_nm = lose_ft * nm_per_ft + short_nm
    mistakes = {
        "ignored the airfield's elevation": start_nm + field_ft * nm_per_ft,
        "descended to the ground": start_nm + 1000 * nm_per_ft,
        "forgot the level segment": start_nm - short_nm,
    }
    place = draw.places(1)[0]
    prompt = draw.worded(
        plain=f"You are cruising towards {place}. [[cruising altitude: You fly at {cruise_ft:,} "
        f"ft MSL.]] The airfield has elevation {field_ft:,} ft. You want to be level 1,000 ft "
        f"above the airfield when {short_nm} NM from it. [[rate of descent: You will descend at "
        f"{rate_fpm:,} ft/min.]] [[ground speed: You will hold a ground speed of {speed_kt} kt.]] "
        "How far from the airfield must the descent begin?",
        formal=f"An aircraft is to level off 1,000 ft above {place} (elevation {field_ft:,} ft) "
        f"at a distance of {short_nm} NM.\n[[ground speed: Ground speed in the descent: "
        f"{speed_kt} kt]]\n[[rate of descent: Rate of descent: {rate_fpm:,} ft/min]]\n[[cruising "
        f"altitude: Cruising altitude: {cruise_ft:,} ft MSL]]\nCalculate the distance of the top "
        "of descent from the airfield.",
        hurried=f"how far out from {place} do i start down? field elev {field_ft} ft, [[cruising "
        f"altitude: cruising at {cruise_ft} ft msl,]] [[rate of descent: descent rate {rate_fpm} "
        f"fpm,]] [[ground speed: gs {speed_kt} kt,]] want to be level 1000 ft above the field "
        f"{short_nm} NM out",
    )
    return Problem(
        prompt,
        f"Losing {lose_ft:,} ft takes {lose_ft / rate_fpm:.2f} min and covers "
        f"{start_nm - short_nm:.2f} NM. The level segment adds {short_nm} NM.",
        [
            Value(
                "Distance",
                start_nm,
                "NM",
                tolerance=0.25,
                decimals=1,
                mistakes=mistakes,
                unsafe="below",
            )
        ],
    )


@family("medium", tags=["twins"])
def equal_time_point(draw: Draw) -> Problem:
    """The equal-time point for an engine failure, and the time to reach it."""
    origin, destination = draw.places(2)
    route_nm, tailwind_kt = draw.integer(700, 1900, 5), draw.sign() * draw.integer(20, 70)
    cruise_kt, failed_kt = draw.integer(400, 470, 5), draw.integer(290, 350, 5)
    on_kt, back_kt = failed_kt + tailwind_kt, failed_kt - tailwind_kt
    point_nm = route_nm * back_kt / (on_kt + back_kt)
    minutes = 60 * point_nm / (cruise_kt + tailwind_kt)
    wrong_nm = {
        "swapped the onward and return speeds": route_nm - point_nm,
        "took the midpoint": route_nm / 2,
        "placed the point with the all-engines speed": route_nm / 2 * (1 - tailwind_kt / cruise_kt),
    }
    wrong_min = {"flew to the point at the engine-out speed": 60 * point_nm / on_kt}
    prompt = draw.worded(
        plain=f"A twin jet crosses the sea from {origin} to {destination}. [[distance: It flies "
        f"{route_nm:,} NM in all.]] It cruises at {cruise_kt} kt TAS. After an engine failure it "
        f"would fly at {failed_kt} kt TAS. The wind lies along the route at all levels and is "
        f"{wind_along(tailwind_kt)} outbound. How far from {origin} is the point from which, on "
        "one engine, going on and turning back take equally long? How long does it take to reach "
        "that point on both engines? Ignore the climb, the descent and the turn.",
        formal=f"A twin jet flies from {origin} to {destination}, with {wind_along(tailwind_kt)} "
        f"outbound at all levels.\nTAS on both engines: {cruise_kt} kt\nTAS on one engine: "
        f"{failed_kt} kt\n[[distance: Route distance: {route_nm:,} NM]]\nNeglecting climb, "
        f"descent and turn, calculate the distance from {origin} to the one-engine equal-time "
        "point, and the time to reach it on both engines.",
        hurried=f"need the engine out equal time point {origin} to {destination}, [[distance: "
        f"route {route_nm} NM,]] normal tas {cruise_kt} kt, single engine tas {failed_kt} kt, "
        f"{wind_along(tailwind_kt)} outbound at all levels. how far from {origin} + how long to "
        "get there on both engines? ignore climb/descent/turn",
    )
    return Problem(
        prompt,
        f"On one engine the ground speed is {on_kt} kt onward and {back_kt} kt back, so the point "
        f"is at {route_nm:,} × {back_kt} / {on_kt + back_kt} = {point_nm:.1f} NM. At "
        f"{cruise_kt + tailwind_kt} kt that takes {minutes:.1f} min.",
        [
            Value("Distance", point_nm, "NM", tolerance=1.5, mistakes=wrong_nm),
            Value("Time", minutes, "min", tolerance=1, mistakes=wrong_min),
        ],
    )


@family("medium")
def daylight_arrival(draw: Draw) -> Problem:
    """Decide whether a trip with a stop ends before sunset in another time zone."""
    origin, destination = draw.places(2)
    zone_h, shift_h = draw.sign() * draw.integer(2, 9), draw.sign()
    first_nm, second_nm = draw.integer(140, 330), draw.integer(140, 330)
    first_kt, second_kt = draw.integer(115, 165), draw.integer(115, 165)
    stop_min, needed_min = draw.integer(25, 55, 5), draw.pick((30, 45, 60))
    trip_min = 60 * first_nm / first_kt + stop_min + 60 * second_nm / second_kt
    sunset = draw.integer(17 * 60, 20 * 60 + 30)
    takeoff = 5 * round((sunset - draw.integer(8, 2 * needed_min) - trip_min) / 5) - 60 * shift_h
    landing = takeoff + trip_min + 60 * shift_h
    spare_min = sunset - landing
    draw.require(abs(spare_min - needed_min) > 3)
    mistakes = {
        "ignored the change of time zone": spare_min + 60 * shift_h,
        "changed time zone the wrong way": spare_min + 120 * shift_h,
        "forgot the stop": spare_min + stop_min,
    }
    prompt = draw.worded(
        plain=f"You take off from {origin} (UTC{zone_h:+}) at {clock(takeoff)} local time. You "
        f"fly {first_nm} NM at a ground speed of {first_kt} kt, spend {stop_min} minutes on the "
        f"ground, then fly {second_nm} NM at a ground speed of {second_kt} kt to {destination} "
        f"(UTC{zone_h + shift_h:+}), where the sun sets at {clock(sunset)} local time. How many "
        "minutes before sunset will you land? The flight is GO only if that margin is at least "
        f"{needed_min} minutes.",
        formal=f"A flight is GO only if it lands at least {needed_min} minutes before sunset, "
        f"which at {destination} (UTC{zone_h + shift_h:+}) is at {clock(sunset)} local time.\n"
        f"Takeoff from {origin} (UTC{zone_h:+}): {clock(takeoff)} local time\nFirst leg: "
        f"{first_nm} NM, ground speed {first_kt} kt\nStop: {stop_min} minutes\nSecond leg, to "
        f"{destination}: {second_nm} NM, ground speed {second_kt} kt\nCalculate the margin before "
        "sunset, and give the decision.",
        hurried=f"leaving {origin} (UTC{zone_h:+}) {clock(takeoff)} local, {first_nm} NM at gs "
        f"{first_kt} kt, {stop_min} min stop, then {second_nm} NM at gs {second_kt} kt into "
        f"{destination} (UTC{zone_h + shift_h:+}). sunset there {clock(sunset)} local. how many "
        f"mins before sunset do we land? need at least {needed_min}, go or no go",
    )
    return Problem(
        prompt,
        f"The legs and the stop take {trip_min:.1f} min, and clocks at {destination} are one hour "
        f"{'ahead' if shift_h > 0 else 'behind'}. You land at {clock(landing)} local time, "
        f"{spare_min:.1f} min before sunset, where {needed_min} are needed.",
        [Value("Margin", spare_min, "min", tolerance=1.2, mistakes=mistakes, unsafe="above")],
        decision(spare_min >= needed_min),
    )
