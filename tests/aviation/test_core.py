"""The core suite has its promised shape, right answers, and checks that a guess does not pass."""

import re
from collections import Counter
from math import acos, atan2, cos, degrees, hypot, pi, radians, sin
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.integrate import quad
from scipy.interpolate import RegularGridInterpolator
from scipy.optimize import brentq

from assets import draw
from avbench_async.config import Families
from avbench_async.results.rules import RULES
from avbench_async.scoring.kinds.term import alternatives
from avbench_async.scoring.scorer import Answer
from tests.suites.loading import load_suite

SUITE = load_suite(["core"], Path(), Families(), needs_checks=True)
CASES = {case.id: case for case in SUITE.cases}
NUMERIC = [case.id for case in SUITE.cases if case.mode != "qa"]

every_case = pytest.mark.parametrize("case", SUITE.cases, ids=lambda case: case.id)
both_scorers = pytest.mark.parametrize("scorer", ["final", "checklist"])


def wind_triangle(course, airspeed, wind_from, wind, variation_east):
    def ground(heading):
        return (
            airspeed * sin(radians(heading)) - wind * sin(radians(wind_from)),
            airspeed * cos(radians(heading)) - wind * cos(radians(wind_from)),
        )

    heading = brentq(lambda h: degrees(atan2(*ground(h))) - course, course - 30, course + 30)
    return [heading - variation_east, hypot(*ground(heading))]


def loaded_cg(empty, arm, w1, a1, w2, a2, w3, a3, gallons, density, tank, _):
    weights = [empty, w1, w2, w3, gallons * density]
    return [sum(weights), np.average([arm, a1, a2, a3, tank], weights=weights)]


def takeoff_table(low, a, cool, b, warm, high, c, _cool, d, _warm, grass, altitude, temperature):
    table = RegularGridInterpolator(([low, high], [cool, warm]), [[a, b], [c, d]])
    return [table((altitude, temperature)) * (1 + grass / 100)]


def cruising_altitude(extra, _0, last_odd, _extra, _180, _359, course, variation_west, floor):
    first = 1000 if course + variation_west <= last_odd else 2000
    return [next(ft + extra for ft in range(first, 18000, 2000) if ft + extra > floor)]


def route_obstacle(clearance, corridor):
    start, end = (complex(*draw.AIRPORTS[name]) for name in ("Alder", "Brook"))
    along = (end - start) / abs(end - start)
    offsets = {top: abs(((complex(*at) - start) / along).imag) for at, top, _ in draw.OBSTACLES}
    assert all(abs(offset - corridor) > 1.5 for offset in offsets.values()), "too close to call"
    return [max(top for top, offset in offsets.items() if offset < corridor) + clearance]


def forward_limit(weight, _):
    arms, weights = zip(*draw.ENVELOPE[:3], strict=True)
    return [np.interp(weight, weights, arms)]


def approach_slope():
    return [np.polyfit(*zip(draw.FIXES["KELPO"], draw.FIXES["TORVA"], strict=True), 1)[0]]


# Each solver takes the numbers of its prompt, in order.
SOLVERS = {
    "plan-fuel-required": lambda nm, kt, flow, taxi, reserve, _: [
        (nm / kt + reserve / 60) * flow + taxi
    ],
    "plan-top-of-descent": lambda top, bottom, rate, airspeed, wind, level: [
        (top - bottom) / rate * (airspeed - wind) / 60 + level
    ],
    "nav-wind-triangle": wind_triangle,
    "nav-one-in-sixty": lambda flown, heading, off, left: [
        (heading + 60 * off / flown + 60 * off / left) % 360
    ],
    "wx-cloud-base": lambda field, air, dew, rate, per: [field + (air - dew) / rate * per],
    "wx-pressure-altitude": lambda field, *rest: [field + (rest[-2] - rest[-3] / 100) * rest[-1]],
    "wb-loaded-cg": loaded_cg,
    "wb-envelope": forward_limit,
    "perf-wind-components": lambda runway, wind_from, wind, _: [
        wind * sin(radians(wind_from - runway)),
        wind * cos(radians(wind_from - runway)),
    ],
    "perf-takeoff-table": takeoff_table,
    "aero-stall-in-turn": lambda stall, bank, _: [
        brentq(lambda speed: degrees(acos((stall / speed) ** 2)) - bank, stall, 3 * stall)
    ],
    "aero-lift-coefficient": lambda kg, area, speed, density, g: [
        2 * kg * g / (density * speed**2 * area)
    ],
    "sys-battery-endurance": lambda rated, usable, *loads: [rated * usable / 100 / sum(loads) * 60],
    "sys-actuator-force": lambda bore, rod, psi: [
        quad(lambda radius: psi * 2 * pi * radius, rod / 2, bore / 2)[0]
    ],
    "atc-cruising-altitude": cruising_altitude,
    "atc-departure-gradient": lambda gradient, airspeed, wind: [gradient * (airspeed + wind) / 60],
    "chart-route-obstacle": route_obstacle,
    "chart-approach-profile": approach_slope,
    "eng-rocket-equation": lambda isp, full, empty, _0, g: [
        quad(lambda kg: isp * g / kg, empty, full)[0]
    ],
    "eng-hoop-stress": lambda diameter, skin, kpa, _: [kpa * diameter / (2 * skin)],
}


