"""Read a drawn problem as a solver does, from its prompt and its chart."""

import cmath
import math
import re
from itertools import islice

from scipy.optimize import brentq

NUMBER = r"([-+]?\d+(?:,\d{3})*(?:\.\d+)?)"


def draws(family, seeds=15, variants=4):
    """Problems from many seeds, in the plain wording."""
    for seed in range(seeds):
        yield from islice(family.problems(seed, wording="plain"), variants)


def read(problem, pattern):
    """The numbers that stand where `pattern`, a regular expression, has a #."""
    found = re.search(pattern.replace("#", NUMBER), problem.prompt, re.DOTALL)
    assert found, f"{pattern!r} is not in {problem.prompt!r}"
    numbers = [float(group.replace(",", "")) for group in found.groups()]
    return numbers[0] if len(numbers) == 1 else numbers


def assert_solved(problem, *expected, within=0.25):
    """Each value agrees with a second solution, to the share `within` of its tolerance."""
    for value, other in zip(problem.values, expected, strict=True):
        assert value.error(other) <= within * value.tolerance, (value, other, problem.prompt)


def is_go(problem):
    return problem.choice.answer == "GO"


def read_all(problem, pattern):
    """As `read`, for each place where `pattern` stands."""
    found = re.finditer(pattern.replace("#", NUMBER), problem.prompt)
    return [[float(group.replace(",", "")) for group in match.groups()] for match in found]


def signed(problem, pattern, plus, minus):
    """The number at the # of `pattern`, with a sign from whichever word stands at its @."""
    for word, sign in ((plus, 1), (minus, -1)):
        if re.search(pattern.replace("@", word).replace("#", NUMBER), problem.prompt):
            return sign * read(problem, pattern.replace("@", word))
    raise AssertionError(f"{pattern!r} is not in {problem.prompt!r}")


def arrow(degrees, length=1):
    """A vector as a complex number, whose phase is its direction from north."""
    return cmath.rect(length, math.radians(degrees))


def degrees_of(vector):
    return math.degrees(cmath.phase(vector)) % 360


def fly(course, tas, wind_from, wind):
    """Heading and ground speed, found by searching for the heading that stays on course."""

    def over_ground(heading):
        return (arrow(heading, tas) - arrow(wind_from, wind)) / arrow(course)

    heading = brentq(lambda heading: over_ground(heading).imag, course - 80, course + 80)
    return heading, over_ground(heading).real
