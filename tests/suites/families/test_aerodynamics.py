import numpy as np
from scipy.optimize import brentq

from avbench_async.suites.families.topics import aerodynamics
from tests.suites.families.solving import assert_solved, draws, is_go, painted, read


def test_at_the_turning_stall_speed_the_tilted_lift_just_carries_the_weight():
    for problem in draws(aerodynamics.stall_speed_in_turn):
        stall, bank = read(problem, "stalls at # kt.* at #° of bank")

        def spare_lift(speed, stall=stall, bank=bank):
            return (speed / stall) ** 2 * np.cos(np.radians(bank)) - 1

        assert_solved(problem, brentq(spare_lift, 1, 500))


def test_the_glide_follows_the_plotted_polar():
    for problem in draws(aerodynamics.glide_polar, seeds=4):
        distance, height, speed, wind = read(problem, "is # NM.* and # ft.* at # kt.* a # kt head")
        sink_kt = np.interp(speed, *painted(problem).lines[0].get_data()) * 60 / 6076.12
        lost = distance * 6076.12 / ((speed - wind) / sink_kt)
        assert_solved(problem, lost)
        assert is_go(problem) == (height - lost >= 800)
