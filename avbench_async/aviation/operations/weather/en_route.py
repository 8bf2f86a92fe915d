"""SIGMETs and pilot reports: which hazards apply at a place, a level and a time."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

from avbench_async.aviation import slips
from avbench_async.aviation.phrases import clock, hhmm, table
from avbench_async.aviation.physics import compass
from avbench_async.aviation.places import stations
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Field, Problem, Value, differing


class _Point(NamedTuple):
    """Where a flight is at one moment. Angles are in degrees, and the time in minutes."""

    north: float
    east: float
    level: int
    minute: int


@dataclass(frozen=True)
class _Sigmet:
    """A hazard in a box of two degrees each way. With no `base` it reaches down to the ground."""

    hazard: str
    south: float
    west: float
    base: int
    top: int
    start: int
    end: int

    def holds(self, point: _Point) -> bool:
        return (
            self.south < point.north < self.south + 2
            and self.west < point.east < self.west + 2
            and self.base < point.level < self.top
            and self.start < point.minute < self.end
        )

    def __str__(self) -> str:
        corners = (
            f"N{_degrees_minutes(self.south + north)} E0{_degrees_minutes(self.west + east)}"
            for north, east in ((0, 0), (2, 0), (2, 2), (0, 2), (0, 0))
        )
        levels = f"FL{self.base:03d}/{self.top}" if self.base else f"TOP FL{self.top}"
        return f"{self.hazard} FCST WI {' - '.join(corners)} {levels} STNR NC="


def _degrees_minutes(degrees: float) -> str:
    return "{:02d}{:02d}".format(*divmod(round(60 * degrees), 60))


def _draw_sigmet(draw: Draw, hazard: str, west: int) -> _Sigmet:
    base = {"EMBD TS": 0, "SEV ICE": draw.integer(80, 120, 20)}.get(hazard, 260)
    top = base + draw.integer(80, 120, 20) if base else draw.integer(300, 380, 20)
    south, start = draw.integer(40, 46) + draw.pick((0.5, 0.75)), draw.integer(540, 660, 60)
    return _Sigmet(hazard, south, west + draw.pick((0.5, 0.75)), base, top, start, start + 240)


def _draw_point(draw: Draw, sigmet: _Sigmet) -> _Point:
    """A point in the hazard, or one that misses it in a single respect."""
    inside = _Point(
        sigmet.south + draw.pick((0.4, 1.1, 1.9)),
        sigmet.west + draw.pick((0.6, 1.3, 1.9)),
        draw.integer(max(sigmet.base + 10, 90), sigmet.top - 10, 20),
        sigmet.start + draw.integer(15, 225, 30),
    )
    misses = (
        inside._replace(north=sigmet.south - 0.1),
        inside._replace(east=sigmet.west - 0.1),
        inside._replace(level=sigmet.top + draw.pick((10, 30))),
        inside._replace(minute=sigmet.end + draw.pick((15, 45))),
    )
    return inside if draw.chance(0.55) else draw.pick(misses)


@family("hard", tags=["knowledge"])
def sigmet_route(draw: Draw) -> Problem:
    """Say which flights meet a SIGMET's hazard in place, level and time."""
    hazards, first_west = draw.shuffled(("EMBD TS", "SEV ICE", "SEV TURB")), draw.integer(10, 30)
    issued = [_draw_sigmet(draw, hazard, first_west + 3 * n) for n, hazard in enumerate(hazards)]
    issued.sort(key=lambda sigmet: sigmet.start)
    cancelled = draw.integer(0, 2)
    cancel_at = max(issued[-1].start + 30, issued[cancelled].start + 120)
    in_force = [replace(s, end=cancel_at) if n == cancelled else s for n, s in enumerate(issued)]
    points = {f"F{n}": _draw_point(draw, draw.pick(issued)) for n in range(1, 9)}

    def meeting(sigmets: list[_Sigmet]) -> list[str]:
        return [name for name, point in points.items() if any(s.holds(point) for s in sigmets)]

    draw.require(2 <= len(meeting(in_force)) <= 5)
    (fir,), (name,), day = stations(draw, 1), draw.places(1), draw.integer(10, 28)

    def period(start: int, end: int) -> str:
        return f"{day}{hhmm(start)}/{day}{hhmm(end)}"

    old = issued[cancelled]
    bodies = [(period(s.start, s.end), str(s)) for s in issued]
    cancellation = f"CNL SIGMET {cancelled + 1} {period(old.start, old.end)}="
    messages = "\n\n".join(
        f"{fir} SIGMET {n} VALID {valid} {fir}-\n{fir} {name.upper()} FIR {body}"
        for n, (valid, body) in enumerate([*bodies, (period(cancel_at, old.end), cancellation)], 1)
    )
    rows = table(
        ("Flight", "Latitude", "Longitude", "Level", "Time (UTC)"),
        *(
            (flight, f"{p.north:.2f}° N", f"{p.east:.2f}° E", f"FL{p.level:03d}", clock(p.minute))
            for flight, p in points.items()
        ),
    )
    mistakes = {"used a cancelled SIGMET": meeting(issued)}
    field = Field(
        "Flights", "set", meeting(in_force), options=[*points], unsafe="missing", mistakes=mistakes
    )
    question = draw.worded(
        "Which flights are then inside the area and the levels of a SIGMET that is in force at "
        "that time?",
        "List the flights that lie, at the time shown, within both the area and the levels of a "
        "SIGMET then in force.",
        "whos inside a live sigmet (area and levels) at their time?",
    )
    return Problem(
        f"{messages}\n\nEach row gives one position of a flight on day {day}, in decimal "
        f"degrees.\n{rows}\n\n{question}",
        f"SIGMET {cancelled + 1} ends at {clock(cancel_at)}, when it is cancelled. The corners are "
        "in degrees and minutes, and TOP covers all levels below it.",
        fields=[field],
        convention="A SIGMET is VALID from one day and time to another. WI lists the corners of "
        "its area in degrees and minutes. FL100/180 is a layer, and TOP FL300 covers all levels "
        "below that. CNL ends an earlier SIGMET from the start of its own validity.",
    )


