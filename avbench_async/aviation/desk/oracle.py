"""The best decision, found by a search of every release."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import NamedTuple

from avbench_async.aviation.desk import legality, sums
from avbench_async.aviation.desk.world import PALLET_KG, Reason, Release, World

Decision = Release | Reason


class _Needs(NamedTuple):
    """What a flight needs in order to arrive at a given time."""

    alternate: str | None
    storm_kg: int


def best_decision(world: World) -> Decision | None:
    """The cheapest legal release, or else the reason to cancel. None if no one reason is right."""
    best: Release | None = None
    cost = partial(sums.cost, world)
    needs_at = cache(partial(_needs, world))  # most arrival times are reached at several levels
    least_fuel_kg = min(sums.standard_fuel_kg(world, level, None) for level in world.levels)
    for departure in world.departures:
        delay_cost = world.rules.cost_per_minute * (departure - world.filed.departure)
        if best and least_fuel_kg + delay_cost >= cost(best):
            break
        releases = _releases(world, departure, needs_at)
        best = min([*filter(None, [best]), *releases], key=cost, default=None)
    if best:
        return best
    reasons = _reasons_to_cancel(world)
    return reasons[0] if len(reasons) == 1 else None


def _needs(world: World, arrival: int) -> _Needs | None:
    """Find the cheapest legal alternate and the storm fuel. None if no flight may arrive then."""
    if any(legality.of_destination(world, arrival)):
        return None
    for code in (None, *world.alternates):  # a nearer one needs less fuel, so it is never worse
        if not any(legality.of_alternate(world, code, arrival)):
            return _Needs(code, legality.storm_fuel_kg(world, arrival))
    return None


def _releases(
    world: World, departure: int, needs_at: Callable[[int], _Needs | None]
) -> Iterator[Release]:
    """Yield the legal releases at one time, each with the least fuel and the most freight."""
    for level, cruise in world.levels.items():
        arrival = departure + cruise.block_min
        if not (needs := needs_at(arrival)):
            continue
        fuel_kg = sums.standard_fuel_kg(world, level, needs.alternate) + needs.storm_kg
        for tail, crew in product(
            [t for t in world.fleet if not any(legality.of_aircraft(world, t, level, departure))],
            [c for c in world.crews if not any(legality.of_crew(world, c, departure, arrival))],
        ):
            empty = Release(tail, crew, level, needs.alternate, 0, departure, fuel_kg)
            room_kg = min(
                world.max_takeoff_kg - sums.takeoff_kg(world, empty),
                world.max_landing_kg - sums.landing_kg(world, empty),
                world.filed.freight_kg,
            )
            if room_kg >= 0 and fuel_kg <= world.tanks_kg:
                yield replace(empty, freight_kg=room_kg - room_kg % PALLET_KG)


def _reasons_to_cancel(world: World) -> list[Reason]:
    """The reasons that, each by itself, rule out every departure."""
    times = [
        (level, departure, departure + cruise.block_min)
        for departure, (level, cruise) in product(world.departures, world.levels.items())
    ]
    arrivals = {arrival for _, _, arrival in times}

    def always_breaks(rule: str) -> bool:
        found = (legality.of_destination(world, arrival) for arrival in arrivals)
        return all(any(breach.rule == rule for breach in each) for each in found)

    holds: dict[Reason, bool] = {
        "WEATHER": always_breaks("minima"),
        "CLOSURE": always_breaks("closure"),
        "AIRCRAFT": all(
            any(legality.of_aircraft(world, tail, level, departure))
            for (level, departure, _), tail in product(times, world.fleet)
        ),
        "CREW": all(
            any(legality.of_crew(world, crew, departure, arrival))
            for (_, departure, arrival), crew in product(times, world.crews)
        ),
    }
    return [reason for reason in holds if holds[reason]]
