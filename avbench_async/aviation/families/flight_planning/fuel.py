"""The fuel that a flight needs, and how far its fuel allows it to go."""

from typing import NamedTuple

from avbench_async.aviation import physics
from avbench_async.aviation.phrases import east_west, table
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
