import re

import numpy as np
from pint import Quantity
from scipy.constants import R, g
from scipy.integrate import quad, solve_ivp
from scipy.optimize import brentq, minimize_scalar

from avbench_async.aviation.families.aerospace_engineering import engines_and_structures, orbits
from tests.aviation.families.solving import assert_solved, draws, is_go, read
from tests.aviation.solving import painted


def test_after_one_period_an_integrated_orbit_closes():
    def motion(_, state, mu):
        position, velocity = state
        return [velocity, -mu * position / abs(position) ** 3]

    for problem in draws(orbits.orbit_period, seeds=5):
        altitude, surface, mu = read(problem, "It is # km.*radius # km.*parameter of # km")
        radius, seconds = surface + altitude, 60 * problem.values[0].value
        start = [radius + 0j, 1j * np.sqrt(mu / radius)]
        path = solve_ivp(motion, (0, seconds), start, "DOP853", args=(mu,), rtol=1e-9)
        assert abs(path.y[0, -1] - radius) < 0.1


def test_thrust_power_and_wake_power_add_up_to_the_jet_power():
    for problem in draws(engines_and_structures.jet_thrust):
        speed, flow, exhaust = read(problem, "airspeed is # m/s.*in # kg.*leaves at # m/s")
        added, wake = flow * (exhaust**2 - speed**2) / 2, flow * (exhaust - speed) ** 2 / 2
        assert_solved(problem, (added - wake) / speed / 1000)


def test_the_range_is_the_integral_of_miles_per_pound():
    def nm_per_lb(weight, speed, ratio, consumption):
        return speed / (consumption * weight / ratio)

    for problem in draws(engines_and_structures.breguet_range):
        start, fuel, reserve = read(problem, "at # lb, including # lb.*with # lb")
        cruise = read(problem, "airspeed is # kt.*ratio is #. It burns # lb")
        assert_solved(problem, quad(nm_per_lb, start - fuel + reserve, start, tuple(cruise))[0])


def test_at_the_manoeuvring_speed_the_plotted_lift_gives_the_limit_load():
    for problem in draws(engines_and_structures.vn_diagram, seeds=5):
        axes = painted(problem)
        gross = float(re.sub(r"\D", "", axes.get_title()))
        speeds, loads = axes.lines[0].get_data()
        stall_curve = slice(np.argmax(loads) + 1)
        lift = np.multiply(loads[stall_curve], gross)
        needed = max(loads) * read(problem, "speed at # lb")
        assert_solved(problem, np.interp(needed, lift, speeds[stall_curve]))
        assert max(speeds) < axes.get_xlim()[1]


def test_the_spar_stress_agrees_with_numerical_integration():
    def first_moment(x, load):
        return load * x

    def second_moment(y, width):
        return width * y**2

    for problem in draws(engines_and_structures.spar_stress):
        mass, wing, span, limit = read(problem, "of # kg, including # kg.*of # ft.*factor is #,")
        width, depth, wall, ksi = read(problem, "e # mm wide and # mm.*walls # mm.*most # ksi")
        span_mm = Quantity(span, "ft").m_as("mm")
        lift, inertia = (1.5 * limit * g * kg / span_mm for kg in (mass, wing))
        moment = quad(first_moment, 0, span_mm / 2, (lift - inertia,))[0]
        webs = quad(second_moment, 0, depth / 2 - wall, (2 * wall,))[0]
        cap = quad(second_moment, depth / 2 - wall, depth / 2, (width,))[0]
        stress = moment * (depth / 2) / (2 * (webs + cap))
        assert_solved(problem, stress)
        assert is_go(problem) == (Quantity(stress, "MPa") <= Quantity(ksi, "ksi"))


def expand_nozzle(psi, kelvin, molar_mass, gamma, throat_mm, mach, outside_kpa):
    """Thrust in kN from the energy equation, with the throat found as the peak of mass flux."""
    gas, chamber = 1000 * R / molar_mass, Quantity(psi, "psi").m_as("Pa")

    def state(share):
        static = kelvin * share ** (1 - 1 / gamma)
        speed = np.sqrt(2 * gamma / (gamma - 1) * gas * (kelvin - static))
        return speed, speed / np.sqrt(gamma * gas * static), speed * share * chamber / gas / static

    peak_flux = -minimize_scalar(lambda share: -state(share)[2], bounds=(0.1, 0.9)).fun
    flow = peak_flux * np.pi * (throat_mm / 2000) ** 2
    share = brentq(lambda share: state(share)[1] - mach, 1e-6, 0.5)
    speed, _, flux = state(share)
    return (flow * speed + (share * chamber - 1000 * outside_kpa) * flow / flux) / 1000


def test_the_nozzle_thrust_agrees_with_the_energy_equation():
    for problem in draws(engines_and_structures.nozzle_thrust):
        gas = read(problem, "of # psi absolute and # K.*mass # kg/kmol.*heats of #")
        nozzle = read(problem, "throat is # mm.*Mach #.*pressure is # kPa")
        assert_solved(problem, expand_nozzle(*gas, *nozzle))


def test_the_transfer_conserves_energy_and_angular_momentum():
    def energy_gap(speed, low, high, mu):
        return (speed**2 / 2 - mu / low) - ((speed * low / high) ** 2 / 2 - mu / high)

    for problem in draws(orbits.hohmann_propellant):
        pounds, low_nm, high_km, impulse = read(problem, "of # lb.*t # NM.*t # km above.*of # s")
        earth, mu, aboard = read(problem, "radius # km.*parameter of # km.*if the # kg")
        low, high = earth + Quantity(low_nm, "nautical_mile").m_as("km"), earth + high_km
        perigee = brentq(energy_gap, 1, 20, (low, high, mu))
        change = 1000 * (perigee - np.sqrt(mu / low) + np.sqrt(mu / high) - perigee * low / high)
        start = Quantity(pounds, "lb").m_as("kg")
        burn = solve_ivp(lambda _, kg: -kg, (0, change / (impulse * g)), [start], rtol=1e-7)
        assert_solved(problem, start - burn.y[0, -1])
        assert is_go(problem) == (start - burn.y[0, -1] <= aboard)
