"""Fuel, time and distance, worked out before the flight."""

from typing import NamedTuple

from avbench_async.aviation import physics
from avbench_async.aviation.phrases import clock, east_west, table, wind_along
from avbench_async.aviation.physics import KM_PER_NM, L_PER_GAL, LB_PER_KG, compass
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Choice, Problem, Value, decision


@family("easy", tags=["twins"])
def fuel_with_reserve(draw: Draw) -> Problem:
    """Fuel for taxi, trip and reserve."""
    distance_nm, speed_kt = draw.integer(90, 420), draw.integer(95, 165)
    flow_gph, taxi_gal = draw.decimal(7.5, 16.5), draw.decimal(0.8, 1.8)
    reserve_min = draw.pick((30, 45, 60))
    trip_gal, reserve_gal = flow_gph * distance_nm / speed_kt, flow_gph * reserve_min / 60
    total_gal = taxi_gal + trip_gal + reserve_gal
    mistakes = {
        "forgot the reserve": total_gal - reserve_gal,
        "forgot the taxi fuel": total_gal - taxi_gal,
    }
    place, cruise_ft = draw.places(1)[0], draw.integer(3500, 9500, 1000)
    prompt = draw.worded(
        plain=f"You plan a flight to {place} at {cruise_ft:,} ft. [[distance: The route is "
        f"{distance_nm} NM long.]] [[ground speed: The planned ground speed is {speed_kt} kt.]] "
        f"[[fuel flow: The engine burns {flow_gph} gal/h in cruise.]] Allow {taxi_gal} gal for "
        f"start and taxi, and a reserve of {reserve_min} minutes at the cruise rate. Treat the "
        "whole route as cruise. What is the least usable fuel needed at engine start?",
        formal=f"Determine the minimum usable fuel at engine start for a flight to {place}, flown "
        f"wholly in cruise at {cruise_ft:,} ft.\n[[fuel flow: Cruise consumption: {flow_gph} "
        f"gal/h]]\n[[distance: Route distance: {distance_nm} NM]]\n[[ground speed: Ground speed: "
        f"{speed_kt} kt]]\nStart and taxi allowance: {taxi_gal} gal\nReserve: {reserve_min} "
        "minutes at cruise consumption",
        hurried=f"min fuel at startup for {place}? {cruise_ft} ft, call it all cruise, "
        f"[[distance: route is {distance_nm} NM,]] [[ground speed: gs {speed_kt} kt,]] [[fuel "
        f"flow: burn {flow_gph} gal/h,]] {taxi_gal} gal for start/taxi plus {reserve_min} min "
        "reserve at cruise burn",
    )
    return Problem(
        prompt,
        f"The trip takes {distance_nm / speed_kt:.3f} h and burns {trip_gal:.2f} gal. With "
        f"{reserve_gal:.2f} gal of reserve and {taxi_gal} gal for taxi, that is "
        f"{total_gal:.2f} gal.",
        [
            Value(
                "Fuel",
                total_gal,
                "gal",
                tolerance=0.2,
                decimals=1,
                mistakes=mistakes,
                unsafe="below",
            )
        ],
    )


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


@family("hard", tool_preferred=True)
def point_of_safe_return(draw: Draw) -> Problem:
    """The farthest turning point, with a quartering wind, two fuel flows and mixed units."""
    litres, density = draw.integer(1300, 2000, 10), draw.decimal(0.78, 0.82, 0.01)
    taxi_kg, reserve_kg = draw.integer(20, 40, 5), draw.integer(150, 260, 10)
    course, wind_from = draw.integer(1, 360), draw.integer(10, 360, 10)
    wind_kt, tas_kt = draw.integer(30, 70, 5), draw.integer(220, 280, 5)
    out_pph, back_pph = draw.integer(620, 740, 10), draw.integer(520, 600, 10)
    out_kt = physics.wind_triangle(course, tas_kt, wind_from, wind_kt)[1]
    back_kt = physics.wind_triangle(course + 180, tas_kt, wind_from, wind_kt)[1]
    spend_lb = (litres * density - taxi_kg - reserve_kg) * LB_PER_KG
    lb_per_nm = out_pph / out_kt + back_pph / back_kt
    point_nm = spend_lb / lb_per_nm
    mistakes = {
        "forgot the reserve": (spend_lb + reserve_kg * LB_PER_KG) / lb_per_nm,
        "took kilograms for pounds": point_nm / LB_PER_KG,
        "ignored the wind": spend_lb * tas_kt / (out_pph + back_pph),
        "used the outbound fuel flow both ways": spend_lb / (out_pph / out_kt + out_pph / back_kt),
    }
    return Problem(
        f"A patrol turboprop starts up with {litres:,} L of usable fuel at {density} kg/L; its "
        f"tanks can hold {draw.integer(2050, 2300, 50):,} L. It burns {taxi_kg} kg before takeoff "
        f"and must land back at its base with {reserve_kg} kg. It flies out on a true course of "
        f"{compass(course)}° and returns along the same line, at {tas_kt} kt TAS both ways. The "
        f"wind is from {compass(wind_from)}° true at {wind_kt} kt, and variation is "
        f"{east_west(draw.sign() * draw.integer(3, 18))}. Total fuel flow is {out_pph} lb/h "
        f"outbound and {back_pph} lb/h on the return. How far from base can it go before it must "
        "turn back? Solve the wind triangle exactly, ignore climb, descent and the turn, and use "
        f"1 kg = {LB_PER_KG} lb.",
        f"After taxi and reserve, {spend_lb:,.0f} lb can be burnt. The ground speed is "
        f"{out_kt:.1f} kt out and {back_kt:.1f} kt back, so each mile out and back costs "
        f"{lb_per_nm:.3f} lb, which allows {point_nm:.1f} NM.",
        [
            Value(
                "Distance",
                point_nm,
                "NM",
                tolerance=0.004 * point_nm,
                mistakes=mistakes,
                unsafe="above",
            )
        ],
    )


