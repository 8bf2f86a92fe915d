import math
import re

import pytest
from geographiclib.geodesic import Geodesic
from scipy import constants

from avbench_async.aviation.families import navigation
from tests.aviation.families.solving import (
    arrow,
    assert_solved,
    degrees_of,
    draws,
    fly,
    read,
    signed,
)

SPHERE = Geodesic(60 * 180 / math.pi, 0)


def test_the_compass_heading_points_along_the_true_heading():
    for problem in draws(navigation.compass_heading):
        true = arrow(
            read(problem, "course is #°") + signed(problem, "#° to the @", "right", "left")
        )
        magnetic_north = arrow(signed(problem, "Variation is #° @", "east", "west"))
        needle = magnetic_north * arrow(signed(problem, "deviation is #° @", "east", "west"))
        assert_solved(problem, degrees_of(true / needle))


def test_one_in_sixty_is_close_to_the_exact_geometry():
    for problem in draws(navigation.one_in_sixty):
        heading, flown, leg = read(problem, "heading of #°. After # NM of a leg of # NM")
        position = complex(flown, signed(problem, "# NM @ of track", "right", "left"))
        turn = (degrees_of((leg - position) / position) + 180) % 360 - 180
        # The rule takes a radian as 60°, and an angle as its tangent.
        assert_solved(problem, heading + turn * 60 / math.degrees(1), within=0.4)


def test_the_ground_distance_gives_back_the_dme_reading():
    for problem in draws(navigation.dme_ground_distance):
        altitude, station, slant = read(problem, "is at # ft.*stands at # ft.*reads # NM")
        aircraft = (problem.values[0].value * constants.nautical_mile, altitude * constants.foot)
        metres = math.dist(aircraft, (0, station * constants.foot))
        assert metres / constants.nautical_mile == pytest.approx(slant, abs=0.001)


def test_the_wind_triangle_agrees_with_a_search_for_the_heading():
    for problem in draws(navigation.wind_triangle):
        assert_solved(problem, *fly(*read(problem, "of #°.*fly at # kt.*from #° true at # kt")))


def test_fix_to_fix_agrees_with_geodesics_at_the_equator():
    for problem in draws(navigation.fix_to_fix):
        numbers = read(problem, "the # radial.*? at # NM.*the # radial at # NM")
        here, there = (SPHERE.Direct(0, 0, *numbers[n : n + 2]) for n in (0, 2))
        line = SPHERE.Inverse(here["lat2"], here["lon2"], there["lat2"], there["lon2"])
        assert_solved(problem, line["azi1"], line["s12"])


def test_the_great_circle_agrees_with_geographiclib():
    for problem in draws(navigation.great_circle):
        angles = [
            (int(degrees) + int(minutes) / 60) * (-1 if letter in "SW" else 1)
            for degrees, minutes, letter in re.findall(r"(\d+)°(\d+)'([NSEW])", problem.prompt)
        ]
        line = SPHERE.Inverse(*angles)
        variation = signed(problem, r"^[^.]*variation is #° @", "east", "west")
        assert_solved(problem, line["s12"], line["azi1"] - variation)


def test_the_wind_found_gives_back_the_heading_and_the_distance():
    for problem in draws(navigation.wind_in_flight):
        steered, tas, minutes, km, track = read(
            problem, "heading of #°.*and # kt true.*In # minutes you cover # km.*track of #°"
        )
        errors = (signed(problem, f"{e} #° @", "east", "west") for e in ("deviation", "variation"))
        heading, speed = fly(track, tas, *(value.value for value in problem.values))
        assert arrow(heading) == pytest.approx(arrow(steered + sum(errors)))
        assert speed * constants.knot * minutes * 60 == pytest.approx(1000 * km)
