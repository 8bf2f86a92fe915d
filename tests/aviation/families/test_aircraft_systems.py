import numpy as np
from ambiance import Atmosphere
from pint import Quantity
from scipy.constants import R
from scipy.optimize import brentq

from avbench_async.aviation.families import aircraft_systems
from tests.aviation.families.solving import assert_solved, draws, is_go, read


def test_the_gear_time_agrees_with_pint():
    for problem in draws(aircraft_systems.gear_extension_time):
        bore, stroke, flow = read(problem, "bore of # in.*stroke of # in.*delivers # gal/min")
        swept = 3 * np.pi * Quantity(bore / 2, "inch") ** 2 * Quantity(stroke, "inch")
        assert_solved(problem, (swept / Quantity(flow, "gallon/min")).m_as("s"))


def test_the_voltage_drop_is_what_the_motor_does_not_get():
    for problem in draws(aircraft_systems.wire_voltage_drop):
        bus, amps, length, per_kft = read(problem, "from a # V.*draws # A.*is # ft.*of # ohms")
        siemens = 1 / (Quantity(length, "ft") * Quantity(per_kft, "ohm/kilofoot")).m_as("ohm")
        # Nodal analysis of the motor's two terminals.
        high, low = np.linalg.solve(np.eye(2) * siemens, [bus * siemens - amps, amps])
        assert_solved(problem, bus - (high - low))
        assert high - low > 26


def test_the_shaft_carries_the_power_of_the_turbine():
    for problem in draws(aircraft_systems.shaft_power):
        rpm, ratio, torque = read(problem, "turns at # rpm.*reduction is # to 1.*is # lb-ft")
        turbine = Quantity(torque / ratio, "lbf*ft") * Quantity(rpm, "revolution/min")
        assert_solved(problem, turbine.m_as("hp"))


def test_the_cabin_altitude_agrees_with_ambiance():
    for problem in draws(aircraft_systems.cabin_altitude):
        level, differential = read(problem, "FL#.*differential of # psi")
        outside = Atmosphere(Atmosphere.geop2geom_height(level * 30.48)).pressure
        cabin = Atmosphere.from_pressure(outside + Quantity(differential, "psi").m_as("Pa"))
        assert_solved(problem, cabin.H[0] / 0.3048)


def test_the_oxygen_gauge_reaches_the_reserve_when_the_time_is_up():
    for problem in draws(aircraft_systems.oxygen_duration):
        litres, full, gauge, reserve = read(problem, "s # L .*from # psi.*reads # psi, and # psi")
        pilot, count, each, needed = read(problem, "uses # L/min.*of # passengers # L.*for # min")
        minutes = np.arange(0, 300, 0.1)
        pressure = gauge - minutes * sum([pilot] + [each] * int(count)) / litres * full
        lasts = minutes[pressure >= reserve][-1]
        assert_solved(problem, lasts)
        assert is_go(problem) == (lasts >= needed)


def test_the_battery_endurance_balances_energy():
    for problem in draws(aircraft_systems.battery_endurance):
        rated, usable, volts = read(problem, "rated at # Ah, of which #%.*steady # V")
        early_a, early_min = read(problem, "supplies # A for # min")
        display, transponder, pitot = read(problem, r"display \(# W.*\(# W.*heat \(# A")
        talk, share, listen = read(problem, "draws # A for the #%.*and # A otherwise")
        gear_a, gear_s, distance, speed = read(problem, "motor at # A for # s.*n # NM.*of # kt")
        charge = Quantity(rated * usable / 100, "A*hour") - Quantity(early_a * early_min, "A*min")
        energy = (charge - Quantity(gear_a * gear_s, "A*s")) * Quantity(volts, "V")
        radio = np.average([talk, listen], weights=[share, 100 - share])
        lasts = energy / Quantity(display + transponder + volts * (pitot + radio), "W")
        assert_solved(problem, lasts.m_as("min"))
        assert is_go(problem) == (lasts >= Quantity(distance / speed, "hour"))


def test_the_accumulator_keeps_its_moles_of_nitrogen():
    def absolute_pa(gauge, unit):
        return (Quantity(gauge, unit) + Quantity(14.7, "psi")).m_as("Pa")

    def litres(moles, kelvin, pascals):
        return 1000 * brentq(lambda m3: pascals * m3 - moles * R * kelvin, 0, 1)

    for problem in draws(aircraft_systems.brake_accumulator):
        shell, precharge, warm, cold = read(problem, "of # cubic.*to # psi at # °C.*to # °F")
        system, least, each = read(problem, "filled it to # psi.*to # bar.*of # mL")
        shell_m3 = Quantity(shell, "inch**3").m_as("m**3")
        moles = absolute_pa(precharge, "psi") * shell_m3 / R / Quantity(warm, "degC").m_as("K")
        gas = moles, Quantity(cold, "degF").m_as("K")
        spent = litres(*gas, absolute_pa(least, "bar"))
        usable = spent - litres(*gas, absolute_pa(system, "psi"))
        assert spent < 1000 * shell_m3, "the accumulator would run dry first"
        assert_solved(problem, usable)
        assert is_go(problem) == (usable >= 6 * each / 1000)