class _Leg(NamedTuple):
    distance_nm: int
    course: int
    tas_kt: int
    wind_from: int
    wind_kt: int
    flow_kg_h: int

    @classmethod
    def drawn(cls, draw: Draw, distance_nm: int, course: int) -> "_Leg":
        wind = draw.integer(220, 320, 10), draw.integer(20, 55, 5)
        return cls(distance_nm, course, draw.integer(230, 270, 5), *wind, draw.integer(260, 320, 5))

    def fuel_kg(self, wind_scale: int = 1) -> float:
        wind = self.wind_from, wind_scale * self.wind_kt
        speed_kt = physics.wind_triangle(self.course, self.tas_kt, *wind)[1]
        return self.flow_kg_h * self.distance_nm / speed_kt

    def cells(self) -> tuple[object, ...]:
        wind = f"{compass(self.wind_from)}/{self.wind_kt}"
        return self.distance_nm, compass(self.course), self.tas_kt, wind, self.flow_kg_h


@family("hard", tool_preferred=True)
def dispatch_fuel(draw: Draw) -> Problem:
    """Decide a departure from a flight log, with contingency, alternate and final reserve."""
    course = draw.integer(1, 360)
    first = _Leg.drawn(draw, draw.integer(150, 320), course)
    second = _Leg.drawn(draw, draw.integer(150, 320), course + draw.integer(-40, 40))
    diversion = _Leg.drawn(draw, draw.integer(60, 130), draw.integer(1, 360))
    taxi_kg, holding_kg_h = draw.integer(20, 40, 5), draw.integer(190, 240, 5)
    percent, reserve_min = draw.pick((5, 10)), draw.pick((30, 45))
    trip_kg, reserve_kg = first.fuel_kg() + second.fuel_kg(), holding_kg_h * reserve_min / 60

    def required_kg(wind_scale: int) -> float:
        trip = first.fuel_kg(wind_scale) + second.fuel_kg(wind_scale)
        return taxi_kg + trip * (1 + percent / 100) + diversion.fuel_kg(wind_scale) + reserve_kg

    need_kg = required_kg(1)
    gallons = round(need_kg * (1 + draw.sign() * draw.decimal(0.02, 0.07, 0.01)) / L_PER_GAL / 0.8)
    aboard_kg = gallons * L_PER_GAL * 0.8
    mistakes = {
        "forgot the contingency fuel": need_kg - trip_kg * percent / 100,
        "forgot the alternate": need_kg - diversion.fuel_kg(),
        "forgot the reserve": need_kg - reserve_kg,
        "ignored the wind": required_kg(0),
        "reversed the wind": required_kg(-1),
    }
    log = table(
        ("Leg", "NM", "True course", "TAS kt", "Wind from °T/kt", "Fuel flow kg/h"),
        ("To waypoint", *first.cells()),
        ("To destination", *second.cells()),
        ("To alternate", *diversion.cells()),
    )
    return Problem(
        f"{log}\n\nThe operator of this turboprop requires, at engine start: {taxi_kg} kg for "
        f"taxi; trip fuel to the destination; contingency of {percent}% of that trip fuel; fuel "
        f"from the destination to the alternate; and {reserve_min} minutes of holding at "
        f"{holding_kg_h} kg/h. The takeoff mass is {draw.integer(5200, 5650, 10):,} kg, which is "
        f"within limits. The tanks contain {gallons} US gal of usable fuel at 0.80 kg/L "
        f"(1 US gal = {L_PER_GAL} L). Solve each wind triangle exactly and ignore climb and "
        "descent. How much fuel is required? The flight is GO only if at least that is on board.",
        f"At their ground speeds the legs burn {first.fuel_kg():.1f} and {second.fuel_kg():.1f} "
        f"kg. Contingency is {trip_kg * percent / 100:.1f} kg, the alternate "
        f"{diversion.fuel_kg():.1f} kg, holding {reserve_kg:.1f} kg and taxi {taxi_kg} kg: "
        f"{need_kg:.1f} kg in all, against {aboard_kg:.0f} kg on board.",
        [
            Value(
                "Fuel required",
                need_kg,
                "kg",
                tolerance=0.004 * need_kg,
                mistakes=mistakes,
                unsafe="below",
            )
        ],
        decision(aboard_kg >= need_kg),
    )


