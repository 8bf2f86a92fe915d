"""The spacing between aircraft, in trail, on departure and on crossing tracks."""

import math
from collections.abc import Callable, Sequence
from itertools import count, pairwise
from typing import NamedTuple

from avbench_async.aviation.phrases import clock, table
from avbench_async.aviation.physics import (
    KM_PER_NM,
    bearing,
    compass,
    cos,
    sin,
)
from avbench_async.families.draw import Draw
from avbench_async.families.family import family
from avbench_async.families.problem import Problem, Value

_WAKES = ("Heavy", "Medium", "Light")


@family("easy", tags=["twins"])
def in_trail_closure(draw: Draw) -> Problem:
    """The time until a faster follower reaches minimum separation."""
    near_kt = draw.integer(250, 420)
    leader_kt, follower_kt = near_kt - draw.integer(0, 30), near_kt + draw.integer(18, 45)
    closure_kt = follower_kt - leader_kt
    spacing_nm, minimum_nm = draw.integer(12, 34), draw.pick((5, 10))
    minutes = 60 * (spacing_nm - minimum_nm) / closure_kt
    draw.require(4 < minutes < 50)
    mistakes = {
        "timed the overtake itself": 60 * spacing_nm / closure_kt,
        "added the speeds": minutes * closure_kt / (leader_kt + follower_kt),
    }
    level = draw.integer(190, 350, 10)
    prompt = draw.worded(
        plain=f"Two aircraft are in trail on one airway at FL{level}, and the follower is "
        f"gaining. [[leader's speed: The leader's ground speed is {leader_kt} kt.]] [[follower's "
        f"speed: The follower's ground speed is {follower_kt} kt.]] [[present spacing: They are "
        f"now {spacing_nm} NM apart.]] If neither changes speed, how long is it until the spacing "
        f"falls to the minimum of {minimum_nm} NM?",
        formal=f"Two aircraft follow the same airway at FL{level}, at constant speeds. The "
        f"minimum separation is {minimum_nm} NM.\n[[present spacing: Present separation: "
        f"{spacing_nm} NM]]\n[[follower's speed: Ground speed of the following aircraft: "
        f"{follower_kt} kt]]\n[[leader's speed: Ground speed of the leading aircraft: {leader_kt} "
        "kt]]\nCalculate the time until the minimum is reached.",
        hurried=f"two in trail at FL{level} and the back one is catching up, [[leader's speed: "
        f"front gs {leader_kt} kt,]] [[follower's speed: back gs {follower_kt} kt,]] [[present "
        f"spacing: gap now {spacing_nm} NM,]] how long till theyre down to {minimum_nm} NM",
    )
    return Problem(
        prompt,
        f"{spacing_nm - minimum_nm} NM can be lost, at a closure of {closure_kt} kt. That takes "
        f"{minutes:.2f} min.",
        [
            Value(
                "Time",
                minutes,
                "min",
                tolerance=0.15,
                decimals=1,
                mistakes=mistakes,
                unsafe="above",
            )
        ],
    )


def _last_takeoff_s(
    wakes: Sequence[str], ready_s: Sequence[int], gap_s: Callable[[str, str], int]
) -> int:
    takeoff_s = ready_s[0]
    for pair, ready in zip(pairwise(wakes), ready_s[1:], strict=True):
        takeoff_s = max(ready, takeoff_s + gap_s(*pair))
    return takeoff_s


@family("medium")
def departure_queue(draw: Draw) -> Problem:
    """The delay that wake-turbulence intervals build up in a departure queue."""
    least_s = draw.integer(60, 80, 10)
    gaps_s = {(leader, follower): least_s for leader in _WAKES for follower in _WAKES}
    gaps_s["Heavy", "Heavy"] = draw.integer(90, 100, 10)
    gaps_s["Heavy", "Medium"] = draw.integer(110, 140, 10)
    gaps_s["Heavy", "Light"] = draw.integer(150, 180, 10)
    gaps_s["Medium", "Light"] = draw.integer(100, 130, 10)
    wakes = [draw.pick(_WAKES) for _ in range(7)]
    ready_s = [60 * draw.integer(6 * 60, 21 * 60)]
    for _ in wakes[1:]:
        ready_s.append(ready_s[-1] + 60 * draw.pick((0, 1, 1, 1, 2, 4)))

    def delay_s(ready: Sequence[int], gap_s: Callable[[str, str], int]) -> int:
        return _last_takeoff_s(wakes, ready, gap_s) - ready_s[-1]

    wait_s = delay_s(ready_s, lambda a, b: gaps_s[a, b])
    draw.require(wait_s > 120)
    mistakes = {
        "swapped leader and follower": delay_s(ready_s, lambda a, b: gaps_s[b, a]),
        "let aircraft leave before they were ready": delay_s(
            [ready_s[0]] * len(wakes), lambda a, b: gaps_s[a, b]
        ),
    }
    intervals = table(
        ("Leader", *(f"{wake} follows" for wake in _WAKES)),
        *((leader, *(f"{gaps_s[leader, wake]} s" for wake in _WAKES)) for leader in _WAKES),
    )
    queue = table(
        ("Order", "Category", "Ready at"),
        *zip(count(1), wakes, (clock(ready / 60) for ready in ready_s)),
    )
    takeoffs = (
        _last_takeoff_s(wakes[:n], ready_s[:n], lambda a, b: gaps_s[a, b]) for n in range(1, 8)
    )
    return Problem(
        f"An airport sets these least intervals between successive takeoffs:\n\n{intervals}\n\n"
        f"These aircraft use its one runway in the order shown:\n\n{queue}\n\nReady times are "
        "hours and minutes, on the minute. The first takes off when ready, and each of the others "
        "as soon as it is ready and its interval has passed. How long does the last one wait "
        "between being ready and taking off?",
        "The takeoffs are at "
        f"{', '.join(f'{clock(at // 60)}:{at % 60:02d}' for at in takeoffs)}. The last was ready "
        f"at {clock(ready_s[-1] / 60)}, so it waits {wait_s} s.",
        [Value("Wait", wait_s, "s", tolerance=1, mistakes=mistakes, unsafe="below")],
    )


