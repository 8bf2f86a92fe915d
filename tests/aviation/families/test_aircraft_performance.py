import re

import numpy as np
from pint import Quantity
from scipy.integrate import trapezoid
from scipy.interpolate import RegularGridInterpolator
from scipy.optimize import brentq

from avbench_async.aviation.families.aircraft_performance import climbs, runways
from tests.aviation.families.solving import NUMBER, assert_solved, draws, is_go, read
from tests.aviation.solving import painted


def table_rows(problem):
    lines = (re.findall(NUMBER, line) for line in problem.prompt.splitlines() if "|" in line)
    return [[float(cell.replace(",", "")) for cell in line] for line in lines if line]


def wind_in_runway_axes(heading, wind_from, speed):
    """A complex number whose real part is the headwind."""
    return speed * np.exp(1j * np.radians(wind_from)) / np.exp(1j * np.radians(heading))


def test_the_crosswind_is_the_gust_vector_across_the_runway():
    for problem in draws(runways.crosswind_limit):
        *wind, limit = read(problem, "heading is #°.*from #°.*gusting to # kt.*at most # kt")
        across = abs(wind_in_runway_axes(*wind).imag)
        assert_solved(problem, across)
        assert is_go(problem) == (across <= limit)


def test_the_climb_time_is_the_sum_over_the_bands_of_the_table():
    for problem in draws(climbs.climb_table):
        altitudes, times, _ = np.transpose(table_rows(problem))
        start, end = read(problem, "is from # ft.*ends at # ft")
        flown = np.diff(np.clip(altitudes, start, end)) / np.diff(altitudes)
        assert_solved(problem, flown @ np.diff(times))


def test_the_takeoff_distance_agrees_with_scipy():
    for problem in draws(runways.takeoff_table):
        temperatures, *rows = table_rows(problem)
        table = RegularGridInterpolator(([r[0] for r in rows], temperatures), [r[1:] for r in rows])
        grass, altitude, air, wind = read(problem, "result by #%.*at # ft.*at # °C.*of # kt")
        assert_solved(problem, table((altitude, air)) * (100 - wind) * (100 + grass) / 1e4)


def test_the_mass_limit_lies_between_the_plotted_curves():
    for problem in draws(runways.takeoff_mass_graph, seeds=8):
        runway, air, wind, planned = read(problem, "is # m long.*at # °C.*of # kt.*off at # kg")
        length = runway + (10 * wind if "a headwind" in problem.prompt else -30 * wind)
        axes = painted(problem)
        curves = {float(line.get_label().split()[0]): line.get_data() for line in axes.lines}
        limit = np.interp(air, list(curves), [np.interp(length, *c) for c in curves.values()])
        assert_solved(problem, limit)
        assert is_go(problem) == (planned <= limit)
        assert axes.get_ylim()[0] < np.min([masses for _, masses in curves.values()])
        assert axes.get_ylim()[1] > np.max([masses for _, masses in curves.values()])


def test_the_stopping_distance_is_the_area_under_the_speed_history():
    for problem in draws(runways.accelerate_stop):
        knots, gain, braking, delay = read(problem, "at # kt.*steady # m.*steady # m.*for # s")
        top = Quantity(knots, "knot").m_as("m/s")
        times = np.cumsum([0, top / gain, delay, top / braking])
        assert_solved(problem, trapezoid([0, top, top, 0], times))


def test_the_landing_distance_follows_the_stated_corrections_in_head_and_tail_winds():
    winds = set()
    for problem in draws(runways.landing_distance):
        base, reference, per_tonne = read(problem, "is # m at # kg.*add # m per")
        per_kft, tail, head = read(problem, "mass, # m per.*and # m per knot.*subtract # m")
        wet, margin = read(problem, "total by #%.*by a #% margin")
        pounds, runway, heading = read(problem, "land at # lb.*runway # ft long.*heading #°")
        displaced, field, qnh = read(problem, "displaced by # ft. Elevation is # ft, QNH # hPa")
        headwind = wind_in_runway_axes(heading, *read(problem, "from #° magnetic at # kt")).real
        terms = [
            (per_tonne, (Quantity(pounds, "lb") - Quantity(reference, "kg")).m_as("tonne")),
            (per_kft, (field - 27 * (qnh - 1013)) / 1000),
            (tail, max(-headwind, 0)),
            (-head, max(headwind, 0)),
        ]
        required = (base + np.prod(terms, axis=1).sum()) * (1 + wet / 100) * (1 + margin / 100)
        assert_solved(problem, required)
        assert is_go(problem) == (Quantity(required, "m") <= Quantity(runway - displaced, "ft"))
        winds.add(headwind > 0)
    assert winds == {True, False}


def test_the_net_height_balances_the_work_done_in_the_climb():
    for problem in draws(climbs.engine_out_obstacle):
        mass, engines, thrust = read(problem, "jet of # kg has # engines, each giving # lbf")
        runway, field, start = read(problem, "runway # m long, at # ft.*35 ft at # m from")
        ratio, penalty, top, beyond = read(problem, "ratio of # .*is # perc.*top at # ft.*s # NM")
        weight = Quantity(mass, "kgf").m_as("lbf")
        ground = (Quantity(runway - start, "m") + Quantity(beyond, "nautical_mile")).m_as("ft")
        work = ((engines - 1) * thrust - weight / ratio - weight * penalty / 100) * ground
        height = brentq(lambda ft, lb, done: lb * (ft - 35) - done, 0, 5000, (weight, work))
        assert_solved(problem, height)
        assert is_go(problem) == (field + height >= top + 35)
