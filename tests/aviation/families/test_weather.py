import re
from datetime import datetime, timedelta

import numpy as np
import pytest
from aerocalc3 import std_atm
from ambiance import Atmosphere
from metar.Metar import Metar
from scipy.integrate import quad
from scipy.optimize import brentq

from avbench_async.aviation.families.weather import atmosphere, reports
from tests.aviation.families.solving import assert_solved, draws, fly, is_go, read, signed
from tests.aviation.solving import painted

# Each function in a loop is used up before the loop moves on.
# ruff: noqa: B023


def ceiling_ft(report):
    return min(height.value("FT") for cover, height, _ in report.sky if cover in ("BKN", "OVC"))


def test_cloud_forms_where_temperature_meets_dew_point():
    for problem in draws(atmosphere.cumulus_base):
        field, air, dew = read(problem, "is # ft above.*temperature is # °C.*dew point is # °C")
        height = brentq(lambda ft: (air - 0.003 * ft) - (dew - 0.0005 * ft), 0, 20000)
        assert_solved(problem, field + height)


def test_density_altitude_follows_its_rules_and_stays_near_the_standard_atmosphere():
    for problem in draws(atmosphere.density_altitude):
        field, setting, fahrenheit = read(problem, "elevation # ft.*is # inHg and.*is # °F")
        pressure, density = (value.value for value in problem.values)
        assert pressure == pytest.approx(std_atm.pressure_alt(field, setting), abs=70)
        exact = std_atm.density_alt(pressure, fahrenheit, temp_units="F")
        assert density == pytest.approx(exact, abs=450)
        by_rule = field + 29920 - 1000 * setting
        assert_solved(problem, by_rule, 1.24 * by_rule + (fahrenheit - 59) * 200 / 3)


def test_the_cold_correction_agrees_with_integrating_the_column_of_air():
    def standard_k(feet):
        return 288.15 - 0.0019812 * feet

    assert standard_k(5000) == pytest.approx(Atmosphere(1524).temperature[0], abs=0.01)
    for problem in draws(atmosphere.cold_temperature_correction):
        field, fix, celsius = read(problem, "elevation # ft.*altitude of # ft.*reports # °C")
        colder = standard_k(field) - celsius - 273.15

        def true_ft(indicated):
            return field + quad(lambda ft: 1 - colder / standard_k(ft), field, indicated)[0]

        exact = brentq(lambda indicated: true_ft(indicated) - fix, fix, 2 * fix)
        # The formula in the prompt is a linear form of this, good to a few percent of the error.
        assert problem.values[0].value - fix == pytest.approx(exact - fix, rel=0.025)


def test_the_thermal_stops_where_it_meets_the_plotted_sounding():
    for problem in draws(atmosphere.thermal_top, seeds=4):
        field, peak = read(problem, "site at # ft.*ground at # °C")
        celsius, feet = painted(problem).lines[0].get_data()
        climb = np.arange(field, feet[-1], 5)
        spent = peak - 0.003 * (climb - field) <= np.interp(climb, feet, celsius)
        assert_solved(problem, climb[spent][0])


def test_no_one_altitude_answers_many_soundings():
    tops = [problem.values[0] for problem in draws(atmosphere.thermal_top, seeds=250)]
    best = max(sum(top.error(ft) <= top.tolerance for top in tops) for ft in range(0, 16000, 100))
    assert best <= 0.07 * len(tops)


def test_the_metar_reads_the_same_to_a_metar_parser():
    for problem in draws(reports.metar_ceiling):
        report = Metar(problem.prompt.splitlines()[0], month=1, year=2030)
        altitude = read(problem, "elevation is # ft") + ceiling_ft(report)
        assert_solved(problem, altitude, report.temp.value("C") - report.dewpt.value("C"))


def january(day, hour, minute=0):
    return datetime(2030, 1, int(day)) + timedelta(hours=int(hour), minutes=int(minute))


def ceilings_at(taf, moment):
    """The prevailing and TEMPO ceilings, with each group's weather read by a METAR parser."""
    prevailing, temporary = None, []
    for line in taf.splitlines():
        found = re.search(r"(?:FM(\d\d)(\d\d)00|(\d\d)(\d\d)/(\d\d)(\d\d)) (.*)", line)
        *times, weather = filter(None, found.groups())
        if moment < january(*times[:2]) or "PROB30" in line:
            continue
        wind = "" if "KT" in weather else "00000KT "
        ceiling = ceiling_ft(Metar(f"QQQQ 010000Z {wind}{weather}", month=1, year=2030))
        if "TEMPO" not in line:
            prevailing = ceiling
        elif moment < january(*times[2:]):
            temporary.append(ceiling)
    return [prevailing, *temporary]


def test_the_taf_agrees_with_reading_it_through_the_window():
    for problem in draws(reports.taf_arrival_window):
        *takeoff, zone, hours, minutes, field, minimum = read(
            problem,
            r"day # of.*at #:# local time \(UTC#\).*for # h # min.*is # ft and.*is # ft MSL",
        )
        arrival = january(*takeoff) + timedelta(hours=hours - zone, minutes=minutes)
        window = (arrival + timedelta(minutes=offset) for offset in range(-60, 61, 30))
        taf = problem.prompt.split("\n\n")[0]
        lowest = field + min(min(ceilings_at(taf, moment)) for moment in window)
        assert_solved(problem, lowest)
        assert is_go(problem) == (lowest - minimum >= 400)


def decode(group):
    code, knots = int(group[:2]), int(group[2:4])
    fast = code > 36
    return 10 * (code - 50 * fast), knots + 100 * fast, -abs(int(group[4:]))


def test_winds_aloft_agree_with_decoding_the_table():
    for problem in draws(reports.winds_aloft):
        rows = [line.split(" | ") for line in problem.prompt.split("\n\n")[0].splitlines()]
        row = next(row for row in rows if f"over {row[0]} at" in problem.prompt)
        directions, speeds, celsius = zip(*map(decode, row[1:]), strict=True)
        cruise, tas, magnetic = read(problem, "at # ft and # kt TAS.*course of #°")
        wind_from, wind, air = (
            np.interp(cruise, list(map(int, rows[0][1:])), column)
            for column in (np.unwrap(directions, period=360), speeds, celsius)
        )
        course = magnetic + signed(problem, "variation is #° @", "east", "west")
        assert_solved(problem, fly(course, tas, wind_from, wind)[1], air)
