import re

import numpy as np
from scipy import constants
from scipy.optimize import brentq, linprog, minimize_scalar

from avbench_async.aviation.families.air_traffic_procedures import holds_and_levels, separation
from tests.aviation.families.solving import (
    arrow,
    assert_solved,
    degrees_of,
    draws,
    read,
    read_all,
    signed,
)

# Each function in a loop is used up before the loop moves on.
# ruff: noqa: B023


def test_the_glidepath_agrees_with_a_line_drawn_in_metres():
    for problem in draws(holds_and_levels.glidepath_check):
        angle, crossing, threshold, tas, wind, distance = read(
            problem, "of #° passes # ft.*is # ft.*at # kt TAS.*of # kt.*MSL # NM"
        )

        def altitude(nm):
            path = arrow(angle) / arrow(angle).real * nm * constants.nautical_mile
            return threshold + crossing + path.imag / constants.foot

        lost_in_a_minute = altitude(distance) - altitude(distance - (tas - wind) / 60)
        assert_solved(problem, altitude(distance), lost_in_a_minute)


def test_the_spacing_is_the_minimum_at_the_time_given():
    for problem in draws(separation.in_trail_closure):
        leader, follower, spacing, least = read(problem, "is # kt.*is # kt.*now # NM.*of # NM")
        hours = brentq(lambda h: (spacing + leader * h) - follower * h - least, 0, 5)
        assert_solved(problem, 60 * hours)


def test_the_entry_follows_the_side_of_the_hold_that_the_aircraft_comes_from():
    for problem in draws(holds_and_levels.holding_entry):
        radial, heading, held = read(problem, "its # radial.*heading #°.*a heading of #° holds")
        # Seen along the inbound course, with the holding side as the positive imaginary axis.
        source = -arrow(heading) / -arrow(radial)
        source = source.conjugate() if "with left turns" in problem.prompt else source
        beyond_the_70_degree_line = (source / arrow(20)).real > 0
        expected = "PARALLEL" if source.imag > 0 else "TEARDROP"
        assert problem.choice.answer == (expected if beyond_the_70_degree_line else "DIRECT")
        crab = arrow(held) / -arrow(radial)
        assert_solved(problem, degrees_of(arrow(radial) / crab**3))


def test_a_simulated_hold_returns_to_the_fix():
    turning = np.exp(1j * np.radians(3 * (np.arange(120) + 0.5)))
    for problem in draws(holds_and_levels.holding_timing):
        tas, inbound = read(problem, "at # kt TAS.*to last # seconds")
        wind = signed(problem, "@ of # kt", "tailwind", "headwind")

        def miss(outbound):
            turns = (tas * turning + wind).sum().real
            return turns + (wind - tas) * outbound + (wind + tas) * inbound

        assert_solved(problem, brentq(miss, 0, 600))


def test_the_queue_agrees_with_a_linear_programme():
    wakes = ["Heavy", "Medium", "Light"]
    for problem in draws(separation.departure_queue, seeds=8):
        gaps = read_all(problem, r"# s \| # s \| # s")
        rows = re.findall(r"(\w+) \| (\d\d):(\d\d)", problem.prompt)
        kinds = [wakes.index(wake) for wake, _, _ in rows]
        ready = [3600 * int(hour) + 60 * int(minute) for _, hour, minute in rows]
        schedule = linprog(
            np.ones(len(rows)),
            A_ub=-np.diff(np.eye(len(rows)), axis=0),
            b_ub=[-gaps[kinds[n]][kinds[n + 1]] for n in range(len(rows) - 1)],
            bounds=[(at, None) for at in ready],
        )
        assert_solved(problem, schedule.x[-1] - ready[-1])


def test_the_lowest_level_agrees_with_working_up_from_the_obstacle():
    for problem in draws(holds_and_levels.lowest_safe_level):
        true, metres, qnh, colder = read(problem, "of #°.*is # m above.*is # hPa, and.*is # °C")
        eastbound = arrow(true - signed(problem, "is #° @", "east", "west")).imag > 0
        shrink = 1 - colder / 250
        least = (metres / constants.foot + 2000) / shrink + 27 * (1013 - qnh)
        level = min(1000 * n for n in range(40) if n % 2 == eastbound and 1000 * n >= least)
        assert_solved(problem, level, 2000 + (level - least) * shrink)


def test_the_closest_approach_agrees_with_minimising_the_distance():
    for problem in draws(separation.closest_approach):
        first, second = read_all(problem, r"bears #° \D+# NM and tracks #° \D+# k")
        second[3] *= constants.kmh / constants.knot

        def position(bearing, distance, track, speed, minutes):
            return arrow(bearing, distance) + arrow(track, speed * minutes / 60)

        least = minimize_scalar(lambda t: abs(position(*first, t) - position(*second, t)))
        assert_solved(problem, least.fun, least.x)
