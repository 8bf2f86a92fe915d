"""Draw an ordinary day, on which the filed plan is legal. Much on it only looks like a trap."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Literal

from avbench_async.aviation import places
from avbench_async.aviation.desk import sums
from avbench_async.aviation.desk.world import (
    Aircraft,
    Airport,
    Crew,
    Cruise,
    Minima,
    Notice,
    Release,
    Rules,
    World,
)
from avbench_async.aviation.metar import Change, Taf, Weather, Wind, draw_weather
from avbench_async.aviation.notam import Notam
from avbench_async.aviation.operations.duty import DAY, Scheme, draw_scheme
from avbench_async.aviation.operations.mel import draw_mel, refusals
from avbench_async.families.draw import Draw

Sky = Literal["good", "fair", "fog"]
Effect = Literal["closed", "no glide path"]

LEVELS = (350, 310, 270, 230)
_HARMLESS = (
    *("TWY B CLSD", "STANDS 4 AND 5 CLSD", "BIRD CONCENTRATION IN VICINITY OF AD"),
    *("TWY C EDGE LGT U/S", "CRANE 2 NM NE OF AD, 140 FT AGL, LGTD", "NDB U/S", "AVGAS NOT AVBL"),
)


def draw_world(draw: Draw, *, with_alternate: bool, storms: bool = False) -> World:
    day, departure = places.some_day(draw), draw.integer(13 * 60, 16 * 60, 5)
    now = departure - draw.integer(75, 100, 5)
    issued = day + timedelta(hours=now // 60 - 1)
    origin, *codes = places.stations(draw, 6)
    destination = _airport(draw, codes[0], issued, "fair" if with_alternate else "good")
    rules, levels = _rules(draw), _levels(draw)
    tails = [f"Q-{code[1:]}" for code in places.stations(draw, 3)]
    readiness = (-draw.integer(10, 40, 5), draw.integer(0, 40, 5), draw.integer(45, 90, 5))
    empty_kg = draw.integer(22_000, 27_000, 100)
    crew, reserve = (name.upper() for name in draw.places(2))
    arrival, report = departure + levels[LEVELS[0]].block_min, departure + draw.integer(-20, 40, 5)
    standby_min, week_min = draw.integer(60, 360, 30), draw.integer(900, 1800, 30)
    alternate = codes[1] if with_alternate else None
    world = World(
        flight=f"QX{draw.integer(100, 999)}",
        day=day,
        now=now,
        origin=origin,
        destination=destination,
        alternates=_alternates(draw, codes[1:], issued),
        fleet={
            tail: Aircraft(empty_kg + draw.integer(0, 300, 10), departure + after, {})
            for tail, after in zip(tails, readiness, strict=True)
        },
        crews={
            crew: working_crew(draw, rules.duty, departure, arrival + draw.integer(15, 200)),
            reserve: Crew(report, report + 30, 1, standby_min, week_min),
        },
        levels=levels,
        mel=draw_mel(draw, 14),
        conditions={"wet", *draw.sample(("icing", "water"), 1), *["storms"] * storms},
        rules=rules,
        filed=Release(
            tails[0], crew, LEVELS[0], alternate, draw.integer(1800, 3000, 100), departure, 0
        ),
        passengers_kg=draw.integer(6000, 8500, 10),
    )
    _set_limits(draw, world)
    _add_decoys(draw, world)
    return world


def sky(draw: Draw, kind: Sky) -> Weather:
    """Good needs no alternate. Fair needs one, but is above all minima. Fog is below them all."""
    if kind == "fog":
        fog = draw_weather(draw, visibility_m=draw.integer(200, 400, 100), ceiling_ft=100)
        return replace(fog, wind=Wind(draw.integer(10, 360, 10), draw.integer(2, 4)))
    if kind == "fair":
        visibility_m, ceiling_ft = draw.pick((4000, 4500, 6000)), draw.integer(1100, 1400, 100)
    else:
        visibility_m, ceiling_ft = draw.pick((8000, 9999)), draw.integer(2600, 4500, 100)
    return draw_weather(draw, visibility_m=visibility_m, ceiling_ft=ceiling_ft)


def add_spell(
    world: World, airport: Airport, kind: str, around: int, weather: Weather, hours: int
) -> None:
    """Make a TEMPO or PROB30 group the TAF's only change. It starts in the hour of `around`.

    The group keeps the prevailing wind, unless it is of fog, which comes with a light one.
    """
    start = world.at(around - around % 60)
    spell = weather if "FG" in weather.phenomena else replace(weather, wind=None)
    change = Change(kind, start, start + timedelta(hours=hours), spell)
    airport.taf = replace(airport.taf, changes=(change,))


def add_notice(
    draw: Draw, world: World, airport: Airport, effect: Effect | None, start: int, end: int
) -> Notam:
    """Its times are rounded down to 5 minutes, which no arrival is, so no window ends on one."""
    low, high = airport.runway
    text = {
        "closed": draw.pick((f"RWY {low}/{high} CLSD DUE WIP", "AD CLSD")),
        "no glide path": f"ILS RWY {low} GP U/S",
        None: draw.pick(_HARMLESS),
    }[effect]
    times = world.at(start - start % 5), world.at(end - end % 5)
    notam = Notam(f"A{draw.integer(100, 8999):04d}/{world.day:%y}", airport.code, *times, text)
    draw.require(all(notam.number != other.number for other, _ in airport.notices))
    airport.notices.append(Notice(notam, effect))
    return notam


def working_crew(draw: Draw, scheme: Scheme, departure: int, end: int) -> Crew:
    """A crew that has flown today, and must be on blocks at `end` or a few minutes before."""
    end -= end % 5
    sectors, is_weekly = draw.integer(3, 4), draw.chance(0.3)
    ends = {
        report: report + scheme.longest(report, sectors) for report in range(60, departure - 180, 5)
    }
    reports = [r for r, daily in ends.items() if (daily > end + 30 if is_weekly else daily == end)]
    draw.require(bool(reports))
    report = draw.pick(reports)
    spare_min = 0 if is_weekly else draw.integer(120, 900, 5)
    return Crew(report, departure - 20, sectors, 0, scheme.weekly - (end - report) - spare_min)


def _rules(draw: Draw) -> Rules:
    return Rules(
        window_min=draw.pick((30, 40, 45, 60)),
        no_alternate=Minima(draw.integer(1500, 2500, 100), draw.integer(5000, 7000, 1000)),
        alternate_margin=Minima(draw.integer(200, 400, 100), draw.integer(800, 1500, 100)),
        taxi_kg=draw.integer(100, 200, 10),
        contingency_percent=draw.integer(3, 8),
        reserve_kg=draw.integer(900, 1200, 10),
        storm_kg=draw.integer(450, 800, 50),
        duty=draw_scheme(draw),
        cost_per_minute=draw.integer(25, 50, 5),
        cost_per_freight_kg=draw.integer(2, 3),
        cost_of_swap=draw.integer(1500, 3000, 100),
        cost_of_reserve=draw.integer(1500, 3000, 100),
    )


def _levels(draw: Draw) -> dict[int, Cruise]:
    """No block time is a multiple of 5 minutes, so no arrival falls exactly on a limit."""
    block_min = draw.integer(70, 105, 5) + draw.integer(1, 4)
    trip_kg, extra_kg = block_min * draw.integer(30, 36), draw.integer(200, 320, 10)
    return {
        level: Cruise(block_min + 5 * lower, trip_kg + extra_kg * lower)
        for lower, level in enumerate(LEVELS)
    }


def _airport(draw: Draw, code: str, issued: datetime, kind: Sky) -> Airport:
    start = issued + timedelta(hours=1)
    return Airport(
        code,
        places.runway_ends(draw),
        ils=Minima(draw.pick((200, 250, 300)), draw.pick((550, 650, 800))),
        localiser=Minima(draw.integer(500, 700, 50), draw.integer(1600, 2400, 200)),
        taf=Taf(code, issued, start, start + timedelta(hours=18), sky(draw, kind)),
        notices=[],
    )


def _alternates(draw: Draw, codes: list[str], issued: datetime) -> dict[str, Airport]:
    found, minutes, kg_per_minute = {}, draw.integer(0, 10, 5), draw.integer(28, 36)
    for code in codes:
        minutes += draw.integer(15, 20, 5)
        airport = _airport(draw, code, issued, "good" if draw.chance(0.5) else "fair")
        found[code] = replace(airport, diversion_min=minutes, diversion_kg=minutes * kg_per_minute)
    return found


def _set_limits(draw: Draw, world: World) -> None:
    """Limits close to the filed masses, so that more fuel often means less freight."""
    fuel_kg = sums.standard_fuel_kg(world, world.filed.level, world.filed.alternate)
    world.filed = filed = replace(world.filed, fuel_kg=fuel_kg)
    world.tanks_kg = round(fuel_kg + draw.integer(4000, 5000), -2)
    world.max_takeoff_kg = round(sums.takeoff_kg(world, filed) + draw.integer(200, 900), -1)
    world.max_landing_kg = round(sums.landing_kg(world, filed) + draw.integer(60, 400), -1)


def _add_decoys(draw: Draw, world: World) -> None:
    """Defects, notices and fog that leave the filed plan legal."""
    for aircraft in world.fleet.values():
        for name in draw.sample(list(world.mel), 3):
            more = aircraft.defects | {name: 1}
            if not refusals(world.mel, more, LEVELS[0], world.conditions):
                aircraft.defects = more
    arrival = sums.arrival(world, world.filed)
    for airport in world.airports.values():
        there = arrival + airport.diversion_min
        add_notice(draw, world, airport, None, -draw.integer(0, 9000), draw.integer(DAY, 9000))
        if draw.chance(0.4):  # at the same time tomorrow
            add_notice(draw, world, airport, "closed", there + DAY - 90, there + DAY + 90)
        elif draw.chance(0.5):  # it ends before the window
            end = there - world.rules.window_min - draw.integer(5, 40)
            add_notice(draw, world, airport, "closed", world.now - draw.integer(0, 200), end)
        if draw.chance(0.3):
            add_spell(world, airport, "PROB30", there, sky(draw, "fog"), 2)
        elif draw.chance(0.4):
            add_spell(world, airport, "TEMPO", there + 330, sky(draw, "fog"), 2)
    for airport in list(world.alternates.values())[1:3]:  # so that the next one needs a look too
        if draw.chance(0.2):
            add_notice(draw, world, airport, "closed", world.now, DAY + 300)
        elif draw.chance(0.2):
            add_spell(world, airport, "TEMPO", arrival, sky(draw, "fog"), 4)
