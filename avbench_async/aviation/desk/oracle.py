"""The best decision, found by a search of every release."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product

from avbench_async.aviation.desk import legality, sums
from avbench_async.aviation.desk.world import PALLET_KG, Reason, Release, World

Decision = Release | Reason


def best_decision(world: World) -> Decision | None:
    """The cheapest legal release, or else the reason to cancel. None if no one reason is right."""
    best: Release | None = None
    cost = partial(sums.cost, world)
    least_fuel_kg = min(sums.standard_fuel_kg(world, level, None) for level in world.levels)
    for departure in world.departures:
        delay_cost = world.rules.cost_per_minute * (departure - world.filed.departure)
        if best and least_fuel_kg + delay_cost >= cost(best):
            break
        best = min([*filter(None, [best]), *_releases(world, departure)], key=cost, default=None)
    if best:
        return best
    reasons = _reasons_to_cancel(world)
    return reasons[0] if len(reasons) == 1 else None


def _releases(world: World, departure: int) -> Iterator[Release]:
    """The legal releases at one time, each with the least fuel and the most freight."""
    for level, cruise in world.levels.items():
        arrival = departure + cruise.block_min
        if any(legality.of_destination(world, arrival)):
            continue
        storm_kg = legality.storm_fuel_kg(world, arrival)
        for tail, crew, alternate in product(
            [t for t in world.fleet if not any(legality.of_aircraft(world, t, level, departure))],
            [c for c in world.crews if not any(legality.of_crew(world, c, departure, arrival))],
            [
                code
                for code in (None, *world.alternates)
                if not any(legality.of_alternate(world, code, arrival))
            ][:1],  # a nearer alternate needs less fuel, so it is never worse
        ):
            fuel_kg = sums.standard_fuel_kg(world, level, alternate) + storm_kg
            empty = Release(tail, crew, level, alternate, 0, departure, fuel_kg)
            room_kg = min(
                world.max_takeoff_kg - sums.takeoff_kg(world, empty),
                world.max_landing_kg - sums.landing_kg(world, empty),
                world.filed.freight_kg,
            )
            if room_kg >= 0 and fuel_kg <= world.tanks_kg:
                yield replace(empty, freight_kg=room_kg - room_kg % PALLET_KG)


def _reasons_to_cancel(world: World) -> list[Reason]:
    """The reasons that, each by itself, rule out every departure."""
    found: list[set[Reason]] = []
    for departure, (level, cruise) in product(world.departures, world.levels.items()):
        arrival = departure + cruise.block_min
        rules = {breach.rule for breach in legality.of_destination(world, arrival)}
        holds: dict[Reason, bool] = {
            "WEATHER": "minima" in rules,
            "CLOSURE": "closure" in rules,
            "AIRCRAFT": all(
                any(legality.of_aircraft(world, tail, level, departure)) for tail in world.fleet
            ),
            "CREW": all(
                any(legality.of_crew(world, crew, departure, arrival)) for crew in world.crews
            ),
        }
        found.append({reason for reason in holds if holds[reason]})
    return sorted(set.intersection(*found))
