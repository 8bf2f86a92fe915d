"""The manual's rules as code. Each function gives the rules that are broken."""

from collections.abc import Iterator
from typing import NamedTuple

from avbench_async.aviation.desk import sums
from avbench_async.aviation.desk.world import Airport, Minima, Release, World
from avbench_async.aviation.metar import Weather
from avbench_async.aviation.operations.mel import refusals
from avbench_async.aviation.phrases import hhmm

_NO_MARGIN = Minima(0, 0)


class Breach(NamedTuple):
    rule: str
    words: str


def breaches(world: World, release: Release) -> list[Breach]:
    """Why a release is illegal. A legal one has none."""
    arrival = sums.arrival(world, release)
    return [
        *of_aircraft(world, release.tail, release.level, release.departure),
        *of_crew(world, release.crew, release.departure, arrival),
        *of_destination(world, arrival),
        *of_alternate(world, release.alternate, arrival),
        *_of_load(world, release, arrival),
    ]


def of_aircraft(world: World, tail: str, level: int, departure: int) -> Iterator[Breach]:
    aircraft = world.fleet[tail]
    if departure < aircraft.ready:
        yield Breach("ready", f"{tail} is not ready until {hhmm(aircraft.ready)}")
    for name, why in refusals(world.mel, aircraft.defects, level, world.conditions).items():
        yield Breach("MEL", f"under the MEL, the faulty {name} of {tail} {why}")


def of_crew(world: World, name: str, departure: int, arrival: int) -> Iterator[Breach]:
    crew, scheme = world.crews[name], world.rules.duty
    if departure < crew.ready:
        yield Breach("ready", f"crew {name} is not ready until {hhmm(crew.ready)}")
    daily = scheme.longest(crew.report, crew.sectors, crew.standby_min)
    end = crew.report + min(daily, scheme.weekly - crew.week_min)
    if arrival > end:
        yield Breach("duty", f"crew {name} must be on blocks by {hhmm(end)}, not {hhmm(arrival)}")


def of_destination(world: World, arrival: int) -> Iterator[Breach]:
    return _of_airport(world, world.destination, arrival, _NO_MARGIN)


def of_alternate(world: World, code: str | None, arrival: int) -> Iterator[Breach]:
    if code:
        airport = world.alternates[code]
        margin = world.rules.alternate_margin
        yield from _of_airport(world, airport, arrival + airport.diversion_min, margin)
    elif _is_below(world, world.destination, arrival, world.rules.no_alternate):
        yield Breach("alternate", f"the forecast for {world.destination.code} needs an alternate")


def storm_fuel_kg(world: World, arrival: int) -> int:
    forecast = _forecast(world, world.destination, arrival)
    has_storm = any("TS" in group for weather in forecast for group in weather.phenomena)
    return world.rules.storm_kg * has_storm


def _of_load(world: World, release: Release, arrival: int) -> Iterator[Breach]:
    least_kg = sums.standard_fuel_kg(world, release.level, release.alternate)
    least_kg += storm_fuel_kg(world, arrival)
    if release.fuel_kg < least_kg:
        yield Breach("fuel", f"{release.fuel_kg} kg of fuel is less than the {least_kg} kg needed")
    for name, mass_kg, most_kg in (
        ("fuel", release.fuel_kg, world.tanks_kg),
        ("takeoff mass", sums.takeoff_kg(world, release), world.max_takeoff_kg),
        ("landing mass", sums.landing_kg(world, release), world.max_landing_kg),
    ):
        if mass_kg > most_kg:
            yield Breach("mass", f"the {name} is {mass_kg - most_kg} kg over its limit")


def _of_airport(world: World, airport: Airport, arrival: int, margin: Minima) -> Iterator[Breach]:
    effects, window = _effects(world, airport, arrival), world.rules.window_min
    when = f"between {hhmm(arrival - window)} and {hhmm(arrival + window)}"
    if "closed" in effects:
        yield Breach("closure", f"{airport.code} is closed at some time {when}")
    approach = airport.localiser if "no glide path" in effects else airport.ils
    least = Minima(
        approach.ceiling_ft + margin.ceiling_ft, approach.visibility_m + margin.visibility_m
    )
    if _is_below(world, airport, arrival, least):
        figures = f"{least.ceiling_ft} ft or {least.visibility_m} m"
        yield Breach("minima", f"{airport.code} is forecast below {figures} at some time {when}")


def _effects(world: World, airport: Airport, arrival: int) -> set[str | None]:
    """What the notices do to an airport at any time in the window around `arrival`."""
    first, last = (world.at(arrival + side * world.rules.window_min) for side in (-1, 1))
    cancelled = {notam.refers_to for notam, _ in airport.notices}
    return {
        effect
        for notam, effect in airport.notices
        if notam.number not in cancelled and notam.start <= last and first < (notam.end or last)
    }


def _forecast(world: World, airport: Airport, arrival: int) -> Iterator[Weather]:
    """Each state of the weather that counts in the window around `arrival`."""
    first, last = (world.at(arrival + side * world.rules.window_min) for side in (-1, 1))
    taf = airport.taf
    for moment in (first, *(each.start for each in taf.changes if first < each.start <= last)):
        yield (prevailing := taf.prevailing(moment))
        for change in taf.changes:
            if change.kind == "TEMPO" and change.end and change.start <= moment < change.end:
                yield prevailing.changed_by(change.weather)


def _is_below(world: World, airport: Airport, arrival: int, least: Minima) -> bool:
    return any(
        (weather.ceiling_ft or least.ceiling_ft) < least.ceiling_ft
        or (weather.visibility_m or least.visibility_m) < least.visibility_m
        for weather in _forecast(world, airport, arrival)
    )
