"""Each chart is solved from the labels and lines that it shows, by where they are drawn."""

import re
from itertools import pairwise

import numpy as np
from geographiclib.geodesic import Geodesic
from pint import Quantity
from scipy.optimize import brentq

from avbench_async.aviation.families.chart_reading import instrument, visual
from tests.aviation.families.solving import assert_solved, draws, is_go, read
from tests.aviation.solving import painted


def labels(axes, pattern):
    """(position as a complex number, match) for each label that fits `pattern`."""
    found = ((text, re.fullmatch(pattern, text.get_text())) for text in axes.texts)
    return [(complex(*text.get_position()), match) for text, match in found if match]


def nearest(spot, labelled):
    return min(labelled, key=lambda item: abs(item[0] - spot))[1]


def bearing(spot):
    return (90 - np.angle(spot, deg=True)) % 360


def unit_vector(degrees):
    return np.exp(1j * np.radians(90 - degrees))


def marker_of(axes, name):
    """The position of the point marker nearest to a name."""
    spots = [complex(*line.get_xydata()[0]) for line in axes.lines if len(line.get_xdata()) == 1]
    ((label_at, _),) = labels(axes, name)
    return min(spots, key=lambda spot: abs(spot - label_at))


def test_the_leg_time_agrees_with_pint():
    for problem in draws(visual.chart_scale):
        scale, length, speed = read(problem, "is 1:#.*is # cm.*be # kt")
        time = Quantity(length * scale, "cm") / Quantity(speed, "knot")
        assert_solved(problem, time.m_as("min"))


def test_the_landing_starts_at_the_downwind_end_of_the_drawn_strip():
    for problem in draws(visual.airport_diagram, seeds=5):
        axes, upwind = painted(problem), unit_vector(read(problem, "from #°"))
        ends = labels(axes, r"RWY (\d\d)\nthreshold displaced\n(\d+) ft")
        spot, end = min(ends, key=lambda item: (item[0] / abs(item[0]) / upwind).real)
        along = unit_vector(10 * int(end[1]))
        assert (spot / abs(spot) / along).real < -0.98, "the number is at the wrong end"
        _, size = min(labels(axes, r"(\d+) × 100 ft"), key=lambda item: abs((item[0] / along).imag))
        assert_solved(problem, int(size[1]) - int(end[2]))


def test_the_floor_is_the_label_that_shares_a_sector_with_the_aircraft():
    for problem in draws(visual.airspace_floor, seeds=5):
        axes = painted(problem)
        distance, course, ground = read(problem, "are # NM.*course of #°.*is at # ft")
        rings = [int(match[1]) for _, match in labels(axes, r"(\d+) NM")]
        edges = sorted(int(match[1]) for _, match in labels(axes, r"(\d+)°"))
        floors = labels(axes, r"\d+/(\d+)")
        spots = np.array([-distance * unit_vector(course), *(spot for spot, _ in floors)])
        ours, *sectors = 4 * np.digitize(abs(spots), rings) + np.digitize(bearing(spots), edges) % 4
        assert len(set(sectors)) == 8
        assert_solved(problem, 100 * int(floors[sectors.index(ours)][1][1]) - ground)


def test_the_measured_leg_agrees_with_geographiclib():
    # On this sphere a minute of arc is one unit, and near the equator it is all but flat.
    earth = Geodesic(60 * 180 / np.pi, 0)
    for problem in draws(visual.sectional_course, seeds=5):
        axes = painted(problem)
        names = re.search(r"flight from (\w+) to (\w+)", problem.prompt).groups()
        start, end = (marker_of(axes, name) / 60 for name in names)
        leg = earth.Inverse(start.imag, start.real, end.imag, end.real)
        ((_, variation),) = labels(axes, r"(\d+)° (east|west)")
        west = int(variation[1]) * (1 if variation[2] == "west" else -1)
        assert_solved(problem, leg["azi1"] + west, leg["s12"])


def test_the_descent_takes_as_long_as_the_segment():
    for problem in draws(instrument.approach_profile, seeds=5):
        axes, crossings = painted(problem), []
        altitudes = [(spot.real, int(match[0])) for spot, match in labels(axes, r"\d+")]
        for name in re.search(r"you from (\w+) to (\w+)", problem.prompt).groups():
            ((spot, fix),) = labels(axes, rf"{name}\n(.+) DME")
            crossings.append((float(fix[1]), nearest(spot.real, altitudes)))
        miles, feet = np.subtract(*crossings)
        airspeed, wind = read(problem, "at # kt true airspeed into a headwind of # kt")
        time = Quantity(miles, "nautical_mile") / Quantity(airspeed - wind, "knot")
        assert_solved(problem, (Quantity(feet, "ft") / time).m_as("ft/min"))


def test_the_route_is_flown_at_the_lowest_altitude_that_suits_each_drawn_segment():
    for problem in draws(instrument.enroute_chart, seeds=5):
        axes = painted(problem)
        route = re.search("fly (.+?) on the", problem.prompt)[1].split(" - ")
        boxes = labels(axes, r"(\d+)\n\*\d+\n(\d+) NM")
        allowed, miles = set(range(1000, 18_000, 1000)), 0
        for start, end in pairwise(marker_of(axes, name) for name in route):
            box, odd = nearest((start + end) / 2, boxes), bearing(end - start) < 180
            allowed = {ft for ft in allowed if ft >= int(box[1]) and ft // 1000 % 2 == odd}
            miles += int(box[2])
        indicated, wind = read(problem, "at # kt indicated.*headwind is # km/h")
        speed = Quantity(indicated * (1 + min(allowed) / 50_000), "knot") - Quantity(wind, "km/h")
        assert_solved(problem, min(allowed), (Quantity(miles, "nautical_mile") / speed).m_as("min"))


def test_the_required_climb_just_clears_the_plotted_summits():
    def least_clearance(rate, start, minutes, tops):
        return min(start + rate * minutes - tops)

    for problem in draws(instrument.terrain_profile, seeds=5):
        ground, summits = (line.get_xydata() for line in painted(problem).lines)
        airspeed, wind, margin, able = read(problem, "at # km/h.*of # kt.*least # ft.*the # m/s")
        speed = Quantity(airspeed, "km/h") + Quantity(wind, "knot")
        minutes = (Quantity(summits[:, 0], "nautical_mile") / speed).m_as("min")
        rate = brentq(least_clearance, 0, 5000, (ground[0, 1], minutes, summits[:, 1] + margin))
        assert_solved(problem, rate)
        assert is_go(problem) == (Quantity(able, "m/s") >= Quantity(rate, "ft/min"))
