"""The times, fuel, masses and cost of a release. Nothing here judges it."""

from avbench_async.aviation.desk.world import Release, World


def arrival(world: World, release: Release) -> int:
    return release.departure + world.levels[release.level].block_min


def fuel_parts(world: World, level: int, alternate: str | None) -> dict[str, int]:
    """The parts of the standard fuel, in kg."""
    rules, trip_kg = world.rules, world.levels[level].trip_kg
    return {
        "taxi": rules.taxi_kg,
        "trip": trip_kg,
        "contingency": -(-trip_kg * rules.contingency_percent // 100),
        "alternate": world.alternates[alternate].diversion_kg if alternate else 0,
        "final reserve": rules.reserve_kg,
    }


def standard_fuel_kg(world: World, level: int, alternate: str | None) -> int:
    return sum(fuel_parts(world, level, alternate).values())


def takeoff_kg(world: World, release: Release) -> int:
    load_kg = world.passengers_kg + release.freight_kg + release.fuel_kg - world.rules.taxi_kg
    return world.fleet[release.tail].empty_kg + load_kg


def landing_kg(world: World, release: Release) -> int:
    return takeoff_kg(world, release) - world.levels[release.level].trip_kg


def cost(world: World, release: Release) -> int:
    rules, filed = world.rules, world.filed
    return (
        release.fuel_kg
        + rules.cost_per_minute * (release.departure - filed.departure)
        + rules.cost_per_freight_kg * (filed.freight_kg - release.freight_kg)
        + rules.cost_of_swap * (release.tail != filed.tail)
        + rules.cost_of_reserve * (release.crew != filed.crew)
    )
