import numpy as np
import pytest
from aerocalc3 import airspeed
from ambiance import Atmosphere
from scipy import constants
from scipy.optimize import brentq

from avbench_async.aviation.families import aerodynamics
from tests.aviation.families.solving import assert_solved, draws, is_go, read
from tests.aviation.solving import painted


def test_at_the_turning_stall_speed_the_tilted_lift_just_carries_the_weight():
    for problem in draws(aerodynamics.stall_speed_in_turn):
        stall, bank = read(problem, "stalls at # kt.* at #° of bank")

        def spare_lift(speed, stall=stall, bank=bank):
            return (speed / stall) ** 2 * np.cos(np.radians(bank)) - 1

        assert_solved(problem, brentq(spare_lift, 1, 500))


def test_the_glide_follows_the_plotted_polar():
    for problem in draws(aerodynamics.glide_polar, seeds=4):
        distance, height, speed, wind = read(problem, "is # NM.* and # ft.* at # kt.* of # kt")
        sink_kt = np.interp(speed, *painted(problem).lines[0].get_data()) * 60 / 6076.12
        lost = distance * 6076.12 / ((speed - wind) / sink_kt)
        assert_solved(problem, lost)
        assert is_go(problem) == (height - lost >= 800)


def test_the_glider_never_loses_more_height_than_it_has():
    for problem in draws(aerodynamics.glide_polar):
        assert problem.values[0].value < read(problem, "and # ft above it")


def test_the_lift_coefficient_holds_up_the_weight():
    for problem in draws(aerodynamics.lift_coefficient):
        density, mass, area, tas = read(problem, "density # kg.*is # kg.*is # m².*is # kt")
        dynamic = density * (tas * constants.knot) ** 2 / 2
        lift = problem.values[0].value * dynamic * area
        assert lift == pytest.approx(mass * constants.g, rel=0.001)


def test_flying_the_bank_for_the_time_reverses_course_in_the_width():
    for problem in draws(aerodynamics.course_reversal):
        tas, width = read(problem, "at # kt TAS.*track # ft")
        bank, seconds = (value.value for value in problem.values)
        speed = tas * constants.knot
        times = np.linspace(0, seconds, 500)
        headings = times * constants.g * np.tan(np.radians(bank)) / speed
        assert np.degrees(headings[-1]) == pytest.approx(180, rel=0.001)
        sideways = np.mean(speed * np.sin(headings)) * seconds
        assert sideways / constants.foot == pytest.approx(width, rel=0.004)


def test_cruise_drag_agrees_with_forces_in_the_warm_atmosphere():
    for problem in draws(aerodynamics.cruise_drag, seeds=8):
        pounds, level, mach, warmer, area, span, parasite, efficiency = read(
            problem, "# lb.*FL# and Mach #, in air # °C.*of # m².*of # m.*of # and an.*?of #;"
        )
        air = Atmosphere(Atmosphere.geop2geom_height(100 * level * constants.foot))
        heating = (air.temperature[0] + warmer) / air.temperature[0]
        speed = mach * air.speed_of_sound[0] * np.sqrt(heating)
        dynamic = air.density[0] / heating * speed**2 / 2
        induced = (pounds * constants.lbf / span) ** 2 / (dynamic * np.pi * efficiency)
        assert_solved(problem, (dynamic * area * parasite + induced) / 1000)


def test_compressible_airspeed_agrees_with_aerocalc():
    for problem in draws(aerodynamics.compressible_airspeed):
        level, cas, total = read(problem, "FL# and # kt.*temperature of # °C")
        mach = airspeed.cas_alt2mach(cas, 100 * level)
        static = airspeed.mach2temp(mach, total, 1)
        assert_solved(problem, mach, airspeed.cas2tas(cas, 100 * level, static))


def test_the_gust_load_agrees_with_the_formula_in_feet_pounds_and_knots():
    for problem in draws(aerodynamics.gust_load):
        mass, area, span, slope, eas, density, gust, limit = read(
            problem,
            "# kg has.*?# m².*?# m .*?# per.*?at # kt.*?is # kg.*?of # ft/s.*exceed #",
        )
        psf = mass / constants.pound / (area / constants.foot**2)
        slugs = density / constants.slug * constants.foot**3
        per_radian = slope / constants.degree
        ratio = 2 * psf / (slugs * area / span / constants.foot * per_radian * 32.174)
        load = 1 + 0.88 / (1 + 5.3 / ratio) * gust * eas * per_radian / (498 * psf)
        assert_solved(problem, load)
        assert is_go(problem) == (load <= limit)