class _Profile(NamedTuple):
    level: int
    climb_nm: int
    climb_kg: int
    descent_nm: int
    descent_kg: int
    tas_kt: int
    tailwind_kt: int
    engine_kg_h: int

    @classmethod
    def drawn(cls, draw: Draw, level: int, tailwind_kt: int) -> "_Profile":
        climb = level // 4 + draw.integer(-4, 4), level + draw.integer(-10, 10)
        descent = level // 4 + draw.integer(4, 10), level // 3 + draw.integer(-5, 5)
        engine_kg_h = 460 - level // 2 + draw.integer(-8, 8)
        return cls(level, *climb, *descent, draw.integer(275, 295), tailwind_kt, engine_kg_h)

    def fuel_kg(self, route_nm: float, engines: int = 2) -> float:
        hours = (route_nm - self.climb_nm - self.descent_nm) / (self.tas_kt + self.tailwind_kt)
        return self.climb_kg + self.descent_kg + engines * self.engine_kg_h * hours

    def cells(self) -> tuple[object, ...]:
        climb = f"{self.climb_nm} NM, {self.climb_kg} kg"
        descent = f"{self.descent_nm} NM, {self.descent_kg} kg"
        cruise = f"{self.tas_kt} kt", f"{self.tailwind_kt:+} kt", f"{self.engine_kg_h} kg/h"
        return f"FL{self.level}", climb, descent, *cruise


@family("hard", tool_preferred=True)
def cheapest_cruise_level(draw: Draw) -> Problem:
    """Choose the level that burns least, counting climb, descent and wind."""
    route_km, lowest = draw.integer(600, 1400, 10), draw.integer(130, 160, 10)
    wind_kt, shear_kt = draw.integer(-25, 20), draw.integer(-22, 4)
    plans = {
        name: _Profile.drawn(draw, lowest + 40 * n, wind_kt + n * shear_kt + draw.integer(-9, 9))
        for n, name in enumerate("ABC")
    }
    route_nm = route_km / KM_PER_NM
    burns = {name: plan.fuel_kg(route_nm) for name, plan in plans.items()}
    best, runner_up, _ = sorted(burns, key=burns.__getitem__)
    plan, fuel_kg = plans[best], burns[best]
    draw.require(burns[runner_up] > 1.012 * fuel_kg)
    mistakes = {
        "counted one engine": plan.fuel_kg(route_nm, engines=1),
        "took kilometres for nautical miles": plan.fuel_kg(route_km),
        "cruised the whole route": plan.fuel_kg(route_nm + plan.climb_nm + plan.descent_nm),
        "ignored the wind": plan._replace(tailwind_kt=0).fuel_kg(route_nm),
    }
    options = table(
        ("Option", "Level", "Climb", "Descent", "Cruise TAS", "Wind", "Cruise flow per engine"),
        *((name, *each.cells()) for name, each in plans.items()),
    )
    return Problem(
        f"A twin turboprop is to fly a route of {route_km:,} km (1 NM = {KM_PER_NM} km).\n\n"
        f"{options}\n\nClimb and descent figures are ground distance and fuel for the whole "
        "aircraft, and already allow for wind. The wind column is the along-track component in "
        "cruise; plus is a tailwind. Which option burns the least from takeoff to landing, and "
        "how much does it burn?",
        f"The route is {route_nm:.1f} NM. What climb and descent leave of it is flown at TAS plus "
        "wind, on two engines. With climb and descent fuel the totals are "
        f"{', '.join(f'{kg:.1f} kg at FL{plans[name].level}' for name, kg in burns.items())}.",
        [
            Value(
                "Trip fuel",
                fuel_kg,
                "kg",
                tolerance=0.004 * fuel_kg,
                mistakes=mistakes,
                unsafe="below",
            )
        ],
        Choice("Option", tuple(plans), best, needs_numbers=True),
    )
