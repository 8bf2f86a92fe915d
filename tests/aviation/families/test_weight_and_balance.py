import numpy as np
import pytest
from matplotlib.path import Path
from pint import Quantity
from scipy.optimize import brentq, linprog

from avbench_async.aviation.families.weight_and_balance import centre_of_gravity, mass_limits
from tests.aviation.families.solving import assert_solved, draws, is_go, read
from tests.aviation.solving import painted


def fulcrum(*loads):
    """Slide a support along a beam of (weight, arm) loads until it stops tipping."""
    return brentq(lambda at: sum(weight * (arm - at) for weight, arm in loads), -100, 1000)


def test_after_a_shift_the_aircraft_balances_at_the_new_cg():
    for problem in draws(centre_of_gravity.weight_shift):
        cg, total, moved = read(problem, "CG # in.*aircraft weighs # lb.*baggage weighs # lb")
        source, target = read(problem, "arm # in.*arm # in")
        assert_solved(problem, fulcrum((total, cg), (-moved, source), (moved, target)))


def test_percent_mac_runs_from_the_leading_to_the_trailing_edge():
    for problem in draws(centre_of_gravity.percent_mac):
        cg, edge, chord = read(problem, "CG is # in.*edge is # in.*is # in long")
        assert_solved(problem, np.interp(cg, [edge, edge + chord], [0, 100]))


def test_the_empty_aircraft_with_its_fuel_gives_the_scale_readings():
    for problem in draws(centre_of_gravity.weighing):
        nose, left, right = read(problem, r"read # lb \(nose\), # lb .* and # lb \(right")
        nose_tare, main_tare = read(problem, "chocks of # lb at the nose and # lb")
        mains, wheelbase = read(problem, "wheels are # in.*wheel is # in ahead")
        tank, gallons = read(problem, "arm of # in, still contain # gal")
        weight, cg = (value.value for value in problem.values)
        reactions = np.linalg.solve(
            [[1, 1], [mains - wheelbase, mains]],
            [weight + 6 * gallons, weight * cg + 6 * gallons * tank],
        )
        assert np.allclose(reactions, [nose - nose_tare, left + right - 2 * main_tare])


def test_the_ballast_puts_the_cg_on_its_limit():
    for problem in draws(centre_of_gravity.ballast):
        cg, total, seat, leaving = read(
            problem, "CG at # in.*weighs # lb.*seats at # in.*weigh # lb"
        )
        limit, hold = read(problem, "limit is # in.*hold at # in")
        loads = (total, cg), (-leaving, seat), (problem.values[0].value, hold)
        assert abs(fulcrum(*loads) - limit) < 1e-6


def test_the_loading_is_go_only_inside_the_plotted_envelope():
    for problem in draws(centre_of_gravity.cg_envelope, seeds=5):
        loads = [
            read(problem, f"{row}: # lb at # in")
            for row in ("aircraft", "Front seats", "Rear seats")
        ]
        gallons, tank = read(problem, "Fuel: # gal at # in")
        loads.append((6 * gallons, tank))
        total, cg = sum(weight for weight, _ in loads), fulcrum(*loads)
        outline = Path(painted(problem).lines[0].get_xydata())
        arms = np.arange(0, 120, 0.01)
        inside = outline.contains_points(np.column_stack([arms, np.full_like(arms, total)]))
        assert_solved(problem, cg, arms[inside][0])
        assert is_go(problem) == outline.contains_point((cg, total))


def test_the_landing_cg_matches_a_burn_minute_by_minute():
    for problem in draws(centre_of_gravity.landing_cg):
        ramp = read(problem, "weighs # lb on the ramp with its CG at # in")
        main_l, main_arm, aux_l, aux_arm = read(problem, r"s # L.*?arm # in\) and # L.*?arm # in")
        cargo, hold = read(problem, "Then # kg of late cargo.*arm # in")
        taxi, hours, minutes, flow = read(problem, "burns # gal.*lasts # h # min.*burn # gal/h")
        aux_full = aux = Quantity(aux_l, "L").m_as("gallon")
        main_used = taxi
        for minute in range(int(60 * hours + minutes)):
            from_aux = min(aux, flow / 60) if minute >= 30 else 0
            aux -= from_aux
            main_used += flow / 60 - from_aux
        assert main_used < Quantity(main_l, "L").m_as("gallon")
        burned = (-6 * main_used, main_arm), (-6 * (aux_full - aux), aux_arm)
        cg = fulcrum(ramp, (Quantity(cargo, "kg").m_as("lb"), hold), *burned)
        forward, aft = read(problem, "between # and # in")
        assert_solved(problem, cg)
        assert is_go(problem) == (forward <= cg <= aft)


@pytest.mark.parametrize("family", [centre_of_gravity.cg_envelope, centre_of_gravity.landing_cg])
def test_both_decisions_come_at_both_limits(family):
    met = {(is_go(problem), problem.values[0].unsafe) for problem in draws(family, seeds=1)}
    assert met == {(go, side) for go in (True, False) for side in ("above", "below")}


def test_the_allowed_cargo_is_the_optimum_and_each_limit_sometimes_decides():
    deciding = set()
    for problem in draws(mass_limits.allowed_cargo, seeds=30):
        limits = read(problem, "to # kg without fuel, # kg at takeoff and # kg at landing")
        litres, density, taxi = read(problem, "with # L of fuel at # kg/L.*burns # kg")
        dry, passengers, trip = read(problem, "mass is # kg. There are # pass.*fuel is # lb")
        each, bags = read(problem, "Count # kg.*plus # kg")
        fuel = litres * density - taxi
        on_board = np.array([0, fuel, fuel - Quantity(trip, "lb").m_as("kg")])
        best = linprog([-1], np.ones((3, 1)), limits - on_board - dry - passengers * (each + bags))
        assert_solved(problem, best.x[0])
        deciding.add(best.slack.argmin())
    assert deciding == {0, 1, 2}