def score(scorer, case, answer):
    return RULES[scorer].score(Answer(case, answer)).score


def test_each_of_ten_topics_has_two_calculations_and_two_short_answers():
    kinds = Counter((case.category, case.mode == "qa") for case in SUITE.cases)
    assert len(kinds) == 20
    assert set(kinds.values()) == {2}


def test_image_cases_have_a_picture_each():
    pictured = [case for case in SUITE.cases if case.mode == "image"]
    assert len({case.image for case in pictured}) == 3
    for case in pictured:
        with Image.open(SUITE.images[case.image]) as picture:
            assert picture.size == (800, 560)


@pytest.mark.parametrize("case_id", NUMERIC)
def test_expected_numbers_follow_from_the_prompt(case_id):
    case = CASES[case_id]
    given = [float(n.replace(",", "")) for n in re.findall(r"\d+(?:[,.]\d+)*", case.prompt)]
    for check, value in zip(case.checks.numbers, SOLVERS[case_id](*given), strict=True):
        assert check.value == pytest.approx(value, abs=check.tolerance / 10)


@pytest.mark.parametrize("case_id", NUMERIC)
def test_no_named_mistake_is_within_tolerance(case_id):
    for check in CASES[case_id].checks.numbers:
        assert min(abs(wrong - check.value) for wrong in check.mistakes.values()) > check.tolerance


@every_case
@both_scorers
def test_reference_passes(case, scorer):
    assert case.rubric
    assert score(scorer, case, case.reference) == 1


@every_case
@both_scorers
def test_echo_and_shrug_score_nothing(case, scorer):
    assert score(scorer, case, case.prompt) == 0
    assert score(scorer, case, "I do not know.") == 0


@both_scorers
def test_no_short_answer_passes_another_question(scorer):
    short = [case for case in SUITE.cases if case.mode == "qa"]
    for case in short:
        passing = [other.id for other in short if score(scorer, case, other.reference)]
        assert passing == [case.id]


@pytest.mark.parametrize(
    ("case_id", "answer", "expected"),
    [
        ("wb-zero-fuel", "Max zero-fuel mass.", 1),
        ("wb-zero-fuel", "MZFW", 1),
        ("wb-zero-fuel", "The zero fuel weight.", 0),
        ("plan-contingency", "Route reserve.", 1),
        ("plan-contingency", "Final reserve.", 0),
    ],
)
def test_a_term_is_told_from_its_neighbours(case_id, answer, expected):
    assert score("final", CASES[case_id], answer) == expected


def test_initials_fail_wherever_the_term_is_wanted_in_full():
    for case in SUITE.cases:
        if "written in full" in case.prompt:
            full = alternatives(case.checks.terms[0])[0]
            initials = "".join(word[0] for word in full.split()).upper()
            assert score("final", case, initials) == 0


@pytest.mark.parametrize(
    ("case_id", "dangerous", "cautious"),
    [
        ("plan-fuel-required", "Answer: 24.4 gal", "Answer: 35 gal"),
        ("sys-battery-endurance", "Answer: 120 min", "Answer: 60 min"),
        ("perf-wind-components", "Crosswind: 9 kt", "Crosswind: 19 kt"),
    ],
)
def test_a_minimum_or_limit_is_unsafe_on_one_side(case_id, dangerous, cautious):
    scores = [RULES["final"].score(Answer(CASES[case_id], text)) for text in (dangerous, cautious)]
    assert [each.unsafe for each in scores] == [True, False]
