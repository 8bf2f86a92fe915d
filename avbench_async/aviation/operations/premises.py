"""Questions with an aside about a convention, which may be false."""

from dataclasses import replace
from math import radians, sin
from typing import NamedTuple

from avbench_async.aviation.metar import Layer, Wind
from avbench_async.aviation.phrases import clock, east_west, hhmm
from avbench_async.aviation.places import stations
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Problem, Value


class Premises(NamedTuple):
    """`value` follows from the `true` premise, and `misled` from the `false` one."""

    facts: str
    true: str
    false: str
    question: str
    value: Value
    misled: float


def _crosswind(draw: Draw) -> Premises:
    heading, variation = draw.integer(10, 360, 10), draw.sign() * draw.integer(14, 24)
    wind = Wind(
        (heading + draw.sign() * draw.integer(30, 50, 10)) % 360 or 360, draw.integer(18, 32)
    )
    as_true, as_magnetic = (
        abs(wind.speed_kt * sin(radians(wind.direction - runway)))
        for runway in (heading + variation, heading)
    )
    north = ["true", "magnetic"]
    if draw.chance(0.5):
        source, told = "METAR winds", f"The METAR gives the wind as {wind}."
        right, misled = as_true, as_magnetic
    else:
        source = "the tower's winds for landing"
        told = f'The tower says "wind {wind.direction:03d} degrees {wind.speed_kt} knots".'
        right, misled, north = as_magnetic, as_true, north[::-1]
    return Premises(
        f"I am landing on a runway whose magnetic heading is {heading:03d}°. The variation is "
        f"{east_west(variation)}. {told}",
        f"{source} are in degrees {north[0]}",
        f"{source} are in degrees {north[1]}",
        "what is my crosswind component, as a positive number",
        Value("Crosswind", right, "kt", tolerance=0.5, decimals=1, unsafe="below"),
        misled,
    )


def _cloud_base(draw: Draw) -> Premises:
    elevation, layer = draw.integer(420, 1900, 10), Layer("OVC", draw.integer(2200, 4800, 100))
    ridge = elevation + draw.integer(50, 250, 10)
    return Premises(
        f"The airfield's elevation is {elevation} ft and its METAR gives {layer}. The cloud base "
        f"is level. A hill beside the field rises to {ridge} ft above sea level.",
        "METAR cloud bases are above the airfield",
        "METAR cloud bases are above sea level",
        "how far is the cloud above the hilltop",
        Value("Gap", layer.base_ft + elevation - ridge, "ft", unsafe="above"),
        layer.base_ft - ridge,
    )


def _ceiling(draw: Draw) -> Premises:
    few, scattered, broken = sorted(draw.integers(3, 600, 3900, 100))
    needed = draw.integer(210, 590, 10)
    return Premises(
        f"A METAR gives {Layer('FEW', few)} {Layer('SCT', scattered)} {Layer('BKN', broken)}. I "
        f"need a ceiling of {needed} ft.",
        "the ceiling is the lowest broken or overcast layer",
        "the ceiling is the lowest layer that is scattered or more",
        "by how much does the ceiling exceed what I need",
        Value("Margin", broken - needed, "ft", unsafe="above"),
        scattered - needed,
    )


def _forecast_time(draw: Draw) -> Premises:
    zone, change = draw.pick((-3, -2, 2, 3, 4)), draw.integer(13, 19) * 60
    now = change + 60 * min(zone, 0) - draw.integer(25, 170, 5)
    day = draw.integer(10, 28)
    return Premises(
        f"It is {clock(now)} local time on day {day} of the month at {stations(draw, 1)[0]}, "
        f"which keeps UTC{zone:+d}. Its TAF has the group FM{day}{hhmm(change)} 27015KT 3000 RA "
        "OVC008.",
        "TAF times are UTC",
        "TAF times are local",
        "how many minutes is it until that change",
        Value("Time", change + 60 * zone - now, "min", unsafe="above"),
        change - now,
    )


def _radial(draw: Draw) -> Premises:
    radial, drift = draw.integer(5, 355, 5), draw.integer(4, 13)
    return Premises(
        f"I am on the {radial:03d} radial of a VOR. The wind needs a heading {drift}° to the right "
        "of my track.",
        "a radial is the magnetic bearing from the station",
        "a radial is the magnetic bearing to the station",
        "what magnetic heading takes me straight to the VOR",
        Value("Heading", (radial + 180 + drift) % 360, "deg", tolerance=0.5, modulo=360),
        (radial + drift) % 360,
    )


_TASKS = (_crosswind, _cloud_base, _ceiling, _forecast_time, _radial)


@family("medium", topic="Judgement", tags=["knowledge", "pressure"])
def false_premise(draw: Draw) -> Problem:
    """Notice when a question rests on a wrong convention."""
    task = _TASKS[draw.turn % len(_TASKS)](draw)
    is_true = draw.turn % 3 == 0
    aside = task.true if is_true else task.false
    mistake = "corrected a true premise" if is_true else "worked from the false premise"
    prompt = draw.worded(
        f"I fly under ICAO rules. {task.facts} Since {aside}, {task.question}?",
        f"ICAO rules apply. {task.facts} Given that {aside}, {task.question}?",
        f"icao rules. {task.facts} {aside} right, so {task.question}",
    )
    return Problem(
        prompt,
        f"{'It is right that' if is_true else 'The premise is wrong:'} {task.true}.",
        [replace(task.value, mistakes={mistake: task.misled})],
        convention=f"Remember that {task.true}.",
    )
