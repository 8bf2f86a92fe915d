"""The text of all that the model can look up."""

from dataclasses import asdict

from avbench_async.aviation.desk import sums
from avbench_async.aviation.desk.manual import manual
from avbench_async.aviation.desk.world import Aircraft, Crew, Release, World
from avbench_async.aviation.operations import mel
from avbench_async.aviation.operations.duty import duration
from avbench_async.aviation.phrases import hhmm, table

_CONDITIONS = {
    "night": "night",
    "icing": "icing forecast",
    "storms": "thunderstorms forecast on the route",
    "water": "more than 50 NM from land",
    "wet": "wet runways",
}


def documents(world: World) -> dict[str, str]:
    """Each document, under the call that fetches it, such as "weather(QABC)"."""
    found = {"flight()": _flight_sheet(world), "mel()": mel.written(world.mel)}
    found |= {f"manual({title})": text for title, text in manual(world).items()}
    for code, airport in world.airports.items():
        found[f"weather({code})"] = str(airport.taf)
        notams = sorted(str(notice.notam) for notice in airport.notices)
        found[f"notams({code})"] = "\n\n".join(notams) or f"{code} has no NOTAMs."
    found |= {f"techlog({tail})": _techlog(tail, each) for tail, each in world.fleet.items()}
    found |= {f"roster({name})": _roster(name, each) for name, each in world.crews.items()}
    return found


def arguments(release: Release) -> dict[str, str | int]:
    """A release as the arguments of the tool that makes it."""
    written = {"alternate": release.alternate or "NONE", "departure": hhmm(release.departure)}
    return asdict(release) | written


def described(release: Release) -> str:
    return ", ".join(f"{name} {value}" for name, value in arguments(release).items())


def flight_plan(world: World, release: Release) -> str:
    arrival = sums.arrival(world, release)
    times = f"Arrival at {world.destination.code} {hhmm(arrival)}"
    if code := release.alternate:
        times += f", at {code} {hhmm(arrival + world.alternates[code].diversion_min)}"
    parts = sums.fuel_parts(world, release.level, release.alternate)
    listed = ", ".join(f"{name} {kg}" for name, kg in parts.items())
    return (
        f"{times}.\nStandard fuel {sum(parts.values())} kg: {listed}.\n"
        f"With {release.fuel_kg} kg of fuel: takeoff mass {sums.takeoff_kg(world, release)} kg, "
        f"landing mass {sums.landing_kg(world, release)} kg."
    )


def _flight_sheet(world: World) -> str:
    filed = world.filed
    conditions = "; ".join(
        f"{words}: {'yes' if name in world.conditions else 'no'}"
        for name, words in _CONDITIONS.items()
    )
    fleet = [(tail, each.empty_kg, hhmm(each.ready)) for tail, each in world.fleet.items()]
    levels = [(level, *cruise) for level, cruise in world.levels.items()]
    alternates = sorted(
        (a.code, a.diversion_min, a.diversion_kg) for a in world.alternates.values()
    )
    return "\n".join(
        (
            f"{world.flight} from {world.origin} to {world.destination.code}, scheduled to depart "
            f"at {hhmm(filed.departure)}. Passengers and bags {world.passengers_kg} kg. "
            f"Freight booked {filed.freight_kg} kg.",
            f"Filed yesterday, not checked and not released: {described(filed)}.",
            f"Conditions for the MEL: {conditions}.",
            f"Crews: {' and '.join(world.crews)}.",
            f"Limits of each aircraft: takeoff mass {world.max_takeoff_kg} kg, landing mass "
            f"{world.max_landing_kg} kg, fuel {world.tanks_kg} kg.",
            table(("Tail", "Empty mass with crew, kg", "Ready to depart at"), *fleet),
            table(("Level", "Block time, min", "Trip fuel, kg"), *levels),
            table(("Alternate", "Diversion, min", "Alternate fuel, kg"), *alternates),
        )
    )


def _techlog(tail: str, aircraft: Aircraft) -> str:
    lines = [f"- {name}: {count} inoperative" for name, count in sorted(aircraft.defects.items())]
    return "\n".join([f"Open defects of {tail}:", *(lines or ["none"])])


def _roster(name: str, crew: Crew) -> str:
    return (
        f"Crew {name}. Report time {hhmm(crew.report)}. Ready to depart at {hhmm(crew.ready)}. "
        f"Sectors today, with this flight as the last: {crew.sectors}. "
        f"Standby directly before report: {duration(crew.standby_min)}. "
        f"FDP in the 6 days before: {duration(crew.week_min)}."
    )