def _vector(degrees: float, length: float) -> complex:
    """East is the real part and north the imaginary."""
    return complex(length * sin(degrees), length * cos(degrees))


class _Target(NamedTuple):
    bearing: int
    range_nm: int
    track: int
    speed_kt: float

    @classmethod
    def reaching(cls, point: complex, hours: float, track: int, speed_kt: float) -> "_Target":
        start = point - _vector(track, speed_kt * hours)
        return cls(round(bearing(start.real, start.imag)), round(abs(start)), track, speed_kt)

    def __str__(self) -> str:
        return (
            f"bears {compass(self.bearing)}° from the radar at {self.range_nm} NM and tracks "
            f"{compass(self.track)}°"
        )


def _closest(first: _Target, second: _Target) -> tuple[float, float]:
    """The least distance between two targets in nautical miles, and the minutes until then."""
    apart = _vector(second.bearing, second.range_nm) - _vector(first.bearing, first.range_nm)
    closing = _vector(second.track, second.speed_kt) - _vector(first.track, first.speed_kt)
    hours = -(apart / closing).real
    return abs(apart + closing * hours), 60 * hours


@family("hard", tool_preferred=True)
def closest_approach(draw: Draw) -> Problem:
    """How close two crossing aircraft will pass, and when."""
    crossing, hours = _vector(draw.integer(1, 360), draw.integer(10, 40)), draw.integer(5, 11) / 60
    track, knots, km_h = draw.integer(1, 360), draw.integer(280, 460, 5), draw.integer(550, 850, 10)
    other_track = track + draw.sign() * draw.integer(50, 140)
    first = _Target.reaching(crossing, hours, track, knots)
    later = hours + draw.sign() * draw.integer(30, 130) / 3600
    second = _Target.reaching(crossing, later, other_track, km_h / KM_PER_NM)
    least_nm, minutes = _closest(first, second)
    draw.require(least_nm > 1.5 and min(first.range_nm, second.range_nm) >= 10)
    slip_nm, slip_min = _closest(first, second._replace(speed_kt=km_h))
    wrong_nm, wrong_min = {"took km/h for knots": slip_nm}, {"took km/h for knots": slip_min}
    now_nm = abs(_vector(second.bearing, second.range_nm) - _vector(first.bearing, first.range_nm))
    relative_kt = 60 * math.sqrt(now_nm**2 - least_nm**2) / minutes
    return Problem(
        f"Two aircraft are at FL{draw.integer(240, 360, 10)}. The first {first} at a ground speed "
        f"of {knots} kt. The second {second} at a ground speed of {km_h} km/h "
        f"(1 NM = {KM_PER_NM} km). The wind is from {compass(draw.integer(10, 360, 10))}° at "
        f"{draw.integer(20, 60, 5)} kt. All directions are true and all ranges horizontal; take "
        "the earth as flat. If both keep their tracks and ground speeds, what is the least "
        "distance between them, and how long from now does it occur?",
        f"Tracks and ground speeds already hold the wind. The aircraft are {now_nm:.2f} NM apart, "
        f"with a relative speed of {relative_kt:.1f} kt. Along the relative motion the closest "
        f"point is {relative_kt * minutes / 60:.2f} NM away, or {minutes:.2f} min, and there they "
        f"are {least_nm:.2f} NM apart.",
        [
            Value(
                "Distance",
                least_nm,
                "NM",
                tolerance=0.25,
                decimals=1,
                mistakes=wrong_nm,
                unsafe="above",
            ),
            Value("Time", minutes, "min", tolerance=0.1, decimals=1, mistakes=wrong_min),
        ],
    )