class _Pirep(NamedTuple):
    """A pilot report of a layer from `base` to `top`. Altitudes are in hundreds of feet."""

    radial: int
    distance_nm: int
    age_min: int
    altitude: int
    intensity: str
    base: int
    top: int

    def is_relevant(self) -> bool:
        return self.distance_nm < 40 and self.age_min < 60 and self.intensity in ("MOD", "SEV")


def _draw_pirep(draw: Draw, floor: int) -> _Pirep:
    base = floor + draw.pick((-5, -5, 5, 15, 25, 35, 45, 55))
    top = base + draw.integer(10, 40, 10)
    near = _Pirep(
        draw.integer(50, 350, 10),
        draw.integer(5, 35, 5),
        draw.integer(5, 50),
        top + draw.integer(5, 35, 10),
        draw.pick(("MOD", "MOD", "SEV")),
        base,
        top,
    )
    irrelevant = (
        near._replace(radial=draw.integer(10, 30, 10), distance_nm=draw.integer(50, 90, 5)),
        near._replace(age_min=draw.integer(70, 130)),
        near._replace(intensity="NEG"),
        near._replace(intensity="LGT"),
    )
    return near if draw.chance(0.4) else draw.pick(irrelevant)


def _write_pirep(draw: Draw, report: _Pirep, vor: str, now: int) -> str:
    kind = "" if report.intensity == "NEG" else draw.pick((" RIME", " MX"))
    hazard = draw.pick((f"/IC {report.intensity}{kind}", f"/TB {report.intensity}"))
    return (
        f"{'UUA' if report.intensity == 'SEV' else 'UA'} /OV {vor}{compass(report.radial)}"
        f"{report.distance_nm:03d}/TM {hhmm(now - report.age_min)}/FL{report.altitude:03d}"
        f"/TP {draw.pick(('C208', 'BE20', 'PC12', 'DH8D'))}{hazard} "
        f"{report.base:03d}-{report.top:03d}"
    )


def _lowest_clear_ft(floor: int, reports: Collection[_Pirep]) -> int:
    clear = (at for at in count(floor, 10) if not any(r.base < at < r.top for r in reports))
    return 100 * next(clear)


@family("medium", tags=["knowledge"])
def pirep_band(draw: Draw) -> Problem:
    """Choose an altitude that is clear of reported icing and turbulence."""
    floor = draw.integer(30, 80, 10)
    reports = {f"R{n}": _draw_pirep(draw, floor) for n in range(1, 8)}
    relevant = {name: report for name, report in reports.items() if report.is_relevant()}
    lowest_ft = _lowest_clear_ft(floor, relevant.values())
    draw.require(2 <= len(relevant) <= 4 and lowest_ft > 100 * floor)
    errors = {"counted every report": _lowest_clear_ft(floor, reports.values())}
    altitude = Value(
        "Altitude",
        lowest_ft,
        "ft",
        mistakes=differing(lowest_ft, errors),
        unsafe="below",
        slip=slips.ALTITUDE_FT,
        hazards=tuple((100 * report.base, 100 * report.top) for report in relevant.values()),
    )
    vor, now = stations(draw, 1)[0][:3], draw.integer(240, 1400, 5)
    lines = "\n".join(f"{name}: {_write_pirep(draw, r, vor, now)}" for name, r in reports.items())
    question = draw.worded(
        f"These are US pilot reports. It is {hhmm(now)} UTC, and you will hold over the {vor} "
        "VOR. Your operator counts a report if it is from within 40 NM of the VOR, is less than "
        "an hour old, and gives moderate or worse icing or turbulence. Which reports count? What "
        f"is the lowest whole thousand of feet, from {100 * floor:,} ft up, that is outside all "
        "of their layers?",
        f"The reports above follow US practice. Time: {hhmm(now)} UTC. Holding is planned over "
        f"the {vor} VOR. Under the operator's policy a report counts if it is from within 40 NM "
        "of the VOR, is less than an hour old, and gives icing or turbulence of moderate or "
        "greater intensity. List the reports that count, and determine the lowest whole thousand "
        f"of feet, at or above {100 * floor:,} ft, that lies outside all of their layers.",
        f"US pireps, its {hhmm(now)}Z, about to hold over {vor} VOR. company counts anything "
        "within 40 NM of the VOR, under an hour old, mod or worse ice/turb. which ones count, and "
        f"whats the lowest whole thousand from {100 * floor} ft up thats clear of all their "
        "layers?",
    )
    return Problem(
        f"{lines}\n\n{question}",
        "/OV gives the radial and then the distance. The layer follows the intensity; /FL is only "
        "where the aircraft was.",
        [altitude],
        fields=[Field("Reports", "set", [*relevant], options=[*reports], unsafe="missing")],
        convention="In a pilot report, /OV is a station, a radial and a distance in NM, each "
        "number of three digits. /TM is the time. /IC is icing and /TB turbulence: NEG (none), "
        "LGT, MOD or SEV, and then the layer in hundreds of feet.",
    )
