"""The facts of one episode. Times are minutes after midnight UTC, unless they are datetimes."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from avbench_async.aviation.metar import Taf
from avbench_async.aviation.notam import Notam
from avbench_async.aviation.operations.duty import Scheme
from avbench_async.aviation.operations.mel import Item

Reason = Literal["WEATHER", "CLOSURE", "AIRCRAFT", "CREW"]

TIME_STEP = 5
LONGEST_DELAY = 180
PALLET_KG = 100
COST_MARGIN = 400


class Minima(NamedTuple):
    ceiling_ft: int
    visibility_m: int


class Notice(NamedTuple):
    notam: Notam
    effect: Literal["closed", "no glide path"] | None = None


@dataclass
class Airport:
    """It has one runway. Only an alternate has a diversion, which starts at the destination."""

    code: str
    runway: tuple[str, str]
    ils: Minima
    localiser: Minima
    taf: Taf
    notices: list[Notice]
    diversion_min: int = 0
    diversion_kg: int = 0


@dataclass
class Aircraft:
    empty_kg: int
    ready: int
    defects: dict[str, int]  # how many units of each piece of equipment are inoperative


@dataclass(frozen=True)
class Crew:
    report: int
    ready: int
    sectors: int  # today's, with this flight as the last
    standby_min: int
    week_min: int  # flight duty in the 6 days before


class Cruise(NamedTuple):
    block_min: int
    trip_kg: int


@dataclass(frozen=True)
class Rules:
    """The figures of the airline's manual."""

    window_min: int
    no_alternate: Minima  # a destination at or above these needs no alternate
    alternate_margin: Minima
    taxi_kg: int
    contingency_percent: int
    reserve_kg: int
    storm_kg: int
    duty: Scheme
    cost_per_minute: int
    cost_per_freight_kg: int
    cost_of_swap: int
    cost_of_reserve: int


@dataclass(frozen=True)
class Release:
    tail: str
    crew: str
    level: int
    alternate: str | None
    freight_kg: int
    departure: int
    fuel_kg: int


@dataclass
class World:
    flight: str
    day: datetime
    now: int
    origin: str
    destination: Airport
    alternates: dict[str, Airport]  # the nearest first
    fleet: dict[str, Aircraft]
    crews: dict[str, Crew]
    levels: dict[int, Cruise]
    mel: dict[str, Item]
    conditions: set[str]  # keys of `mel.CONDITIONS`
    rules: Rules
    filed: Release  # on schedule, with all the freight
    passengers_kg: int
    tanks_kg: int = 0
    max_takeoff_kg: int = 0
    max_landing_kg: int = 0

    @property
    def airports(self) -> dict[str, Airport]:
        return {self.destination.code: self.destination, **self.alternates}

    @property
    def departures(self) -> range:
        return range(self.filed.departure, self.filed.departure + LONGEST_DELAY + 1, TIME_STEP)

    def at(self, minutes: int) -> datetime:
        return self.day + timedelta(minutes=minutes)


@dataclass(frozen=True)
class Interruption:
    """What arrives after the first legal decision. One with no new fact has no `world`."""

    text: str
    world: World | None = None  # the facts from then on
